"""Performs one operation, and checks the properties against what the device has agreed to.

It predicts no status. It takes the device's word for what was accepted, and asks whether that, and
all that the device then shows, keeps the properties.
"""

from ...adapter import AdapterError
from ...device.driver import Driver
from ...device.notation import Answer, Term, command_of
from ...device.placement import Model
from ...device.replay import UNNOTED
from ...errors import CaseError
from ...session import Session
from ...wire import CONSTANTS
from ..game import Tally, ViolationError
from . import properties as p
from .engines import EngineJudge
from .hostile import MALFORMATIONS
from .ledger import Ledger
from .management import ManagementJudge, authentic
from .memory import DRIVER, MemoryJudge
from .operations import IMAGES, PAGE_SIZES, PLACES, key_of, sized

# It fits each device that the suite's cases fit. Its tables are short, so that addresses collide.
MODEL = Model(
    unprotected_pages=2,
    protected_pages=24,
    hidden_pages=1,
    directory_entries=3,
    table_entries=4,
    channels=6,
    big_pages=2,
    modules=2,
    page_cells=2,
    max_cells=2,
)
MALFORMED = frozenset([*MALFORMATIONS, "reserved"])
_MANAGEMENT = ("GET_CERTIFICATES", "CH_CREATE", "CH_PDE", "CH_PTE", "CH_DESTROY", "CH_MEASURE")
_CARRIES = {"bootstrap": _MANAGEMENT, "normal": ("READ", "WRITE"), "secure": ("SEALED",)}
_TELLTALE_BYTES = 12  # so much of a secret never turns up by chance


