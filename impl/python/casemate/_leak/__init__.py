"""`casemate leak`: a self-test of the AES kernels for timing leaks."""

from casemate._leak.command import register

__all__ = ["register"]
