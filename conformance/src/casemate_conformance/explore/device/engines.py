"""Judges the engine commands that a device runs, and enters them in the ledger."""

from ...device.contents import AUTH_DEC_CODE, KERNEL_CODE
from ...device.notation import Answer, Term
from ..game import Tally
from . import properties as p
from .ledger import NOTHING_KEPT, Ledger
from .memory import MemoryJudge
from .operations import IMAGES, PLACES, cells, mapped

_POSITION = ("key", "transfer", "offset")


def virtual_pages(command: Term) -> set[int]:
    """Those that an engine command names."""
    starts = [command[field] for field in ("address", "to", "from") if field in command]
    return {(start + n) // 2 for start in starts for n in range(command["size"])}


class EngineJudge:
    def __init__(self, ledger: Ledger, memory: MemoryJudge, tally: Tally) -> None:
        self._ledger = ledger
        self._memory = memory
        self._require = tally.require

    def refused(self, channel: int, command: Term, status: str) -> None:
        """Any command may be refused. But some refusals tell of the mappings, or have an effect."""
        ledger, op = self._ledger, command["op"]
        own, space = set(mapped(ledger, channel)), ledger.space(channel).keys()
        if status == "NOT_MAPPED":
            named = virtual_pages(command)
            lost = f"channel {channel} has lost a page that nobody unmapped"
            self._require(p.AUTHORISED_UNMAP, not named <= own, lost)
            skipped = f"{op} was refused with no fault, for a mapping that the driver held back"
            self._require(p.NOTHING_SKIPPED, not named <= space, skipped)
        elif status == "WITHHELD":
            lost = f"channel {channel} lacks a mapping of its context, though it was given them all"
            self._require(p.AUTHORISED_UNMAP, own != space, lost)
        elif status == "BAD_CHUNK" and op == "COPY_IN":
            found = cells(ledger, channel, command["address"], command["size"])
            found = [cell for cell in found if cell >= 0]
            ledger.store(found, [0] * len(found))
        if status in ("WITHHELD", "BAD_CHUNK"):
            ledger.context_of(channel)["faulted"] = True

    def ran(self, channel: int | None, command: Term, answer: Answer) -> None:
        """With no channel, it is an MMIO access."""
        memory = self._memory
        match command["op"]:
            case "READ" | "MMIO_READ":
                memory.shown(channel, memory.reach(channel, command), answer.results, p.TRUE_READS)
            case "WRITE" | "MMIO_WRITE":
                memory.store(channel, memory.reach(channel, command), command["data"])
            case "FILL":
                found = memory.reach(channel, command)
                memory.store(channel, found, [command["value"]] * len(found))
            case "COPY_WITHIN" | "LAUNCH":
                to, source = (memory.reach(channel, command, end) for end in ("to", "from"))
                self._require(p.WELL_FORMED, set(to).isdisjoint(source), "two ranges overlap")
                memory.store(channel, to, memory.load(source))
            case "UPLOAD" | "COPY_IN" | "COPY_OUT":
                self._transfer(channel, command)
        if channel is not None:
            self._use_code(channel, command)

    def _transfer(self, channel: int | None, command: Term) -> None:
        op, place, host = command["op"], command["place"], self._ledger.host
        self._require(p.WELL_FORMED, place in PLACES, f"{op} took a range outside host memory")
        found = self._memory.reach(channel, command)
        chunk: Term = {name: command.get(name) for name in _POSITION} | {"flaws": frozenset()}
        if op == "COPY_OUT":
            host[place] = chunk | {"direction": "TO_HOST", "data": self._memory.load(found)}
            return
        data = host[place]["data"] if place in host else []
        if op == "COPY_IN":
            sealed = chunk | {"direction": "TO_DEVICE", "data": data}
            genuine = host.get(place) == sealed and len(data) == len(found)
            self._require(
                p.ONLY_GENUINE_CHUNKS, genuine, "COPY_IN took a chunk that is not its own"
            )
        self._memory.store(channel, found, data)

    def _use_code(self, number: int, command: Term) -> None:
        channel, context = self._ledger.channel[number], self._ledger.context_of(number)

        def require(holds: object, otherwise: str) -> None:
            self._require(p.ONLY_GENUINE_CODE, holds, otherwise)

        match command["op"]:
            case "COPY_IN" | "COPY_OUT":
                require(context["auth_dec"], "a context that has loaded no AuthDec made a copy")
            case "LOAD_AUTH_DEC":
                measured = {"counter": command["measurement"], "image": [AUTH_DEC_CODE]}
                require(channel["kept"] == measured, "that measurement was of no AuthDec")
                context["auth_dec"], channel["kept"] = AUTH_DEC_CODE, NOTHING_KEPT
            case "LOAD_MODULE":
                found = self._memory.reach(number, command)
                protected = all(cell // 2 in self._ledger.protected for cell in found)
                require(protected, "a module was loaded from a page that the driver can write")
                code, *_ = self._memory.load(found)
                require(code in IMAGES, "a module was loaded from bytes that are none")
                require(command["module"] not in context["modules"], "a module was replaced")
                context["modules"][command["module"]] = code
            case "UNLOAD_MODULE":
                context["modules"].pop(command["module"], None)
            case "FIND_KERNEL" | "LAUNCH":
                loaded = context["modules"].get(command["module"]) == KERNEL_CODE
                require(loaded and command["kernel"] == "move", "the context has no such kernel")
