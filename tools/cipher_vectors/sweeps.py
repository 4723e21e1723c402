"""Cases that step through every value where implementations branch: lengths, carries and bits.

The key sizes take turns, since none of these branches depends on the key.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle, product

from tools.cipher_vectors.inputs import (
    BLOCK,
    DIRECTIONS,
    KEY_BITS,
    Builder,
    Case,
    Gcm,
    cbc,
    counter_before_carry,
    ctr,
    ctr_with_carry,
    ecb,
    ofb,
    xor,
)
from tools.cipher_vectors.oracle import Oracle, cut

# Every number of lanes that the last wave of 32 can use, then waves and blocks of threads. The
# other files have the counts that are missing.
BLOCK_COUNTS = (*range(5, 31), 34, 47, 48, 49, 96, 127, 128, 129, 255, 256, 511, 513)


def _keyed(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    return zip(cycle(KEY_BITS), numbers, strict=False)


def _ragged(most: int) -> Iterator[int]:
    """Each length whose last block has 2 to 14 bytes. The other files have 0, 1 and 15."""
    return (size for size in range(most) if 1 < size % BLOCK < BLOCK - 1)


def _gcm_lengths(seal: Gcm, open_: Gcm) -> Iterator[Case]:
    for gcm in (seal, open_):
        for bits, size in _keyed(_ragged(2 * BLOCK)):
            yield gcm(bits, f"size/{size}", size, aad_size=0)
        for bits, blocks in _keyed(BLOCK_COUNTS):
            yield gcm(bits, f"blocks/{blocks}", blocks * BLOCK, aad_size=0)
        for bits, size in _keyed((2, 3, 4, 5, 6, 7, 9, 10, 14, 24, 31, 32, 33, 48, 63, 64, 65)):
            yield gcm(bits, f"iv/{size}", 5, aad_size=0, iv_size=size)
    for bits, size in _keyed(_ragged(2 * BLOCK)):
        yield seal(bits, f"aad/{size}", 3, aad_size=size)
    for bits, blocks in _keyed(BLOCK_COUNTS):
        yield open_(bits, f"aad-blocks/{blocks}", 3, aad_size=blocks * BLOCK)
        yield seal(bits, f"blocks/{blocks}-and-a-byte", blocks * BLOCK + 1, aad_size=1)
    # The AAD and the text are padded apart, whatever is left of the block between them.
    for (aad_size, size), bits in zip(product((1, 8, 15, 17), (1, 8, 15, 16, 17)), cycle(KEY_BITS)):
        yield seal(bits, f"aad-and-size/{aad_size}-and-{size}", size, aad_size=aad_size)
    # GHASH takes the AAD, the text and the lengths as one run of blocks, which these split.
    for (total, aad_blocks), bits in zip(product((8, 32, 64, 256), (1, 3, 6)), cycle(KEY_BITS)):
        for gcm, more in ((seal, -1), (open_, 0), (seal, 1)):
            size, aad_size = (total + more - aad_blocks - 1) * BLOCK, aad_blocks * BLOCK - 9
            yield gcm(bits, f"hashed-blocks/{total + more}/{aad_blocks}", size, aad_size=aad_size)
    # Their lengths in bits need two bytes and three.
    for bits, size in _keyed((255, 256, 257, 8191, 8192)):
        yield seal(bits, f"iv/{size}", 5, aad_size=0, iv_size=size)
    for bits, size in _keyed((8191, 8192)):
        yield seal(bits, f"aad-and-size/{size}", size, aad_size=size)


def length_cases(oracle: Oracle) -> Iterator[Case]:
    seal, open_ = Gcm(oracle, "seal"), Gcm(oracle, "open")
    yield from _gcm_lengths(seal, open_)
    for build, direction in product((ecb, cbc), DIRECTIONS):
        for bits, blocks in _keyed(n for n in BLOCK_COUNTS if (build, n) != (ecb, 7)):
            yield build(direction, bits, f"blocks/{blocks}", blocks * BLOCK)
    for bits, blocks in _keyed(BLOCK_COUNTS):
        yield cbc("decrypt", bits, f"blocks/{blocks}", blocks * BLOCK).both_ways()[0]
        yield ctr(bits, f"blocks/{blocks}-and-a-byte", blocks * BLOCK + 1)
    for bits, size in _keyed(_ragged(2 * BLOCK)):
        yield ofb(bits, f"size/{size}", size)
        yield xor(f"size/{size}", size)
        yield ctr(bits, f"size/{BLOCK + size}", BLOCK + size).both_ways()[0]
    # In place, a word that is written whole would spoil the bytes that are still to be read.
    in_place: list[Builder] = [ofb, partial(seal, aad_size=3), partial(open_, aad_size=3)]
    for build_text, (bits, size) in product(in_place, _keyed((1, 3, 15, 16, 17, 63, 511, 513))):
        yield build_text(bits, f"size/{size}", size).both_ways()[0]


def carry_cases(oracle: Oracle) -> Iterator[Case]:
    # Out of each byte of the counter: into a last block of one byte, and within a group of blocks.
    for bits, carry in _keyed(range(8, 129, 8)):
        yield ctr_with_carry(bits, "carry/last-byte", 3 * BLOCK + 1, carry, 3)
        yield ctr_with_carry(bits, "carry", 17 * BLOCK, carry, 6)
    # Out of each word, at each place in a group of eight blocks and at the ends of a wave.
    places = (2, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256)
    for carry, (bits, blocks) in product((32, 64, 96, 128), _keyed(places)):
        yield ctr_with_carry(bits, "carry", (blocks + 9) * BLOCK + 5, carry, blocks)
    for gcm in (Gcm(oracle, "seal"), Gcm(oracle, "open")):
        for bits, blocks in _keyed(places):
            label, size = f"wrap/after-{blocks}-blocks", (blocks + 9) * BLOCK + 5
            yield gcm(bits, label, size, aad_size=0, wrap_after=blocks)
        # With an IV of 12 bytes, the counter's low byte carries after 254 blocks.
        for bits, size in _keyed((254 * BLOCK, 254 * BLOCK + 1)):
            yield gcm(bits, f"carry/size-{size}", size, aad_size=0)
    seal = Gcm(oracle, "seal")
    for carry, (bits, blocks) in product((8, 16, 24, 31), _keyed((1, 2, 7, 33))):
        case = seal(bits, f"carry/{carry}-bits-after-{blocks}-blocks", 40 * BLOCK, aad_size=0)
        j0 = counter_before_carry(case.name, carry, blocks + 1)
        yield case.changed(iv=oracle.iv_for(case.request["key"], j0))


def forgery_cases(oracle: Oracle) -> Iterator[Case]:
    gcm = partial(Gcm(oracle, "open"), aad_size=0)
    for bit in range(8 * BLOCK):
        yield gcm(128, f"altered/tag-bit-{bit}", 1).with_bit_flipped("tag", bit)
    # These pass a comparison that folds the differences of the tag's parts with XOR.
    for distance in (8, 16, 32, 64):
        case = gcm(128, f"altered/tag-bits-{distance}-apart", 1)
        yield case.with_bit_flipped("tag", 5).with_bit_flipped("tag", 5 + distance)
    case = gcm(128, "altered/tag-halves-exchanged", 1)
    yield case.changed(tag=b"".join(reversed(cut(case.request["tag"], (8, 8)))).hex())
    # Each byte of a last block that is not whole, and of the IV.
    for byte in range(BLOCK - 1):
        bit = 8 * byte + byte % 8
        yield gcm(128, f"altered/data-byte-{byte}", BLOCK - 1).with_bit_flipped("data", bit)
        case = gcm(128, f"altered/aad-byte-{byte}", 1, aad_size=BLOCK - 1)
        yield case.with_bit_flipped("aad", bit)
        if byte < 12:
            yield gcm(128, f"altered/iv-byte-{byte}", 1).with_bit_flipped("iv", bit)
    # Without the powers of the hash key, the order of blocks would not matter.
    case = gcm(128, "altered/blocks-exchanged", 2 * BLOCK)
    yield case.changed(data=b"".join(reversed(cut(case.request["data"], (BLOCK, BLOCK)))).hex())
    # A block of zeros at the start leaves the hash at zero, so only the lengths tell.
    for field in ("data", "aad", "iv"):
        case = gcm(128, f"altered/{field}-after-a-zero-block", 1)
        yield case.changed(**{field: "00" * BLOCK + case.request[field]})
    # The block that an IV of 12 bytes stands for is hashed, if it is given as the IV.
    case = gcm(128, "altered/iv-as-its-block", 1)
    yield case.changed(iv=case.request["iv"] + "00000001")
    for size in (1, 2, 3, 7, 13, 14, 32):
        case = gcm(128, f"refused/tag-{size}", 1)
        yield case.changed(tag=(2 * case.request["tag"])[: 2 * size])


def pattern_cases(oracle: Oracle) -> Iterator[Case]:
    seal, open_ = Gcm(oracle, "seal"), Gcm(oracle, "open")
    for bits in KEY_BITS:
        # The S-box takes 52 to zero and zero to 63, and 80 is the first that xtime reduces.
        for direction, byte in product(DIRECTIONS, ("52", "63", "80")):
            case = ecb(direction, bits, f"constant/key-{byte}", BLOCK)
            yield case.changed(key=byte * (bits // 8), data="00" * BLOCK)
        for byte in ("00", "ff"):
            yield ofb(bits, f"constant/iv-{byte}", 20).changed(iv=byte * BLOCK)
            for size in (12, BLOCK):
                case = seal(bits, f"constant/iv-{size}-of-{byte}", 5, aad_size=0)
                yield case.changed(iv=byte * size)
            # Dense words overflow a carry-less product that is made of integer ones.
            case = open_(bits, f"constant/text-{byte}", 0)
            case = case.changed(aad=byte * BLOCK, data=byte * 2 * BLOCK)
            yield case.changed(tag=oracle.tag_for(case.request))
    # A key's length is not to be rounded, nor taken in bits or words.
    for size in (1, 4, 6, 12, 23, 25, 28, 40, 48, 128, 192, 256, 272):
        yield ecb("encrypt", 128, f"refused/key-{size}", BLOCK).resized(key=size)
