"""Explores the `runtime` profile: an application's calls, while the driver forges and delays."""
