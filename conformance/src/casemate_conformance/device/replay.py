"""Runs a case's steps on a device, and compares each answer with the model's."""

import hashlib

from .. import jsonlines
from ..cases import Case
from ..errors import CaseError
from ..jsonlines import Object
from ..session import Session, reply_bytes, reply_int
from . import attestation, wire
from .encoder import Encoder
from .notation import Step, Term, numbers
from .placement import Placement
from .wire import CONSTANTS, ENUMS, LAYOUT_OF, LAYOUTS, Fields


def run_case(case: Case, session: Session) -> None:
    placement = Placement(case.fields["geometry"], case.fields["cells"], session.hello.fields)
    replay = Replay(session, placement)
    parts = {
        "path": ("RESET > OK", *jsonlines.strings(case.fields, "path")),
        "step": (jsonlines.string(case.fields, "step"),),
        "probe": jsonlines.strings(case.fields, "probes"),
    }
    for part, steps in parts.items():
        for text in steps:
            session.step(f"{part}: {text}")
            replay.run(Step.parse(text))


class Replay:
    def __init__(self, session: Session, placement: Placement) -> None:
        self._session = session
        self._placement = placement
        self._handshakes = attestation.Handshakes(session, placement.geometry)
        self._encoder = Encoder(placement, self._handshakes.public_key)
        self._attestation_key: attestation.SigningKey | None = None
        self._register = "OK"

    def run(self, step: Step) -> None:
        operation, answer, place = step.operation, step.answer, self._placement
        match operation.name, *operation.arguments:
            case "HOST_WRITE", where, *_, values:
                address = place.host_address(where, len(numbers(values)))
                chunk = self._encoder.chunk(operation.arguments[1:], operation.flaws)
                self._call("host_write", address=address, data=chunk.hex())
                return
            case "HOST_READ", where:
                address = place.host_address(where, len(numbers(answer.arguments[-1])))
                chunk = self._encoder.chunk(answer.arguments, answer.flaws)
                reply = self._call("host_read", address=address, size=len(chunk))
                self._session.expect("the chunk", chunk, reply_bytes(reply, "data"))
                return
            case ("RESET",):
                self._call("reset")
                self._attestation_key = None
            case "MMIO_READ", cell, cells:
                size = place.size(int(cells), operation.flaws)
                address = place.physical_address(int(cell))
                reply = self._mmio(answer, "mmio_read", address=address, size=size)
                self._expect_contents(answer, reply_bytes(reply, "data"))
            case "MMIO_WRITE", cell, values:
                data = place.inline_data(numbers(values), operation.flaws).hex()
                self._mmio(
                    answer, "mmio_write", address=place.physical_address(int(cell)), data=data
                )
            case "MMIO_BIND", channel, page:
                number = place.channel(int(channel))
                self._mmio(answer, "mmio_bind", channel=number, page=place.page(int(page)))
            case _:
                self._submit(step)
        # Reading the register tells nothing new while the status stays the same.
        if answer.name != self._register or operation.name == "RESET":
            self._register = answer.name
            status = reply_int(self._call("error_register"), "status")
            self._session.expect("the error register", answer.name, wire.name_of("Status", status))

    def _call(self, op: str, **arguments: object) -> Object:
        reply = self._session.call({"op": op, **arguments})
        if "error" in reply:
            raise CaseError(f"the adapter answered {reply['error']}: {reply.get('message')}")
        return reply

    def _mmio(self, answer: Term, op: str, **arguments: object) -> Object:
        reply = self._call(op, **arguments)
        self._expect_status(answer.name, reply_int(reply, "status"))
        return reply

    def _expect_status(self, expected: str, status: int) -> None:
        self._session.expect("the status", expected, wire.name_of("Status", status))

    def _expect_contents(self, answer: Term, data: bytes) -> None:
        expected = self._placement.contents(map(int, answer.arguments))
        self._session.expect("the data", expected, data)

    def _send(self, carrier: int, message: bytes) -> bytes:
        channel = self._placement.channel(carrier)
        return reply_bytes(self._call("submit", channel=channel, message=message.hex()), "reply")

    def _unpack(self, opcode: str, data: bytes) -> tuple[Fields, bytes]:
        header, _ = LAYOUTS["Header"].unpack(data)
        expected = {"version": CONSTANTS["VERSION"], "opcode": opcode, "size": len(data)}
        header["opcode"] = wire.name_of("Opcode", header["opcode"])
        self._session.expect("the reply's header", expected, header)
        return LAYOUT_OF[opcode].unpack(data)

    def _body(self, status: str, reply: bytes) -> bytes:
        fields, body = self._unpack("REPLY", reply)
        self._expect_status(status, fields["status"])
        self._session.expect("the reply's reserved field", 0, fields["reserved"])
        return body

    def _open_completion(self, sealed: Term, reply: bytes) -> bytes:
        if LAYOUTS["Header"].unpack(reply)[0]["opcode"] == ENUMS["Opcode"]["REPLY"]:
            status = wire.name_of("Status", LAYOUTS["Reply"].unpack(reply)[0]["status"])
            raise CaseError(f"the command was not spent: it got {status} with no completion")
        sequence, context = sealed.arguments
        fields, ciphertext = self._unpack("COMPLETION", reply)
        self._session.expect("the completion's sequence", int(sequence), fields["sequence"])
        associated = LAYOUTS["Sealed"].before_tag(reply)
        key = self._encoder.keys[context]["COMPLETION"]
        return key.open("the completion", int(sequence), associated, ciphertext + fields["tag"])

    def _submit(self, step: Step) -> None:
        command, answer = step.operation, step.answer
        reply = self._send(step.carrier, self._encoder.message(command))
        if step.spent and command.inner:
            reply, command = self._open_completion(command, reply), command.inner
        body = self._body(answer.name, reply)
        match command.name, answer.name, *answer.arguments:
            case "GET_CERTIFICATES", "OK":
                attestation.attestation_key(body, self._session.trust_roots)
            case "CH_CREATE", "OK", context:
                channel = self._encoder.fields(command)["channel"]
                key = self._certified_key(step.carrier)
                self._encoder.keys[context] = self._handshakes.finish(key, body, channel)
            case "CH_PTE", "OK", context, *counts:
                self._expect_summary(command, context, [int(count) for count in counts], body)
            case "READ", "OK", *_:
                self._expect_contents(answer, body)
            case _:
                self._session.expect("the reply's body", b"", body)

    def _certified_key(self, carrier: int) -> attestation.SigningKey:
        if self._attestation_key is None:
            body = self._body("OK", self._send(carrier, wire.message("GET_CERTIFICATES")))
            self._attestation_key = attestation.attestation_key(body, self._session.trust_roots)
        return self._attestation_key

    def _expect_summary(self, command: Term, context: str, counts: list[int], body: bytes) -> None:
        summary, rest = LAYOUTS["Summary"].unpack(body)
        sent = self._encoder.fields(command)
        expected = {
            **dict(zip(("allocation", "protected_count", "fresh_count"), counts, strict=True)),
            **{name: sent[name] for name in ("virtual_page", "channel", "count")},
            "reserved": 0,
            "digest": hashlib.sha256(sent["tail"]).digest(),
        }
        for name, value in expected.items():
            self._session.expect(f"the summary's {name}", value, summary[name])
        self._session.expect("what follows the summary", b"", rest)
        associated = LAYOUTS["Summary"].before_tag(body)
        key = self._encoder.keys[context]["SUMMARY"]
        key.open("the summary", summary["allocation"], associated, summary["tag"])
