"""Judges the management commands that a device accepts, and enters them in the ledger."""

from collections.abc import Callable, Hashable, Iterable

from ...device.notation import Answer, Term
from ..game import Property, Tally
from . import properties as p
from .hostile import ALTERATIONS
from .ledger import Ledger, Use
from .memory import MemoryJudge
from .operations import EMPTY_ENTRY, NO_PAGE, channels, key_of, siblings, tagged


def authentic(message: Term, key: tuple[int, int, int]) -> bool:
    """Whether it is just as the holder of the key made it."""
    made = tagged(message, key, message["counter"])
    return bool(message["tag"] == made["tag"] and message["flaws"].isdisjoint(ALTERATIONS))


class ManagementJudge:
    def __init__(self, ledger: Ledger, memory: MemoryJudge, tally: Tally) -> None:
        self._ledger = ledger
        self._memory = memory
        self._tally = tally
        self._require = tally.require

    def judge(self, command: Term, answer: Answer) -> None:
        """The command is well formed, and came on a bootstrap channel."""
        if (op := command["op"]) == "GET_CERTIFICATES":
            return
        authorised = self._spend(command)
        live = command["channel"] in channels(self._ledger)
        if answer.status != "OK":
            if live and op != "CH_CREATE":
                lost = f"channel {command['channel']} has ended, though nobody ended it"
                self._require(p.ENDS_AS_ASKED, answer.status != "NO_CHANNEL", lost)
                forced = op == "CH_DESTROY" and not command["counter"]
                self._require(p.RECLAIMABLE, not forced, "a forced destroy was refused")
            return
        if op != "CH_CREATE":
            self._require(p.ENDS_AS_ASKED, live, f"{op} took a target that is in no context")
        match op:
            case "CH_MEASURE":
                self._measure(command, answer, authorised=authorised)
                return
            case "CH_CREATE":
                self._create(command, authorised=authorised)
            case "CH_PDE":
                self._link(command)
            case "CH_PTE" if command["pages"]:
                self._map(command, answer)
            case "CH_PTE":
                self._unmap(command, authorised=authorised)
            case "CH_DESTROY":
                self._destroy(command, authorised=authorised)
        self._ledger.settle()
        self._check_uses()

    def take_channel(self, number: int, kind: str, **fields: int) -> None:
        unused = number in channels(self._ledger, "unused")
        self._require(p.ENDS_AS_ASKED, unused, f"channel {number} was taken, but was not unused")
        self._ledger.put_channel(number, kind, **fields)

    def _spend(self, command: Term) -> bool:
        """Whether it has a new and authentic authorisation, which then counts no more."""
        ledger, secure = self._ledger, channels(self._ledger, "secure")
        if command["op"] == "CH_CREATE":
            context = command["context"]
            lives = any(ledger.channel[n]["context"] == context for n in secure)
            if not lives or command["kind"] != "secure":
                return False
            holder, last, key = ledger.context[context], "incarnation", (context, 0, 0)
        elif "tag" in command and command["channel"] in secure and not command.get("pages"):
            target = command["channel"]
            holder, last, key = ledger.channel[target], "counter", key_of(ledger, target)
        else:
            return False
        if command["counter"] <= holder[last] or not authentic(command, key):
            return False
        holder[last] = command["counter"]
        return True

    def _create(self, command: Term, *, authorised: bool) -> None:
        kind, context, incarnation = command["kind"], command["context"], command["counter"]
        self._require(p.WELL_FORMED, kind in ("normal", "secure"), "a channel has an unknown kind")
        if context:
            intruded = f"a channel joined context {context} with no new, authentic authorisation"
            self._require(p.AUTHORISED_JOIN, authorised, intruded)
        else:
            context, incarnation = self._ledger.add_context(), 1
        pages = {name: command[name] for name in ("descriptor", "directory")}
        self.take_channel(
            command["channel"], kind, context=context, incarnation=incarnation, **pages
        )

    def _link(self, command: Term) -> None:
        tables = self._ledger.channel[command["channel"]]["tables"]
        slot = command["index"], command["page_size"]
        self._require(p.WELL_FORMED, slot in tables, "CH_PDE took a place that no directory has")
        if command["page"] == NO_PAGE:
            entries = self._ledger.table.get(tables[slot], {}).values()
            empty = all(entry == EMPTY_ENTRY for entry in entries)
            self._require(p.TABLES_HOLD, empty, "a table that maps pages was unlinked")
        else:
            self._require(p.TABLES_HOLD, tables[slot] == NO_PAGE, "a linked table was replaced")
        tables[slot] = command["page"]

    def _range(self, command: Term) -> tuple[tuple[int, str], range, int]:
        """Of a CH_PTE: its table's slot, its virtual pages, and the small pages in each page."""
        model, first, page_size = self._ledger.model, command["virtual"], command["page_size"]
        run = model.big_pages if page_size == "big" else 1
        virtuals = range(first, first + command["count"] * run)
        indices = {virtual // model.table_entries for virtual in virtuals}
        self._require(p.WELL_FORMED, len(indices) == 1, "CH_PTE took a range outside one table")
        slot = indices.pop(), page_size
        linked = self._ledger.channel[command["channel"]]["tables"].get(slot, NO_PAGE) != NO_PAGE
        self._require(p.TABLES_HOLD, linked, "CH_PTE took a range that has no table")
        if run > 1:
            aligned = not any(page % run for page in (first, *command["pages"]))
            self._require(p.BIG_IS_WHOLE, aligned, "CH_PTE took a part of a big page")
        return slot, virtuals, run

    def _map(self, command: Term, answer: Answer) -> None:
        ledger, number = self._ledger, command["channel"]
        channel, context = ledger.channel[number], ledger.context_of(number)
        slot, virtuals, run = self._range(command)
        pages = [first + n for first in command["pages"] for n in range(run)]
        self._require(p.WELL_FORMED, len(pages) == len(virtuals), "CH_PTE took too few or many")
        vacant = all(channel["tlb"][virtual] == NO_PAGE for virtual in virtuals)
        self._require(p.TABLES_HOLD, vacant, "a mapping was replaced")
        allocation = context["allocation"] + 1
        if channel["kind"] == "secure":
            protected = {page for page in pages if page in ledger.protected}
            counts = [len(protected), len(protected & ledger.free)]
            allocation, *told = answer.results or (0,)
        space, table = ledger.space(number), ledger.table[channel["tables"][slot]]
        for virtual, page in zip(virtuals, pages, strict=True):
            kept = space[virtual].allocation if virtual in space else allocation
            table[virtual % ledger.model.table_entries] = {"page": page, "allocation": kept}
        if channel["kind"] == "secure":
            # First, since a page that should not have been mapped also makes the counts wrong.
            ledger.settle()
            self._check_uses()
            self._tally.same(p.TRUE_SUMMARIES, "the count of protected, fresh pages", counts, told)
            new = allocation > context["allocation"]
            self._require(p.NO_NUMBER_REUSED, new, f"the allocation number {allocation} is not new")
        context["allocation"] = allocation

    def _unmap(self, command: Term, *, authorised: bool) -> None:
        ledger, number = self._ledger, command["channel"]
        slot, virtuals, _ = self._range(command)
        lost = [use for virtual, use in ledger.space(number).items() if virtual in virtuals]
        for use in lost:
            if use.page in ledger.protected and ledger.channel[number]["kind"] == "secure":
                freed = authorised and command["allocation"] == use.allocation
                taken = f"page {use.page} was unmapped with no new authorisation for its allocation"
                self._require(p.AUTHORISED_UNMAP, freed, taken)
        for sibling in siblings(ledger, number):
            if table := ledger.table.get(ledger.channel[sibling]["tables"][slot]):
                table |= {use.at % ledger.model.table_entries: EMPTY_ENTRY for use in lost}

    def _destroy(self, command: Term, *, authorised: bool) -> None:
        ended = siblings(self._ledger, command["channel"])
        if command["counter"]:
            forged = "a destroy took an authorisation that is not new and authentic"
            self._require(p.AUTHORISED_UNMAP, authorised, forged)
            ended = [command["channel"]]
        for number in ended:
            self._ledger.put_channel(number, "unused")

    def _measure(self, command: Term, answer: Answer, *, authorised: bool) -> None:
        spied = "memory was measured with no new, authentic authorisation"
        self._require(p.AUTHORISED_MEASURE, authorised, spied)
        number = command["channel"]
        found = self._memory.reach(number, command)
        self._memory.shown(number, found, answer.results, p.TRUE_MEASUREMENTS)
        if command["keep"]:
            kept = {"counter": command["counter"], "image": self._memory.load(found)}
            self._ledger.channel[number]["kept"] = kept

    def _check_uses(self) -> None:
        """The PMM's invariant, as far as it does not speak of the PMM."""
        ledger = self._ledger
        protected = [use for use in ledger.uses if use.page in ledger.protected]
        data = [use for use in ledger.uses if use.kind == "data"]
        stray = set(ledger.uses).difference(protected)
        stray -= {use for use in data if use.page in ledger.unprotected}
        self._require(p.IN_REGION, not stray, ", and ".join(map(str, sorted(stray))))
        self._determines(p.ONE_CONTEXT, protected, lambda u: u.page, lambda u: u.context)
        self._determines(
            p.ONE_USE,
            protected,
            lambda u: u.page,
            lambda u: (u.kind, u.at, u.page_size, u.kind in ("table", "data") or u.channel),
        )
        self._determines(
            p.ONE_SPACE, data, lambda u: (u.context, u.at), lambda u: (u.page, u.page_size)
        )

    def _determines(
        self,
        wanted: Property,
        uses: Iterable[Use],
        key: Callable[[Use], Hashable],
        value: Callable[[Use], object],
    ) -> None:
        """Uses that agree on their key must agree on their value."""
        first: dict[Hashable, Use] = {}
        pairs = ((first.setdefault(key(use), use), use) for use in uses)
        clash = next(((one, other) for one, other in pairs if value(one) != value(other)), ())
        self._require(wanted, not clash, ", and ".join(map(str, clash)))
