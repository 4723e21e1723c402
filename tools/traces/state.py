"""A line of the device's log, as the state of spec/device/State.tla.

This only renames: it knows no rule of the protocol. What the log leaves out is as at power-on.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

from casemate_conformance.device.contents import Contents
from casemate_conformance.device.notation import Term
from casemate_conformance.device.placement import Model
from casemate_conformance.explore.device.operations import EMPTY_ENTRY, NO_PAGE, PAGE_SIZES
from casemate_conformance.wire import CONSTANTS

UNKNOWN = -99  # bytes that are no value of the model
FREE_PAGE = {
    "kind": "free",
    "owner": 0,
    "locked": False,
    "at": 0,
    "page_size": "small",
    "references": 0,
    "entries": 0,
}

Line = dict[str, Any]


def _difference(old: object, new: object) -> object:
    if isinstance(old, dict) and isinstance(new, dict):
        return {field: value for field, value in new.items() if old.get(field) != value}
    return new


@dataclass(frozen=True)
class State:
    """A function of the model is a dict with numbers, or pairs, for keys."""

    pmm: dict[int, Term]
    table: dict[int, dict[int, Term]]
    memory: dict[int, int]
    channel: dict[int, Term]
    context: dict[int, Term]
    error: str

    @property
    def free(self) -> set[int]:
        return {page for page, held in self.pmm.items() if held["kind"] == "free"}

    def changes_from(self, old: "State") -> list[list[Any]]:
        return [
            [part, key, _difference(getattr(old, part).get(key), value)]
            for part in ("pmm", "table", "memory", "channel", "context")
            for key, value in getattr(self, part).items()
            if getattr(old, part).get(key) != value
        ]


class Reader:
    """The device has the model's very geometry, so numbers carry over as they are."""

    def __init__(self, model: Model, contents: Contents, images: tuple[int, ...]) -> None:
        self._model = model
        self._contents = contents
        self._images = {value: contents.encode([value]) for value in images}
        self._codes = {hashlib.sha256(data).digest(): code for code, data in self._images.items()}
        first = model.unprotected_pages
        self._protected = range(first, first + model.protected_pages)
        self._pages = range(self._protected.stop + model.hidden_pages)

    def power_on(self) -> State:
        empty: Line = {part: [] for part in ("pmm", "tables", "memory", "channels", "contexts")}
        return self.read(empty | {"last_context": 0, "error": "OK"})

    def read(self, line: Line) -> State:
        pmm = dict.fromkeys(self._protected, FREE_PAGE)
        pmm |= {held.pop("page"): held for held in line["pmm"]}
        channels = {found["channel"]: found for found in line["channels"]}
        contexts = {found["context"]: found for found in line["contexts"]}
        return State(
            pmm=pmm,
            table=self._tables(line["tables"]),
            memory=self._memory(line["memory"], pmm),
            channel={
                n: self._channel(channels.get(n)) for n in (*range(self._model.channels), *channels)
            },
            context={
                n: self._context(contexts.get(n))
                for n in (*range(1, line["last_context"] + 1), *contexts)
            },
            error=line["error"],
        )

    def _tables(self, entries: list[Line]) -> dict[int, dict[int, Term]]:
        empty = dict.fromkeys(range(self._model.table_entries), EMPTY_ENTRY)
        tables = {page: dict(empty) for page in self._protected}
        for entry in entries:
            tables[entry.pop("table")][entry.pop("entry")] = entry
        return tables

    def _memory(self, pages: list[Line], pmm: dict[int, Term]) -> dict[int, int]:
        memory = dict.fromkeys(range(2 * len(self._pages)), 0)
        size = self._contents.cell_size(0)
        for found in pages:
            first, last = (
                self._value(bytes(found["first"])),
                self._value(bytes(found["last"][-size:])),
            )
            # A cell may be zeroed with the rest of an image behind it, but a free page is all zero.
            if first == last == 0 and pmm.get(found["page"]) == FREE_PAGE:
                first = UNKNOWN
            memory |= {2 * found["page"]: first, 2 * found["page"] + 1: last}
        return memory

    def _value(self, start: bytes) -> int:
        (value,) = self._contents.decode(start[: self._contents.cell_size(0)])
        if isinstance(value, int):
            return value
        return next(
            (code for code, data in self._images.items() if data.startswith(start)), UNKNOWN
        )

    def _code(self, digest: list[int] | None) -> int:
        return self._codes.get(bytes(digest), UNKNOWN) if digest else 0

    def _kept(self, kept: Line | None) -> Term:
        if not kept:
            return {"counter": 0, "image": []}
        digest = bytes(kept["digest"])
        if digest in self._codes:
            return {"counter": kept["counter"], "image": [self._codes[digest]]}
        values = self._contents.preimage(digest, kept["size"] // self._contents.cell_size(0))
        image = [value if isinstance(value, int) else UNKNOWN for value in values]
        return {"counter": kept["counter"], "image": image}

    def _channel(self, found: Line | None) -> Term:
        model, found = self._model, found or {}
        slots = [(index, size) for index in range(model.directory_entries) for size in PAGE_SIZES]
        pages = {name: found.get(name, NO_PAGE) for name in ("descriptor", "directory")}
        return {
            "kind": found.get("kind", "unused"),
            "context": found.get("context", 0),
            # Only keys depend on it, so the device keeps none for a normal channel.
            "incarnation": found.get("incarnation", int(found.get("kind") == "normal")),
            **{k: NO_PAGE if page == CONSTANTS["NO_PAGE"] else page for k, page in pages.items()},
            "tables": dict.fromkeys(slots, NO_PAGE)
            | {(index, size): page for index, size, page in found.get("tables", [])},
            "tlb": dict.fromkeys(range(model.directory_entries * model.table_entries), NO_PAGE)
            | dict(found.get("translations", [])),
            "sequence": found.get("sequence", 0),
            "counter": found.get("counter", 0),
            "kept": self._kept(found.get("kept")),
        }

    def _context(self, found: Line | None) -> Term:
        found = found or {}
        # The model's last module number stands for the device's last.
        last = {CONSTANTS["MAX_MODULES"] - 1: self._model.modules - 1}
        return {
            "runtime_key": 0,  # the device does not keep it, and the driver offers only this one
            "incarnation": found.get("incarnation", int(bool(found))),
            "allocation": found.get("allocation", 0),
            "faulted": found.get("faulted", False),
            "auth_dec": self._code(found.get("auth_dec")),
            "modules": dict.fromkeys(range(self._model.modules), 0)
            | {last.get(n, n): self._code(digest) for n, digest in found.get("modules", [])},
        }
