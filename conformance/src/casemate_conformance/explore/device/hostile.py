"""A random driver that holds every runtime's keys. `explore` and the traces share it.

It looks at a view of the device to make operations that get somewhere, and then often spoils them.
It never knows what the answer should be.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, TypeVar

from ...device.contents import AUTH_DEC_CODE, FILLED, KERNEL_CODE
from ...device.notation import NO_TAG, Term
from ...device.placement import HIGH, Model
from . import operations
from .operations import BOOTSTRAP, NO_PAGE, PAGE_SIZES, PLACES, View, plain, submit, untagged

FILLS = (0, FILLED + 1, FILLED + 255)
MALFORMATIONS = ("no-header", "version", "unknown-opcode", "reply-opcode", "size")
BAD_LAUNCHES = ("no-threads", "huge-block", "long-arguments")
ALTERATIONS = ("altered-tag", "altered-body")

T = TypeVar("T")


def _has_kernel(context: Term) -> bool:
    return KERNEL_CODE in context["modules"].values()


class Hostile:
    """`host` has the chunk at each place of host memory. Its owner keeps it and `state` current."""

    def __init__(
        self,
        model: Model,
        random: Random,
        state: View,
        host: Mapping[str, Term],
        page_sizes: Sequence[str] = PAGE_SIZES,
    ) -> None:
        self.state = state
        self._host = host
        self._model = model
        self._random = random
        self._page_sizes = page_sizes
        self._pages = model.unprotected_pages + model.protected_pages + model.hidden_pages
        self._virtual_pages = model.directory_entries * model.table_entries
        self._sent: list[Term] = []

    def next(self) -> Term:
        """An operation of any kind, in a mix that keeps a device busy."""
        if self.state.channel[BOOTSTRAP]["kind"] == "unused" and self._often():
            return operations.bind()
        weights: dict[Callable[[], Term], float] = {
            self.create: 2 if len(self._users()) > 2 else 10,
            self.join: 3,
            self.link: 9,
            self.unlink: 2,
            self.map: 13,
            self.unmap: 4,
            self.destroy: 5 if any(c["faulted"] for c in self.state.context.values()) else 1,
            self.measure: 3,
            self.access: 12,
            self.fill: 3,
            self.copy_within: 4,
            self.copy: 9,
            self.bring_code: 8,
            self.use_module: 9,
            self.mmio: 3,
            self.look: 2,
            self.replay: 4,
            self.bind: 0.3,
            lambda: {"op": "RESET"}: 0.1,
        }
        (make,) = self._random.choices(list(weights), list(weights.values()))
        return self.relay(make())

    def relay(self, operation: Term, faithful: float = 0.9) -> Term:
        """The operation or a spoilt one. A replay may later bring what was held back."""
        if operation["op"] != "SUBMIT":
            return operation
        self._sent.append(operation)
        return operation if self._often(faithful) else self._spoil(operation)

    def meddle(self, operation: Term) -> Term | None:
        """A step of an honest errand, with one thing in it changed. None withholds it."""
        message, other = operation.get("message", {}), self._other_page
        change: Term = {}
        if chunk := operation.get("chunk"):
            flawed = {"flaws": frozenset([self._any(ALTERATIONS)])}
            moved = ({name: chunk[name] + 1} for name in ("key", "transfer", "offset"))
            change = self._any((flawed, {"direction": "TO_HOST"}, *moved))
            return operation | {"chunk": chunk | change} if chunk["key"] else None
        if self._often(0.25):
            return None
        if pages := message.get("pages"):
            first = [self._mostly(pages[1:], [other()], 0.15), *pages[1:]]
            change = {"pages": self._mostly([first], [[*pages[:-1], other()]], 0.7)}
        elif names := sorted(message.keys() & {"page", "descriptor", "directory"}):
            change = {self._any(names): other()}
        elif "allocation" in message:
            # As if the runtime had authorised it for an earlier or a later use of the address.
            stale = message | {"allocation": message["allocation"] + self._any((-1, 1))}
            change = operations.authorised(self.state, stale)
        elif "measurement" in (command := message.get("inner", {})):
            wrong = command | {"measurement": command["measurement"] + 1}
            return self._send(operation["carrier"], wrong)
        if not change:
            return self.relay(operation, faithful=0)
        return operation | {"message": message | change}

    # Choices.

    def _often(self, share: float = 0.9) -> bool:
        return self._random.random() < share

    def _any(self, options: Iterable[T]) -> T:
        return self._random.choice(list(options))

    def _mostly(self, likely: Iterable[T], others: Iterable[T], share: float = 0.9) -> T:
        likely = list(likely)
        return self._any(likely if likely and self._often(share) else others)

    def _users(self, *kinds: str) -> list[int]:
        return operations.channels(self.state, *kinds)

    def _channel(self, *kinds: str) -> int:
        return self._mostly(self._users(*kinds), range(self._model.channels + 1), 0.96)

    def _working(self, *kinds: str, needs: Callable[[Term], object] = bool) -> int:
        """Mostly a channel that maps a page, in a context that runs and has what it `needs`."""
        contexts = {n: self._context(n) for n in self._users(*kinds)}
        working = [n for n in contexts if self._mapped(n) and not contexts[n]["faulted"]]
        other = self._mostly(working, [self._channel(*kinds)])
        return self._mostly((n for n in working if needs(contexts[n])), [other])

    def _of(self, channel: int) -> Term:
        return operations.channel_of(self.state, channel)

    def _context(self, channel: int) -> Term:
        return self.state.context.get(self._of(channel)["context"], {})

    def _siblings(self, channel: int) -> list[Term]:
        return [self._of(n) for n in operations.siblings(self.state, channel)]

    def _page(self, run: int = 1) -> int:
        free = self.state.free
        fitting = [p for p in sorted(free) if p % run == 0 and free >= set(range(p, p + run))]
        return self._mostly(fitting, range(self._pages + 1), 0.85)

    def _other_page(self) -> int:
        """Mostly one that is in use. Else an unprotected one, a hidden one or any."""
        first = self._model.unprotected_pages
        protected = range(first, first + self._model.protected_pages)
        used = (page for page in protected if page not in self.state.free)
        return self._mostly(used, (0, protected.stop, self._any(protected)), 0.5)

    def _page_size(self) -> str:
        return self._mostly(("small", *self._page_sizes), ["unknown"], 0.99)

    def _mapped(self, channel: int) -> list[int]:
        return operations.mapped(self.state, channel)

    def _cells(self, channel: int, value: int) -> list[int]:
        """The first cells of the channel's pages that hold this value."""
        tlb, memory = self._of(channel)["tlb"], self.state.memory
        return [2 * v for v in self._mapped(channel) if memory[2 * tlb[v]] == value]

    def _range(self, pages: Iterable[int], end: int) -> dict[str, int]:
        """One cell, the two at a page's end, none, or too many."""
        address = 2 * self._mostly(pages, range(end + 1), 0.95) + self._any((0, 1))
        return {"address": address, "size": self._mostly((1, 1, 1 + address % 2), (0, 3), 0.97)}

    def _virtual_range(self, channel: int) -> dict[str, int]:
        return self._range(self._mapped(channel), self._virtual_pages)

    def _data(self, size: int, channel: int = BOOTSTRAP, address: int | None = None) -> list[int]:
        """A runtime's secrets, unless they would go to an unprotected page."""
        found = [] if address is None else operations.cells(self.state, channel, address, size)
        exposed = any(0 <= cell < 2 * self._model.unprotected_pages for cell in found)
        if self._of(channel)["kind"] != "secure" or exposed:
            return self._random.choices(operations.PUBLIC_VALUES, k=size)
        return self._random.choices(operations.secrets_of(self._of(channel)["context"]), k=size)

    # Messages as their rightful senders would tag them.

    def _send(self, channel: int, command: Term) -> Term:
        return operations.send(self.state, channel, command)

    def _manage(self, command: Term, authorised: float = 0) -> Term:
        secure = self._of(command["channel"])["kind"] == "secure"
        if self._often(authorised if secure else authorised / 10):
            command = operations.authorised(self.state, command, self._any((1, 1, 3)))
        return submit(BOOTSTRAP, command)

    # Management.

    def _new_channel(self, kind: str, context: int) -> Term:
        channel = self._mostly(self._users("unused"), range(self._model.channels + 1))
        return operations.ch_create(channel, kind, self._page(), self._page(), context)

    def create(self) -> Term:
        command = self._new_channel(self._mostly(("secure", "secure", "normal"), ["unknown"]), 0)
        flaws = self._mostly([frozenset[str]()], map(frozenset, (["no-suite"], ["weak-key"])))
        return submit(BOOTSTRAP, command | {"flaws": flaws})

    def join(self) -> Term:
        live = (self._of(channel)["context"] for channel in self._users("secure"))
        context = self._mostly(live, range(1, len(self.state.context) + 2))
        command = self._new_channel("secure", context)
        return submit(BOOTSTRAP, operations.authorised(self.state, command, self._any((1, 1, 2))))

    def _slot(self, channel: int, *, linked: bool) -> tuple[int, str]:
        tables = self._of(channel)["tables"].items()
        other = self._any(range(self._model.directory_entries + 1)), self._page_size()
        return self._mostly((slot for slot, page in tables if (page != NO_PAGE) == linked), [other])

    def link(self) -> Term:
        channel = self._channel()
        slot = self._slot(channel, linked=False)
        shared = {other["tables"].get(slot, NO_PAGE) for other in self._siblings(channel)}
        page = self._mostly(sorted(shared - {NO_PAGE}), [self._page()], 0.7)
        return submit(BOOTSTRAP, operations.ch_pde(channel, slot, page))

    def unlink(self) -> Term:
        channel = self._channel()
        slot = self._slot(channel, linked=True)
        return submit(BOOTSTRAP, operations.ch_pde(channel, slot, NO_PAGE))

    def _run(self, page_size: str) -> int:
        return self._model.big_pages if page_size == "big" else 1

    def _fit(self, virtual: int, page_size: str, count: int) -> int:
        """A range may end one page past the address space. Further pages have no number."""
        return min(count, max(1, (self._virtual_pages + 1 - virtual) // self._run(page_size)))

    def map(self) -> Term:
        linked = (n for n in self._users() if set(self._of(n)["tables"].values()) != {NO_PAGE})
        channel, entries = self._mostly(linked, [self._channel()]), self._model.table_entries
        index, page_size = self._slot(channel, linked=True)
        run, space = self._run(page_size), range(index * entries, (index + 1) * entries)
        empty = [v for v in space[::run] if v not in self._mapped(channel)]
        virtual = self._mostly(empty, space)
        count = self._fit(virtual, page_size, self._any((1, 1, 1, 2)))
        pages: list[int] = []
        for at in range(virtual, virtual + count * run, run):
            shared = {other["tlb"].get(at, NO_PAGE) for other in self._siblings(channel)}
            fresh = self._mostly([self._page(run)], [0, *pages], 0.85)
            pages.append(self._mostly(sorted(shared - {NO_PAGE}), [fresh], 0.8))
        return self._manage(operations.ch_pte(channel, virtual, page_size, count, pages), 0.02)

    def unmap(self) -> Term:
        channel = self._working()
        virtual = self._mostly(self._mapped(channel), range(self._virtual_pages + 1))
        index, entry = divmod(virtual, self._model.table_entries)
        tables = ((size, self._of(channel)["tables"].get((index, size))) for size in PAGE_SIZES)
        found = [(size, self.state.table[t][entry]) for size, t in tables if t in self.state.table]
        page_size, allocation = self._mostly(
            ((size, held["allocation"]) for size, held in found if held["page"] != NO_PAGE),
            [(self._page_size(), self._any(range(4))), *((size, 1) for size, _ in found)],
            0.8,
        )
        virtual -= virtual % self._run(page_size) * self._often()
        count = self._fit(virtual, page_size, self._mostly([1], (0, 2, 3), 0.8))
        command = operations.ch_pte(channel, virtual, page_size, count, [], allocation)
        return self._manage(command, 0.8)

    def destroy(self) -> Term:
        faulted = (n for n in self._users() if self._context(n)["faulted"])
        channel = self._mostly(faulted, [self._channel()])
        return self._manage(untagged("CH_DESTROY", channel=channel), 0.6)

    def measure(self) -> Term:
        channel = self._working("secure")
        fields = self._virtual_range(channel)
        # Only with `keep` is there a limit for "too many" to stand for.
        keep = 1 if fields["size"] > self._model.max_cells else self._mostly((0, 1), [2])
        return self._manage(untagged("CH_MEASURE", channel=channel, keep=keep, **fields), 0.9)

    # Engines.

    def _read_or_write(self, prefix: str, fields: Term, channel: int = BOOTSTRAP) -> Term:
        if self._often(0.5):
            return plain(f"{prefix}READ", **fields)
        data = self._data(fields["size"], channel, fields["address"])
        return plain(f"{prefix}WRITE", data=data, **fields)

    def access(self, channel: int | None = None) -> Term:
        channel = self._working() if channel is None else channel
        return self._send(channel, self._read_or_write("", self._virtual_range(channel), channel))

    def _long_size(self) -> int:
        return self._mostly((1, 1, 2, 2, 3, 4), (0, 7), 0.95)

    def fill(self) -> Term:
        channel = self._working("secure")
        fields = self._virtual_range(channel) | {"size": self._long_size()}
        flaws = frozenset(() if self._often(0.8) else ["high-bits"])
        return self._send(channel, plain("FILL", value=self._any(FILLS), flaws=flaws, **fields))

    def copy_within(self) -> Term:
        channel, size = self._working("secure"), self._long_size()
        to, source = (self._virtual_range(channel)["address"] for _ in range(2))
        if size > 1:  # both ranges must then start at the same end of a page
            to += source % 2 - to % 2
        return self._send(channel, plain("COPY_WITHIN", to=to, size=size, **{"from": source}))

    def _put(self, place: str, direction: str, data: list[int]) -> Term:
        names = ("key", "transfer", "offset")
        position = {name: self._any((1, 2)) * (direction != "CLEAR") for name in names}
        return operations.host_write(place, direction, data, position)

    def _move(self, channel: int, op: str, place: str, fields: dict[str, int]) -> Term:
        if op != "UPLOAD":
            chunk = self._host.get(place, {})
            position = ("key", "transfer", "offset")
            fields |= {name: chunk.get(name, 1) + (not self._often(0.97)) for name in position}
        place = self._mostly([place], ("beyond", "far"), 0.95)
        return self._send(channel, plain(op, place=place, **fields))

    def copy(self) -> Term:
        channel = self._working("secure", needs=lambda context: context["auth_dec"])
        place = self._any(PLACES)
        fields, chunk = self._virtual_range(channel), self._host.get(place)
        if self._often(0.25):
            return self._move(channel, "COPY_OUT", place, fields)
        if not chunk or self._often(0.25):
            direction = self._mostly(("TO_DEVICE", "TO_DEVICE", "CLEAR"), ["TO_HOST"], 0.95)
            owner = BOOTSTRAP if direction == "CLEAR" else channel
            return self._put(place, direction, self._data(self._any((1, 1, 2)), owner))
        if len(chunk["data"]) == 2:
            fields = {"address": fields["address"] | 1, "size": 2}
        elif fields["size"] == 2:
            fields["size"] = 1
        op = "UPLOAD" if chunk["direction"] == "CLEAR" else "COPY_IN"
        return self._move(channel, op, place, fields)

    def _module(self) -> int:
        return self._mostly(range(self._model.modules), [self._model.modules], 0.95)

    def bring_code(self) -> Term:
        """The next step of a channel toward having an AuthDec, and then a module."""
        channel = self._working("secure", needs=lambda context: not _has_kernel(context))
        context, kept = self._context(channel), self._of(channel)["kept"]
        code = KERNEL_CODE if context.get("auth_dec") else AUTH_DEC_CODE
        code = self._mostly([code], (AUTH_DEC_CODE, KERNEL_CODE))
        if kept["image"] == [code] or not self._often(0.93):
            counter = self._mostly([kept["counter"]], range(3))
            return self._send(channel, plain("LOAD_AUTH_DEC", measurement=counter))
        if cells := self._cells(channel, code):
            fields: dict[str, Any] = {"address": self._any(cells), "size": 1}
            if code == KERNEL_CODE:
                return self._send(channel, plain("LOAD_MODULE", module=self._module(), **fields))
            return self._manage(untagged("CH_MEASURE", channel=channel, keep=1, **fields), 1)
        place = PLACES[code == KERNEL_CODE]
        chunk = self._host.get(place)
        if not chunk or chunk["data"] != [code]:
            sealed = code == KERNEL_CODE and self._often(0.5)
            return self._put(place, "TO_DEVICE" if sealed else "CLEAR", [code])
        address = 2 * self._mostly(self._mapped(channel), range(self._virtual_pages))
        op = "UPLOAD" if chunk["direction"] == "CLEAR" else "COPY_IN"
        return self._move(channel, op, place, {"address": address, "size": 1})

    def use_module(self) -> Term:
        if not any(map(_has_kernel, self.state.context.values())) and self._often(0.8):
            return self.bring_code()
        channel = self._working("secure", needs=_has_kernel)
        modules = self._context(channel).get("modules", {})
        module = self._mostly((n for n, code in modules.items() if code), [self._module()])
        to, source = self._virtual_range(channel), self._virtual_range(channel)
        if self._often(0.1):
            return self._send(channel, plain("UNLOAD_MODULE", module=module))
        if self._often(0.25):
            return self._send(channel, plain("LOAD_MODULE", module=self._module(), **source))
        kernel = self._mostly(["move"], ["other"])
        if self._often(0.15):
            return self._send(channel, plain("FIND_KERNEL", module=module, kernel=kernel))
        flaw = self._any(BAD_LAUNCHES)
        fields = {
            "module": module,
            "kernel": kernel,
            "to": to["address"],
            "from": source["address"],
            "size": 2 if to["size"] == source["size"] == 2 else 1,
            "flaws": frozenset(() if self._often() else [flaw]),
        }
        return self._send(channel, plain("LAUNCH", **fields))

    # The rest.

    def mmio(self) -> Term:
        pages = self._mostly([range(self._model.unprotected_pages)], [range(self._pages)], 0.6)
        fields: Term = self._range(pages, self._pages)
        if not self._often():  # from the end of the unprotected region to one byte past it
            last = 2 * self._model.unprotected_pages - 1
            fields = {"address": last, "size": 2, "flaws": frozenset(["one-byte"])}
        return self._read_or_write("MMIO_", fields)

    def bind(self) -> Term:
        page = self._mostly([self._page()], [0], 0.7)
        return operations.bind(self._channel("unused", "secure"), page)

    def look(self) -> Term:
        return self._any(
            (
                {"op": "ERROR_REGISTER"},
                {"op": "HOST_READ", "place": self._any(PLACES)},
                submit(BOOTSTRAP, plain("GET_CERTIFICATES")),
            )
        )

    def replay(self) -> Term:
        tags = [old for old in self._sent if old["message"].get("counter")]
        return self._mostly(tags[-10:], tags, 0.6) if tags else self.look()

    def _spoil(self, operation: Term) -> Term:
        carrier, message = operation["carrier"], operation["message"]
        flaws = list(MALFORMATIONS)
        flaws += ["reserved"] * 3 * (message["op"] in ("CH_CREATE", "CH_PTE", "READ"))
        flawed = message | {"flaws": frozenset([self._any(flaws)])}
        options = [
            submit(self._any(range(self._model.channels + 1)), message),
            submit(self._channel(), message.get("inner", message)),
            submit(carrier, flawed),
            self._send(self._channel("secure"), self._any((message, flawed))),
        ]
        if message.get("counter"):
            tag, other = message["tag"], self._any(self._sent)["message"].get("tag", NO_TAG)
            part = self._any(("context", "channel", "incarnation"))
            keys = (tag["key"] | {"purpose": "SUMMARY"}, tag["key"] | {part: tag["key"][part] + 1})
            spoilt: list[Term] = [
                {"flaws": frozenset([self._any(ALTERATIONS)])},
                {"counter": message["counter"] + 1},
                {"tag": tag | {"key": self._any((*keys, other["key"]))}},
            ]
            if message["op"] == "SEALED":  # a later command of the runtime's, out of its turn
                later = message["counter"] + self._any((1, HIGH))
                spoilt.append({"counter": later, "tag": tag | {"counter": later}})
            options += [submit(carrier, message | change) for change in spoilt] * 2
        return self._any(options)
