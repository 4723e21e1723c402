"""Which host buffers are taken, and what a bad argument is told."""

import array
import ctypes
import mmap

import numpy as np
import pytest

import casemate

KEY = bytes(range(16))
IV = bytes(range(16, 32))
DATA = bytes(range(64))


def mapped(data):
    memory = mmap.mmap(-1, len(data))
    memory[:] = data
    return memory


WRITABLE = {
    "bytearray": bytearray,
    "unaligned": lambda data: memoryview(bytearray(b"?" + data))[1:],
    "array": lambda data: array.array("I", data),
    "ctypes": (ctypes.c_double * 8).from_buffer_copy,
    "mmap": mapped,
    "dates": lambda data: np.frombuffer(data, "M8[s]").copy(),
    "matrix": lambda data: np.frombuffer(data, np.float32).reshape(4, 4).copy(),
}


@pytest.mark.parametrize("make", WRITABLE.values(), ids=WRITABLE)
def test_any_contiguous_buffer(reference, make):
    aes, buffer = casemate.AES(KEY), make(DATA)
    result = aes.encrypt(buffer, mode="ctr", iv=IV)
    assert type(result) is bytes
    assert result == reference(KEY, DATA, IV)
    assert aes.encrypt(buffer, mode="ctr", iv=IV, out=buffer) is buffer
    assert (buffer.tobytes() if isinstance(buffer, np.ndarray) else bytes(buffer)) == result


def test_the_key_is_copied(reference):
    key = bytearray(KEY)
    aes = casemate.AES(key)
    key.clear()
    assert aes.encrypt(DATA, mode="ecb") == reference(KEY, DATA)


@pytest.mark.parametrize("cipher", [casemate.AES, casemate.AESGCM])
def test_bad_keys_and_tables(upload, cipher):
    for size in (0, 15, 33):
        with pytest.raises(ValueError, match=f"16, 24 or 32 bytes, not {size}"):
            cipher(bytes(size))
    with pytest.raises(casemate.Error, match="key must be bytes-like, not str"):
        cipher("sixteen letters.")
    with pytest.raises(ValueError, match="key must lie in host memory"):
        cipher(upload(KEY))
    for tables in ("plain", "banked-32x4", "banked-1x1", ""):
        with pytest.raises(ValueError, match=f"tables must be .*'banked'.* not '{tables}'"):
            cipher(KEY, tables=tables)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mode": None}, "mode must be named"),
        ({"mode": "xts"}, "mode must be 'ctr', 'cbc', 'ofb' or 'ecb', not 'xts'"),
        ({"mode": b"ctr"}, "mode must be .*, not b'ctr'"),
        ({"mode": "ecb"}, "'ecb' takes no iv"),
        ({"iv": None}, "'ctr' needs an iv"),
        ({"mode": "ofb", "iv": None}, "'ofb' needs an iv"),
        ({"mode": "cbc", "data": bytes(17)}, "CBC takes whole"),
        ({"iv": bytes(12)}, "16 bytes, not 12"),
        ({"mode": "ecb", "iv": None, "data": bytes(17)}, "17 bytes end in a partial block"),
        ({"data": memoryview(DATA)[::2]}, "data is not contiguous"),
        ({"data": np.zeros((4, 4), order="F")}, "data is not contiguous in row-major order"),
        ({"out": bytearray(63)}, "out has 63 bytes, but the result has 64"),
        ({"out": bytearray(65)}, "out has 65 bytes, but the result has 64"),
        ({"out": bytes(64)}, "out is read-only"),
        ({"out": memoryview(bytearray(128))[::2]}, "out is not contiguous"),
    ],
)
@pytest.mark.parametrize("method", ["encrypt", "decrypt"])
def test_bad_values(method, arguments, message):
    call = getattr(casemate.AES(KEY), method)
    with pytest.raises(ValueError, match=message):
        call(**{"data": DATA, "mode": "ctr", "iv": IV} | arguments)


def test_there_is_no_default_mode():
    with pytest.raises(ValueError, match="mode must be named"):
        casemate.AES(KEY).encrypt(DATA)


@pytest.mark.parametrize("data", ["text", 16, None, [1, 2]])
def test_a_wrong_type_is_both_kinds_of_error(data):
    with pytest.raises(TypeError, match=f"data must be .*, not {type(data).__name__}") as raised:
        casemate.AES(KEY).encrypt(data, mode="ecb")
    assert isinstance(raised.value, casemate.Error)


