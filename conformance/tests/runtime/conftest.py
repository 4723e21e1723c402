"""A second runtime, as unlike Casemate's as the protocol allows, behind the adapter's operations.

It has no threads, waits for each command, maps each allocation apart on its stream's channel,
shares out host memory itself, leaves launches for the device to refuse, and survives a bad summary.
"""

import hashlib
import os
import struct
from collections import deque
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from casemate_conformance import wire
from casemate_conformance.adapter import parse_hello
from casemate_conformance.device.attestation import attestation_key, verify_quote
from casemate_conformance.errors import CaseError
from casemate_conformance.keys import Key, Secret
from casemate_conformance.wire import ENUMS, LAYOUT_OF, LAYOUTS

PAGE, LONG, CHUNK = 8192, 9000, 5000
GEOMETRY = {
    "page_bytes": PAGE,
    "big_page_bytes": 0,
    "unprotected_pages": 1,
    "protected_pages": 100,
    "hidden_pages": 0,
    "directory_entries": 30,
    "table_entries": 17,
    "channels": 6,
    "host_bytes": 65536,
}
CODES = {"BAD_CHUNK": "TAMPERED", "WITHHELD": "TAMPERED", "FAULTED": "KERNEL_FAULT"}
CODES |= {name: name for name in ("KERNEL_FAULT", "NO_KERNEL", "BAD_LAUNCH")}
CODES |= {"BAD_RANGE": "BAD_ARGUMENT"}


class StatusError(Exception):
    pass


def need(condition, status="TAMPERED"):
    if not condition:
        raise StatusError(status)


def unpacked(opcode, message):
    header, _ = LAYOUTS["Header"].unpack(message)
    need(header == {"version": 1, "opcode": ENUMS["Opcode"][opcode], "size": len(message)})
    fields, tail = LAYOUT_OF[opcode].unpack(message)
    need(not fields.get("reserved"))
    return fields, tail


def body_of(message):
    fields, body = unpacked("REPLY", message)
    need(fields["status"] == 0, "REFUSED")
    return body


def opened(layout, key, nonce, data):
    fields, tail = LAYOUTS[layout].unpack(data)
    need(not fields.get("reserved"))
    return fields, key.open("", nonce, LAYOUTS[layout].before_tag(data), tail + fields["tag"])


def data_of(request):
    data = request["data"]
    if isinstance(data, str):
        return bytes.fromhex(data)
    return hashlib.shake_128(bytes.fromhex(data["shake128"])).digest(data["size"])


