"""casemate.AES and casemate.AESGCM as `cryptography`'s users call them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from hypothesis import given
from hypothesis import strategies as st

import casemate

KEY = bytes(range(32))
IV = bytes(range(16, 32))
NONCE = IV[:12]

sizes = st.integers(0, 70) | st.integers(0, 3000)


@given(size=sizes, aad=st.binary(max_size=80))
def test_gcm_in_gpu_memory(noise, upload, download, size, aad):
    gcm, data = casemate.AESGCM(KEY), noise(size)
    sealed = gcm.encrypt(NONCE, upload(data), upload(aad))
    assert isinstance(sealed, casemate.GPUBuffer)
    assert download(sealed) == AESGCM(KEY).encrypt(NONCE, data, aad)
    assert download(gcm.decrypt(NONCE, sealed, aad)) == data


def test_gcm_takes_a_nonce_shorter_than_cryptography_does():
    gcm = casemate.AESGCM(KEY)
    sealed = gcm.encrypt(b"\x01", b"text", None)
    assert gcm.decrypt(b"\x01", sealed, None) == b"text"
    with pytest.raises(casemate.InvalidTag):
        gcm.decrypt(b"\x01\x00", sealed, None)


@pytest.mark.parametrize("data_on_gpu", [False, True])
@pytest.mark.parametrize("out_on_gpu", [False, True])
def test_every_pair_of_memories(gpu, reference, noise, upload, download, data_on_gpu, out_on_gpu):
    data = noise(70_001)
    out = gpu.malloc(len(data)) if out_on_gpu else bytearray(len(data))
    source = upload(data) if data_on_gpu else data
    assert casemate.AES(KEY).encrypt(source, mode="ctr", iv=IV, out=out) is out
    assert (download(out) if out_on_gpu else out) == reference(KEY, data, IV)


def test_results_are_bytes(reference):
    aes, gcm, data = casemate.AES(KEY), casemate.AESGCM(KEY), bytearray(32)
    sealed = AESGCM(KEY).encrypt(NONCE, data, None)
    for result, expected in (
        (aes.encrypt(data, "cbc", IV), reference(KEY, data, IV, mode="cbc")),
        (gcm.encrypt(NONCE, data), sealed),
        (gcm.decrypt(NONCE, sealed), data),
        (casemate.xor(data, KEY), KEY),
    ):
        assert (type(result), result) == (bytes, expected)


@given(bit=st.integers(0, 8 * (12 + 5 + 40 + 16) - 1), on_gpu=st.booleans())
def test_a_changed_bit_releases_no_plaintext(noise, upload, download, bit, on_gpu):
    message = bytearray(NONCE + b"label" + AESGCM(KEY).encrypt(NONCE, noise(40), b"label"))
    message[bit // 8] ^= 1 << bit % 8
    nonce, aad, sealed, out = message[:12], message[12:17], message[17:], bytearray(b"?" * 40)
    if on_gpu:
        sealed, out = upload(sealed), upload(out)
    with pytest.raises(casemate.InvalidTag, match="tag does not match"):
        casemate.AESGCM(KEY).decrypt(nonce, sealed, aad, out=out)
    assert (download(out) if on_gpu else out) == bytes(40)


def test_threads_share_one_object(reference, noise):
    aes, gcm = casemate.AES(KEY), casemate.AESGCM(KEY)

    def agrees(seed):
        data, iv = noise(500 + seed, seed), noise(16, seed)
        return (aes.encrypt(data, "ctr", iv), gcm.encrypt(iv, data, None)) == (
            reference(KEY, data, iv),
            AESGCM(KEY).encrypt(iv, data, None),
        )

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(agrees, range(32)))


def test_other_threads_run_during_a_call():
    aes, data = casemate.AES(KEY, gpu=casemate.GPU("cpu")), bytearray(1 << 18)
    seen = threading.Event()

    def work():
        for _ in range(200):
            if not seen.is_set():
                aes.encrypt(data, "ctr", IV)

    worker = threading.Thread(target=work)
    worker.start()
    while worker.is_alive() and not seen.is_set():
        # A bytearray cannot be resized while a call holds its buffer.
        try:
            data.append(data.pop())
        except BufferError:
            seen.set()
    worker.join()
    assert seen.is_set()
