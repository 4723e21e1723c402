"""The forms that a batch's arguments take. test_properties.py checks the results at large."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import casemate

KEYS = [bytes([i]) * 16 for i in (1, 2, 3)]
NONCES = [bytes([i]) * 12 for i in (4, 5, 6)]
TEXTS = [b"first", b"", b"the third, of more than a block"]
AADS = [b"", b"two", b"three"]
SEALED = [AESGCM(key).encrypt(*rest) for key, *rest in zip(KEYS, NONCES, TEXTS, AADS, strict=True)]
CIPHERTEXTS, TAGS = [each[:-16] for each in SEALED], [each[-16:] for each in SEALED]


def rows(parts):
    return np.frombuffer(b"".join(parts), np.uint8).reshape(len(parts), -1)


@pytest.fixture
def batch():
    return casemate.AESGCMBatch(KEYS)


def test_lists_give_lists(batch, reference):
    assert batch.encrypt(NONCES, TEXTS, AADS) == (CIPHERTEXTS, TAGS)
    assert batch.decrypt(tuple(NONCES), tuple(CIPHERTEXTS), TAGS, AADS) == TEXTS
    texts = [bytearray(text) for text in TEXTS]
    expected = [reference(key, text, key) for key, text in zip(KEYS, TEXTS, strict=True)]
    assert casemate.AESBatch(KEYS).encrypt(texts, "ctr", KEYS) == expected
    assert texts == TEXTS


def test_arrays_have_a_row_for_each_message(reference):
    data = np.arange(24, dtype=np.float32).reshape(3, 2, 4)
    expected = [
        reference(key, row.tobytes(), key, mode="cbc") for key, row in zip(KEYS, data, strict=True)
    ]
    batch = casemate.AESBatch(rows(KEYS))
    assert len(batch) == 3
    assert batch.encrypt(data, "cbc", rows(KEYS)) == b"".join(expected)
    assert batch.encrypt(data, "cbc", b"".join(KEYS), out=data) is data
    assert data.tobytes() == b"".join(expected)


@pytest.mark.parametrize(
    "make",
    [
        list,
        np.array,
        np.int32,
        np.uint64,
        np.uint16,
        lambda sizes: np.array(sizes[::-1])[::-1],
        lambda sizes: list(np.array(sizes)),
    ],
)
def test_packed_buffers_with_sizes(upload, download, make):
    batch = casemate.AESGCMBatch(b"".join(KEYS), key_size=16)
    cuts = {"sizes": make(list(map(len, TEXTS))), "aad_sizes": make(list(map(len, AADS)))}
    nonces, aad = b"".join(NONCES), b"".join(AADS)
    sealed, tags = batch.encrypt(nonces, upload(b"".join(TEXTS)), aad, **cuts)
    assert (download(sealed), download(tags)) == (b"".join(CIPHERTEXTS), b"".join(TAGS))
    assert batch.decrypt(nonces, download(sealed), tags, aad, **cuts) == b"".join(TEXTS)


def test_a_bad_tag_raises_and_carries_the_good_messages(batch):
    with pytest.raises(casemate.InvalidTag, match="1 of 3 messages, first at index 0") as raised:
        batch.decrypt(NONCES, CIPHERTEXTS, TAGS, [b"changed", *AADS[1:]])
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (error.failed, error.result) == ([0], [None, *TEXTS[1:]])
    with pytest.raises(casemate.InvalidTags) as raised:
        batch.decrypt(NONCES, b"".join(CIPHERTEXTS), TAGS, sizes=list(map(len, TEXTS)))
    assert raised.value.failed == [1, 2]
    assert raised.value.result == TEXTS[0] + bytes(len(TEXTS[2]))


def test_an_empty_batch():
    assert casemate.AESBatch([]).encrypt([], "ctr", []) == []
    assert casemate.AESGCMBatch(np.zeros((0, 16))).encrypt(b"", b"") == (b"", b"")
    assert casemate.AESGCMBatch(b"", key_size=32).decrypt([], [], []) == []


@pytest.mark.parametrize(
    ("keys", "key_size", "message"),
    [
        (bytes(32), None, "needs key_size"),
        (bytes(40), 16, "40 bytes, which are not 2 keys of 16"),
        (bytes(32), 0, "16, 24 or 32 bytes, not 0"),
        (np.zeros((2, 32), np.uint8), 16, "64 bytes, which are not 2 keys of 16"),
        ([bytes(16), bytes(32)], None, "one size, not both 16 and 32"),
        ([bytes(17)], None, "16, 24 or 32 bytes, not 17"),
    ],
)
def test_bad_keys(keys, key_size, message):
    with pytest.raises(ValueError, match=message):
        casemate.AESBatch(keys, key_size=key_size)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nonces": NONCES[0]}, "nonces has 12 bytes, not 12 for each of 3"),
        ({"nonces": rows(NONCES * 2)}, "3 keys, but nonces has 6 entries"),
        ({"nonces": [b"a", b"bb", b"ccc"]}, "nonces must all have one size"),
        ({"data": np.zeros((6, 4))}, "3 keys, but data has 6 entries"),
        ({"data": TEXTS[:2]}, "3 keys, but data has 2 entries"),
        ({"data": bytes(7)}, "do not divide among 3"),
        ({"data": TEXTS, "sizes": [1, 2, 3]}, "sizes is for a buffer, but data is a list"),
        ({"data": TEXTS, "out": bytearray(6)}, "out is for a buffer"),
        ({"sizes": []}, "3 keys, but sizes has 0 entries"),
        ({"sizes": [1, 2, 4]}, "not the sum of their sizes"),
        ({"sizes": [7, -1, 0]}, "sizes has a negative entry"),
        ({"sizes": np.int32([7, -1, 0])}, "sizes has a negative entry"),
        ({"sizes": [2**64, 6, 0]}, "limit"),
        ({"aad": b"header"}, "needs aad_sizes"),
        ({"aad_sizes": [1, 0, 0]}, "not the sum of their sizes"),
        ({"tags": TAGS[0]}, "the tags have 16 bytes, not 16 for each of 3"),
        ({"tags": [bytes(15), bytes(17), bytes(16)]}, "tags must all have one size"),
    ],
)
def test_bad_values(batch, arguments, message):
    with pytest.raises(ValueError, match=message):
        batch.decrypt(**{"nonces": NONCES, "data": bytes(6), "tags": TAGS} | arguments)


def test_bad_types(batch, upload):
    for sizes in ([1.0, 2.0, 3.0], np.ones(3), np.ones((3, 1), int), 2):
        with pytest.raises(casemate.WrongType, match="sizes must be a list of integers"):
            batch.encrypt(NONCES, bytes(6), sizes=sizes)
    with pytest.raises(casemate.WrongType, match="each item of data must be bytes-like, not str"):
        batch.encrypt(NONCES, ["a", "b", "c"])
    with pytest.raises(ValueError, match="each item of data must lie in host memory"):
        batch.encrypt(NONCES, [upload(b"a")] * 3)


# Writes all of its writable memory, once the keys that it was sent have been used and cleared.
DUMPS_ITS_MEMORY = """
import ctypes, sys, casemate
keys = bytearray(8 * 32)
sys.stdin.buffer.raw.readinto(keys)
views = [memoryview(keys)[start:][:32] for start in range(0, len(keys), 32)]
batch = casemate.AESBatch(views, gpu=casemate.GPU("cpu"))
if sys.argv[1] == "dropped":
    del batch
keys[:] = bytes(len(keys))
for line in open("/proc/self/maps").readlines():
    span, access, *_, name = line.split()
    if access.startswith("rw") and not name.startswith("/"):
        start, end = (int(address, 16) for address in span.split("-"))
        sys.stdout.buffer.write((ctypes.c_char * (end - start)).from_address(start))
"""


@pytest.mark.parametrize(("fate", "copies"), [("kept", 1), ("dropped", 0)])
def test_no_copy_of_the_keys_outlives_the_object(noise, fate, copies):
    keys = noise(8 * 32)
    memory = subprocess.check_output([sys.executable, "-c", DUMPS_ITS_MEMORY, fate], input=keys)
    # Longer than a vector register, which the loader may save on the stack.
    assert memory.count(keys[64:192]) == copies
