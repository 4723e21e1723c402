"""Errands of an honest driver and its runtimes. A device has no reason to refuse any of them.

Each yields its operations one by one, and looks at the ledger again after each. One that finds no
room does nothing.
"""

from collections.abc import Iterator, Sequence
from random import Random

from ...device.contents import AUTH_DEC_CODE, FILLED, KERNEL_CODE
from ...device.notation import Term
from . import operations as ops
from .ledger import Ledger
from .operations import BOOTSTRAP, NO_PAGE, plain, submit, untagged

Errand = Iterator[Term]

_POSITION = {"key": 1, "transfer": 1, "offset": 0}
_NO_POSITION = dict.fromkeys(_POSITION, 0)
_PAIR = 2  # so many entries of a table, from an even one, are adjacent on any device


class Honest:
    def __init__(self, ledger: Ledger, random: Random) -> None:
        self._ledger = ledger
        self._random = random

    def _send(self, channel: int, op: str, **fields: object) -> Term:
        return ops.send(self._ledger, channel, plain(op, **fields))

    def _authorise(self, command: Term) -> Term:
        return submit(BOOTSTRAP, ops.authorised(self._ledger, command))

    def _free(self, count: int) -> list[int]:
        free = sorted(self._ledger.free)
        return self._random.sample(free, count) if len(free) >= count else []

    def _create(self, kind: str, context: int = 0) -> Term | None:
        unused, pages = ops.channels(self._ledger, "unused"), self._free(2)
        if not unused or not pages:
            return None
        return ops.ch_create(self._random.choice(unused), kind, pages[0], pages[1], context)

    def _buffers(self, channel: int) -> list[int]:
        """The virtual pages of the channel's context. It may lack some, if they are withheld."""
        return sorted(self._ledger.space(channel))

    def newcomer(self, kind: str) -> Errand:
        """A context, with data in its pages."""
        if command := self._create(kind):
            yield submit(BOOTSTRAP, command)
            yield from self.allocate(
                command["channel"], self._random.choice(self._ledger.page_sizes)
            )

    def allocate(self, channel: int, page_size: str, *, protected: bool = True) -> Errand:
        """Two small pages' worth, mapped in all of the context's channels, and then written."""
        ledger = self._ledger
        space = ledger.space(channel)
        vacant = [v for v in ledger.virtual_pages[::_PAIR] if v not in space and v + 1 not in space]
        starts = [p for p in sorted(ledger.free) if p % _PAIR == 0 and p + 1 in ledger.free]
        if channel not in ops.channels(ledger) or not vacant or not starts or len(ledger.free) < 3:
            return
        virtual, first = self._random.choice(vacant), self._random.choice(starts) * protected
        slot = virtual // ledger.model.table_entries, page_size
        table = ledger.channel[channel]["tables"][slot]
        if table == NO_PAGE:
            table = self._random.choice(sorted(ledger.free - {first, first + 1}))
        for number in ops.siblings(ledger, channel):
            if ledger.channel[number]["tables"][slot] == NO_PAGE:
                yield submit(BOOTSTRAP, ops.ch_pde(number, slot, table))
        pages = [first] if page_size == "big" else self._random.sample([first, first + 1], _PAIR)
        for number in ops.siblings(ledger, channel):
            if ledger.channel[number]["tlb"][virtual] == NO_PAGE:
                yield submit(BOOTSTRAP, ops.ch_pte(number, virtual, page_size, len(pages), pages))
        found = ledger.channel[channel]
        secret = protected and found["kind"] == "secure"
        values = ops.secrets_of(found["context"]) if secret else ops.PUBLIC_VALUES
        for cell, size in ((0, 1), (1, 2), (3, 1)):
            data = self._random.choices(values, k=size)
            yield self._send(channel, "WRITE", address=2 * virtual + cell, size=size, data=data)

    def sibling(self, channel: int, *, share: bool) -> Errand:
        """Another channel, which links this one's tables or maps its pages in tables of its own."""
        ledger = self._ledger
        if not (command := self._create("secure", ledger.channel[channel]["context"])):
            return
        yield self._authorise(command)
        new = command["channel"]
        for slot, table in ledger.channel[channel]["tables"].items():
            if table != NO_PAGE:
                own = [] if share else self._free(1)
                yield submit(BOOTSTRAP, ops.ch_pde(new, slot, own[0] if own else table))
        for use in list(ledger.uses):
            wanted = use.channel == channel and use.kind == "data"
            if wanted and ledger.channel[new]["tlb"][use.at] == NO_PAGE:
                yield submit(BOOTSTRAP, ops.ch_pte(new, use.at, use.page_size, 1, [use.page]))

    def load_code(self, channel: int) -> Errand:
        """Bootstraps AuthDec, and then brings the kernels by a secure copy."""
        if not (buffers := self._buffers(channel)):
            return
        virtual = self._random.choice(buffers)
        cell = {"address": 2 * virtual, "size": 1}
        yield ops.host_write("first", "CLEAR", [AUTH_DEC_CODE], _NO_POSITION)
        yield self._send(channel, "UPLOAD", place="first", **cell)
        yield self._authorise(untagged("CH_MEASURE", channel=channel, keep=1, **cell))
        measurement = self._ledger.channel[channel]["counter"]
        yield self._send(channel, "LOAD_AUTH_DEC", measurement=measurement)
        yield from self.load_module(channel, virtual, 0)

    def load_module(self, channel: int, virtual: int, module: int) -> Errand:
        cell = {"address": 2 * virtual, "size": 1}
        yield ops.host_write("last", "TO_DEVICE", [KERNEL_CODE], _POSITION)
        yield self._send(channel, "COPY_IN", place="last", **cell, **_POSITION)
        yield self._send(channel, "LOAD_MODULE", module=module, **cell)

    def free(self, channel: int, virtual: int) -> Errand:
        use = self._ledger.space(channel)[virtual]
        first = virtual - virtual % self._ledger.model.big_pages * (use.page_size == "big")
        yield self._authorise(ops.ch_pte(use.channel, first, use.page_size, 1, [], use.allocation))

    def dismiss(self, channel: int) -> Errand:
        yield self._authorise(untagged("CH_DESTROY", channel=channel))

    def launch(self, channel: int, to: int, source: int) -> Errand:
        fields = {"module": 0, "kernel": "move", "to": to, "from": source, "size": 1}
        yield self._send(channel, "LAUNCH", **fields)

    def work(self, channel: int) -> Errand:
        """Data goes in, through each engine, and out. It takes a context that has loaded code."""
        if len(buffers := self._buffers(channel)) < 2:
            return
        here, there = (2 * virtual + 1 for virtual in self._random.sample(buffers, 2))
        secret = self._random.choice(ops.secrets_of(self._ledger.channel[channel]["context"]))
        yield ops.host_write("first", "TO_DEVICE", [secret], _POSITION)
        yield self._send(channel, "COPY_IN", address=here, size=1, place="first", **_POSITION)
        yield self._send(channel, "FIND_KERNEL", module=0, kernel="move")
        yield from self.launch(channel, there, here)
        yield self._send(channel, "FILL", address=here, size=1, value=FILLED + 1)
        yield self._send(channel, "COPY_WITHIN", to=there - 1, size=1, **{"from": here})
        yield self._send(channel, "COPY_OUT", address=there, size=1, place="last", **_POSITION)

    def tour(self) -> Errand:
        """From reset, each command once or more."""
        ledger = self._ledger
        yield ops.bind()
        yield submit(BOOTSTRAP, plain("GET_CERTIFICATES"))
        yield plain("MMIO_WRITE", address=1, size=1, data=[1])
        yield from self.newcomer("secure")
        (first,) = ops.channels(ledger)
        yield from self.load_code(first)
        for page_size, share in ((ledger.page_sizes[0], True), (ledger.page_sizes[-1], False)):
            yield from self.sibling(first, share=share)
            yield from self.allocate(first, page_size)
        yield from self.newcomer("normal")
        last = next(number for number in ops.siblings(ledger, first) if number != first)
        yield from self.work(last)
        yield self._send(last, "UNLOAD_MODULE", module=0)
        yield from self.free(first, self._buffers(first)[0])
        yield from self.dismiss(last)
        yield from self.audit(ops.channels(ledger))
        yield from self.reclaim()

    def audit(self, channels: Sequence[int]) -> Errand:
        """Each channel reads, or else measures, all that it maps. The driver reads what it can."""
        ledger = self._ledger
        for channel in channels:
            for cell in (2 * v + end for v in ops.mapped(ledger, channel) for end in (0, 1)):
                if not ledger.context_of(channel)["faulted"]:
                    yield self._send(channel, "READ", address=cell, size=1)
                else:
                    fields = {"channel": channel, "address": cell, "size": 1, "keep": 0}
                    yield self._authorise(untagged("CH_MEASURE", **fields))
        for cell in range(2 * len(ledger.unprotected)):
            yield plain("MMIO_READ", address=cell, size=1)

    def reclaim(self) -> Errand:
        """Ends every context by force. A new one then maps and reads each page that was used."""
        ledger = self._ledger
        if ledger.channel[BOOTSTRAP]["kind"] == "unused":
            yield ops.bind()
        if ledger.channel[BOOTSTRAP]["kind"] != "bootstrap":
            return
        while live := ops.channels(ledger):
            yield submit(BOOTSTRAP, untagged("CH_DESTROY", channel=live[0]))
        if not (unused := ops.channels(ledger, "unused")):
            return
        channel, used = unused[0], set(ledger.ever_used)
        written = {cell // 2 for cell in ledger.ever_written}
        descriptor, directory, table, *rest = sorted(ledger.protected, key=written.__contains__)
        yield submit(BOOTSTRAP, ops.ch_create(channel, "normal", descriptor, directory))
        yield submit(BOOTSTRAP, ops.ch_pde(channel, (0, "small"), table))
        rest = [page for page in rest if page in used]
        for pages in (rest[n : n + _PAIR] for n in range(0, len(rest), _PAIR)):
            yield submit(BOOTSTRAP, ops.ch_pte(channel, 0, "small", len(pages), pages))
            for cell in range(2 * len(pages)):
                if 2 * pages[cell // 2] + cell % 2 in ledger.ever_written:
                    yield self._send(channel, "READ", address=cell, size=1)
            yield submit(BOOTSTRAP, ops.ch_pte(channel, 0, "small", len(pages), []))
        yield submit(BOOTSTRAP, ops.ch_pde(channel, (0, "small"), NO_PAGE))
