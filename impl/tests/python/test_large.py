"""Texts beyond 4 GiB, against OpenSSL. It needs 13 GiB of host memory, and as much on the GPU."""

import pytest

import casemate
from casemate._bench import peer
from casemate._bench.arena import Arena
from casemate._bench.measure import Bench, fit
from casemate._bench.timing import Budget
from casemate._bench.works import WORKS, CipherWork, XorWork

SIZE = (4 << 30) + (1 << 20) + 4099


def check_rows(gpu, size):
    bench = Bench(gpu, size, Budget(seconds=0, least_samples=1))
    works = [work for work in WORKS if isinstance(work, CipherWork) and (work.swept or work.batch)]
    for work in sorted(works, key=lambda work: (work.mode, work.batch)):
        assert bench.cipher(work, fit(work, size), offsets=(1, 3)).correct, work.name
    assert bench.row(XorWork("xor")).correct


def check_one_long_message_of_a_batch_in_place(gpu, size):
    arena, sizes = Arena(gpu, size), [5, size - 12, 7]
    ciphers = [peer.Cipher.random("gcm", 128) for _ in sizes]
    batch = casemate.AESGCMBatch([cipher.keys for cipher in ciphers])
    nonces, text = [cipher.ivs for cipher in ciphers], arena.gpu_data[:size]

    _, tags = batch.encrypt(nonces, text, sizes=sizes, out=text)
    start = 0
    for i, length in enumerate(sizes):
        expected = arena.spare(length + 16)
        peer.reference(ciphers[i], True, arena.data[start : start + length], expected)
        assert arena.holds(text[start : start + length], expected[:length])
        assert arena.holds(tags[16 * i : 16 * i + 16], expected[length:])
        start += length
    batch.decrypt(nonces, text, tags, sizes=sizes, out=text)
    assert arena.holds(text, arena.data[:size])


@pytest.mark.parametrize("size", [40_003, SIZE], ids=["small", "beyond 4 GiB"])
def test_every_parallel_mode(gpu, size):
    if size == SIZE and gpu.backend == "cpu":
        pytest.skip("needs a GPU")
    check_rows(gpu, size)
    check_one_long_message_of_a_batch_in_place(gpu, size)
