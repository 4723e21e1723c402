"""A context's address space: where the driver puts its allocations, and what they hold."""

from dataclasses import dataclass, replace
from itertools import pairwise

from ..errors import CaseError
from .commands import overlap, span, without
from .limits import MOST_BYTES, MOST_PENDING, limit

_BLOCK = 1 << 16


@dataclass(frozen=True)
class Piece:
    """What one CH_PTE maps."""

    number: int
    pages: range
    big: bool
    holder: int


class Space:
    def __init__(self, geometry: dict[str, int], *, packed: bool) -> None:
        """Allocations are `packed` side by side and get big pages, or else lie far apart."""
        self._geometry = geometry
        self._packed = packed
        self._blocks: dict[int, bytearray] = {}  # those that are not here are zero
        self._last_pages = range(0)
        self.page_bytes = geometry["page_bytes"]
        self.big_pages = geometry["big_page_bytes"] // self.page_bytes
        self.pieces: list[Piece] = []

    def addresses(self, pages: range) -> range:
        return range(pages.start * self.page_bytes, pages.stop * self.page_bytes)

    def place(self, count: int, where: str = "") -> range:
        """Pages for an allocation, or none. `where` is as seen from the one before it."""
        geometry, last = self._geometry, self._last_pages
        end = geometry["directory_entries"] * geometry["table_entries"]
        if count + sum(len(piece.pages) for piece in self.pieces) > geometry["protected_pages"]:
            return range(0)
        # Near the end of a table, so that an early allocation crosses into the next.
        first, margin = geometry["table_entries"] - 2, 0 if self._packed else count + 1
        first += margin
        for piece in sorted(self.pieces, key=lambda piece: piece.pages.start):
            if overlap(span(first - margin, count + 2 * margin), piece.pages):
                first = piece.pages.stop + margin
        starts = {
            "": first,
            "same": last.start,
            "head": last.start - count + 1,
            "tail": last.stop - 1,
            "before": last.start - count,
            "after": last.stop,
            "bottom": 0,
            "top": end - count,
            "beyond": end + (1 << 63) // self.page_bytes,
        }
        self._last_pages = span(starts[where], count)
        return self._last_pages if where or self._last_pages.stop <= end else range(0)

    def cut(self, pages: range, *, split: bool) -> list[tuple[range, bool]]:
        """Its parts, and whether each is of big pages. `split` makes at least two, if it can."""
        table, big = self._geometry["table_entries"], self.big_pages if self._packed else 0
        limit(len(self.pieces) + len(pages) // table, MOST_PENDING, "mapped pieces")
        cuts = {pages.start, pages.stop, *range(pages.start // table * table, pages.stop, table)}
        if big:
            cuts |= {-(-pages.start // big) * big, pages.stop // big * big}
        if split:
            cuts.add(pages.start + 1)
        ends = sorted(cut for cut in cuts if pages.start <= cut <= pages.stop)
        return [(range(a, b), bool(big) and a % big == b % big == 0) for a, b in pairwise(ends)]

    def is_mapped(self, addresses: range) -> bool:
        reached = addresses.start
        for piece in sorted(self.pieces, key=lambda piece: piece.pages.start):
            if reached in (mapped := self.addresses(piece.pages)):
                reached = mapped.stop
        return reached >= addresses.stop

    def unmap(self, pages: range, number: int, *, big: bool) -> None:
        """It may be part of a piece."""
        for piece in self.pieces:
            within = piece.pages.start <= pages.start < pages.stop <= piece.pages.stop
            aligned = not big or pages.start % self.big_pages == 0
            if within and aligned and (piece.number, piece.big) == (number, big):
                self.pieces.remove(piece)
                self.pieces += [replace(piece, pages=rest) for rest in without(piece.pages, pages)]
                self.fill(self.addresses(pages), 0)
                return
        raise CaseError(f"the runtime's unmap names no part of the live allocation {number}")

    def _parts(self, addresses: range) -> list[tuple[int, int, int]]:
        """The block, and the start and end within it, of each part of a range."""
        limit(len(addresses), MOST_BYTES, "bytes in a command")
        return [
            (at // _BLOCK, max(addresses.start - at, 0), min(addresses.stop - at, _BLOCK))
            for at in range(addresses.start // _BLOCK * _BLOCK, addresses.stop, _BLOCK)
        ]

    def load(self, addresses: range) -> bytes:
        return b"".join(
            self._blocks[block][start:end] if block in self._blocks else bytes(end - start)
            for block, start, end in self._parts(addresses)
        )

    def store(self, address: int, data: bytes) -> None:
        done = 0
        for block, start, end in self._parts(span(address, len(data))):
            if block not in self._blocks:
                self._blocks[block] = bytearray(_BLOCK)
                limit(len(self._blocks) * _BLOCK, MOST_BYTES, "bytes written")
            self._blocks[block][start:end] = data[done : done + end - start]
            done += end - start

    def fill(self, addresses: range, byte: int) -> None:
        if byte:
            for block, start, end in self._parts(addresses):
                self.store(block * _BLOCK + start, bytes([byte]) * (end - start))
            return
        # A runtime may clear an arena of any size.
        for block in self._blocks:
            start = max(addresses.start, block * _BLOCK)
            if (size := min(addresses.stop, (block + 1) * _BLOCK) - start) > 0:
                self.store(start, bytes(size))
