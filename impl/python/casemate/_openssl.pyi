from collections.abc import Sequence

version: str

def run(
    name: str,
    encrypt: bool,
    key: bytes,
    messages: Sequence[tuple[bytes, memoryview, memoryview, memoryview]],
    rounds: int,
) -> list[float]: ...
