"""Makes the model's operations, from what a driver and the runtimes know of a device."""

from collections.abc import Mapping, Set
from typing import Protocol

from ...device.contents import AUTH_DEC_CODE, KERNEL_CODE
from ...device.notation import NO_TAG, PURPOSES, Term, command_of, covered

BOOTSTRAP = 0  # the channel that carries management commands
NO_PAGE = -1
PAGE_SIZES = ("small", "big")
EMPTY_ENTRY = {"page": NO_PAGE, "allocation": 0}
PLACES = ("first", "last")
IMAGES = (AUTH_DEC_CODE, KERNEL_CODE)
PUBLIC_VALUES = range(1, 6)


class View(Protocol):
    """A part of the state of spec/device/State.tla, from a ledger or from a device's log."""

    @property
    def channel(self) -> Mapping[int, Term]: ...
    @property
    def context(self) -> Mapping[int, Term]: ...
    @property
    def table(self) -> Mapping[int, Mapping[int, Term]]: ...
    @property
    def memory(self) -> Mapping[int, int]: ...
    @property
    def free(self) -> Set[int]: ...


def secrets_of(context: int) -> range:
    """11 to 13 for the first context, and so on round, to stay clear of the values of code."""
    first = 10 * ((context - 1) % 9 + 1) + 1
    return range(first, first + 3)


def plain(op: str, **fields: object) -> Term:
    return {"op": op, "flaws": frozenset(), **fields}


def untagged(op: str, **fields: object) -> Term:
    return plain(op, counter=0, tag=NO_TAG, **fields)


def tagged(message: Term, key: tuple[int, int, int], counter: int) -> Term:
    name = dict(zip(("context", "channel", "incarnation"), key, strict=True))
    tag = {
        "key": name | {"purpose": PURPOSES[message["op"]]},
        "counter": counter,
        "covers": covered(message),
    }
    return message | {"counter": counter, "tag": tag}


def submit(carrier: int, message: Term) -> Term:
    return {"op": "SUBMIT", "carrier": carrier, "message": message}


def bind(channel: int = BOOTSTRAP, page: int = 0) -> Term:
    return {"op": "MMIO_BIND", "channel": channel, "page": page}


def ch_create(channel: int, kind: str, descriptor: int, directory: int, context: int = 0) -> Term:
    pages = {"descriptor": descriptor, "directory": directory}
    return untagged(
        "CH_CREATE", channel=channel, kind=kind, context=context, runtime_key=0, **pages
    )


def ch_pde(channel: int, slot: tuple[int, str], page: int) -> Term:
    return plain("CH_PDE", channel=channel, index=slot[0], page_size=slot[1], page=page)


def ch_pte(
    channel: int, virtual: int, page_size: str, count: int, pages: list[int], allocation: int = 0
) -> Term:
    where = {"channel": channel, "virtual": virtual, "page_size": page_size, "count": count}
    return untagged("CH_PTE", pages=pages, allocation=allocation, **where)


def host_write(place: str, direction: str, data: list[int], position: Mapping[str, int]) -> Term:
    chunk = {"direction": direction, "data": data, "flaws": frozenset(), **position}
    return {"op": "HOST_WRITE", "place": place, "chunk": chunk}


def channel_of(view: View, channel: int) -> Term:
    """A number that is no channel's counts as the bootstrap channel, which has no keys."""
    return view.channel.get(channel, view.channel[BOOTSTRAP])


def channels(view: View, *kinds: str) -> list[int]:
    """Those of these kinds, or else those that belong to a context."""
    wanted = kinds or ("normal", "secure")
    return [n for n, channel in view.channel.items() if channel["kind"] in wanted]


def siblings(view: View, channel: int) -> list[int]:
    """The channel is among them."""
    context = channel_of(view, channel)["context"]
    return [n for n, other in view.channel.items() if other["context"] == context]


