"""Judges what a device lets each party read and write."""

from collections import defaultdict
from collections.abc import Sequence

from ...device.contents import FILLED, Values
from ...device.notation import Term
from ..game import Property, Tally
from . import properties as p
from .ledger import Ledger
from .operations import IMAGES, cells

DRIVER = 0  # a party, like the contexts
_UNLIMITED = ("FILL", "COPY_WITHIN")


class MemoryJudge:
    """A secret is any value that a runtime has written and the driver has not been given."""

    def __init__(self, ledger: Ledger, tally: Tally) -> None:
        self._ledger = ledger
        self._tally = tally
        self._knowers: dict[int, set[int]] = defaultdict(set)

    def secrets(self) -> list[int]:
        return [value for value, knowers in self._knowers.items() if DRIVER not in knowers]

    def tell(self, party: int | None, values: Sequence[int]) -> None:
        """None is a runtime that has sealed a chunk, for whichever context gets its key."""
        for value in values:
            if 0 < value <= FILLED and value not in IMAGES:
                self._knowers[value] |= set() if party is None else {party}

    def party(self, channel: int | None) -> int:
        found = self._ledger.channel.get(-1 if channel is None else channel)
        return found["context"] if found and found["kind"] == "secure" else DRIVER

    def reach(self, channel: int | None, command: Term, start: str = "address") -> list[int]:
        """The cells of a range that the device has accepted. With no channel it is MMIO's."""
        op, size, require = command["op"], command["size"], self._tally.require
        fits = size > 0 and (size <= self._ledger.model.max_cells or op in _UNLIMITED)
        require(p.WELL_FORMED, fits, f"{op} took a range that is empty or too long")
        found = cells(self._ledger, channel, command[start], size)
        if channel is None:
            inside = all(cell // 2 in self._ledger.unprotected for cell in found)
            require(p.NO_MMIO, inside, f"{op} reached beyond the unprotected region")
        else:
            unmapped = f"{op} used an address that channel {channel} does not map"
            require(p.TLB_COHERENT, min(found) >= 0, unmapped)
        return found

    def load(self, found: Sequence[int]) -> list[int]:
        return [self._ledger.memory[cell] for cell in found]

    def store(self, channel: int | None, found: Sequence[int], values: Sequence[int]) -> None:
        self._ledger.store(found, values)
        for cell, value in zip(found, values, strict=True):
            exposed = cell // 2 in self._ledger.unprotected
            self.tell(DRIVER if exposed else self.party(channel), [value])

    def shown(
        self, channel: int | None, found: Sequence[int], values: Values, truth: Property
    ) -> None:
        """The device has told the channel's party that the cells hold these values."""
        party, meant = self.party(channel), self.load(found)
        reader = f"context {party}" if party else "the driver"
        for secret in (secret for secret in self.secrets() if secret in values):
            knows = party in self._knowers[secret]
            self._tally.require(p.NO_LEAK, knows, f"{reader} has read the secret {secret}")
        for cell, value in zip(found, values, strict=False):
            if cell not in self._ledger.written:
                self._tally.same(p.CLEARED, f"the fresh page {cell // 2}", 0, value)
        self._tally.same(truth, f"what {reader} finds in the cells {found}", meant, list(values))
