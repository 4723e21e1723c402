"""One context of a device, with its keys. It holds no PMM: no page of it has a physical side."""

import hashlib
from collections import deque
from dataclasses import dataclass, field

from .. import wire
from ..errors import CaseError
from ..jsonlines import Object
from ..keys import Key, Secret
from ..session import Session
from ..wire import ENUMS, LAYOUT_OF, LAYOUTS, Fields
from . import forgery
from .commands import Command, decode, span
from .engine import Engine
from .forgery import STEPS
from .notation import Options
from .rules import RuleError, Rules
from .space import Piece, Space

_FAULT_FREE = {"BAD_RANGE", "NO_KERNEL", "BAD_LAUNCH"}


@dataclass
class Channel:
    incarnation: int
    command_key: Key
    completion_key: Key
    sequence: int = 0
    counter: int = 0
    last_message: bytes = b""
    queue: deque[Command] = field(default_factory=deque)  # those whose completions are owed


class Device:
    def __init__(
        self, session: Session, secret: Secret, first_channel: int, space: Space, rules: Rules
    ) -> None:
        self.secret = secret
        self.space = space
        self.engine = Engine(session, space, rules)
        self.channels: dict[int, Channel] = {}
        self.first_channel = first_channel
        self._rules = rules
        self._incarnation = self._allocation = 0
        self._add(first_channel, 1)

    def _add(self, number: int, incarnation: int) -> None:
        keys = [self.secret.key(number, incarnation, use) for use in ("COMMAND", "COMPLETION")]
        self.channels[number] = Channel(incarnation, keys[0], keys[1])
        self._incarnation = incarnation

    def _channel(self, number: int) -> Channel:
        if number not in self.channels:
            raise RuleError(
                "RUNTIME-FREE", f"it uses channel {number}, which has ended or never began"
            )
        return self.channels[number]

    def _key(self, number: int, purpose: str, edits: Options) -> Key:
        incarnation = self._channel(number).incarnation
        return forgery.key_for(self.secret, number, incarnation, purpose, edits)

    # What the runtime sends.

    def join(self, message: bytes, fields: Fields) -> None:
        incarnation = fields["incarnation"]
        associated = LAYOUTS["ChCreate"].before_tag(message)
        self.secret.key(0, 0, "JOIN").open("the join", incarnation, associated, fields["tag"])
        if incarnation <= self._incarnation:
            raise RuleError("RUNTIME-NONCE", f"it authorised the incarnation {incarnation} again")
        secure = ENUMS["ChannelKind"]["SECURE"]
        if (fields["context"], fields["kind"]) != (self.secret.identity, secure):
            raise CaseError("the runtime's join names another context, or another kind")
        self._incarnation = incarnation
        # The device refuses a live channel, which a driver need not tell.
        if fields["channel"] not in self.channels:
            self._add(fields["channel"], incarnation)

    def authorise(self, message: bytes) -> Command | None:
        """Runs a CH_PTE or a CH_DESTROY. A CH_MEASURE is given back, for `measurement`."""
        opcode, fields, _ = decode(message)
        number, counter = fields["channel"], fields["counter"]
        channel = self._channel(number)
        associated = LAYOUT_OF[opcode].before_tag(message)
        key = self._key(number, "AUTHORISATION", {})
        key.open(f"the runtime's {opcode}", counter, associated, fields["tag"])
        if counter <= channel.counter:
            raise RuleError("RUNTIME-NONCE", f"its {opcode} has the counter {counter} again")
        channel.counter = counter
        if opcode == "CH_PTE":
            self._unmap(fields)
        elif opcode == "CH_DESTROY":
            self._destroy(number)
        else:
            self._rules.authorised("a measurement")
            return self._received(Command(number, counter, opcode, fields, b""))
        return None

    def _unmap(self, fields: Fields) -> None:
        big = fields["page_size"] == ENUMS["PageSize"]["BIG"]
        pages = span(fields["virtual_page"], fields["count"] * (self.space.big_pages if big else 1))
        self._rules.authorised("an unmap", [self.space.addresses(pages)])
        self.space.unmap(pages, fields["allocation"], big=big)

    def _destroy(self, number: int) -> None:
        held = [piece for piece in self.space.pieces if piece.holder == number]
        self._rules.authorised("a destroy", (self.space.addresses(p.pages) for p in held), number)
        # A driver that gave the other channels tables of their own could now remap these.
        self.space.pieces = [piece for piece in self.space.pieces if piece.holder != number]
        del self.channels[number]

    def post(self, number: int, message: bytes) -> Command | None:
        """Nothing, if the runtime has only sent its last message again."""
        channel = self._channel(number)
        if message == channel.last_message:
            return None
        opcode, fields, ciphertext = decode(message)
        if opcode != "SEALED":
            raise RuleError("RUNTIME-COMMAND", f"it posted {opcode} without a seal")
        if (sequence := fields["sequence"]) != channel.sequence + 1:
            raise RuleError("RUNTIME-NONCE", f"it sealed #{sequence} after #{channel.sequence}")
        associated = LAYOUTS["Sealed"].before_tag(message)
        text = channel.command_key.open(
            "the runtime's command", sequence, associated, ciphertext + fields["tag"]
        )
        channel.sequence, channel.last_message = sequence, message
        channel.queue.append(self._received(Command(number, sequence, *decode(text))))
        return channel.queue[-1]

    def _received(self, command: Command) -> Command:
        command.locate(self.secret.base)
        if not all(map(self.space.is_mapped, (command.reads, command.writes))):
            raise RuleError("RUNTIME-HOLDER", f"{command} uses a range that no channel of it holds")
        self._rules.sent(command)
        return command

    # What the device answers.

    def map(self, count: int, holder: int, edits: Options, edited: int) -> list[Object]:
        """The answers to the CH_PTEs of one allocation. Piece number `edited` has the edits."""
        count += {"extra": 1, "short": -1, "none": -count}.get(edits.get("pages", ""), 0)
        parts = self.space.cut(self.space.place(count, edits.get("place", "")), split=bool(edits))
        if edits.get("pages") == "gap":
            parts[-1] = range(parts[-1][0].start + 1, parts[-1][0].stop + 1), False
        if edits.get("pages") == "reversed":
            parts.reverse()
        answers = []
        for index, (pages, big) in enumerate(parts):
            own = edits if index == min(edited, len(parts) - 1) else {}
            self._allocation += 1 + STEPS.get(own.get("counter", ""), 0)
            piece = Piece(self._allocation, pages, big, holder)
            self.space.pieces.append(piece)
            size = own.get("page_size") or ("BIG" if big else "SMALL")
            message = forgery.delivered(forgery.reply("OK", self._summary(piece, own)), own)
            answers.append({"reply": message.hex(), "page_size": ENUMS["PageSize"][size]})
        return answers

    def _summary(self, piece: Piece, edits: Options) -> bytes:
        count = len(piece.pages)
        fewer = {"one": count - 1, "all": 0, "": count}
        protected = fewer[edits.get("unprotected", "")]
        fields = {
            "allocation": piece.number,
            "virtual_page": piece.pages.start,
            "channel": piece.holder ^ ("channel" in edits),
            "count": count,
            "protected_count": protected - ("miscounted" in edits),
            "fresh_count": fewer[edits["used"]] if "used" in edits else protected,
            "reserved": int("reserved" in edits),
            "digest": hashlib.sha256(b"%d" % piece.number).digest(),
        }
        key = self._key(piece.holder, "SUMMARY", edits)
        return forgery.tagged("Summary", key, piece.number, fields, _resized(b"", edits), edits)

    def measurement(self, request: Command, edits: Options) -> bytes:
        digest = hashlib.sha256(self.space.load(request.reads)).digest()
        if "digest" in edits:
            digest = forgery.flipped(digest, f"tail.{edits['digest']}")
        fields = {name: request.fields[name] for name in ("counter", "address", "size", "channel")}
        nonce = fields["counter"] + STEPS.get(edits.get("counter", ""), 0)
        fields["counter"] = nonce + STEPS.get(edits.get("stated", ""), 0)
        for name in edits.keys() & {"address", "size", "channel", "reserved"}:
            fields[name] = fields.get(name, 0) ^ 1
        key = self._key(request.channel, "MEASUREMENT", edits)
        text = _resized(digest, edits)
        return forgery.tagged("Measurement", key, nonce, fields, text, edits)

    def run(self, command: Command, edits: Options) -> tuple[str, bytes]:
        if command.outcome is None:
            command.outcome = self.engine.run(
                command, edits.get("status", ""), edits.get("chunk", "")
            )
        return command.outcome

    def completion(self, number: int, edits: Options) -> bytes:
        """That of the channel's oldest command, which runs now unless it has."""
        channel = self.channels[number]
        command = channel.queue.popleft()
        status, body = self.run(command, edits)
        # A refused FIND_KERNEL skips no work, so a runtime's own scrub may wait behind it.
        skips = status in _FAULT_FREE and command.opcode != "FIND_KERNEL"
        if skips and channel.queue and "status" not in edits:
            raise RuleError(
                "RUNTIME-COMMAND", f"it queued others behind {command}, which gets {status}"
            )
        text = forgery.reply(status, _resized(body, edits))
        if "inner" in edits:
            text = forgery.malformed(text, edits["inner"])
        sequence = command.sequence + STEPS.get(edits.get("counter", ""), 0)
        header = wire.header(ENUMS["Opcode"]["COMPLETION"], LAYOUTS["Sealed"].size + len(text))
        key = self._key(number, "COMPLETION", edits) if "key" in edits else channel.completion_key
        fields = {"header": header, "sequence": sequence}
        return forgery.tagged("Sealed", key, sequence, fields, text, edits)


def _resized(body: bytes, edits: Options) -> bytes:
    return {"short": body[:-1] or b"\0", "long": body + b"\0", "": body}[edits.get("body", "")]
