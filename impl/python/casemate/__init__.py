"""AES at the speed of GPU memory, and attested, protected GPU contexts."""

from casemate._core import AES, AESGCM, GPU, Context, GPUBuffer, SecureBuffer
from casemate._core import version as __version__
from casemate._errors import Error, InvalidTag, OutOfMemory

__all__ = [
    "AES",
    "AESGCM",
    "GPU",
    "Context",
    "Error",
    "GPUBuffer",
    "InvalidTag",
    "OutOfMemory",
    "SecureBuffer",
    "__version__",
]
