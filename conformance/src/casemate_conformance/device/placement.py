"""Maps the model's small numbers onto the boundaries of a real device."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .. import geometry
from ..errors import CaseError
from ..jsonlines import Object
from ..wire import CONSTANTS, LAYOUTS

NARROW_CELL_BYTES = 19  # more than a cipher block, and odd, so that the last cell is not aligned
PAGE_NUMBER_BYTES = 4
HIGH = 1_000_000  # stands for the high bits of a number
TOP = 2 * HIGH  # stands for the last counter

U32_MAX, U64_MAX = 2**32 - 1, 2**64 - 1
_FAR_PAGE = U32_MAX - 1  # the very last means "no page"
_LONGEST_LIST = (CONSTANTS["MAX_MESSAGE_BYTES"] - LAYOUTS["ChPte"].size) // PAGE_NUMBER_BYTES
_LONG = 2**18  # bytes, well past the size at which implementations change to their bulk kernels
_LEAST_BITS = {3: 0, 4: 16, 5: 32}  # for these multiples of HIGH; any other sets the top bit
_SCALED = ("unprotected_pages", "protected_pages", "table_entries")
_REGIONS = ("unprotected_pages", "protected_pages", "hidden_pages")


class Model(NamedTuple):
    """The constants of the module Geometry."""

    unprotected_pages: int
    protected_pages: int
    hidden_pages: int
    directory_entries: int
    table_entries: int
    channels: int
    big_pages: int
    modules: int
    page_cells: int
    max_cells: int


def counter(number: int) -> int:
    """A number near HIGH is as near to 2^32, and one near TOP to the last counter."""
    if number < HIGH // 2:
        return number
    return number - HIGH + 2**32 if number < TOP - HIGH // 2 else U64_MAX - max(TOP - number, 0)


class Placement:
    """Of each kind of index, the first half count from the start and the rest from the end.

    So the model's first and last are the device's, and one past the end is one past its end.
    Anything further becomes a number that provokes an overflow. A page of the model is a `run` of
    real ones: enough to hold `image_bytes` in a cell and, with `big`, to make up half a big page.
    `cells` is their size in bytes or a word for it, as in docs/models-vectors.md.
    """

    def __init__(
        self,
        model: Model,
        hello: Object,
        cells: str | int = "narrow",
        *,
        image_bytes: int = 0,
        big: bool = False,
    ) -> None:
        self.model = model
        self.geometry = geometry.sizes(hello, "device")
        self._require("page_bytes", CONSTANTS["MAX_INLINE_BYTES"])
        self._require("host_bytes", max(65536, 2 * (image_bytes + CONSTANTS["TAG_BYTES"])))
        page_bytes = self.geometry["page_bytes"]
        self._together = model.big_pages if big else 1  # model pages that must stay side by side
        if big:
            self._require("big_page_bytes", model.big_pages * page_bytes)
        self._big_pages = self.geometry["big_page_bytes"] // page_bytes
        unit = self._big_pages // model.big_pages if big else 1
        self.run = unit * max(1, -(-2 * image_bytes // (unit * page_bytes)))
        # To fill a table, unprotected pages are not needed, and may be few.
        self._scaled = _SCALED[1:] if cells == "table" else _SCALED
        if cells in ("table", "long"):
            wanted = (
                _LONGEST_LIST // model.table_entries if cells == "table" else _LONG // page_bytes
            )
            room = (self.geometry[name] // getattr(model, name) for name in self._scaled)
            self.run = max(min(*room, wanted) // unit * unit, self.run)
        self._run_bytes = self.run * page_bytes
        self._real = self.geometry | {"modules": CONSTANTS["MAX_MODULES"]}
        for name in Model._fields[:6]:
            self._require(name, getattr(model, name) * self._scale(name))
        self.cell_bytes = cells if isinstance(cells, int) else self._named_size(cells)
        self._real_pages = sum(self.geometry[region] for region in _REGIONS)
        self._real_virtual_pages = self._real["directory_entries"] * self._real["table_entries"]
        self._virtual_pages = model.directory_entries * model.table_entries
        # Most steps of most cases ask for the same few places.
        for name in ("_spread", "page", "virtual_page", "physical_address", "virtual_address"):
            setattr(self, name, functools.cache(getattr(self, name)))

    def _named_size(self, cells: str) -> int:
        chunk = min(
            self.geometry["host_bytes"] - CONSTANTS["TAG_BYTES"], CONSTANTS["MAX_CHUNK_BYTES"]
        )
        sizes: dict[str, int] = {
            "narrow": NARROW_CELL_BYTES,
            "table": NARROW_CELL_BYTES,
            "wide": CONSTANTS["MAX_INLINE_BYTES"] // 2,
            "bulk": min(self._run_bytes, chunk) // 2,
            "long": min(self._run_bytes, chunk, _LONG) // 2 - 3,
        }
        return sizes[cells]

    def _require(self, name: str, least: int) -> None:
        if (value := self.geometry[name]) < least:
            raise CaseError(f"the hello's device.{name} is {value}; it must be {least} or more")

    def _scale(self, field: str) -> int:
        return self.run if field in self._scaled else 1

    def _spread(self, field: str, index: int) -> int:
        model: int = getattr(self.model, field)
        if index >= HIGH:
            return _aliased(index, lambda low: self._spread(field, low), self._real[field], 32)
        if index > model:
            return U32_MAX
        first = index - index % self._together if field in _SCALED else index
        if 2 * first < model:
            return index * self._scale(field)
        return self._real[field] - (model - index) * self._scale(field)

    def channel(self, channel: int) -> int:
        return self._spread("channels", channel)

    def directory_index(self, index: int) -> int:
        return self._spread("directory_entries", index)

    def module(self, module: int) -> int:
        return self._spread("modules", module)

    def page(self, page: int) -> int:
        """The first real page of its run."""
        if page < 0:
            return int(CONSTANTS["NO_PAGE"])
        if page >= HIGH:
            return _aliased(page, self.page, self._real_pages, 32)
        start = 0
        for region in _REGIONS:
            if page < getattr(self.model, region):
                return start + self._spread(region, page)
            page -= getattr(self.model, region)
            start += self.geometry[region]
        return start if page == 0 else _FAR_PAGE

    def virtual_page(self, page: int) -> int:
        if page >= HIGH:
            return _aliased(page, self.virtual_page, self._real_virtual_pages, 64)
        if page > self._virtual_pages:
            return U64_MAX
        index, entry = divmod(page, self.model.table_entries)
        first = self.directory_index(index) * self.geometry["table_entries"]
        return first + self._spread("table_entries", entry)

    def entries(self, virtual: int, count: int, *, big: bool) -> tuple[int, int]:
        """The first page and the count of a range in CH_PTE."""
        first = self._misaligned(virtual, self.virtual_page(virtual), big=big)
        if count > 2 * self.model.table_entries:
            return first, 2**31 + 1 if big else U32_MAX
        pages = count * (self.model.big_pages if big else 1)
        if virtual < self._virtual_pages:
            _check_adjacent(virtual, pages, self.virtual_page, self.run)
        return first, pages * self.run // (self._big_pages if big else 1)

    def listed(self, pages: Sequence[int], *, big: bool) -> list[int]:
        """The real pages of a list in CH_PTE."""
        return [real for page in pages for real in self._listed(page, big=big)]

    def _listed(self, page: int, *, big: bool) -> list[int]:
        first, model = self.page(page), self.model
        pages, step = (model.big_pages, self._big_pages) if big else (1, 1)
        run = list(range(first, first + pages * self.run, step))
        if page % pages or not 0 <= page < model.unprotected_pages + model.protected_pages:
            return [self._misaligned(page, first, big=big)] * len(run)
        # Where MMIO cannot see the order, the device must not count on it.
        return run if page < model.unprotected_pages else run[1:] + run[:1]

    def _misaligned(self, page: int, real: int, *, big: bool) -> int:
        """A long run can start a real big page where the model's page starts none."""
        return real + (big and page % self.model.big_pages != 0 and real % self._big_pages == 0)

    def physical_address(self, cell: int, cells: int = 1) -> int:
        def page_of(page: int) -> int:
            return U64_MAX if self.page(page) == _FAR_PAGE else self.page(page)

        # An access that starts further on is refused wherever it ends.
        return self._address(page_of, self.model.unprotected_pages, self._real_pages, cell, cells)

    def virtual_address(self, cell: int, cells: int = 1) -> int:
        return self._address(
            self.virtual_page, self._virtual_pages, self._real_virtual_pages, cell, cells
        )

    def _offset(self, cell: int) -> int:
        """A page's cells are the first and the last bytes of each of its equal parts."""
        part, last = divmod(cell % self.model.page_cells, 2)
        parts = max(self.model.page_cells // 2, 1)
        return (part + last) * self._run_bytes // parts - last * self.cell_bytes

    def _address(
        self, page_of: Callable[[int], int], end: int, real_end: int, cell: int, cells: int
    ) -> int:
        def start(cell: int) -> int:
            page = cell // self.model.page_cells
            return page_of(page) * self.geometry["page_bytes"] + self._offset(cell)

        if cell >= HIGH:
            return _aliased(cell, start, real_end * self.geometry["page_bytes"], 64)
        if cell < end * self.model.page_cells and cells <= self.model.max_cells:
            _check_adjacent(cell, cells, start, self.cell_bytes)
        return min(start(cell), U64_MAX + 1 - self.cell_bytes)

    def extent(self, starts: Sequence[int], cells: int) -> int:
        """The bytes of a virtual range, from the start of its first cell to the end of its last.

        The range must be as long from each of the starts that lies in the address space.
        """
        per_page, sizes = self.model.page_cells, set()
        for first in starts:
            if not cells or first >= self._virtual_pages * per_page:
                continue
            last = first + cells - 1
            pages = range(first // per_page, last // per_page + 1)
            inside = min(len(pages), self._virtual_pages - pages.start)
            _check_adjacent(pages.start, inside, self.virtual_page, self.run)
            whole = (len(pages) - 1) * self._run_bytes
            sizes.add(whole + self._offset(last) + self.cell_bytes - self._offset(first))
        if len(sizes) > 1:
            raise ValueError(f"the {cells} cells from each of {starts} differ in length")
        return max(sizes, default=cells * self.cell_bytes)

    def host_address(self, place: str, size: int) -> int:
        """Where so many bytes start."""
        last = max(self.geometry["host_bytes"] - size, 0)
        far = U64_MAX + 1 - max(size, 1)
        places = {"first": 0, "last": last, "beyond": last + 1, "far": far}
        above = _power_above(self.geometry["host_bytes"])
        return (places | {"next-bit": above, "bit-32": max(above, 2**32)})[place]


def placement(
    model: Model, hello: Object, cells: str | int, *, image_bytes: int, big: bool
) -> Placement:
    """One that other cases may share, since it never changes."""
    sizes = tuple(geometry.sizes(hello, "device").items())
    return _shared(model, sizes, cells, image_bytes=image_bytes, big=big)


@functools.lru_cache(maxsize=256)
def _shared(
    model: Model, sizes: tuple[tuple[str, int], ...], cells: str | int, **run: Any
) -> Placement:
    return Placement(model, {"device": dict(sizes)}, cells, **run)


def _power_above(limit: int) -> int:
    """The least power of two that is not below the limit."""
    return 1 << (limit - 1).bit_length()


def _aliased(number: int, place: Callable[[int], int], limit: int, bits: int) -> int:
    """A good number with a high bit set, which puts it at or past the device's limit."""
    high, low = divmod(number, HIGH)
    bit = _LEAST_BITS.get(high, bits - 1)
    return min(place(low) + max(1 << bit, _power_above(limit)), (1 << bits) - 2)


def _check_adjacent(first: int, count: int, place: Callable[[int], int], step: int) -> None:
    if count > 1 and place(first + count - 1) != place(first) + (count - 1) * step:
        raise ValueError(f"the {count} from {first} on are not adjacent on this device")
