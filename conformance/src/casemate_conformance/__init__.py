"""Runs Casemate's conformance vectors against any implementation, through its adapter."""

__version__ = "0.1.0"
