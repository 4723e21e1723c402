"""Every mode, alone and in batches, against OpenSSL: any length, memory, offset and counter."""

import contextlib

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from hypothesis import given
from hypothesis import strategies as st

import casemate

MODES = ["ecb", "cbc", "ctr", "ofb"]
KEY = bytes(range(16))


def exactly(size):
    return st.binary(min_size=size, max_size=size)


def near(*sizes):
    return st.builds(int.__add__, st.sampled_from(sizes), st.integers(-17, 17))


def whole(mode, size):
    return size - size % 16 if mode in {"ecb", "cbc"} else size


key_sizes = st.sampled_from([16, 24, 32])
keys = key_sizes.flatmap(exactly)
tables = st.sampled_from(["banked", "banked", "sg4", "sg2", "sg1"])
short_sizes = st.integers(0, 70) | st.integers(0, 3000) | near(512, 1024)
# The larger ones are about where the library changes its kernel, or cuts a text into chunks.
sizes = short_sizes | short_sizes | near(64 << 10, 256 << 10)
# Half of the counters are about to carry out of 8, 32, 64 or 128 bits.
ivs = exactly(16) | st.builds(
    lambda bits, gap: (2**bits - gap).to_bytes(16),
    st.sampled_from([8, 32, 64, 128]),
    st.integers(1, 4) | st.integers(1, 256),
)
nonce_sizes = st.just(12) | st.integers(8, 128)
aad_sizes = st.integers(0, 40) | st.integers(0, 300)
places = st.tuples(st.booleans(), st.just(0) | st.integers(0, 31))  # on the GPU?, and the offset
out_places = st.none() | places  # None is in place


def size_for(layout, size):
    """The sliced layouts are slow on the CPU back end."""
    return size if layout == "banked" else size % 5000


@pytest.fixture(scope="session")
def operands(placed):
    @contextlib.contextmanager
    def run(data, expected, place, out_place):
        """Gives an input and an output, then checks all of their memory."""
        room = data.ljust(len(expected), b"?")
        source = placed(room, *place)
        target = placed(b"?" * len(expected), *out_place) if out_place else source
        yield source.view[: len(data)], target.view[: len(expected)]
        if out_place:
            assert (source.read(), target.read()) == (room, expected)
        else:
            assert source.read() == expected + room[len(expected) :]

    return run


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("method", ["encrypt", "decrypt"])
@given(key=keys, layout=tables, iv=ivs, size=sizes, place=places, out_place=out_places)
def test_aes(reference, noise, operands, mode, method, key, layout, iv, size, place, out_place):
    data, iv = noise(whole(mode, size_for(layout, size))), None if mode == "ecb" else iv
    expected = reference(key, data, iv, method == "decrypt", mode)
    with operands(data, expected, place, out_place) as (source, out):
        getattr(casemate.AES(key, layout), method)(source, mode, iv, out)


@given(size=sizes, place=places, keystream_place=places, out_place=out_places)
def test_xor(reference, noise, placed, operands, size, place, keystream_place, out_place):
    keystream = placed(reference(KEY, bytes(size), KEY), *keystream_place)
    with operands(noise(size), reference(KEY, noise(size), KEY), place, out_place) as (source, out):
        casemate.xor(source, keystream.view, out)
    casemate.xor(noise(size), keystream.view, out=keystream.view)
    assert keystream.read() == reference(KEY, noise(size), KEY)


@given(
    key=keys,
    layout=tables,
    nonce=nonce_sizes.flatmap(exactly),
    size=sizes,
    aad_size=aad_sizes,
    place=places,
    aad_place=places,
    out_place=out_places,
)
def test_gcm(
    noise, placed, operands, key, layout, nonce, size, aad_size, place, aad_place, out_place
):
    gcm, data = casemate.AESGCM(key, layout), noise(size_for(layout, size))
    aad = placed(noise(aad_size, 1), *aad_place)
    sealed = AESGCM(key).encrypt(nonce, data, aad.read())
    with operands(data, sealed, place, out_place) as (source, out):
        gcm.encrypt(nonce, source, aad.view, out)
    with operands(sealed, data, place, out_place) as (source, out):
        gcm.decrypt(nonce, source, aad.view, out)
    forged = sealed[:-1] + bytes([sealed[-1] ^ 1])
    left = bytes(len(data)) if out_place else sealed[:-16]
    with (
        operands(forged, left, place, out_place) as (source, out),
        pytest.raises(casemate.InvalidTag),
    ):
        gcm.decrypt(nonce, source, aad.view, out)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("method", ["encrypt", "decrypt"])
