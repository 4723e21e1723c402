"""The bytes that the values of the model's cells stand for, and the way back."""

import functools
import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence

from ..errors import CaseError
from ..session import Session, reply_bytes

AUTH_DEC_CODE, KERNEL_CODE, TRUNCATED_CODE = 101, 102, 103
# Each is the whole of one of the adapter's modules, or the first eighth.
IMAGES = {
    AUTH_DEC_CODE: ("auth-dec", 1),
    KERNEL_CODE: ("kernels", 1),
    TRUNCATED_CODE: ("kernels", 8),
}

FILLED = 1000  # FILLED + b is a cell of the one byte b, from 1 to 255

Values = tuple[int | str, ...]


def fetch_images(session: Session, values: Iterable[int]) -> dict[int, bytes]:
    """The images that these values stand for. The adapter is asked for each module once."""
    images = {}
    for value in values:
        name, part = IMAGES[value]
        if name not in session.memory:
            module = reply_bytes(session.demand("module", name=name), "data")
            if not module:
                raise CaseError(f"the module {name} is empty")
            session.memory[name] = module
        images[value] = session.memory[name][: len(session.memory[name]) // part]
    return images


@functools.lru_cache(maxsize=128)
def value_bytes(value: int, size: int) -> bytes:
    if value == 0 or value > FILLED:
        return bytes([max(value - FILLED, 0)]) * size
    return hashlib.shake_128(b"%d" % value).digest(size)


def _unknown(data: bytes) -> str:
    return f"?{data[:8].hex()}...{data[-8:].hex()}/{len(data)}"


class Contents:
    """A cell has `cell_bytes`, unless it holds an image. An `image` of 0 is none."""

    def __init__(self, cell_bytes: int, images: Mapping[int, bytes]) -> None:
        self._cell_bytes = cell_bytes
        self._images = images
        self._values = {bytes(cell_bytes): 0}  # of the cells that have been written

    def cell_size(self, image: int) -> int:
        return len(self._images[image]) if image else self._cell_bytes

    def encode(self, values: Sequence[int]) -> bytes:
        cells = [
            self._images[v] if v in IMAGES else value_bytes(v, self._cell_bytes) for v in values
        ]
        self._values |= {cell: v for cell, v in zip(cells, values, strict=True) if v not in IMAGES}
        return b"".join(cells)

    def fill_byte(self, value: int) -> int:
        if value and value <= FILLED:
            raise ValueError(f"a cell of the value {value} is not all one byte")
        return self.encode([value])[0]

    def _candidates(self, size: int, image: int) -> dict[bytes, int]:
        if not image:
            return self._values
        cells = self._values | {self._images[image]: image}
        return {data[:size].ljust(size, b"\0"): value for data, value in cells.items()}

    def decode(self, data: bytes, image: int = 0, *, inline: bool = False) -> Values:
        """An `inline` read gets only the start of an image."""
        size = self.cell_size(0 if inline else image)
        known = self._candidates(size, image)
        cells = (data[start : start + size] for start in range(0, len(data), size))
        return tuple(known[cell] if cell in known else _unknown(cell) for cell in cells)

    def preimage(self, digest: bytes, cells: int, image: int = 0) -> Values:
        """The values of so many cells that have this SHA-256."""
        known = self._candidates(self.cell_size(image), image)
        for guess in itertools.product(reversed(known), repeat=cells):
            if hashlib.sha256(b"".join(guess)).digest() == digest:
                return tuple(known[cell] for cell in guess)
        return (_unknown(digest),)
