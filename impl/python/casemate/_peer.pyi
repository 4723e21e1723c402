from typing import TypeAlias

_Input: TypeAlias = bytes | memoryview

openssl_version: str

# Those that take `rounds` return the seconds of each.

def cipher(
    name: str,
    encrypt: bool,
    keys: _Input,
    ivs: _Input,
    source: _Input,
    target: memoryview,
    tags: memoryview,
    message_bytes: int,
    threads: int,
    rounds: int,
    /,
) -> list[float]: ...
def copy(source: _Input, target: memoryview, threads: int, rounds: int, /) -> list[float]: ...
def clear(target: memoryview, threads: int, /) -> None: ...
def equal(a: _Input, b: _Input, threads: int, /) -> bool: ...
