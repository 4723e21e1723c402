"""AES at the speed of GPU memory, and attested, protected GPU contexts."""

from casemate._core import (
    AES,
    AESGCM,
    GPU,
    AESBatch,
    AESGCMBatch,
    Context,
    GPUBuffer,
    SecureBuffer,
    xor,
)
from casemate._core import version as __version__
from casemate._errors import (
    Error,
    InvalidTag,
    InvalidTags,
    NotGPUMemory,
    OutOfMemory,
    Overlap,
    ShortOutput,
    TooLong,
    WrongType,
)

__all__ = [
    "AES",
    "AESGCM",
    "GPU",
    "AESBatch",
    "AESGCMBatch",
    "Context",
    "Error",
    "GPUBuffer",
    "InvalidTag",
    "InvalidTags",
    "NotGPUMemory",
    "OutOfMemory",
    "Overlap",
    "SecureBuffer",
    "ShortOutput",
    "TooLong",
    "WrongType",
    "__version__",
    "xor",
]
