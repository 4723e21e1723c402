"""Which cases there are. Each function in FILES makes one file of vectors."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, product

from tools.cipher_vectors import sweeps
from tools.cipher_vectors.batches import batch_cases, batch_shape_cases
from tools.cipher_vectors.inputs import (
    BANKED_SHAPES,
    BLOCK,
    DIRECTIONS,
    KEY_BITS,
    KIB,
    Builder,
    Case,
    Gcm,
    cbc,
    ctr,
    ctr_with_carry,
    ecb,
    ofb,
    xor,
)
from tools.cipher_vectors.oracle import Oracle

EXACT_TABLES = ("sg4", *BANKED_SHAPES, "sg2", "sg1")
TABLES = ("banked", *EXACT_TABLES)
# The layouts that only the lab has, each with a variant that uses it.
LAB_LAYOUTS = {"sg8": "sg8-t-all-shared", "plain": "plain-shared", "bytes": "bytes-shared"}

# Which rounds read a sliced table, and whether it is a T-table or the S-box.
PLANS = ("t-last", "s-last", "t-first-last", "s-first-last", "s-first-t-last", "t-all", "s-all")
VARIANTS = [
    f"{tables}-{memory}"
    for tables in ("plain", "bytes", *(f"sg{w}-{plan}" for w in (1, 2, 4, 8) for plan in PLANS))
    for memory in ("shared", "global")
]

# Implementations tend to change kernels for bulk data. Casemate's do so at this size.
BULK = 64 * KIB
# They also move host memory in chunks, across which a mode must chain. Casemate's start here.
CHUNK = 256 * KIB

# Around a block, a wave of 32 or 64 blocks, and a page.
SIZES = (0, 1, 15, 16, 17, 31, 32, 33, 48, 255, 511, 512, 513, 1023, 1025)
PAGE_SIZES = (4 * KIB - 1, 4 * KIB, 4 * KIB + 1)


def ecb_cases(_: Oracle) -> Iterator[Case]:
    for direction, bits in product(DIRECTIONS, KEY_BITS):
        for blocks in (0, 1, 2, 3, 4, 7, 31, 32, 33, 63, 64, 65, 257):
            yield ecb(direction, bits, f"blocks/{blocks}", blocks * BLOCK)
        for key, data in product(("00", "ff"), repeat=2):
            case = ecb(direction, bits, f"constant/key-{key}-data-{data}", BLOCK)
            yield case.changed(key=key * (bits // 8), data=data * BLOCK)


def ctr_cases(_: Oracle) -> Iterator[Case]:
    for bits in KEY_BITS:
        for size in (*SIZES, *PAGE_SIZES):
            yield ctr(bits, f"size/{size}", size)
        for size in (0, 16, 45, 1000):
            yield ctr(bits, f"decrypt/{size}", size).changed(direction="decrypt")
        yield ctr(bits, "zero-counter", 3 * BLOCK).changed(iv="00" * BLOCK)
        for carry in (8, 16, 24, 32, 64, 96, 128):
            yield ctr_with_carry(bits, "carry", 3 * BLOCK, carry, 1)
            yield ctr_with_carry(bits, "carry", 70 * BLOCK + 5, carry, 37)
    for size in range(2, BLOCK - 1):
        yield ctr(128, f"size/{size}", size)


def cbc_cases(_: Oracle) -> Iterator[Case]:
    for direction, bits in product(DIRECTIONS, KEY_BITS):
        for blocks in (0, 1, 2, 3, 31, 32, 33, 63, 64, 65, 257):
            yield cbc(direction, bits, f"blocks/{blocks}", blocks * BLOCK)
        yield cbc(direction, bits, "zero-iv", 2 * BLOCK).changed(iv="00" * BLOCK)
        # In place, decryption overwrites the block that the next one needs.
        yield from cbc(direction, bits, "blocks/200", 200 * BLOCK).both_ways()


def ofb_cases(_: Oracle) -> Iterator[Case]:
    for bits, page in zip(KEY_BITS, PAGE_SIZES, strict=True):
        for size in (*SIZES, page):
            yield ofb(bits, f"size/{size}", size)
        for size in (16, 45, 1000):
            yield ofb(bits, f"decrypt/{size}", size).changed(direction="decrypt")
        yield from ofb(bits, "size/100", 100).both_ways()


def xor_cases(_: Oracle) -> Iterator[Case]:
    for size in (*SIZES, *PAGE_SIZES):
        yield xor(f"size/{size}", size)
    for label, size in (("size/100", 100), ("bulk", 2 * CHUNK + 21)):
        yield from xor(label, size).both_ways()


def gcm_cases(oracle: Oracle) -> Iterator[Case]:
    for gcm in (Gcm(oracle, "seal"), Gcm(oracle, "open")):
        for bits in KEY_BITS:
            for size in SIZES:
                yield gcm(bits, f"size/{size}", size)
            for size in (1, 8, 11, 12, 13, 15, 16, 17, 60, 128):
                yield gcm(bits, f"iv/{size}", 37, iv_size=size)
            for size in (0, 1, 15, 16, 17, 32, 513):
                yield gcm(bits, f"aad/{size}", 33, aad_size=size)
            for size in (0, 1, 16, 100):
                yield gcm(bits, f"aad-only/{size}", 0, aad_size=size)
            for blocks in (0, 1, 37):
                yield gcm(
                    bits, f"wrap/after-{blocks}-blocks", blocks * BLOCK + 40, wrap_after=blocks
                )
        for bits, size in zip(KEY_BITS, PAGE_SIZES, strict=True):
            yield gcm(bits, f"size/{size}", size)
            yield gcm(bits, f"aad/{size}", 33, aad_size=size)
            yield gcm(bits, f"aad-and-size/{size}", size, aad_size=size)
            yield from gcm(bits, "size/1000", 1000).both_ways()


def altered_cases(oracle: Oracle) -> Iterator[Case]:
    """Each would open, but for one change."""
    gcm = Gcm(oracle, "open")
    for bits in KEY_BITS:
        for field, (place, bit) in product(
            ("tag", "data", "aad", "iv", "key"), (("first", 0), ("last", -1))
        ):
            yield gcm(bits, f"altered/{field}-{place}-bit", 37).with_bit_flipped(field, bit)
        yield gcm(bits, "altered/long-iv", 37, iv_size=60).with_bit_flipped("iv", -1)
        yield gcm(bits, "altered/tag-of-nothing", 0, aad_size=0).with_bit_flipped("tag", 77)
        yield gcm(bits, "altered/aad-only", 0).with_bit_flipped("aad", 77)
        yield gcm(bits, "altered/tag-of-a-page", 4 * KIB + 1).with_bit_flipped("tag", 77)
        yield gcm(bits, "altered/zero-tag", 37).changed(tag="00" * BLOCK)
        # The padded blocks stay the same, so only the lengths tell these apart.
        for field in ("data", "aad"):
            case = gcm(bits, f"altered/{field}-with-zero-added", 37)
            yield case.changed(**{field: case.request[field] + "00"})
        case = gcm(bits, "altered/aad-moved-to-data", BLOCK, aad_size=BLOCK)
        yield case.changed(aad="", data=case.request["aad"] + case.request["data"])
    for bits, size in zip(KEY_BITS, (1, 37, 4 * KIB + 1), strict=True):
        yield from gcm(bits, f"altered/size-{size}", size).with_bit_flipped("tag", 5).both_ways()
    # A comparison that skips any one byte of the tag fails one of these.
    for byte in range(BLOCK):
        case = gcm(256, f"altered/tag-byte-{byte}", BLOCK)
        yield case.with_bit_flipped("tag", 8 * byte + byte % 8)


def refused_cases(oracle: Oracle) -> Iterator[Case]:
    seal, open_ = Gcm(oracle, "seal"), Gcm(oracle, "open")
    with_iv: list[Builder] = [
        *(partial(cbc, direction) for direction in DIRECTIONS),
        ctr,
        ofb,
    ]
    with_any_iv: list[Builder] = [*with_iv, seal, open_]

    for size in (0, 8, 15, 17, 20, 31, 33, 64):
        label = f"refused/key-{size}"
        for direction in DIRECTIONS:
            yield ecb(direction, 128, label, BLOCK).resized(key=size)
        for build in with_any_iv:
            yield build(128, label, BLOCK).resized(key=size)
    for build_blocks, direction, size in product((ecb, cbc), DIRECTIONS, (1, 15, 17, 24, 4104)):
        yield build_blocks(direction, 128, f"refused/size-{size}", size)
    for build, size in product(with_iv, (0, 8, 12, 15, 17, 32)):
        yield build(128, f"refused/iv-{size}", BLOCK).resized(iv=size)
    yield ecb("encrypt", 128, "refused/iv-16", BLOCK).resized(iv=BLOCK)
    for gcm in (seal, open_):
        yield gcm(128, "refused/iv-0", BLOCK).resized(iv=0)
    # A prefix of the right tag, or the right tag and more, must not open.
    for size in (0, 4, 8, 12, 15, 17):
        case = open_(128, f"refused/tag-{size}", BLOCK)
        yield case.changed(tag=(case.request["tag"] + "00")[: 2 * size])
    for size, keystream in ((16, 0), (16, 15), (16, 17), (0, 1)):
        yield xor(f"refused/size-{size}-keystream-{keystream}", size).resized(keystream=keystream)

    # With nothing to encrypt, the checks still run.
    yield ecb("encrypt", 128, "refused/key-with-no-data", 0).resized(key=15)
    for build in with_iv:
        yield build(128, "refused/iv-with-no-data", 0).resized(iv=12)

    # With two faults, the earlier check names the error.
    yield ecb("encrypt", 128, "refused/key-before-size", 15).resized(key=15)
    yield cbc("encrypt", 128, "refused/iv-before-size", 15).resized(iv=15)
    for build in with_any_iv:
        yield build(128, "refused/key-before-iv", BLOCK).resized(key=15, iv=0)
    yield open_(128, "refused/key-before-tag", BLOCK).resized(key=15, tag=12)
    yield open_(128, "refused/iv-before-tag", BLOCK).resized(iv=0, tag=12)


def bulk_cases(oracle: Oracle) -> Iterator[Case]:
    seal, open_ = Gcm(oracle, "seal"), Gcm(oracle, "open")
    for direction, bits in product(DIRECTIONS, KEY_BITS):
        yield ecb(direction, bits, "bulk", BULK + 3 * BLOCK)

    for bits, size in ((128, 4 * CHUNK + 80), (192, CHUNK + BLOCK), (256, CHUNK + 33 * BLOCK)):
        yield from cbc("decrypt", bits, f"bulk/{size}", size).both_ways()
    # The longest again. An adapter that places buffers by a request's hash gets other places.
    longest = cbc("decrypt", 128, f"bulk/{4 * CHUNK + 80}", 4 * CHUNK + 80)
    again = Case(f"{longest.name}/tables/banked-1x1", longest.request)
    yield from again.changed(tables="banked-1x1").both_ways()
    yield from cbc("encrypt", 128, "bulk", CHUNK + 3 * BLOCK).both_ways()
    yield from ofb(128, "bulk", CHUNK + 37).both_ways()

    yield ctr(128, "bulk/aligned", BULK).changed(iv="00" * BLOCK)
    yield ctr(256, "bulk/just-under", BULK - 1)
    # Over 2^16 blocks, so that it passes through every value of the two low counter bytes.
    yield ctr_with_carry(128, "bulk", 1024 * KIB + 45, 32, 30001)
    yield ctr_with_carry(192, "bulk", BULK + 1, 16, 2049)
    yield ctr_with_carry(256, "bulk", BULK + 4111, 24, 255)
    yield ctr_with_carry(256, "bulk", 2 * BULK + 7, 32, 8191)
    yield ctr_with_carry(192, "bulk", BULK + 33, 64, 1)
    yield ctr_with_carry(256, "bulk", BULK + 250, 128, 3000)

    yield seal(128, "bulk/aligned", BULK, aad_size=0)
    yield seal(256, "bulk/ragged", 512 * KIB + 1013, aad_size=13)
    yield seal(192, "bulk/long-iv", BULK + 17, iv_size=60)
    yield seal(256, "bulk/aad-and-data", BULK + 255, aad_size=BULK + 4101)
    yield seal(128, "bulk/aad-only", 0, aad_size=BULK + 9)
    yield seal(256, "bulk/wrap", BULK + 1029, wrap_after=1999)
    yield open_(256, "bulk/ragged", 3 * BULK + 517)
    yield open_(192, "bulk/aad", 100, aad_size=BULK + 31)
    yield open_(128, "bulk/wrap", BULK + 15, wrap_after=4001)
    yield open_(256, "bulk/altered/tag", BULK + 5).with_bit_flipped("tag", -1)
    yield open_(128, "bulk/altered/aad", BULK + BLOCK).with_bit_flipped("aad", 0)
    # Several, since an adapter may choose by a request's hash where its buffers lie.
    for bits, size in zip(cycle(KEY_BITS), (BULK, BULK + 16, BULK + 4099, 80_001, 100_003)):
        case = open_(bits, f"bulk/altered/size-{size}", size)
        yield case.with_bit_flipped("tag", 64).both_ways()[0]
    yield from open_(192, "bulk/altered/tag", BULK + 9).with_bit_flipped("tag", 0).both_ways()


def each_mode(oracle: Oracle, bits: int, label: str, blocks: int, more: int) -> Iterator[Case]:
    """The modes that take any length get `more` bytes beyond the blocks."""
    for build_blocks, direction in product((ecb, cbc), DIRECTIONS):
        yield build_blocks(direction, bits, label, blocks * BLOCK)
    for build in (ctr, ofb, Gcm(oracle, "seal"), Gcm(oracle, "open")):
        yield build(bits, label, blocks * BLOCK + more)


def tiny_cases(oracle: Oracle) -> Iterator[Case]:
    """Enough to run each kernel once, on an emulator or a simulator."""
    for bits in KEY_BITS:
        yield from each_mode(oracle, bits, "tiny/text", 2, 5)
    yield xor("tiny/text", 37)
    yield from Gcm(oracle, "open")(128, "tiny/altered", 37).with_bit_flipped("tag", 0).both_ways()


def table(kind: str, label: str, **fields: str) -> Case:
    return Case(f"cipher/table-{kind}/{label}", {"op": f"table_{kind}", "digest": True, **fields})


def table_cases(oracle: Oracle) -> Iterator[Case]:
    seal = Gcm(oracle, "seal")
    # Images and addresses depend on the shape, which the name "banked" leaves open.
    for kind, names in (("image", EXACT_TABLES), ("gather", TABLES)):
        for tables, direction in product(names, DIRECTIONS):
            yield table(kind, f"{tables}/{direction}", tables=tables, direction=direction)
    for tables in EXACT_TABLES:
        yield table("address", tables, tables=tables)
    for layout, variant in LAB_LAYOUTS.items():
        for kind in ("image", "gather"):
            yield table(kind, f"{layout}/encrypt", variant=variant, direction="encrypt")
        yield table("address", layout, variant=variant)

    for tables, bulk_bits in zip(TABLES, cycle(KEY_BITS)):
        label = f"tables/{tables}"
        cases = [
            ctr_with_carry(bulk_bits, f"{label}/bulk", BULK + 19, 16, 777),
            seal(bulk_bits, f"{label}/bulk", BULK + 19),
            *each_mode(oracle, bulk_bits, f"tiny-tables/{tables}/text", 2, 5),
        ]
        for bits in KEY_BITS:
            cases += each_mode(oracle, bits, label, 67, 9)  # more blocks than a wave has lanes
        yield from (case.changed(tables=tables) for case in cases)


def variant_cases(_: Oracle) -> Iterator[Case]:
    # 4,800 look-ups in a single round miss a given entry once in 10^8 times.
    for variant, (label, blocks) in product(VARIANTS, (("1-block", 1), ("300-blocks", 300))):
        case = ecb("encrypt", 128, f"variant/{variant}/{label}", blocks * BLOCK)
        yield case.changed(variant=variant)


FILES: dict[str, Callable[[Oracle], Iterator[Case]]] = {
    "ecb.jsonl": ecb_cases,
    "ctr.jsonl": ctr_cases,
    "cbc.jsonl": cbc_cases,
    "ofb.jsonl": ofb_cases,
    "xor.jsonl": xor_cases,
    "gcm.jsonl": gcm_cases,
    "altered.jsonl": altered_cases,
    "refused.jsonl": refused_cases,
    "bulk.jsonl": bulk_cases,
    "batch.jsonl": batch_cases,
    "batch-shapes.jsonl": batch_shape_cases,
    "lengths.jsonl": sweeps.length_cases,
    "carries.jsonl": sweeps.carry_cases,
    "forgeries.jsonl": sweeps.forgery_cases,
    "patterns.jsonl": sweeps.pattern_cases,
    "tiny.jsonl": tiny_cases,
    "tables.jsonl": table_cases,
    "variants.jsonl": variant_cases,
}