class Judge:
    def __init__(self, session: Session, tally: Tally, *, wide: bool, big: bool, code: bool):
        self.ledger = Ledger(MODEL, PAGE_SIZES[: 1 + big])
        self.images = IMAGES if code else ()
        self.halted = False  # the protocol leaves the device's state open until the next reset
        self._session = session
        self._tally = tally
        self._require = tally.require
        self._driver = Driver(
            session, MODEL, "wide" if wide else "narrow", images=self.images, big=big
        )
        self._memory = MemoryJudge(self.ledger, tally)
        self._management = ManagementJudge(self.ledger, self._memory, tally)
        self._engines = EngineJudge(self.ledger, self._memory, tally)
        self._register = "OK"
        size = MODEL.max_cells * self._driver.contents.cell_size(0) + CONSTANTS["TAG_BYTES"]
        places = (self._driver.placement.host_address(place, size) for place in PLACES)
        self._host_ranges = [(address, size) for address in places]

    def start(self) -> None:
        self._session.demand("reset")
        for address, size in self._host_ranges:  # an earlier walk's public value may be a secret
            self._session.demand("host_write", address=address, data=bytes(size).hex())

    def perform(self, operation: Term) -> Answer | None:
        """None, with nothing sent, if it has no fixed effect here or does not fit the device."""
        if not (
            told := self._playable(operation) and sized(operation, self.ledger, self.ledger.host)
        ):
            return None
        self._note_knowers(operation)
        try:
            answer = self._ask(told)
        except ValueError:
            if self._session.steps[-1].exchanges:
                raise
            return None
        op = command_of(operation)["op"]
        self._session.steps[-1].title += f" {answer}"
        if answer.status == "OK" or op == "ERROR_REGISTER":
            self._tally.accepted[op] += 1
        else:
            self._tally.refused[answer.status] += 1
        self._judge(operation, answer)
        if operation["op"] not in UNNOTED:
            self._register = answer.status
        if op in ("COPY_IN", "COPY_OUT") and answer.completed:
            for address, size in self._host_ranges:
                self._session.demand("host_read", address=address, size=size)
        self._search_replies()
        if op == "COPY_OUT" and answer.status == "OK":
            self._check_chunk(command_of(operation)["place"])
        return answer

    def _playable(self, operation: Term) -> bool:
        if self.halted:
            return bool(operation["op"] == "RESET")
        command = command_of(operation)
        command = command.get("inner", command)
        if command.get("page_size") == "big" and "big" not in self.ledger.page_sizes:
            return False
        if "chunk" in operation and operation["place"] not in PLACES:
            return False
        data = command.get("chunk", command).get("data", ())
        code = [value for value in data if value in IMAGES]
        return not code or ("chunk" in operation and len(data) == 1 and bool(self.images))

    def _note_knowers(self, operation: Term) -> None:
        if chunk := operation.get("chunk"):
            self._memory.tell(DRIVER if chunk["direction"] == "CLEAR" else None, chunk["data"])
        elif data := command_of(operation).get("data"):
            sealed = "inner" in operation.get("message", ())
            self._memory.tell(None if sealed else DRIVER, data)

    def _ask(self, operation: Term) -> Answer:
        try:
            return self._driver.perform(operation)
        except AdapterError:
            raise
        except CaseError as error:
            self._search_replies()
            raise ViolationError(p.TRUE_ANSWERS, str(error), error.difference) from None

    def _search_replies(self) -> None:
        """The driver sees each reply as it is, whatever it is meant to hold."""
        seen = " ".join(str(exchange.reply) for exchange in self._session.steps[-1].exchanges)
        secrets, encode = self._memory.secrets(), self._driver.contents.encode
        leaked = [value for value in secrets if encode([value])[:_TELLTALE_BYTES].hex() in seen]
        if secrets:
            self._require(p.NO_LEAK, not leaked, f"the driver sees the secrets {leaked}")

    def _check_chunk(self, place: str) -> None:
        found = self._ask({"op": "HOST_READ", "place": place}).results
        meant = self.ledger.host[place]["data"]
        self._tally.same(p.TRUE_READS, "the chunk that was copied out", meant, list(found))

    def _judge(self, operation: Term, answer: Answer) -> None:
        match operation["op"]:
            case "SUBMIT":
                self._submitted(operation["carrier"], operation["message"], answer)
            case "RESET":
                self.ledger.reset()
                self.halted = False
            case "HOST_WRITE":
                self.ledger.host[operation["place"]] = operation["chunk"]
            case "ERROR_REGISTER":
                self._tally.same(p.REGISTER_IS_LAST, "the register", self._register, answer.status)
            case "MMIO_BIND" if answer.status == "OK":
                inside = operation["page"] in self.ledger.unprotected
                self._require(p.NO_MMIO, inside, "MMIO bound a page that is not unprotected")
                self._management.take_channel(operation["channel"], "bootstrap")
            case "MMIO_READ" | "MMIO_WRITE" if answer.status == "OK":
                self._engines.ran(None, operation, answer)

    def _submitted(self, carrier: int, message: Term, answer: Answer) -> None:
        kind = self.ledger.channel.get(carrier, {}).get("kind", "unused")
        op, taken = message["op"], answer.status == "OK" or answer.completed
        if kind == "unused":
            self._require(
                p.ENDS_AS_ASKED, not taken, f"channel {carrier} is not live, but ran {op}"
            )
        elif op not in _CARRIES[kind]:
            self._require(p.RIGHT_CARRIER, not taken, f"a {kind} channel ran {op}")
        elif message["flaws"] & MALFORMED:
            self._require(p.WELL_FORMED, not taken, f"a malformed {op} was run")
        elif kind == "bootstrap":
            self._management.judge(message, answer)
        else:
            lost = f"channel {carrier} has ended, though nobody ended it"
            self._require(p.ENDS_AS_ASKED, answer.status != "NO_CHANNEL", lost)
            if kind == "normal":
                self._engine(carrier, message, answer)
            else:
                self._sealed(carrier, message, answer)

    def _sealed(self, carrier: int, message: Term, answer: Answer) -> None:
        channel, command, ran = (
            self.ledger.channel[carrier],
            message["inner"],
            answer.status == "OK",
        )
        in_turn = message["counter"] == channel["sequence"] + 1
        if not in_turn or not authentic(message, key_of(self.ledger, carrier)):
            what = "forged" if in_turn else "out of its turn"
            ignored = not (ran or answer.completed)
            self._require(p.RAN_IS_PREFIX, ignored, f"a command that is {what} was spent")
            return
        rejected = not answer.completed and answer.status in ("OK", "BAD_SEQUENCE", "BAD_TAG")
        self._require(p.RAN_IS_PREFIX, not rejected, "the runtime's next command got no completion")
        channel["sequence"] += 1
        if self.ledger.context_of(carrier)["faulted"]:
            self._require(p.FAULT_STOPS, not ran, "a context that has faulted ran a command")
        elif not answer.completed or answer.status in ("FAULTED", "KERNEL_FAULT"):
            # A device that lacks a resource may give up at any point, and so may a stray kernel.
            self.halted = True
        elif command["op"] in (*_MANAGEMENT, "SEALED"):
            self._require(p.RIGHT_CARRIER, not ran, f"a secure channel ran {command['op']}")
        elif command["flaws"] & MALFORMED:
            self._require(p.WELL_FORMED, not ran, f"a malformed {command['op']} was run")
        else:
            self._engine(carrier, command, answer)

    def _engine(self, carrier: int, command: Term, answer: Answer) -> None:
        if answer.status == "OK":
            self._engines.ran(carrier, command, answer)
        else:
            self._engines.refused(carrier, command, answer.status)