def mapped(view: View, channel: int) -> list[int]:
    tlb = channel_of(view, channel)["tlb"]
    return [virtual for virtual, page in tlb.items() if page != NO_PAGE]


def key_of(view: View, channel: int) -> tuple[int, int, int]:
    found = channel_of(view, channel)
    return found["context"], channel, found["incarnation"]


def send(view: View, channel: int, command: Term) -> Term:
    """An engine command, as the channel's rightful user would send it next."""
    found = channel_of(view, channel)
    if found["kind"] != "secure":
        return submit(channel, command)
    sealed = untagged("SEALED", inner=command)
    return submit(channel, tagged(sealed, key_of(view, channel), found["sequence"] + 1))


def authorised(view: View, command: Term, leap: int = 1) -> Term:
    """A management command, with a new authorisation of its target or of the context it joins."""
    if command["op"] == "CH_CREATE":
        last = view.context.get(command["context"], {}).get("incarnation", 0)
        return tagged(command, (command["context"], 0, 0), last + leap)
    channel = command["channel"]
    return tagged(command, key_of(view, channel), channel_of(view, channel)["counter"] + leap)


def cells(view: View, channel: int | None, address: int, size: int) -> list[int]:
    """A range's physical cells, below 0 where it is not mapped. With no channel, it is physical."""
    addresses = range(address, address + size)
    if channel is None:
        return list(addresses)
    tlb = view.channel.get(channel, {}).get("tlb", {})
    return [2 * tlb.get(cell // 2, NO_PAGE) + cell % 2 for cell in addresses]


def _values(view: View, channel: int | None, address: int, size: int) -> list[int | None]:
    """What a range holds, with None where it is not mapped."""
    return [view.memory.get(cell) for cell in cells(view, channel, address, size)]


def _aliased(view: View, channel: int | None, copy: Term) -> bool:
    """Whether two addresses of a copy lead to one cell, which leaves its result open."""
    addresses = {copy[start] + n for start in ("to", "from") for n in range(copy["size"])}
    found = [cell for a in addresses for cell in cells(view, channel, a, 1) if cell >= 0]
    return len(set(found)) < len(found)


def _image(operation: Term, view: View, host: Mapping[str, Term]) -> int | None:
    """The cell of an image is as long as the image, so it goes alone, to the start of a page."""
    command = command_of(operation)
    op, size = command["op"], command.get("size", 0)
    channel = command.get("channel", operation.get("carrier"))
    address, found = command.get("address", 0), list[int | None]()
    if op in ("UPLOAD", "COPY_IN"):
        chunk = host.get(command["place"], {"data": [], "direction": ""})
        found = chunk["data"]
        noise = chunk["direction"] != "CLEAR" or len(found) != size
        if op == "UPLOAD" and noise and command["place"] in PLACES and size in (1, 2):
            return None
    elif op in ("COPY_WITHIN", "LAUNCH"):
        address, found = command["to"], _values(view, channel, command["from"], size)
        if _aliased(view, channel, command):
            return None
        if op == "LAUNCH":
            overlaps = abs(address - command["from"]) < size
            # What a kernel wrote before it faulted is left open.
            if overlaps or (size > 1 and None in found + _values(view, channel, address, size)):
                return None
    elif op in ("MMIO_READ", "READ", "COPY_OUT", "LOAD_MODULE", "CH_MEASURE"):
        found = _values(view, channel, address, size)
    image = next((code for code in IMAGES if code in found), 0)
    return None if image and (size != 1 or address % 2) else image


def _told(term: Term, image: int) -> Term:
    inner = next((field for field in ("message", "inner") if field in term), None)
    return term | ({inner: _told(term[inner], image)} if inner else {"image": image})


def sized(operation: Term, view: View, host: Mapping[str, Term]) -> Term | None:
    """The operation, with its command told the image that it moves. None if its effect is open.

    `host` has the chunk at each place of host memory.
    """
    image = _image(operation, view, host)
    return None if image is None else _told(operation, image)