class Runtime:
    """Each call is a generator, which yields events and is sent their answers."""

    def __init__(self):
        self.host = bytearray(GEOMETRY["host_bytes"])
        self.outputs = {}
        self.streams = {}

    def manage(self, message):
        return bytes.fromhex((yield {"event": "manage", "message": message.hex()})["reply"])

    def key(self, stream, purpose):
        return self.secret.key(stream.channel, stream.incarnation, purpose)

    def add_stream(self, handle, channel):
        self.streams[handle] = SimpleNamespace(
            channel=channel, incarnation=self.incarnation, sequence=0, counter=0
        )

    def stream(self, request):
        need(request.get("stream", 0) in self.streams, "BAD_ARGUMENT")
        return self.streams[request.get("stream", 0)]

    def tagged(self, opcode, key, nonce, tail=b"", **fields):
        associated = LAYOUT_OF[opcode].before_tag(wire.message(opcode, tail, **fields))
        text, tag = key.seal(nonce, associated, tail)
        return wire.message(opcode, text, **fields, tag=tag)

    def count(self, stream, name):
        setattr(stream, name, getattr(stream, name) + 1)
        return getattr(stream, name)

    def authorise(self, stream, opcode, **fields):
        counter, key = self.count(stream, "counter"), self.key(stream, "AUTHORISATION")
        message = self.tagged(
            opcode, key, counter, channel=stream.channel, counter=counter, **fields
        )
        return (yield from self.manage(message))

    def post(self, stream, opcode, tail=b"", **fields):
        sequence, key = self.count(stream, "sequence"), self.key(stream, "COMMAND")
        inner = wire.message(opcode, tail, **fields)
        message = self.tagged("SEALED", key, sequence, inner, sequence=sequence)
        yield {"event": "post", "channel": stream.channel, "message": message.hex()}

    def run(self, stream, opcode, tail=b"", **fields):
        yield from self.post(stream, opcode, tail, **fields)
        streams, self.streams = self.streams, {}  # closed, unless a true completion comes
        answer = bytes.fromhex((yield {"event": "take", "channel": stream.channel})["reply"])
        unpacked("COMPLETION", answer)
        _, reply = opened("Sealed", self.key(stream, "COMPLETION"), stream.sequence, answer)
        outcome, body = unpacked("REPLY", reply)
        status = wire.name_of("Status", outcome["status"])
        bad_module = (opcode, status) == ("LOAD_MODULE", "BAD_MODULE")
        need(status == "OK", status if bad_module else CODES.get(status, "REFUSED"))
        need(len(body) == (fields["size"] if opcode == "READ" else 0))
        self.streams = streams
        return body

    def attest(self, request):
        own = X25519PrivateKey.generate()
        asked = {"suites": 1, "runtime_key": own.public_key().public_bytes_raw()}
        chain = body_of((yield from self.manage(wire.message("GET_CERTIFICATES"))))
        signed = body_of((yield from self.manage(wire.message("CH_CREATE", kind=2, **asked))))
        try:
            root = x509.load_der_x509_certificate(bytes.fromhex(request["trust_root"]))
            quote, signature = LAYOUTS["Quote"].unpack(signed)
            transcript = signed[: LAYOUTS["Quote"].size]
            verify_quote(attestation_key(chain, (root,)), transcript, signature)
            shared = own.exchange(X25519PublicKey.from_public_bytes(quote["device_key"]))
        except (CaseError, ValueError):
            raise StatusError("ATTESTATION_FAILED") from None
        asked |= {"version": 1, "suite": 1, "reserved": 0, "reserved2": 0}
        allowed = request["allow_software"] + 2 * request["allow_debug"]
        sound = asked.items() <= quote.items() and any(quote["geometry"])
        need(sound and not quote["flags"] & ~allowed, "ATTESTATION_FAILED")
        self.secret = Secret(quote["context"], quote["base"], shared, transcript)
        return quote["channel"]

    def open(self, request):
        channel = yield from self.attest(request)
        self.incarnation, self.allocation, self.transfer = 1, 0, 0
        self.live, self.modules = {}, set()
        self.add_stream(0, channel)
        try:
            image, first = data_of(request), self.streams[0]
            pointer = (yield from self.malloc({"size": len(image)}))["value"]
            self.host[: len(image)] = image
            place = {"address": self.address(pointer, len(image)), "size": len(image)}
            yield from self.run(first, "UPLOAD", **place)
            need((yield from self.digest(keep=1, **place)) == hashlib.sha256(image).digest())
            yield from self.run(first, "LOAD_AUTH_DEC", measurement=first.counter)
        except (StatusError, CaseError):
            self.streams = {}
            raise
        yield from self.free({"pointer": pointer})

    def close(self, _):
        for handle in list(self.streams):
            yield from self.stream_destroy({"stream": handle})

    def stream_create(self, _):
        channel = (yield {"event": "channel"})["channel"]
        need(all(stream.channel != channel for stream in self.streams.values()))
        self.incarnation += 1
        fields = {"kind": 2, "context": self.secret.identity, "incarnation": self.incarnation}
        key = self.secret.key(0, 0, "JOIN")
        yield from self.manage(
            self.tagged("CH_CREATE", key, self.incarnation, channel=channel, **fields)
        )
        self.add_stream(self.incarnation, channel)
        return {"value": self.incarnation}

    def stream_destroy(self, request):
        stream = self.stream(request)
        del self.streams[request["stream"]]
        self.forget(stream)
        yield from self.authorise(stream, "CH_DESTROY")

    def forget(self, holder):
        self.live = {at: each for at, each in self.live.items() if each.holder is not holder}

    def stream_sync(self, request):
        self.stream(request)
        yield from ()

    stream_follow = trim = stream_sync

    def malloc(self, request):
        holder, pages, summaries = self.stream(request), -(-request["size"] // PAGE), []
        answer = yield {"event": "map", "pages": pages, "channel": holder.channel}
        taken = {page for each in self.live.values() for page in each.pages}
        mapped = []
        for piece in answer["pieces"]:
            body = body_of(bytes.fromhex(piece["reply"]))
            number = LAYOUTS["Summary"].unpack(body)[0]["allocation"]
            summary, text = opened("Summary", self.key(holder, "SUMMARY"), number, body)
            first, count = summary["virtual_page"], summary["count"]
            need(not text and number > self.allocation and summary["channel"] == holder.channel)
            need(summary["protected_count"] == summary["fresh_count"] == count)
            need(not piece["page_size"] and first + count <= 30 * 17)
            need(not mapped or first == mapped[-1] + 1)
            self.allocation = number
            mapped += range(first, first + count)
            summaries.append(summary)
        need(len(mapped) <= pages and taken.isdisjoint(mapped))
        need(len(mapped) == pages, "OUT_OF_MEMORY")
        pointer = self.secret.base + mapped[0] * PAGE
        self.live[pointer] = SimpleNamespace(pages=mapped, summaries=summaries, holder=holder)
        return {"value": pointer}

    def address(self, pointer, size):
        need(pointer in self.live and size <= len(self.live[pointer].pages) * PAGE, "BAD_ARGUMENT")
        return pointer - self.secret.base

    def free(self, request):
        self.address(request["pointer"], 1)
        gone = self.live.pop(request["pointer"])
        for summary in gone.summaries:
            named = {name: summary[name] for name in ("virtual_page", "count", "allocation")}
            yield from self.authorise(gone.holder, "CH_PTE", **named)

    def digest(self, **fields):
        first = self.streams[0]
        streams, self.streams = self.streams, {}
        body = body_of((yield from self.authorise(first, "CH_MEASURE", **fields)))
        found, digest = opened("Measurement", self.key(first, "MEASUREMENT"), first.counter, body)
        fields |= {"counter": first.counter, "channel": first.channel}
        need(len(digest) == 32 and all(found[k] == v for k, v in fields.items() if k != "keep"))
        self.streams = streams
        return digest

    def measure(self, request):
        address = self.address(request["from"], request["size"])
        return {"sha256": (yield from self.digest(address=address, size=request["size"])).hex()}

    def copy_key(self):
        return os.urandom(32)

    def chunks(self, direction, address, size):
        self.transfer += 1
        key = self.copy_key()
        for offset in range(0, size, CHUNK):
            bound = {"transfer": self.transfer, "offset": offset, "size": min(CHUNK, size - offset)}
            binding = LAYOUTS["ChunkBinding"].pack(direction=direction, **bound)
            yield bound | {"address": address + offset, "host_address": 99, "key": key}, binding

    def copy_in(self, request):
        stream, data = self.stream(request), data_of(request)
        for copy, binding in self.chunks(1, self.address(request["to"], len(data)), len(data)):
            text = data[copy["offset"] :][:CHUNK]
            sealed = b"".join(Key(copy["key"]).seal(copy["offset"], binding, text))
            self.host[99 : 99 + len(sealed)] = sealed
            yield from self.run(stream, "COPY_IN", **copy)

    def copy_out(self, request):
        stream, size = self.stream(request), request["size"]
        output = self.outputs[request["id"]]
        for copy, binding in self.chunks(2, self.address(request["from"], size), size):
            yield from self.run(stream, "COPY_OUT", **copy)
            sealed = bytes(self.host[99 : 99 + copy["size"] + 16])
            streams, self.streams = self.streams, {}
            output[copy["offset"] : copy["offset"] + CHUNK] = self.unseal(copy, binding, sealed)
            self.streams = streams

    def unseal(self, copy, binding, sealed):
        return Key(copy["key"]).open("", copy["offset"], binding, sealed)

    def copy_within(self, request):
        ends = {end: self.address(request[end], request["size"]) for end in ("to", "from")}
        yield from self.run(self.stream(request), "COPY_WITHIN", size=request["size"], **ends)

    def fill(self, request):
        fields = {"address": self.address(request["to"], request["size"]), "size": request["size"]}
        yield from self.run(self.stream(request), "FILL", value=request["byte"], **fields)

    def load(self, request):
        size, number = len(data_of(request)), max(self.modules, default=6) + 1
        pointer = (yield from self.malloc({"size": size}))["value"]
        yield from self.copy_in({"to": pointer, "data": request["data"]})
        place = {"address": self.address(pointer, size), "size": size}
        yield from self.run(self.streams[0], "LOAD_MODULE", module=number, **place)
        self.modules.add(number)
        yield from self.free({"pointer": pointer})
        return {"value": number}

    def unload(self, request):
        need(request["module"] in self.modules, "BAD_ARGUMENT")
        self.modules.remove(request["module"])
        yield from self.run(self.streams[0], "UNLOAD_MODULE", module=request["module"])

    def launch(self, request):
        need(request["module"] in self.modules, "BAD_ARGUMENT")
        name = request["kernel"].encode()
        fields = {key: struct.pack("<3I", *request[key]) for key in ("grid", "block")}
        fields |= {key: request[key] for key in ("module", "shared_bytes")}
        tail = name + data_of(request)
        yield from self.run(self.stream(request), "LAUNCH", tail, name_size=len(name), **fields)

    def call(self, request):
        returned = {"event": "returned", "id": request["id"], "status": "OK"}
        try:
            need(self.streams or request["call"] == "open", "CLOSED")
            returned |= (yield from getattr(self, request["call"])(request)) or {}
        except StatusError as error:
            returned["status"] = str(error)
        except CaseError:  # from the runner's own readers of tags and layouts
            returned["status"] = "TAMPERED"
        yield returned


class Adapter:
    """It runs one call at a time, in the order in which they come."""

    def __init__(self, runtime=Runtime, **parameters):
        self.make = runtime
        texts = dict.fromkeys(("name", "backend", "hardware"), "plain")
        given = GEOMETRY | {"long_bytes": LONG} | parameters
        self.hello = parse_hello({"version": 1, "profiles": ["runtime"], "runtime": given} | texts)

    def advance(self, answer=None):
        events = []
        while self.calls:
            lost = answer and answer.get("lost")
            event = self.calls[0].throw(StatusError("LOST")) if lost else self.calls[0].send(answer)
            events.append({"id": 0} | event)
            answer = None
            if event["event"] == "returned":
                self.calls.popleft()
            elif event["event"] != "post":
                break
        return {"events": events}

    def call(self, request):
        match request:
            case {"op": "runtime_reset"}:
                self.runtime, self.calls = self.make(), deque()
            case {"op": "runtime_call"}:
                self.runtime.outputs[request["id"]] = bytearray(
                    b"\xee" * min(request.get("size", 0), LONG)
                )
                self.calls.append(self.runtime.call(request))
                return self.advance() if len(self.calls) == 1 else {"events": []}
            case {"op": "runtime_answer"}:
                return self.advance(request)
            case {"op": "runtime_output", "digest": True}:
                return {"sha256": hashlib.sha256(self.runtime.outputs[request["id"]]).hexdigest()}
            case {"op": "runtime_output"}:
                return {"data": self.runtime.outputs[request["id"]].hex()}
            case {"op": "runtime_host_read", "address": at, "size": size}:
                return {"data": self.runtime.host[at : at + size].hex()}
            case {"op": "runtime_host_write", "address": at, "data": data}:
                self.runtime.host[at : at + len(data) // 2] = bytes.fromhex(data)
        return {}


@pytest.fixture(scope="session")
def plain():
    return SimpleNamespace(Runtime=Runtime, Adapter=Adapter)
