"""The exceptions that the bindings raise, besides ValueError."""

# The names follow `cryptography` and the C API's statuses.
# ruff: noqa: N818

from typing import Any


class Error(Exception):
    """The base of Casemate's own exceptions. The message names the cause."""


class InvalidTag(Error):
    """The key, nonce, ciphertext or associated data is not what was sealed."""


class InvalidTags(InvalidTag):
    """Some messages of a batch are not what was sealed. The others have been decrypted."""

    failed: list[int]
    """Their indices, in order."""

    result: Any
    """What the call would have returned. A list has None for each of them."""


class OutOfMemory(Error, MemoryError):
    """The GPU or the host has too little memory left."""


class WrongType(Error, TypeError):
    """An argument that should hold bytes or sizes does not."""


class Overlap(Error, ValueError):
    """An output overlaps another buffer, and is not in place."""


class ShortOutput(Error, ValueError):
    """An output has fewer bytes than the result."""


class NotGPUMemory(Error, ValueError):
    """A tensor claims to lie on the GPU, but its address is not in GPU memory."""


class TooLong(Error, ValueError):
    """A text or its associated data is past the limit."""
