"""Turns the model's messages and chunks into bytes, flaws and all."""

import struct
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

from .. import wire
from ..keys import Key
from ..wire import CONSTANTS, ENUMS, LAYOUT_OF, LAYOUTS, Fields
from . import attestation, damage
from .contents import Contents
from .keyring import Keyring
from .notation import NO_TAG, Term, covered
from .placement import U32_MAX, U64_MAX, Placement, counter

_COUNTER_FIELDS = {"SEALED": "sequence", "CH_CREATE": "incarnation"}
_LIMITS = {
    **dict.fromkeys(("READ", "WRITE", "MMIO_READ", "MMIO_WRITE"), "MAX_INLINE_BYTES"),
    **dict.fromkeys(("UPLOAD", "COPY_IN", "COPY_OUT"), "MAX_CHUNK_BYTES"),
    **dict.fromkeys(("CH_MEASURE", "LOAD_MODULE"), "MAX_MODULE_BYTES"),
}
# The commands whose ranges may hold whole pages, and the fields at which those start.
_STARTS = {"FILL": ("address",), "COPY_WITHIN": ("to", "from")}
_ADDRESSES = {op: each.spans.keys() & {"address", "to", "from"} for op, each in LAYOUT_OF.items()}
MOVE_ARGUMENTS = struct.Struct("<3Q")
MOVE_BLOCK = (8, 4, 2)
_DIMENSIONS = ("grid-x", "grid-y", "grid-z", "block-x", "block-y", "block-z")


def _as_tagged(term: Term) -> Term:
    """The message that its tag was made for."""
    tag = term.get("tag", NO_TAG)
    if tag == NO_TAG or (tag["counter"] == term["counter"] and tag["covers"] == covered(term)):
        return term
    original: Term = term | tag["covers"] | {"counter": tag["counter"]}
    return original


def _enum(enum: str, name: str, flaws: frozenset[str]) -> int:
    """An unknown value is the one after the last, unless a flaw gives another."""
    values = ENUMS[enum]
    known = values.get(name.upper())
    return damage.number(flaws, "value", max(values.values()) + 1) if known is None else known


