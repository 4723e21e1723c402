"""Builds requests. Each input is drawn from SHAKE128 of its case's name, so that adding a case
changes no other."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tools.cipher_vectors.oracle import Message, Oracle, expand

BLOCK = 16
KIB = 1024
KEY_BITS = (128, 192, 256)
DIRECTIONS = ("encrypt", "decrypt")
BANKED_SHAPES = ("banked-32x4", "banked-32x2", "banked-64x1", "banked-1x1")

# Longer inputs are given by seed and longer outputs by digest, to keep the files small.
LONGEST_INLINE = 48


@dataclass(frozen=True)
class Case:
    name: str
    request: Message

    def changed(self, **fields: Any) -> "Case":
        return Case(self.name, self.request | fields)

    def resized(self, **sizes: int) -> "Case":
        return self.changed(**{field: draw(self.name, field, n) for field, n in sizes.items()})

    def both_ways(self) -> list["Case"]:
        """The same inputs, in place and not."""
        return [
            Case(f"{self.name}/{label}", self.request | {"in_place": in_place})
            for label, in_place in (("in-place", True), ("out-of-place", False))
        ]

    def with_bit_flipped(self, field: str, bit: int) -> "Case":
        """Bit 0 is the leftmost, and bit -1 the rightmost."""
        value = bytearray(expand(self.request[field]))
        value[bit // 8] ^= 0x80 >> (bit % 8)
        return self.changed(**{field: value.hex()})


# From the bits of the key, a label and a size.
Builder = Callable[[int, str, int], Case]


def draw(name: str, purpose: str, size: int) -> str:
    return hashlib.shake_128(f"{name} {purpose}".encode()).hexdigest(size)


def text(name: str, purpose: str, size: int) -> str | Message:
    if size <= LONGEST_INLINE:
        return draw(name, purpose, size)
    return {"shake128": draw(name, purpose, 4), "size": size}


def counter_before_carry(name: str, bits: int, blocks: int) -> str:
    """A block that carries out of its low `bits` bits, and no further, after `blocks` steps."""
    high = int(draw(name, "counter", BLOCK), 16) >> (bits + 1) << (bits + 1)
    return (high + (1 << bits) - blocks).to_bytes(BLOCK, "big").hex()


def text_case(name: str, size: int, **fields: Any) -> Case:
    request: Message = {"data": text(name, "data", size)}
    if size > LONGEST_INLINE:
        request["digest"] = True
    return Case(name, request | fields)


def _case(name: str, key_bits: int, size: int, **fields: Any) -> Case:
    return text_case(name, size, key=draw(name, "key", key_bits // 8), **fields)


def ecb(direction: str, key_bits: int, label: str, size: int) -> Case:
    name = f"cipher/ecb-{direction}/aes{key_bits}/{label}"
    return _case(name, key_bits, size, op="aes", mode="ecb", direction=direction)


def cbc(direction: str, key_bits: int, label: str, size: int) -> Case:
    name = f"cipher/cbc-{direction}/aes{key_bits}/{label}"
    case = _case(name, key_bits, size, op="aes", mode="cbc", direction=direction)
    return case.resized(iv=BLOCK)


def _stream(mode: str, key_bits: int, label: str, size: int) -> Case:
    name = f"cipher/{mode}/aes{key_bits}/{label}"
    return _case(name, key_bits, size, op="aes", mode=mode, direction="encrypt").resized(iv=BLOCK)


def ctr(key_bits: int, label: str, size: int) -> Case:
    return _stream("ctr", key_bits, label, size)


def ofb(key_bits: int, label: str, size: int) -> Case:
    return _stream("ofb", key_bits, label, size)


def xor(label: str, size: int) -> Case:
    name = f"cipher/xor/{label}"
    return text_case(name, size, op="xor", keystream=text(name, "keystream", size))


def ctr_with_carry(key_bits: int, label: str, size: int, bits: int, blocks: int) -> Case:
    case = ctr(key_bits, f"{label}/{bits}-bits-after-{blocks}-blocks", size)
    return case.changed(iv=counter_before_carry(case.name, bits, blocks))


@dataclass(frozen=True)
class Gcm:
    """Builds `seal` or `open` requests. An `open` request has the right tag."""

    oracle: Oracle
    action: str

    def __call__(
        self,
        key_bits: int,
        label: str,
        size: int,
        *,
        aad_size: int = 20,
        iv_size: int = 12,
        wrap_after: int | None = None,
    ) -> Case:
        """With `wrap_after`, the 32-bit counter is zero for that block of the text, from 0."""
        name = f"cipher/gcm-{self.action}/aes{key_bits}/{label}"
        iv = draw(name, "iv", iv_size) if iv_size <= 128 else text(name, "iv", iv_size)
        aad = text(name, "aad", aad_size)
        case = _case(name, key_bits, size, op=f"gcm_{self.action}", iv=iv, aad=aad)
        if wrap_after is not None:
            j0 = counter_before_carry(name, 32, wrap_after + 1)
            case = case.changed(iv=self.oracle.iv_for(case.request["key"], j0))
        if self.action == "open":
            case = case.changed(tag=self.oracle.tag_for(case.request))
        return case
