"""NIST's CAVP response files, from the folder CASEMATE_NIST, through the adapter.

CBC and OFB are chained here from the adapter's ECB and CTR, so every case in them counts.
"""

import os
from pathlib import Path

import pytest

FOLDER = os.environ.get("CASEMATE_NIST")
BLOCK = 16

pytestmark = [
    pytest.mark.skipif(not FOLDER, reason="CASEMATE_NIST names no folder of NIST's .rsp files"),
    pytest.mark.parametrize("tables", ["banked", "sg4"]),
]


def files(pattern):
    found = sorted(Path(FOLDER).glob(pattern)) if FOLDER else []
    # With no such file the test fails on this name, where an empty list would skip it.
    return pytest.mark.parametrize("path", found or [Path(pattern)], ids=lambda path: path.stem)


def read_cases(path):
    """Each case's fields as bytes, with its place and the last heading above it."""
    cases, heading = [], None
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        key, equals, value = (part.strip() for part in line.partition("="))
        if line.startswith("["):
            heading = line.strip("[] ").lower()
        elif key.lower() == "count":
            cases.append({"place": f"{path.name}:{number}", "heading": heading})
        elif equals and not line.startswith("#"):
            cases[-1][key.lower()] = bytes.fromhex(value)
    assert cases, f"{path} holds no case"
    return cases


def call(adapter, **fields):
    return adapter.call({k: v.hex() if isinstance(v, bytes) else v for k, v in fields.items()})


def aes(adapter, **fields):
    reply = call(adapter, op="aes", **fields)
    assert "error" not in reply, reply
    return bytes.fromhex(reply["data"])


def blocks(data):
    return [data[start : start + BLOCK] for start in range(0, len(data), BLOCK)]


def xor(left, right):
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


@files("CBC*.rsp")
def test_cbc_from_ecb(adapter, tables, path):
    for case in read_cases(path):
        plain, cipher = case["plaintext"], case["ciphertext"]
        # CBC is ECB between the ciphertext and the plaintext masked by the blocks before it.
        masked = xor(plain, case["iv"] + cipher[:-BLOCK])
        direction = case["heading"]
        given, expected = (masked, cipher) if direction == "encrypt" else (cipher, masked)
        fields = {"mode": "ecb", "direction": direction, "key": case["key"], "tables": tables}
        assert aes(adapter, data=given, **fields) == expected, case["place"]


@files("OFB*.rsp")
def test_ofb_from_ctr(adapter, tables, path):
    for case in read_cases(path):
        plain, cipher = case["plaintext"], case["ciphertext"]
        direction = case["heading"]
        given, expected = (plain, cipher) if direction == "encrypt" else (cipher, plain)
        fields = {"mode": "ctr", "direction": direction, "key": case["key"], "tables": tables}
        # A block of OFB is CTR whose counter is the keystream of the block before.
        counter, actual = case["iv"], b""
        for block in blocks(given):
            actual += aes(adapter, iv=counter, data=block, **fields)
            counter = xor(block, actual[-BLOCK:])
        assert actual == expected, case["place"]


@files("gcmEncrypt*.rsp")
def test_gcm(adapter, tables, path):
    for case in read_cases(path):
        fields = {"key": case["key"], "iv": case["iv"], "aad": case["aad"], "tables": tables}
        sealed = call(adapter, op="gcm_seal", data=case["pt"], **fields)
        assert sealed.get("data") == case["ct"].hex(), case["place"]
        # A short tag is a prefix of the whole one.
        assert sealed["tag"].startswith(case["tag"].hex()), case["place"]
        if len(case["tag"]) == BLOCK:
            opened = call(adapter, op="gcm_open", data=case["ct"], tag=case["tag"], **fields)
            assert opened == {"data": case["pt"].hex()}, case["place"]
