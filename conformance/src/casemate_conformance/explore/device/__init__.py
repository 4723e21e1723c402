"""Explores the `device` profile: honest runtimes with secrets, under a hostile driver."""
