"""What the model's flaws do to the bytes of a message or a chunk.

A numbered flaw, such as `bit-67`, means nothing to the model. It says where, or with what value,
the flaw beside it is made.
"""

from .. import wire
from ..keys import WEAK_KEYS, Key
from ..wire import CONSTANTS, ENUMS, LAYOUT_OF, LAYOUTS
from .placement import PAGE_NUMBER_BYTES

Flaws = frozenset[str]

_UNKNOWN_OPCODE = 0x7F
_HEADER = LAYOUTS["Header"]


def number(flaws: Flaws, word: str, otherwise: int = -1) -> int:
    """The N of the flaw `word-N`."""
    parts = (flaw.rpartition("-") for flaw in flaws)
    return next((int(digits) for name, _, digits in parts if name == word), otherwise)


def weak_key(flaws: Flaws) -> bytes:
    return WEAK_KEYS[number(flaws, "point", 0)]


def _flip(data: bytes, index: int, bit: int = 0) -> bytes:
    altered = bytearray(data)
    altered[index] ^= 1 << bit
    return bytes(altered)


def is_exact(flaws: Flaws) -> bool:
    return number(flaws, "bit") >= 0 or number(flaws, "length") >= 0


def exactly(whole: bytes, flaws: Flaws, *, framed: bool = False) -> bytes:
    """With one bit flipped, or with another length, which a `framed` message's header then has."""
    if (bit := number(flaws, "bit")) >= 0:
        return _flip(whole, *divmod(bit, 8))
    length = number(flaws, "length")
    if framed:
        whole = _HEADER.pack(**_HEADER.unpack(whole)[0] | {"size": length}) + whole[_HEADER.size :]
    return whole[:length].ljust(length, b"\0")


def sealed(
    key: Key, nonce: int, associated: bytes, text: bytes, flaws: Flaws
) -> tuple[bytes, bytes]:
    """The ciphertext and the tag."""
    if "altered-body" in flaws and not text:
        associated = _flip(associated, _HEADER.size)
    ciphertext, tag = key.seal(nonce, associated, text)
    if "altered-body" in flaws and text:
        ciphertext = _flip(ciphertext, len(text) // 2 if "middle" in flaws else -1)
    return ciphertext, _flip(tag, -1) if "altered-tag" in flaws else tag


def malformed(op: str, data: bytes, flaws: Flaws) -> bytes:
    layout = LAYOUT_OF[op]
    if "reserved" in flaws:
        data = _flip(data, layout.spans["reserved"].stop - 1)
    if "short" in flaws:
        data = data[:-PAGE_NUMBER_BYTES] if "tail" in flaws else data[: layout.size - 1]
    if "long" in flaws:
        data += b"\0"
    if "extra-page" in flaws:
        count = layout.unpack(data)[0]["count"]
        data = data.ljust(layout.size + (count + 1) * PAGE_NUMBER_BYTES, b"\0")
    if "oversize" in flaws:
        data = data.ljust(CONSTANTS["MAX_MESSAGE_BYTES"] + 1, b"\0")
    opcode, version = (
        ENUMS["Opcode"]["REPLY" if "reply-opcode" in flaws else op],
        CONSTANTS["VERSION"],
    )
    header = wire.header(
        opcode=number(flaws, "value", _UNKNOWN_OPCODE) if "unknown-opcode" in flaws else opcode,
        size=len(data) + ("size" in flaws),
        version=number(flaws, "value", version + 1) if "version" in flaws else version,
    )
    return header[:-1] if "no-header" in flaws else header + data[len(header) :]