def test_an_array_of_objects_is_not_taken_for_its_pointers():
    objects = np.array([KEY, KEY], dtype=object)
    with pytest.raises(casemate.WrongType, match="key holds Python objects"):
        casemate.AES(objects)
    with pytest.raises(casemate.WrongType, match="out holds Python objects"):
        casemate.AES(KEY).encrypt(KEY, "ecb", out=objects)


def test_a_released_buffer():
    view = memoryview(DATA)
    view.release()
    with pytest.raises(ValueError, match=r"data cannot be shared: .*released"):
        casemate.AES(KEY).encrypt(view, mode="ecb")


def test_overlap_is_refused_and_buffers_are_let_go():
    buffer = bytearray(DATA)
    with memoryview(buffer) as view, pytest.raises(casemate.Overlap, match="overlaps"):
        casemate.AES(KEY).encrypt(view[:32], mode="ecb", out=view[16:48])
    assert buffer == DATA
    buffer.clear()


def test_bad_gcm_arguments():
    gcm = casemate.AESGCM(KEY)
    with pytest.raises(ValueError, match=r"nonce.* not 0"):
        gcm.encrypt(b"", DATA, None)
    with pytest.raises(ValueError, match="out has 64 bytes, but the result has 80"):
        gcm.encrypt(IV, DATA, None, out=bytearray(64))
    with pytest.raises(casemate.InvalidTag, match="15 bytes, too few"):
        gcm.decrypt(IV, bytes(15), None)
    assert issubclass(casemate.InvalidTag, casemate.Error)


def test_a_keystream_of_another_size():
    with pytest.raises(ValueError, match="the keystream has 16 bytes, and the input 64"):
        casemate.xor(DATA, KEY)


@pytest.mark.parametrize("on_gpu", [False, True])
def test_a_short_output_is_named_and_not_written(placed, on_gpu):
    short, whole = placed(bytes(63), on_gpu), placed(bytes(64), on_gpu)
    gcm, gcm_batch = casemate.AESGCM(KEY), casemate.AESGCMBatch([KEY] * 4)
    for call in (
        lambda: casemate.AES(KEY).decrypt(DATA, "cbc", IV, out=short.view),
        lambda: casemate.xor(DATA, DATA, out=short.view),
        lambda: gcm.encrypt(IV, DATA[:48], out=short.view),
        lambda: gcm.decrypt(IV, DATA + IV, out=short.view),
        lambda: casemate.AESBatch([KEY] * 4).encrypt(DATA, "ecb", out=short.view),
        lambda: gcm_batch.encrypt(DATA[:48], DATA, out=whole.view, tags_out=short.view),
        lambda: gcm_batch.decrypt(DATA[:48], DATA, DATA, out=short.view),
    ):
        with pytest.raises(casemate.ShortOutput, match="63 bytes, but the result has 64"):
            call()
    assert short.read() + whole.read() == bytes(127)


def test_a_gcm_text_past_the_limit_is_named_before_a_result_is_made():
    limit, seed = 2**36 - 32, ctypes.create_string_buffer(16)

    def claiming(size):
        """Only its size is ever read."""
        return (ctypes.c_char * size).from_address(ctypes.addressof(seed))

    gcm, batch = casemate.AESGCM(KEY), casemate.AESGCMBatch([KEY] * 2)
    for call in (
        lambda: gcm.encrypt(IV, claiming(limit + 1)),
        lambda: gcm.decrypt(IV, claiming(limit + 17)),
        lambda: batch.encrypt([IV] * 2, claiming(2 * limit + 2)),
        lambda: batch.decrypt([IV] * 2, claiming(limit + 2), [IV] * 2, sizes=[1, limit + 1]),
    ):
        with pytest.raises(casemate.TooLong, match=f"{limit + 1} bytes, and the limit is {limit}"):
            call()


def test_a_gpu_that_is_not_there(gpu):
    with pytest.raises(ValueError, match="metal"):
        casemate.GPU("metal")
    with pytest.raises(casemate.Error, match="no GPU 99"):
        casemate.GPU(ordinal=99)
    with pytest.raises(casemate.Error, match="cuda" if gpu.backend == "hip" else "hip"):
        casemate.GPU("cuda" if gpu.backend == "hip" else "hip")
