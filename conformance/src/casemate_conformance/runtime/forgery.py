"""The bytes of an answer, after the edits that spec/runtime_vectors/Forgeries.tla names."""

import dataclasses
import os

from .. import wire
from ..keys import Key, Secret
from ..wire import CONSTANTS, ENUMS, LAYOUTS, Fields
from .notation import Options

STEPS = {"last": -1, "older": -2, "next": 1, "high": 1 << 32}  # away from the true counter


def reply(status: str = "OK", body: bytes = b"") -> bytes:
    return wire.message("REPLY", body, status=ENUMS["Status"][status])


def flipped(data: bytes, place: str, layout: str = "") -> bytes:
    """`place` is FIELD.BYTE, for a field of the layout or its `tail`. Byte -1 is the last."""
    field, _, byte = place.partition(".")
    start = LAYOUTS[layout].size if layout else 0
    part = LAYOUTS[layout].spans[field] if field != "tail" else slice(start, len(data))
    at = range(part.start, part.stop)[int(byte)]
    return data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]


def malformed(message: bytes, flaw: str) -> bytes:
    """`short` and `long` keep the header's size true, as in the `device` profile."""
    header, rest = LAYOUTS["Header"].unpack(message)
    opcode, size = header["opcode"], header["size"]
    other = ENUMS["Opcode"]["REPLY"] + ENUMS["Opcode"]["COMPLETION"] - opcode
    fixed = LAYOUTS["Reply"].size - LAYOUTS["Header"].size
    return {
        "empty": b"",
        "no-header": message[:3],
        "version": wire.header(opcode, size, CONSTANTS["VERSION"] + 1) + rest,
        "unknown-opcode": wire.header(0x7F, size) + rest,
        "reply-opcode": wire.header(other, size) + rest,
        "size": wire.header(opcode, size + 1) + rest,
        "bare": wire.header(opcode, LAYOUTS["Header"].size),
        "no-body": wire.header(opcode, LAYOUTS["Reply"].size) + rest[:fixed],
        "short": wire.header(opcode, size - 1) + rest[:-1],
        "long": wire.header(opcode, size + 1) + rest + b"\0",
        "reserved": flipped(message, "reserved.0", "Reply") if flaw == "reserved" else b"",
    }[flaw]


def delivered(message: bytes, edits: Options) -> bytes:
    """What the driver hands in for a whole message."""
    if "refusal" in edits:
        return reply(edits["refusal"])
    return malformed(message, edits["format"]) if "format" in edits else message


def key_for(secret: Secret, channel: int, incarnation: int, purpose: str, edits: Options) -> Key:
    match edits.get("key", purpose):
        case "channel":
            channel ^= 1
        case "incarnation":
            incarnation -= 1
        case "context":
            secret = dataclasses.replace(secret, shared=os.urandom(len(secret.shared)))
        case other:
            purpose = other
    return secret.key(channel, incarnation, purpose)


def tagged(layout: str, key: Key, nonce: int, fields: Fields, text: bytes, edits: Options) -> bytes:
    associated = LAYOUTS[layout].before_tag(LAYOUTS[layout].pack(**fields))
    ciphertext, tag = key.seal(nonce, associated, text)
    if "tag" in edits:
        tag, ciphertext = bytes(len(tag)), text if edits["tag"] == "clear" else ciphertext
    data = LAYOUTS[layout].pack(**fields, tag=tag) + ciphertext
    return flipped(data, edits["flip"], layout) if "flip" in edits else data


def chunk(direction: str, copy: Fields, edit: str = "") -> tuple[Key, int, bytes]:
    """A chunk's key, nonce and binding. `edit` names the one that is another chunk's."""
    fields = {name: copy[name] for name in ("size", "transfer", "offset")}
    fields["direction"] = ENUMS["CopyDirection"]["TO_DEVICE" if edit == "direction" else direction]
    if edit in ("transfer", "offset", "size"):
        fields[edit] += copy["size"] if edit == "offset" else 1
    key = os.urandom(len(copy["key"])) if edit == "key" else copy["key"]
    return Key(key), fields["offset"], LAYOUTS["ChunkBinding"].pack(**fields)