@given(
    key_size=key_sizes,
    messages=st.lists(st.tuples(ivs, short_sizes), max_size=40),
    place=places,
    out_place=out_places,
)
def test_aes_batch(reference, noise, operands, mode, method, key_size, messages, place, out_place):
    all_keys = [noise(key_size, i) for i in range(len(messages))]
    all_ivs = [None if mode == "ecb" else iv for iv, _ in messages]
    texts = [noise(whole(mode, size), 100 + i) for i, (_, size) in enumerate(messages)]
    expected = [
        reference(*each, method == "decrypt", mode)
        for each in zip(all_keys, texts, all_ivs, strict=True)
    ]
    call = getattr(casemate.AESBatch(all_keys), method)
    with operands(b"".join(texts), b"".join(expected), place, out_place) as (source, out):
        packed_ivs = None if mode == "ecb" else b"".join(all_ivs)
        call(source, mode, packed_ivs, sizes=[len(text) for text in texts], out=out)


@given(
    key_size=key_sizes,
    nonce_size=nonce_sizes,
    messages=st.lists(st.tuples(short_sizes, aad_sizes, st.booleans()), max_size=20),
    place=places,
    side_place=places,
    out_place=out_places,
)
def test_gcm_batch(
    noise, placed, operands, key_size, nonce_size, messages, place, side_place, out_place
):
    indices = range(len(messages))
    all_keys = [noise(key_size, i) for i in indices]
    nonces = [noise(nonce_size, 100 + i) for i in indices]
    texts = [noise(messages[i][0], 200 + i) for i in indices]
    aads = [noise(messages[i][1], 300 + i) for i in indices]
    sealed = [AESGCM(all_keys[i]).encrypt(nonces[i], texts[i], aads[i]) for i in indices]
    ciphertexts = [each[:-16] for each in sealed]

    batch = casemate.AESGCMBatch(all_keys)
    aad, tags = placed(b"".join(aads), *side_place), placed(bytes(16 * len(batch)), *side_place)
    cuts = {"sizes": list(map(len, texts)), "aad_sizes": list(map(len, aads))}
    with operands(b"".join(texts), b"".join(ciphertexts), place, out_place) as (source, out):
        batch.encrypt(nonces, source, aad.view, out=out, tags_out=tags.view, **cuts)
    assert tags.read() == b"".join(each[-16:] for each in sealed)

    forged, changed_tags = [i for i in indices if messages[i][2]], bytearray(tags.read())
    for i in forged:
        changed_tags[16 * i + i % 16] ^= 1
        texts[i] = bytes(len(texts[i])) if out_place else ciphertexts[i]
    tags, failed = placed(bytes(changed_tags), *side_place), []
    with operands(b"".join(ciphertexts), b"".join(texts), place, out_place) as (source, out):
        try:
            batch.decrypt(nonces, source, tags.view, aad.view, out=out, **cuts)
        except casemate.InvalidTags as error:
            failed = error.failed
    assert failed == forged


@pytest.mark.parametrize("on_gpu", [False, True])
@given(start=st.integers(0, 200), out_start=st.integers(0, 200), blocks=st.integers(1, 8))
def test_overlap_is_refused_unless_in_place(noise, placed, on_gpu, start, out_start, blocks):
    size, gcm, iv = 16 * blocks, casemate.AESGCM(KEY), KEY
    calls = [
        (0, 0, lambda data, out: casemate.AES(KEY).decrypt(data, "cbc", iv, out)),
        (0, 0, lambda data, out: casemate.xor(data, bytes(size), out)),
        (0, 0, lambda data, out: casemate.xor(bytes(size), data, out)),
        (0, 16, lambda data, out: gcm.encrypt(iv, data, None, out)),
        (16, 0, lambda data, out: gcm.decrypt(iv, data, None, out)),
        (0, 0, lambda data, out: casemate.AESBatch([KEY]).encrypt(data, "ctr", iv, out=out)),
        (0, 0, lambda data, out: casemate.AESGCMBatch([KEY]).encrypt([iv], data, out=out)),
    ]
    for more, out_more, call in calls:
        memory = placed(noise(400), on_gpu)
        end, out_end = start + size + more, out_start + size + out_more
        refused = False
        try:
            call(memory.view[start:end], memory.view[out_start:out_end])
        except casemate.Overlap:
            refused = True
            assert memory.read() == noise(400)
        except casemate.InvalidTag:
            pass
        assert refused == (start != out_start and start < out_end and out_start < end)
