"""Performs the model's operations on a device, and gives what came back in the model's terms.

It is told no expected answer. It raises CaseError only for a reply that is malformed, is not
authentic, or does not belong to its command.
"""

import hashlib
import math
from collections.abc import Iterable

from .. import wire
from ..errors import CaseError
from ..jsonlines import Object
from ..session import Session, reply_bytes, reply_int
from ..wire import CONSTANTS, ENUMS, LAYOUT_OF, LAYOUTS, Fields
from . import attestation
from .attestation import expect_fields
from .contents import Contents, Values, fetch_images
from .encoder import MOVE_ARGUMENTS, MOVE_BLOCK, Encoder
from .host import HostMemory
from .keyring import Keyring
from .notation import Answer, Term
from .placement import U32_MAX, Model, counter, placement

_OPCODE = LAYOUTS["Header"].spans["opcode"]
_COMPLETION = wire.header(ENUMS["Opcode"]["COMPLETION"], 0)[_OPCODE]


def _status(reply: Object) -> str:
    return wire.name_of("Status", reply_int(reply, "status"))


def _nothing(rest: bytes) -> Values:
    if rest:
        raise CaseError(f"the reply ends with {len(rest)} bytes that do not belong there")
    return ()


def _limits_of_move(limits: Fields) -> Fields:
    """They are the device's own, but must fit the launches that it has to run and to refuse."""
    allowed = {
        "threads": (math.prod(MOVE_BLOCK), U32_MAX - 1),
        "shared_bytes": (0, U32_MAX - 1),
        "least_argument_bytes": (0, MOVE_ARGUMENTS.size),
        "most_argument_bytes": (MOVE_ARGUMENTS.size, CONSTANTS["MAX_ARGUMENT_BYTES"]),
    }
    for name, (least, most) in allowed.items():
        if not least <= limits[name] <= most:
            raise CaseError(f"the kernel's {name} is {limits[name]}; it must be {least} to {most}")
    return limits


