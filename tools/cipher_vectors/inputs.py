"""Builds requests. Each input is drawn from SHAKE128 of its case's name, so that adding a case
changes no other."""

import hashlib
from dataclasses import dataclass

from tools.cipher_vectors.oracle import Message, Oracle, expand

BLOCK = 16

# Longer inputs are given by seed and longer outputs by digest, to keep the files small.
LONGEST_INLINE = 48


@dataclass(frozen=True)
class Case:
    name: str
    request: Message

    def changed(self, **fields: str | Message) -> "Case":
        return Case(self.name, self.request | fields)

    def with_bit_flipped(self, field: str, bit: int) -> "Case":
        """Bit 0 is the leftmost, and bit -1 the rightmost."""
        value = bytearray(expand(self.request[field]))
        value[bit // 8] ^= 0x80 >> (bit % 8)
        return self.changed(**{field: value.hex()})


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


def _case(name: str, key_bits: int, size: int, **fields: str | Message) -> Case:
    request: Message = {"key": draw(name, "key", key_bits // 8), "data": text(name, "data", size)}
    if size > LONGEST_INLINE:
        request["digest"] = True
    return Case(name, request | fields)


def ecb(direction: str, key_bits: int, label: str, size: int) -> Case:
    name = f"cipher/ecb-{direction}/aes{key_bits}/{label}"
    return _case(name, key_bits, size, op="aes", mode="ecb", direction=direction)


def ctr(key_bits: int, label: str, size: int, iv_size: int = BLOCK) -> Case:
    name = f"cipher/ctr/aes{key_bits}/{label}"
    iv = draw(name, "iv", iv_size)
    return _case(name, key_bits, size, op="aes", mode="ctr", direction="encrypt", iv=iv)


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
        iv, aad = draw(name, "iv", iv_size), text(name, "aad", aad_size)
        case = _case(name, key_bits, size, op=f"gcm_{self.action}", iv=iv, aad=aad)
        if wrap_after is not None:
            j0 = counter_before_carry(name, 32, wrap_after + 1)
            case = case.changed(iv=self.oracle.iv_for(case.request["key"], j0))
        if self.action == "open":
            case = case.changed(tag=self.oracle.tag_for(case.request))
        return case
