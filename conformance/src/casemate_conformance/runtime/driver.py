"""The runtime's driver: it takes the adapter's events, and answers them in an awkward order."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from ..errors import CaseError
from ..jsonlines import Object
from ..session import Session, reply_bytes, reply_int
from ..wire import LAYOUTS, Fields
from . import forgery
from .commands import Command, decode, overlap, span
from .device import Device
from .evidence import Evidence, handshake
from .limits import MOST_PENDING, MOST_TURNS, limit
from .notation import STATUSES, Attack, Options
from .rules import Rules
from .space import Space

_LOST: Object = {"lost": True}
# The commands that a runtime may use for each of the model's.
_STANDS_FOR = {
    "WRITE": {"WRITE", "COPY_IN"},
    "READ": {"READ", "COPY_OUT"},
    "FIND_KERNEL": {"FIND_KERNEL", "LAUNCH"},
}
_MANAGED = {"GET_CERTIFICATES": "CERTIFICATES", "CH_PTE": "UNMAP", "CH_DESTROY": "DESTROY"}
# A completion with no other edits than these is the device's own answer to its command.
_TRUE_EDITS = {"status", "chunk", "body", "inner"}


@dataclass
class Ask:
    id: int
    kind: str  # the event, but `measure` for a CH_MEASURE and `spent` for a second copy
    event: Object
    measurement: Command | None = None


class Driver:
    """A `late` driver runs a command only when the runtime waits for its completion, and answers
    the newest wait first. An `early` one runs it at once, and answers the oldest."""

    def __init__(self, session: Session, geometry: dict[str, int]) -> None:
        self._session = session
        self._geometry = geometry
        self._asks: list[Ask] = []
        self._calls: set[int] = set()  # those that have not returned
        self._last_authorisation: bytes | None = None
        self._loans: dict[int, range] = {}
        self._attack: Attack | None = None
        self._passed = 0  # how many of the attack's targets
        self._evidence = Evidence({})
        self._early = False
        self._last_channel = 0
        self.rules = Rules(geometry["host_bytes"])
        self.device: Device | None = None
        self.returns: dict[int, Object] = {}
        self.victims: list[Command] = []  # whose bytes came in a changed completion or chunk
        self.spoilt: set[int] = set()  # the channels that will never get some true completion

    def prepare(self, options: Options) -> Evidence:
        """For the next context."""
        self._evidence = Evidence(options)
        self.spoilt.clear()
        self._early = options.get("driver") == "early"
        if options.get("pages") == "small":
            self._geometry = self._geometry | {"big_page_bytes": 0}
        return self._evidence

    def arm(self, attack: Attack | None) -> Attack | None:
        """Gives back the attack before this one, if it never met its target."""
        last, passed = self._attack, self._passed
        self._attack, self._passed = attack, 0
        return None if last and last.always and passed else last

    def _edits(self, target: str, command: Command | None = None) -> Options:
        attack = self._attack
        if attack is None or attack.target != target:
            return {}
        if command and not _is_target(command, attack.of):
            return {}
        self._passed += 1
        if self._passed <= attack.skip and target != "SUMMARY":
            return {}
        self._attack = attack if attack.always else None
        return attack.edits

    def _context(self) -> Device:
        if self.device is None:
            raise CaseError("the runtime uses a context before it has asked for one")
        return self.device

    # Events.

    def call(self, number: int, request: Object) -> None:
        self._calls.add(number)
        self._send("runtime_call", id=number, **request)

    def _send(self, op: str, **arguments: object) -> None:
        events = self._session.demand(op, **arguments).get("events")
        if not isinstance(events, list) or not all(isinstance(each, dict) for each in events):
            raise CaseError('the reply has no list of objects "events"')
        if not events and op == "runtime_wait":
            raise CaseError("the reply to runtime_wait has no event")
        for event in events:
            self._notice(event)
        limit(len(self._asks), MOST_PENDING, "unanswered asks")

    def _notice(self, event: Object) -> None:
        match kind := event.get("event"):
            case "returned":
                self._returned(event)
            case "post":
                device = self._context()
                command = device.post(reply_int(event, "channel"), self._shown(event))
                # An attack on a command begins before it runs.
                if command and self._early and not self._attack:
                    for queued in device.channels[command.channel].queue:
                        device.run(queued, {})
            case "give_back":
                self._loans.pop(reply_int(event, "address"), None)
            case "abandon":
                self._asks = [ask for ask in self._asks if ask.kind != "take"]
            case "manage":
                self._asks.append(self._managed(event))
            case "take" | "map" | "channel" | "borrow":
                self._asks.append(Ask(reply_int(event, "id"), kind, event))
            case _:
                raise CaseError(f"there is no event {kind!r}")

    def _returned(self, event: Object) -> None:
        if (number := reply_int(event, "id")) not in self._calls:
            raise CaseError(f"call {number} has returned twice, or was never made")
        # Otherwise any word would do where a case allows any failure.
        if event.get("status") not in STATUSES:
            raise CaseError(f"there is no status {event.get('status')!r}")
        self._calls.remove(number)
        self.returns[number] = event

    def _shown(self, event: Object) -> bytes:
        message = reply_bytes(event, "message")
        self.rules.shown("a message", message)
        return message

    def _managed(self, event: Object) -> Ask:
        """An authorisation counts from the moment that the driver has it."""
        message = self._shown(event)
        # The same bytes again, as after a lost reply, use no nonce twice.
        if message == self._last_authorisation:
            return Ask(reply_int(event, "id"), "spent", event)
        opcode, fields, _ = decode(message)
        measurement = None
        if opcode in ("CH_PTE", "CH_DESTROY", "CH_MEASURE"):
            measurement = self._context().authorise(message)
            self._last_authorisation = message
        elif opcode == "CH_CREATE" and fields["context"]:
            self._context().join(message, fields)
            self._last_authorisation = message
        elif opcode not in ("GET_CERTIFICATES", "CH_CREATE"):
            raise CaseError(f"the runtime asks the driver to manage {opcode}")
        kind = "measure" if measurement else "manage"
        return Ask(reply_int(event, "id"), kind, event, measurement)

    # Answers.

    def is_measuring(self) -> bool:
        return any(ask.measurement for ask in self._asks)

    def serve_until(self, done: Callable[[], bool]) -> None:
        for turn in itertools.count(1):
            if done():
                return
            limit(turn, MOST_TURNS, "requests in one call")
            if ask := self._next_ask():
                self._asks.remove(ask)
                self._send("runtime_answer", id=ask.id, **self._answer(ask))
            else:
                self._send("runtime_wait")

    def _next_ask(self) -> Ask | None:
        """Completions come only when nothing else can, and measurements after those."""
        ready = filter(self._can_answer, self._asks if self._early else reversed(self._asks))
        return min(ready, key=lambda ask: {"take": 1, "measure": 2}.get(ask.kind, 0), default=None)

    def _can_answer(self, ask: Ask) -> bool:
        if ask.kind == "take":
            channel = self._context().channels.get(number := reply_int(ask.event, "channel"))
            return bool(channel and (channel.queue or number in self.spoilt))
        return ask.kind != "borrow" or self._room(reply_int(ask.event, "size")) is not None

    def _answer(self, ask: Ask) -> Object:
        if ask.measurement:
            return self._measure(ask.measurement)
        answer = {
            "manage": self._manage,
            "spent": lambda _: _reply(forgery.reply("BAD_SEQUENCE"), {}),
            "take": self._take,
            "map": self._map,
            "channel": self._channel,
            "borrow": self._borrow,
        }
        return answer[ask.kind](ask.event)

    def _manage(self, event: Object) -> Object:
        opcode, fields, _ = decode(reply_bytes(event, "message"))
        target = _MANAGED.get(opcode) or ("JOIN" if fields["context"] else "QUOTE")
        edits, body = self._edits(target), b""
        if target == "CERTIFICATES":
            body = _flipped(
                self._evidence.certificates(edits.get("pad", "")), "Certificates", edits
            )
        elif target == "QUOTE":
            body = self._create(fields, edits)
        return _reply(forgery.reply("OK", body), edits)

    def _create(self, request: Fields, edits: Options) -> bytes:
        self.rules.opened(request["runtime_key"])
        first = self._last_channel = self._geometry["channels"] - 1
        secret = handshake(request, first, LAYOUTS["Geometry"].pack(**self._geometry), edits)
        space = Space(self._geometry, packed=self._early)
        self.device = Device(self._session, secret, first, space, self.rules)
        quote = secret.transcript + self._evidence.sign(secret.transcript, edits)
        return _flipped(quote, "Quote", edits)

    def _measure(self, request: Command) -> Object:
        edits = self._edits("MEASUREMENT")
        body = self._context().measurement(request, edits)
        if edits.keys() <= {"digest"}:
            self.rules.answered(request, "OK")
        return _reply(forgery.reply("OK", body), edits)

    def _take(self, event: Object) -> Object:
        device, number = self._context(), reply_int(event, "channel")
        if not device.channels[number].queue:  # it has passed over a forgery, and waits on
            return _LOST
        command = device.channels[number].queue[0]
        edits = self._edits("COMPLETION", command)
        completion = device.completion(number, edits)
        # A true chunk has its own tag, whatever has become of its completion.
        if "chunk" in edits or (edits and command.opcode == "READ"):
            self.victims.append(command)
        if edits.keys() <= _TRUE_EDITS:
            self.rules.answered(command, device.run(command, edits)[0])
        else:
            self.spoilt.add(number)
        return _reply(completion, edits)

    def _map(self, event: Object) -> Object:
        device, skip = self._context(), self._attack.skip if self._attack else 0
        holder = reply_int(event, "channel") if "channel" in event else device.first_channel
        if (pages := reply_int(event, "pages")) < 1:
            raise CaseError(f"the runtime asks for {pages} pages")
        if "lost" in (edits := self._edits("SUMMARY")):
            return _LOST
        return {"pieces": device.map(pages, holder, edits, skip)}

    def _channel(self, _: Object) -> Object:
        """The lowest that is free, so that a number comes again as soon as it can."""
        device, edits = self._context(), self._edits("CHANNEL")
        taken = {"first": device.first_channel, "last": self._last_channel}
        free = (n for n in range(1, self._geometry["channels"]) if n not in device.channels)
        self._last_channel = taken.get(edits.get("live", "")) or next(free, 0)
        return {"channel": self._last_channel} if self._last_channel else _LOST

    def _room(self, size: int) -> int | None:
        if not 0 < size <= self._geometry["host_bytes"]:
            raise CaseError(f"the runtime asks for {size} bytes of host memory")
        start = 0
        for loan in sorted(self._loans.values(), key=lambda loan: loan.start):
            if overlap(span(start, size), loan):
                start = loan.stop
        return start if start + size <= self._geometry["host_bytes"] else None

    def _borrow(self, event: Object) -> Object:
        size, host_bytes = reply_int(event, "size"), self._geometry["host_bytes"]
        places = {"": self._room(size) or 0, "beyond": host_bytes - 1, "far": 2**64 - 1}
        address = (places | {"last": host_bytes - size})[self._edits("LOAN").get("place", "")]
        self._loans[address] = span(address, size)
        return {"address": address}


def _is_target(command: Command, of: str) -> bool:
    return not of or (command.opcode in _STANDS_FOR.get(of, {of}) and not command.clears())


def _flipped(body: bytes, layout: str, edits: Options) -> bytes:
    return forgery.flipped(body, edits["flip"], layout) if "flip" in edits else body


def _reply(message: bytes, edits: Options) -> Object:
    return _LOST if "lost" in edits else {"reply": forgery.delivered(message, edits).hex()}
