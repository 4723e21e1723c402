"""Maps the model's small numbers onto the boundaries of a real device."""

import hashlib
from collections.abc import Iterable, Sequence

from ..errors import CaseError
from ..jsonlines import Object
from .wire import CONSTANTS, LAYOUTS

NARROW_CELL_BYTES = 19  # more than a cipher block, and odd, so that the last cell is not aligned
HIGH = 1_000_000  # in a counter, it stands for 2**32
PAGE_CELLS = 2  # a page's first bytes and its last
MAX_CELLS = 2  # a longer access stands for one byte past the protocol's limit

MODEL_FIELDS = (
    "unprotected_pages",
    "protected_pages",
    "hidden_pages",
    "directory_entries",
    "table_entries",
    "channels",
)
_REGIONS = MODEL_FIELDS[:3]
_LEAST_BYTES = {"page_bytes": 4096, "host_bytes": 65536}
_U32_MAX, _U64_MAX = 2**32 - 1, 2**64 - 1


def counter(text: str) -> int:
    high, low = divmod(int(text), HIGH)
    return (high << 32) + low


class Placement:
    """Of each kind of index, the first half count from the start and the rest from the end.

    So the model's first and last are the device's, and one past the end is one past its end.
    Anything further becomes the largest number that fits, to provoke an overflow.
    """

    def __init__(self, model: Sequence[int], cells: str, hello: Object) -> None:
        self._model = dict(zip(MODEL_FIELDS, model, strict=True))
        device = hello.get("device")
        self.geometry: dict[str, int] = {}
        for name in LAYOUTS["Geometry"].spans:
            value = device.get(name) if isinstance(device, dict) else None
            least = (self._model | _LEAST_BYTES).get(name, 0)
            if type(value) is not int or value < least:
                raise CaseError(f"the hello's device.{name} is {value}; it must be {least} or more")
            self.geometry[name] = value
        largest_chunk = min(
            self.geometry["host_bytes"] - CONSTANTS["TAG_BYTES"], CONSTANTS["MAX_CHUNK_BYTES"]
        )
        self.cell_bytes: int = {
            "narrow": NARROW_CELL_BYTES,
            "wide": CONSTANTS["MAX_INLINE_BYTES"] // MAX_CELLS,
            "bulk": min(self.geometry["page_bytes"] // PAGE_CELLS, largest_chunk // MAX_CELLS),
        }[cells]

    def contents(self, values: Iterable[int]) -> bytes:
        """The bytes of cells that hold these values."""
        size = self.cell_bytes
        return b"".join(
            hashlib.shake_128(b"%d" % value).digest(size) if value else bytes(size)
            for value in values
        )

    def size(
        self, cells: int, flaws: frozenset[str], limit: int = CONSTANTS["MAX_INLINE_BYTES"]
    ) -> int:
        if "one-byte" in flaws:
            return (cells - 1) * self.cell_bytes + 1
        if "at-limit" in flaws:
            return limit
        return cells * self.cell_bytes if cells <= MAX_CELLS else limit + 1

    def inline_data(self, values: Sequence[int], flaws: frozenset[str]) -> bytes:
        size = self.size(len(values), flaws)
        return self.contents(values)[:size].ljust(size, b"\xff")

    def _spread(self, field: str, index: int) -> int:
        model, real = self._model[field], self.geometry[field]
        if index > model:
            return _U32_MAX
        return index if 2 * index < model else real - (model - index)

    def channel(self, channel: int) -> int:
        return self._spread("channels", channel)

    def directory_index(self, index: int) -> int:
        return self._spread("directory_entries", index)

    def page(self, page: int) -> int:
        if page < 0:
            return int(CONSTANTS["NO_PAGE"])
        start = 0
        for region in _REGIONS:
            if page < self._model[region]:
                return start + self._spread(region, page)
            page -= self._model[region]
            start += self.geometry[region]
        return start if page == 0 else _U32_MAX - 1

    def virtual_page(self, page: int) -> int:
        if page > self._model["directory_entries"] * self._model["table_entries"]:
            return _U64_MAX
        index, entry = divmod(page, self._model["table_entries"])
        first = self.directory_index(index) * self.geometry["table_entries"]
        return first + self._spread("table_entries", entry)

    def physical_address(self, cell: int) -> int:
        page = self.page(cell // PAGE_CELLS)
        return self._address(_U64_MAX if page == _U32_MAX - 1 else page, cell)

    def virtual_address(self, cell: int) -> int:
        return self._address(self.virtual_page(cell // PAGE_CELLS), cell)

    def _address(self, page: int, cell: int) -> int:
        size = self.geometry["page_bytes"]
        address = page * size + (size - self.cell_bytes if cell % PAGE_CELLS else 0)
        return min(address, _U64_MAX + 1 - self.cell_bytes)

    def host_address(self, place: str, cells: int) -> int:
        """Where a chunk of this size starts."""
        tag: int = CONSTANTS["TAG_BYTES"]
        last = self.geometry["host_bytes"] - cells * self.cell_bytes - tag
        return {"first": 0, "last": last, "beyond": last + 1, "far": _U64_MAX - tag}[place]
