"""The exceptions that the bindings raise, besides ValueError."""

# The names follow `cryptography` and the C API's statuses.
# ruff: noqa: N818


class Error(Exception):
    """A failure that is not a bad argument's value. The message names the cause."""


class InvalidTag(Error):
    """The key, nonce, ciphertext or associated data is not what was sealed."""


class OutOfMemory(Error, MemoryError):
    """The GPU or the host has too little memory left."""


class WrongType(Error, TypeError):
    """An argument that should hold bytes does not."""
