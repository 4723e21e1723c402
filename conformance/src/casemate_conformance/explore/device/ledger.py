"""What a device has agreed to: the effects of the operations that it accepted.

It is no PMM. It has no owners, kinds or counts, and decides nothing. The properties walk it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...device.notation import Term
from ...device.placement import Model
from .operations import EMPTY_ENTRY, NO_PAGE, channels

NOTHING_KEPT: Term = {"counter": 0, "image": []}


class Use(NamedTuple):
    """A place where a channel names a page, as in spec/pmm/Uses.tla."""

    channel: int
    context: int
    kind: str
    page: int
    at: int = 0
    page_size: str = "small"
    allocation: int = 0

    def __str__(self) -> str:
        at = f" at {self.at} ({self.page_size})" if self.kind in ("table", "data") else ""
        return f"page {self.page} is {self.kind}{at} to channel {self.channel}"


class Ledger:
    """An `operations.View`. Whoever changes its channels or tables then calls `settle`."""

    def __init__(self, model: Model, page_sizes: Sequence[str]) -> None:
        self.model = model
        self.page_sizes = page_sizes
        self.unprotected = range(model.unprotected_pages)
        self.protected = range(self.unprotected.stop, self.unprotected.stop + model.protected_pages)
        self.virtual_pages = range(model.directory_entries * model.table_entries)
        self.context: dict[int, Term] = {}
        self.host: dict[str, Term] = {}  # the chunk at each place
        self.ever_used: set[int] = set()
        self.ever_written: set[int] = set()  # cells
        self.reset()

    def reset(self) -> None:
        self.channel = {n: self._channel("unused") for n in range(self.model.channels)}
        self.table = {page: self._table() for page in self.protected}
        self.memory = dict.fromkeys(range(2 * self.protected.stop), 0)
        self.written: set[int] = set()  # the cells written since their page was last free
        self.free = set(self.protected)
        self.uses: list[Use] = []

    def _table(self) -> dict[int, Term]:
        return dict.fromkeys(range(self.model.table_entries), EMPTY_ENTRY)

    def _channel(self, kind: str) -> Term:
        indices = range(self.model.directory_entries)
        return {
            "kind": kind,
            "context": 0,
            "incarnation": 0,
            "tables": {(index, size): NO_PAGE for index in indices for size in self.page_sizes},
            "tlb": dict.fromkeys(self.virtual_pages, NO_PAGE),
            "sequence": 0,
            "counter": 0,
            "kept": NOTHING_KEPT,
        }

    def put_channel(self, number: int, kind: str, **fields: int) -> None:
        self.channel[number] = self._channel(kind) | fields

    def add_context(self) -> int:
        """Contexts count from 1, as in the notation."""
        number = len(self.context) + 1
        self.context[number] = {
            "incarnation": 1,
            "allocation": 0,
            "faulted": False,
            "auth_dec": 0,
            "modules": {},
        }
        return number

    def context_of(self, channel: int) -> Term:
        return self.context[self.channel[channel]["context"]]

    def store(self, cells: Sequence[int], values: Sequence[int]) -> None:
        self.memory.update(zip(cells, values, strict=True))
        self.written.update(cells)
        self.ever_written.update(cells)

    def space(self, channel: int) -> dict[int, Use]:
        """What some channel of this one's context maps, by virtual page."""
        context = self.channel[channel]["context"]
        return {use.at: use for use in self.uses if use.kind == "data" and use.context == context}

    def settle(self) -> None:
        """Walks the tables again. A page that no channel names any more is free, and so zero."""
        self.uses = [use for number in channels(self) for use in self._uses(number)]
        for channel in self.channel.values():
            channel["tlb"] = dict.fromkeys(self.virtual_pages, NO_PAGE)
        for use in self.uses:
            if use.kind == "data":
                self.channel[use.channel]["tlb"][use.at] = use.page
        used = {use.page for use in self.uses if use.page in self.protected}
        free = set(self.protected) - used
        for page in free - self.free:
            self.table[page] = self._table()
            self.memory |= {2 * page: 0, 2 * page + 1: 0}
            self.written -= {2 * page, 2 * page + 1}
        self.free = free
        self.ever_used |= used

    def _uses(self, number: int) -> Iterator[Use]:
        channel = self.channel[number]
        context = channel["context"]
        for kind in ("descriptor", "directory"):
            yield Use(number, context, kind, channel[kind])
        for (index, size), table in channel["tables"].items():
            if table == NO_PAGE:
                continue
            yield Use(number, context, "table", table, index, size)
            for entry, held in self.table.get(table, {}).items():
                if held["page"] != NO_PAGE:
                    at = index * self.model.table_entries + entry
                    yield Use(number, context, "data", held["page"], at, size, held["allocation"])
