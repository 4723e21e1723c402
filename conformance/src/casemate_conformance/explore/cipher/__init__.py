"""Explores the `cipher` profile, by comparing an adapter's answers with each other."""
