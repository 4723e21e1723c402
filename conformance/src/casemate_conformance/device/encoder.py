"""Turns the model's messages and chunks into bytes, flaws and all."""

import hashlib
import os

from . import attestation, wire
from .keys import Key, Keys
from .notation import Term, numbers
from .placement import Placement, counter
from .wire import CONSTANTS, ENUMS, LAYOUT_OF, LAYOUTS, Fields

_UNKNOWN_OPCODE = 0x7F
_UNKNOWN_KIND = 0x7F
_PAGE_NUMBER_BYTES = 4


def _flip(data: bytes, index: int) -> bytes:
    altered = bytearray(data)
    altered[index] ^= 1
    return bytes(altered)


def _seal(
    key: Key, nonce: int, associated: bytes, text: bytes, flaws: frozenset[str]
) -> tuple[bytes, bytes]:
    if "altered-body" in flaws and not text:
        associated = _flip(associated, LAYOUTS["Header"].size)
    ciphertext, tag = key.seal(nonce, associated, text)
    if "altered-body" in flaws and text:
        ciphertext = _flip(ciphertext, -1)
    return ciphertext, _flip(tag, -1) if "altered-tag" in flaws else tag


def _malform(term: Term, data: bytes) -> bytes:
    layout, flaws = LAYOUT_OF[term.name], term.flaws
    if "reserved" in flaws:
        data = _flip(data, layout.spans["reserved"].stop - 1)
    if "short" in flaws:
        data = data[: layout.size - 1]
    if "long" in flaws:
        data += b"\0"
    if "extra-page" in flaws:
        count = layout.unpack(data)[0]["count"]
        data = data.ljust(layout.size + (count + 1) * _PAGE_NUMBER_BYTES, b"\0")
    if "oversize" in flaws:
        data = data.ljust(CONSTANTS["MAX_MESSAGE_BYTES"] + 1, b"\0")
    opcode = ENUMS["Opcode"]["REPLY" if "reply-opcode" in flaws else term.name]
    header = wire.header(
        opcode=_UNKNOWN_OPCODE if "unknown-opcode" in flaws else opcode,
        size=len(data) + ("size" in flaws),
        version=CONSTANTS["VERSION"] + ("version" in flaws),
    )
    return header[:-1] if "no-header" in flaws else header + data[len(header) :]


class Encoder:
    def __init__(self, placement: Placement, public_key: bytes) -> None:
        self._placement = placement
        self._public_key = public_key
        self._salt = os.urandom(16)  # so that no chunk of an earlier case passes for this one's
        self.keys: dict[str, Keys] = {}  # by the model's name for the context

    def message(self, term: Term) -> bytes:
        fields = self.fields(term)
        if term.inner:
            number, context = term.arguments
            text = self.message(term.inner)
            data = self._tagged(term, "COMMAND", number, context, text, fields)
        elif fields.get("counter"):
            number, context = term.arguments[-2:]
            data = self._tagged(term, "AUTHORISATION", number, context, b"", fields)
        else:
            data = wire.message(term.name, **fields)
        return _malform(term, data) if term.flaws else data

    def fields(self, term: Term) -> Fields:
        """The fields and the tail of a message, before any sealing."""
        place = self._placement
        match term.name, *term.arguments:
            case ("GET_CERTIFICATES",):
                return {}
            case "CH_CREATE", channel, kind, descriptor, directory:
                no_suite = "no-suite" in term.flaws
                return {
                    "channel": place.channel(int(channel)),
                    "kind": ENUMS["ChannelKind"].get(kind.upper(), _UNKNOWN_KIND),
                    "descriptor_page": place.page(int(descriptor)),
                    "directory_page": place.page(int(directory)),
                    "suites": attestation.UNKNOWN_SUITE if no_suite else attestation.OFFERED_SUITES,
                    "public_key": 0 if "weak-key" in term.flaws else self._public_key,
                }
            case "CH_PDE", channel, index, page:
                return {
                    "channel": place.channel(int(channel)),
                    "index": place.directory_index(int(index)),
                    "page": place.page(int(page)),
                }
            case "CH_PTE", channel, virtual, count, pages, *authorisation:
                allocation, number, _ = authorisation or ("0", "0", "")
                return {
                    "channel": place.channel(int(channel)),
                    "virtual_page": place.virtual_page(int(virtual)),
                    "count": int(count),
                    "allocation": counter(allocation),
                    "counter": counter(number),
                    "tail": b"".join(
                        place.page(number).to_bytes(_PAGE_NUMBER_BYTES, "little")
                        for number in numbers(pages)
                    ),
                }
            case "CH_DESTROY", channel, *authorisation:
                number, _ = authorisation or ("0", "")
                return {"channel": place.channel(int(channel)), "counter": counter(number)}
            case "READ", address, size:
                return {
                    "address": place.virtual_address(int(address)),
                    "size": place.size(int(size), term.flaws),
                }
            case "WRITE", address, values:
                return {
                    "address": place.virtual_address(int(address)),
                    "tail": place.inline_data(numbers(values), term.flaws),
                }
            case "COPY_IN" | "COPY_OUT", address, size, where, key, transfer, offset:
                return {
                    "address": place.virtual_address(int(address)),
                    "size": place.size(int(size), term.flaws, CONSTANTS["MAX_CHUNK_BYTES"]),
                    "host_address": place.host_address(where, int(size)),
                    "key": self._copy_key(key),
                    "transfer": int(transfer),
                    "offset": int(offset) * place.cell_bytes,
                }
            case "SEALED", sequence, _:
                return {"sequence": counter(sequence)}
        raise ValueError(f"{term.name} with {len(term.arguments)} arguments is no message")

    def chunk(self, arguments: tuple[str, ...], flaws: frozenset[str]) -> bytes:
        direction, key, transfer, cells, values = arguments
        text = self._placement.contents(numbers(values))
        offset = int(cells) * self._placement.cell_bytes
        binding = LAYOUTS["ChunkBinding"].pack(
            direction=ENUMS["CopyDirection"][direction],
            size=len(text),
            transfer=int(transfer),
            offset=offset,
        )
        return b"".join(_seal(Key(self._copy_key(key)), offset, binding, text, flaws))

    def _copy_key(self, name: str) -> bytes:
        return hashlib.sha256(self._salt + name.encode()).digest()

    def _tagged(
        self, term: Term, purpose: str, number: str, context: str, text: bytes, fields: Fields
    ) -> bytes:
        """The message as it was sealed, with the counter that the driver then gave it."""
        key = self.keys[context][term.options.get("purpose", purpose)]
        nonce = counter(term.options.get("nonce", number))
        tail = text or fields.pop("tail", b"")
        original = fields | {"sequence" if term.inner else "counter": nonce}
        associated = LAYOUT_OF[term.name].before_tag(wire.message(term.name, tail, **original))
        ciphertext, tag = _seal(key, nonce, associated, text, term.flaws)
        return wire.message(term.name, ciphertext or tail, tag=tag, **fields)
