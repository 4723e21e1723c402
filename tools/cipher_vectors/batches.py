"""The cases of the operation `batch`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, product

from tools.cipher_vectors.inputs import (
    BANKED_SHAPES,
    BLOCK,
    DIRECTIONS,
    KEY_BITS,
    KIB,
    Case,
    counter_before_carry,
    text,
    text_case,
)
from tools.cipher_vectors.oracle import Oracle, cut

MODES = ("ecb", "cbc", "ctr", "ofb", "gcm")

# Around a block, a wave of blocks and a page, with empty messages at the ends and side by side.
RAGGED = (0, 1, 16, 0, 0, 17, 512, 33, 4 * KIB + 1, 15, 511, 1025, 0)
# An implementation may take so long a message out of the batch. Casemate does.
LONG_AMONG_SHORT = (33, 0, 260 * KIB + 7, 16, 100)


@dataclass(frozen=True)
class Batch:
    """Builds requests. One that opens has the right tags."""

    oracle: Oracle
    mode: str
    direction: str
    key_bits: int = 128
    gcm_iv_size: int = 12

    def __call__(
        self, label: str, sizes: Sequence[int], aad_sizes: Sequence[int] | None = None
    ) -> Case:
        """For ECB and CBC, sizes are rounded up to whole blocks."""
        name = f"cipher/batch/{self.mode}-{self.direction}/aes{self.key_bits}/{label}"
        if self.mode in ("ecb", "cbc"):
            sizes = [size + -size % BLOCK for size in sizes]
        case = text_case(name, sum(sizes), op="batch", mode=self.mode, direction=self.direction)
        case = case.changed(sizes=sizes, keys=text(name, "keys", len(sizes) * self.key_bits // 8))
        if self.mode == "ecb":
            return case
        iv_size = self.gcm_iv_size if self.mode == "gcm" else BLOCK
        case = case.changed(ivs=text(name, "ivs", len(sizes) * iv_size))
        if self.mode != "gcm":
            return case
        if aad_sizes is None:
            aad_sizes = [7 * i % 40 for i in range(len(sizes))]
        return self.tagged(case.changed(aad_sizes=aad_sizes, aad=text(name, "aad", sum(aad_sizes))))

    def wrapping(self, blocks: Sequence[int]) -> Case:
        """GCM, where each message's 32-bit counter is zero for that block of its text."""
        long_ivs = replace(self, gcm_iv_size=BLOCK)
        case = long_ivs("wrap", [n * BLOCK + 40 for n in blocks])
        keys = cut(case.request["keys"], [self.key_bits // 8] * len(blocks))
        ivs = (
            self.oracle.iv_for(key.hex(), counter_before_carry(case.name, 32, n + 1))
            for key, n in zip(keys, blocks, strict=True)
        )
        return long_ivs.tagged(case.changed(ivs="".join(ivs)))

    def tagged(self, case: Case) -> Case:
        """With the right tags, if it opens."""
        if (self.mode, self.direction) != ("gcm", "decrypt"):
            return case
        request, count = case.request, len(case.request["sizes"])
        parts = {
            "key": cut(request["keys"], [self.key_bits // 8] * count),
            "iv": cut(request["ivs"], [self.gcm_iv_size] * count),
            "aad": cut(request["aad"], request["aad_sizes"]),
            "data": cut(request["data"], request["sizes"]),
        }
        messages = ({field: each[i].hex() for field, each in parts.items()} for i in range(count))
        return case.changed(tags="".join(map(self.oracle.tag_for, messages)))


def forged(case: Case, *messages: int) -> Case:
    """Each of these messages gets one wrong bit in its tag, at a place of its own."""
    for message in messages:
        case = case.with_bit_flipped("tags", 128 * message + (127 + 41 * message) % 128)
    return case


def _each_mode(oracle: Oracle) -> Iterator[Case]:
    for (mode, direction), bits in zip(product(MODES, DIRECTIONS), cycle(KEY_BITS)):
        batch = Batch(oracle, mode, direction, bits)
        for each_bits in KEY_BITS:
            yield replace(batch, key_bits=each_bits)("ragged", RAGGED)
        yield batch("no-messages", [])
        yield batch("empty-messages", [0, 0, 0])
        yield batch("one-message", [45])
        yield batch("equal", [100] * 5, [20] * 5)
        yield batch("more-than-a-wave", [11 * i % 50 for i in range(70)])
        yield batch("tiny/texts", [17, 0, 32])
        yield from batch("two-pages", [4 * KIB + 3, 5, 4 * KIB]).both_ways()


def _counters(oracle: Oracle) -> Iterator[Case]:
    carries = list(product((8, 32, 64, 128), (1, 37)))
    case = Batch(oracle, "ctr", "encrypt")("carry", [(n + 2) * BLOCK + 5 for _, n in carries])
    yield case.changed(ivs="".join(counter_before_carry(case.name, *carry) for carry in carries))
    for direction in DIRECTIONS:
        gcm = Batch(oracle, "gcm", direction)
        yield gcm.wrapping([0, 1, 37])
        for size, bits in zip((1, 8, 11, 13, 16, 17, 60, 600), cycle(KEY_BITS)):
            yield replace(gcm, key_bits=bits, gcm_iv_size=size)(f"iv/{size}", [37, 0, 600])
        yield gcm("no-aad", [37, 0, 600], [0, 0, 0])
        yield gcm("ragged-aad", [size % 3 * 20 for size in RAGGED], RAGGED)


def _forgeries(oracle: Oracle) -> Iterator[Case]:
    for bits in KEY_BITS:
        open_ = Batch(oracle, "gcm", "decrypt", bits)
        yield from forged(open_("altered/tags", RAGGED), 0, 2, 5, 8, 11).both_ways()
    open_ = Batch(oracle, "gcm", "decrypt")
    yield from forged(open_("tiny/altered", [17, 5, 20]), 1).both_ways()
    yield from forged(open_("altered/every-tag", [1, 16, 17, 9]), *range(4)).both_ways()
    yield forged(open_("altered/more-than-a-wave", [20] * 70), 31, 32, 63, 64, 69)
    for field in ("keys", "ivs", "aad", "data"):
        yield open_(f"altered/{field}", [17, 5, 20]).with_bit_flipped(field, -1)
    case = open_("altered/tags-exchanged", [16, 16, 16])
    first, second, third = cut(case.request["tags"], [BLOCK] * 3)
    yield case.changed(tags=(second + first + third).hex())


def _long_messages(oracle: Oracle) -> Iterator[Case]:
    label = "bulk/long-among-short"
    for mode, direction in (("cbc", "decrypt"), ("ctr", "encrypt"), ("gcm", "encrypt")):
        yield Batch(oracle, mode, direction)(label, LONG_AMONG_SHORT)
    yield Batch(oracle, "ofb", "encrypt")(label, (33, 0, 20 * KIB + 7, 16))
    case = Batch(oracle, "gcm", "decrypt")(f"{label}/altered", LONG_AMONG_SHORT)
    yield Case(f"{case.name}/short", forged(case, 3).request)
    yield from Case(f"{case.name}/long", forged(case, 2).request).both_ways()


def _refusals(oracle: Oracle) -> Iterator[Case]:
    sizes = [16, 16]
    for mode, direction in (("cbc", "encrypt"), ("ctr", "encrypt"), *product(["gcm"], DIRECTIONS)):
        batch = Batch(oracle, mode, direction)
        for size in (0, 30, 33):
            yield batch(f"refused/keys-{size}", sizes).resized(keys=size)
        for size in (0, 33) if mode == "gcm" else (0, 24, 33):
            yield batch(f"refused/ivs-{size}", sizes).resized(ivs=size)
        for size in (16, 48):
            yield batch(f"refused/data-{size}", sizes).resized(data=size)
        yield batch("refused/keys-before-ivs", sizes).resized(keys=30, ivs=33)
    # The whole text is whole blocks, and its messages are not.
    for mode, direction in product(("ecb", "cbc"), DIRECTIONS):
        yield Batch(oracle, mode, direction)("refused/sizes", sizes).changed(sizes=[15, 17])
    open_ = Batch(oracle, "gcm", "decrypt")
    for size in (0, 16, 24, 33):
        yield open_(f"refused/tags-{size}", sizes).resized(tags=size)
    yield open_("refused/ivs-before-tags", sizes).resized(ivs=0, tags=24)
    yield open_("refused/aad", sizes, [5, 6]).resized(aad=12)
    yield open_("refused/aad-sizes", sizes, [5, 6]).changed(aad_sizes=[11])
    # Their sum is right, modulo 2^32.
    yield Batch(oracle, "ctr", "encrypt")("refused/huge-sizes", sizes).changed(
        sizes=[2**32 + 16, 16]
    )


def _shapes(oracle: Oracle) -> Iterator[Case]:
    kinds = [("ctr", "encrypt"), *product(("cbc", "gcm"), DIRECTIONS)]
    for (tables, (mode, direction)), bits in zip(product(BANKED_SHAPES, kinds), cycle(KEY_BITS)):
        case = Batch(oracle, mode, direction, bits)(f"tables/{tables}", [17, 0, 67 * BLOCK + 9])
        yield case.changed(tables=tables)


def batch_cases(oracle: Oracle) -> Iterator[Case]:
    for cases in (_each_mode, _counters, _forgeries, _long_messages, _refusals, _shapes):
        yield from cases(oracle)


def batch_shape_cases(oracle: Oracle) -> Iterator[Case]:
    kinds = [("ecb", "decrypt"), ("ctr", "encrypt"), ("ofb", "encrypt")]
    kinds += product(("cbc", "gcm"), DIRECTIONS)
    for (mode, direction), bits in zip(kinds, cycle(KEY_BITS)):
        batch = Batch(oracle, mode, direction, bits)
        # Around a group of lanes, a wave and a block of threads. Tags make GCM's lines long.
        counts = (2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 256, 257)
        for count in (n for n in counts if mode != "gcm" or n <= 33):
            yield batch(f"messages/{count}", [1 + 7 * i % 40 for i in range(count)], [0] * count)
        # The second message, and its AAD, start at each distance from a block's boundary.
        for first in range(1, BLOCK) if mode not in ("ecb", "cbc") else ():
            yield batch(f"misaligned/{first}", [first, 67], [BLOCK - first, 35])
        yield batch("growing", [2**n for n in range(11)], [0] * 11)
        yield batch("shrinking", [2**n + 1 for n in reversed(range(11))], [0] * 11)
        # A key that is expanded once for several messages must be all of the same key.
        case = batch("like-keys", [17] * 3, [0] * 3)
        key = cut(case.request["keys"], [bits // 8])[0].hex()
        yield batch.tagged(case.changed(keys=3 * key).with_bit_flipped("keys", -1))
    open_ = Batch(oracle, "gcm", "decrypt")
    for message in range(5):
        case = open_(f"altered/message-{message}", [3, 17, 0, 5, 33], [0] * 5)
        yield from forged(case, message).both_ways()
    # A byte that moves to the next message spoils both, and no other.
    for field in ("sizes", "aad_sizes"):
        case = open_(f"altered/{field.replace('_', '-')}", [9, 9, 9], [9, 9, 9])
        yield case.changed(**{field: [8, 10, 9]})
