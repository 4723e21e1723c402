"""Plain and protected GPU memory."""

import gc
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import casemate

SIZE = 10_000


@pytest.fixture(scope="module")
def context():
    with casemate.Context() as opened:
        yield opened


@pytest.fixture(scope="module", params=["plain", "secure"])
def malloc(request, gpu, context):
    return gpu.malloc if request.param == "plain" else context.malloc


@given(ends=st.tuples(st.integers(0, SIZE), st.integers(0, SIZE)).map(sorted))
def test_copies_at_any_offset(malloc, noise, download, ends):
    start, stop = ends
    buffer, expected = malloc(SIZE), bytearray(noise(SIZE))
    buffer.copy_from(expected)
    expected[start:stop] = part = noise(stop - start, seed=1)
    buffer.copy_from(part, offset=start)
    assert download(buffer) == expected
    tail = bytearray(SIZE - start)
    buffer.copy_to(tail, start)
    assert tail == expected[start:]


def test_numpy_arrays_go_in_and_out(malloc):
    matrix = np.arange(600, dtype=np.float64).reshape(20, 30)
    buffer, copy = malloc(matrix.nbytes), np.empty_like(matrix)
    buffer.copy_from(matrix)
    buffer.copy_to(copy)
    assert (copy == matrix).all()


@pytest.mark.parametrize(("size", "offset"), [(9, 0), (4, 5), (0, 9), (1, -1), (1, 2**63 - 1)])
def test_a_copy_outside_the_buffer(malloc, size, offset):
    buffer = malloc(8)
    for copy in (buffer.copy_from, buffer.copy_to):
        with pytest.raises(ValueError, match=f"{size} bytes at offset {offset} do not fit"):
            copy(bytearray(size), offset)


def test_bad_allocations_and_targets(malloc):
    with pytest.raises(ValueError, match="negative"):
        malloc(-1)
    with pytest.raises(casemate.OutOfMemory):
        malloc(1 << 60)
    with pytest.raises(ValueError, match="target is read-only"):
        malloc(8).copy_to(bytes(8))


@given(start=st.none() | st.integers(-12, 12), stop=st.none() | st.integers(-12, 12))
def test_a_slice_is_a_view_that_keeps_its_memory(upload, download, start, stop):
    expected = bytearray(range(10))
    assert download(upload(expected)[start:stop]) == expected[start:stop]
    buffer = upload(expected)
    expected[start:stop] = zeros = bytes(len(expected[start:stop]))
    buffer[start:stop].copy_from(zeros)
    assert download(buffer) == expected


def test_only_plain_slices(gpu):
    with pytest.raises(ValueError, match="no step"):
        gpu.malloc(8)[::2]
    with pytest.raises(casemate.WrongType, match="must be a slice, not int"):
        gpu.malloc(8)[0]


def test_protected_memory_is_zero_after_reuse(context, noise, download):
    used = context.malloc(SIZE)
    used.copy_from(noise(SIZE))
    used.free()
    assert download(context.malloc(SIZE)) == bytes(SIZE)


def test_a_freed_buffer_reaches_nothing(context):
    buffer = context.malloc(8)
    buffer.free()
    buffer.free()
    with pytest.raises(ValueError, match="freed"):
        buffer.copy_from(bytes(8))


def test_a_secure_copy_takes_only_host_memory(context, upload):
    with pytest.raises(ValueError, match="source must lie in host memory"):
        context.malloc(8).copy_from(upload(bytes(8)))


def test_a_closed_context():
    with casemate.Context() as closed:
        buffer = closed.malloc(8)
    closed.close()
    with pytest.raises(casemate.Error, match="closed"):
        closed.malloc(8)
    with pytest.raises(casemate.Error, match="closed"):
        buffer.copy_to(bytearray(8))
    buffer.free()


def test_a_buffer_keeps_its_context_alive(download):
    buffer = casemate.Context().malloc(5)
    gc.collect()
    buffer.copy_from(b"alive")
    assert download(buffer) == b"alive"


def test_threads_share_a_context_or_make_their_own(context, noise, download):
    def round_trip(seed):
        buffer = (context if seed % 2 else casemate.Context()).malloc(SIZE)
        buffer.copy_from(noise(SIZE, seed))
        return download(buffer) == noise(SIZE, seed)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(round_trip, range(12)))


def test_a_damaged_identity_is_named_and_kept(tmp_path):
    identity = tmp_path / "identity"
    identity.write_text("not an identity")
    identity.chmod(0o600)
    done = subprocess.run(
        [sys.executable, "-c", "import casemate; casemate.Context()"],
        env=os.environ | {"CASEMATE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert str(identity) in done.stderr.splitlines()[-1]
    assert identity.read_text() == "not an identity"