class Driver:
    """`images` are the values of code that the operations use. `big`: they use big pages."""

    def __init__(
        self,
        session: Session,
        model: Model,
        cells: str | int = "narrow",
        *,
        images: Iterable[int] = (),
        big: bool = False,
    ) -> None:
        self._session = session
        code = fetch_images(session, images)
        longest = max(map(len, code.values()), default=0)
        self.placement = placement(model, session.hello.fields, cells, image_bytes=longest, big=big)
        self.keyring = Keyring(self.placement)
        self.contents = Contents(self.placement.cell_bytes, code)
        self._handshakes = attestation.Handshakes(session, self.placement.geometry)
        self._encoder = Encoder(
            self.placement, self.contents, self.keyring, self._handshakes.public_key
        )
        self._host = HostMemory(session, self.placement, self.contents, self._encoder)
        self._attestation_key: attestation.SigningKey | None = None
        self._channels: dict[int, Term] = {}  # the name of the keys that each was last made with

    def perform(self, operation: Term) -> Answer:
        demand, place = self._session.demand, self.placement
        if operation["op"] == "SUBMIT":
            return self._submit(operation["carrier"], operation["message"])
        match operation:
            case {"op": "RESET"}:
                demand("reset")
                self._attestation_key = None
                return Answer("OK")
            case {"op": "ERROR_REGISTER"}:
                return Answer(_status(demand("error_register")))
            case {"op": "MMIO_READ", "address": cell, "size": cells}:
                address, size = place.physical_address(cell, cells), self._encoder.size(operation)
                reply = demand("mmio_read", address=address, size=size)
                values = self._read(operation, reply_bytes(reply, "data"))
                return Answer(_status(reply), results=values)
            case {"op": "MMIO_WRITE", "address": cell, "size": cells}:
                address = place.physical_address(cell, cells)
                data = self._encoder.inline_data(operation)
                return Answer(_status(demand("mmio_write", address=address, data=data.hex())))
            case {"op": "MMIO_BIND", "channel": channel, "page": page}:
                reply = demand("mmio_bind", channel=place.channel(channel), page=place.page(page))
                return Answer(_status(reply))
            case {"op": "HOST_WRITE", "place": where, "chunk": chunk}:
                self._host.write(where, chunk)
                return Answer("OK")
            case {"op": "HOST_READ", "place": where}:
                return Answer("OK", results=self._host.read(where))
        raise ValueError(f"{operation['op']} is no operation")

    def _read(self, command: Term, data: bytes) -> Values:
        return self.contents.decode(data, command.get("image", 0), inline=True)

    def _send(self, carrier: int, message: bytes) -> bytes:
        channel = self.placement.channel(carrier)
        reply = self._session.demand("submit", channel=channel, message=message.hex())
        return reply_bytes(reply, "reply")

    def _submit(self, carrier: int, command: Term) -> Answer:
        reply = self._send(carrier, self._encoder.message(command))
        completed = command["op"] == "SEALED" and reply[_OPCODE] == _COMPLETION
        if completed:
            reply, command = self._open_completion(command, reply), command["inner"]
        status, body = self._open_reply(reply)
        results = self._results(carrier, command, body) if status == "OK" else _nothing(body)
        return Answer(status, completed, results)

    def _unpack(self, opcode: str, data: bytes) -> tuple[Fields, bytes]:
        expected = wire.header(ENUMS["Opcode"][opcode], len(data))
        if not data.startswith(expected):
            headers = (LAYOUTS["Header"].unpack(each)[0] for each in (expected, data))
            expect_fields(self._session, "the reply", *headers)
        return LAYOUT_OF[opcode].unpack(data)

    def _open_reply(self, reply: bytes) -> tuple[str, bytes]:
        fields, body = self._unpack("REPLY", reply)
        expect_fields(self._session, "the reply", {"reserved": 0}, fields)
        return _status(fields), body

    def _open_completion(self, sealed: Term, reply: bytes) -> bytes:
        fields, ciphertext = self._unpack("COMPLETION", reply)
        sequence = counter(sealed["counter"])
        expect_fields(self._session, "the completion", {"sequence": sequence}, fields)
        key = self.keyring.key(sealed["tag"]["key"], "COMPLETION")
        associated = LAYOUTS["Sealed"].before_tag(reply)
        return key.open("the completion", sequence, associated, ciphertext + fields["tag"])

    def _results(self, carrier: int, command: Term, body: bytes) -> Values:
        match command["op"]:
            case "GET_CERTIFICATES":
                attestation.attestation_key(body, self._session.trust_roots)
                return ()
            case "CH_CREATE":
                return self._created(carrier, command, body)
            case "CH_PTE" if body:
                return self._summary(command, body)
            case "CH_MEASURE":
                return self._measurement(command, body)
            case "READ":
                return self._read(command, body)
            case "COPY_OUT":
                self._host.copied_out(command)
            case "FIND_KERNEL":
                limits, body = LAYOUTS["KernelLimits"].unpack(body)
                self._encoder.limits = _limits_of_move(limits)
        return _nothing(body)

    def _created(self, carrier: int, command: Term, body: bytes) -> Values:
        context, incarnation, secret = command["context"], command["counter"], None
        if not context:
            if command["kind"] == "secure":
                key = self._certified_key(carrier)
                channel = self.placement.channel(command["channel"])
                secret = self._handshakes.finish(command["runtime_key"], key, body, channel)
            context, incarnation = self.keyring.add_context(secret), 1
        name = {"context": context, "channel": command["channel"], "incarnation": incarnation}
        self._channels[command["channel"]] = name
        return (context,) if secret else _nothing(body)

    def _certified_key(self, carrier: int) -> attestation.SigningKey:
        if self._attestation_key is None:
            status, body = self._open_reply(self._send(carrier, wire.message("GET_CERTIFICATES")))
            self._session.expect("the status of GET_CERTIFICATES", "OK", status)
            self._attestation_key = attestation.attestation_key(body, self._session.trust_roots)
        return self._attestation_key

    def _open_signed(
        self, layout: str, nonce: str, command: Term, expected: Fields, body: bytes
    ) -> tuple[Fields, bytes]:
        """The fields and the plaintext of a summary or a measurement, under its target's key."""
        what = f"the {layout.lower()}"
        fields, ciphertext = LAYOUTS[layout].unpack(body)
        if command["channel"] not in self._channels:
            raise CaseError(f"{what} is of a channel that was never created")
        expect_fields(self._session, what, expected | {"reserved": 0}, fields)
        key = self.keyring.key(self._channels[command["channel"]], layout.upper())
        associated = LAYOUTS[layout].before_tag(body)
        return fields, key.open(what, fields[nonce], associated, ciphertext + fields["tag"])

    def _summary(self, command: Term, body: bytes) -> Values:
        sent, run = self._encoder.fields(command), self.placement.run
        pages = self.placement.model.big_pages if command["page_size"] == "big" else 1
        expected = {
            **{name: sent[name] for name in ("virtual_page", "channel")},
            "count": command["count"] * pages * run,
            "digest": hashlib.sha256(sent["tail"]).digest(),
        }
        summary, rest = self._open_signed("Summary", "allocation", command, expected, body)
        _nothing(rest)
        counts = (summary["protected_count"], summary["fresh_count"])
        return summary["allocation"], *(f"?{n}/{run}" if n % run else n // run for n in counts)

    def _measurement(self, command: Term, body: bytes) -> Values:
        sent = self._encoder.fields(command)
        expected = {name: sent[name] for name in ("counter", "address", "size", "channel")}
        _, digest = self._open_signed("Measurement", "counter", command, expected, body)
        if command["size"] > self.placement.model.max_cells:
            return ("?too long",)  # no such range is placed, and the search would not end
        return self.contents.preimage(digest, command["size"], command.get("image", 0))