def _shape(threads: int, flaws: frozenset[str], limits: Fields) -> Fields:
    """Enough threads, and with wide cells too few if the device drops any dimension."""
    sizes = dict(zip(_DIMENSIONS, (4, 2, max(1, -(-threads // 512)), *MOVE_BLOCK), strict=True))
    shared, past = U32_MAX if "shared" in flaws else 0, "past-limit" in flaws
    if "most-threads" in flaws:
        sizes |= {"block-x": limits["threads"] + past, "block-y": 1, "block-z": 1}
    if doubled := flaws & {"two-rows", "two-layers"}:
        sizes |= {
            "block-x": limits["threads"],
            "block-y" if "two-rows" in doubled else "block-z": 2,
        }
    if "most-shared" in flaws:
        shared = limits["shared_bytes"] + past
    if "no-threads" in flaws:
        sizes |= dict.fromkeys(flaws & sizes.keys() or sizes.keys(), 0)
    if "huge-block" in flaws and "shared" not in flaws:
        sizes |= {"block-x": 2**16, "block-y": 2**16, "block-z": 1}
    return {
        part: LAYOUTS["Dimensions"].pack(**{axis: sizes[f"{part}-{axis}"] for axis in "xyz"})
        for part in ("grid", "block")
    } | {"shared_bytes": shared}


def _argument_bytes(flaws: frozenset[str], limits: Fields) -> int:
    if "long-arguments" in flaws:
        return int(CONSTANTS["MAX_ARGUMENT_BYTES"] + 1)
    if "least-arguments" in flaws and limits["least_argument_bytes"]:
        return int(limits["least_argument_bytes"] - 1)
    # If no arguments are too short, the nearest that are past a limit are too long.
    if flaws & {"least-arguments", "most-arguments"}:
        return int(limits["most_argument_bytes"] + ("past-limit" in flaws))
    return MOVE_ARGUMENTS.size


class Encoder:
    def __init__(
        self,
        placement: Placement,
        contents: Contents,
        keyring: Keyring,
        public_key: Callable[[int], bytes],
    ) -> None:
        self._place = placement
        self._contents = contents
        self._keyring = keyring
        self._public_key = public_key
        self.limits: Fields = {}  # the last KernelLimits that the device gave

    def message(self, term: Term, context: int = 0) -> bytes:
        """`context` is that of the key which seals it, and gives a kernel's pointers their base."""
        flaws = term["flaws"]
        if flaws and damage.is_exact(flaws):
            whole = self.message(_as_tagged(term) | {"flaws": frozenset()}, context)
            return damage.exactly(whole, flaws, framed="size" not in flaws)
        data = wire.message(term["op"], **self.fields(term, context))
        if term.get("tag", NO_TAG) != NO_TAG:
            data = self._tagged(term, data)
        return damage.malformed(term["op"], data, flaws) if flaws else data

    def _tagged(self, term: Term, plain: bytes) -> bytes:
        """With the tag of the message as it was made, before the driver changed any of it."""
        key, nonce = self._keyring.key(term["tag"]["key"]), counter(term["tag"]["counter"])
        original = _as_tagged(term)
        made = plain if original is term else wire.message(original["op"], **self.fields(original))
        layout, made_layout = LAYOUT_OF[term["op"]], LAYOUT_OF[original["op"]]
        text = made[made_layout.size :] if original["op"] == "SEALED" else b""
        ciphertext, tag = damage.sealed(
            key, nonce, made_layout.before_tag(made), text, term["flaws"]
        )
        rest = plain[layout.spans["tag"].stop :]
        if term["op"] == "SEALED":
            rest = ciphertext if rest == text else key.seal(nonce, b"", rest)[0]
        return layout.before_tag(plain) + tag + rest

    def fields(self, term: Term, context: int = 0) -> Fields:
        """The fields and the tail of a message, before any sealing."""
        fields, names = self._own_fields(term, context), LAYOUT_OF[term["op"]].spans
        for name in _ADDRESSES[term["op"]]:
            fields[name] = self._virtual_address(term, name)
        if "size" in names:
            fields["size"] = self.size(term)
        if "channel" in names:
            fields["channel"] = self._place.channel(term["channel"])
        if "module" in names:
            fields["module"] = self._place.module(term["module"])
        if "page_size" in names:
            fields["page_size"] = _enum("PageSize", term["page_size"], term["flaws"])
        if "tag" in names:
            fields[_COUNTER_FIELDS.get(term["op"], "counter")] = counter(term["counter"])
        return fields

    def _own_fields(self, term: Term, context: int) -> Fields:
        place = self._place
        match term["op"]:
            case "SEALED":
                return {"tail": self.message(term["inner"], term["tag"]["key"]["context"])}
            case "CH_CREATE":
                return self._create(term)
            case "CH_PDE":
                index = place.directory_index(term["index"])
                return {"index": index, "page": place.page(term["page"])}
            case "CH_PTE":
                big = term["page_size"] == "big"
                first, count = place.entries(term["virtual"], term["count"], big=big)
                pages = place.listed(term["pages"], big=big)
                return {
                    "virtual_page": first,
                    "count": count,
                    "allocation": counter(term["allocation"]),
                    "tail": struct.pack(f"<{len(pages)}I", *pages),
                }
            case "CH_MEASURE":
                return {"keep": term["keep"]}
            case "WRITE":
                return {"tail": self.inline_data(term)}
            case "FILL":
                high = U32_MAX - 0xFF if "high-bits" in term["flaws"] else 0
                return {"value": high + self._contents.fill_byte(term["value"])}
            case "UPLOAD":
                return {"host_address": place.host_address(term["place"], self.size(term))}
            case "COPY_IN" | "COPY_OUT":
                size = self.size(term) + CONSTANTS["TAG_BYTES"]
                return {
                    "host_address": place.host_address(term["place"], size),
                    "key": self._keyring.copy_key(term["key"]),
                    **self._position(term),
                }
            case "LOAD_AUTH_DEC":
                return {"measurement": counter(term["measurement"])}
            case "FIND_KERNEL":
                return {"tail": unquote_to_bytes(term["kernel"])}
            case "LAUNCH":
                return self._launch(term, context)
        return {}

    def _create(self, term: Term) -> Fields:
        flaws, suites = term["flaws"], attestation.OFFERED_SUITES
        if "no-suite" in flaws:
            suites = damage.number(flaws, "value", attestation.UNKNOWN_SUITE)
        weak, runtime = "weak-key" in flaws, term.get("runtime_key", 0)
        return {
            "kind": _enum("ChannelKind", term["kind"], flaws),
            "context": self._keyring.identity(term["context"]),
            "descriptor_page": self._place.page(term.get("descriptor", 0)),
            "directory_page": self._place.page(term.get("directory", 0)),
            "suites": suites,
            "runtime_key": damage.weak_key(flaws) if weak else self._public_key(runtime),
        }

    def _launch(self, term: Term, context: int) -> Fields:
        flaws, name, base = (
            term["flaws"],
            unquote_to_bytes(term["kernel"]),
            self._keyring.base(context),
        )
        size = term["size"] * self._contents.cell_size(term.get("image", 0))
        to, source = ((base + self._virtual_address(term, end)) & U64_MAX for end in ("to", "from"))
        # With too few threads, the kernel is told of more bytes than they can move.
        arguments = MOVE_ARGUMENTS.pack(to, source, size * (2 if "few-threads" in flaws else 1))
        length = _argument_bytes(flaws, self.limits)
        arguments = arguments[:length].ljust(length, b"\0")
        return _shape(size, flaws, self.limits) | {
            "name_size": len(name) + (len(arguments) + 1 if "long-name" in flaws else 0),
            "tail": name + arguments,
        }

    def _virtual_address(self, term: Term, field: str) -> int:
        first = term[field] % self._place.model.page_cells == 0
        if term.get("image") and term["op"] != "READ" and not (first and term["size"] == 1):
            raise ValueError("an image is one cell, the first of its page")
        cells = 1 if term["op"] in _STARTS else term["size"]  # their size() checks the range
        return self._place.virtual_address(term[field], cells)

    def size(self, term: Term) -> int:
        """The bytes of a command's range."""
        cells, flaws, limit = term["size"], term["flaws"], _LIMITS.get(term["op"], "")
        cell = self._contents.cell_size(0 if limit == "MAX_INLINE_BYTES" else term.get("image", 0))
        if "one-byte" in flaws:
            return int((cells - 1) * cell + 1)
        if "at-limit" in flaws:
            return int(CONSTANTS[limit])
        if "longest" in flaws:
            return int(CONSTANTS["MAX_MESSAGE_BYTES"] - LAYOUT_OF[term["op"]].size)
        if "high-size" in flaws:
            return (1 << damage.number(flaws, "power", 63)) + cell
        if starts := [term[field] for field in _STARTS.get(term["op"], ())]:
            return cell if term.get("image") else self._place.extent(starts, cells)
        return int(cells * cell if cells <= self._place.model.max_cells else CONSTANTS[limit] + 1)

    def inline_data(self, term: Term) -> bytes:
        size = self.size(term)
        return self._contents.encode(term["data"])[:size].ljust(size, b"\xff")

    def _position(self, term: Term) -> Fields:
        offset = counter(term["offset"]) * self._place.cell_bytes
        return {"transfer": counter(term["transfer"]), "offset": offset}

    def binding(self, direction: str, term: Term, size: int) -> tuple[Key, int, bytes]:
        """The key, the counter and the associated data of a copy's or a chunk's bytes."""
        position = self._position(term)
        number = ENUMS["CopyDirection"][direction]
        associated = LAYOUTS["ChunkBinding"].pack(direction=number, size=size, **position)
        return Key(self._keyring.copy_key(term["key"])), position["offset"], associated

    def chunk(self, term: Term) -> bytes:
        text = self._contents.encode(term["data"])
        if term["direction"] == "CLEAR":
            return text
        binding = self.binding(term["direction"], term, len(text))
        if damage.is_exact(term["flaws"]):
            return damage.exactly(self.chunk(term | {"flaws": frozenset()}), term["flaws"])
        return b"".join(damage.sealed(*binding, text, term["flaws"]))
