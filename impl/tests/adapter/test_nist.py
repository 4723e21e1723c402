"""NIST's CAVP response files, from the folder CASEMATE_NIST, through the adapter: each case alone
on each public layout, and then in a batch with its neighbours."""

import os
from itertools import groupby
from pathlib import Path

import pytest

FOLDER = os.environ.get("CASEMATE_NIST")
BLOCK = 16

pytestmark = pytest.mark.skipif(
    not FOLDER, reason="CASEMATE_NIST names no folder of NIST's .rsp files"
)
each_layout = pytest.mark.parametrize("tables", ["banked", "sg4", "sg2", "sg1"])


def files(*patterns):
    paths = []
    for pattern in patterns:
        found = sorted(Path(FOLDER).glob(pattern)) if FOLDER else []
        # With no such file the test fails on this name, where an empty list would skip it.
        paths += found or [Path(pattern)]
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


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


def joined(cases, field):
    return b"".join(case[field] for case in cases)


def sizes(cases, field):
    return [len(case[field]) for case in cases]


def texts(direction):
    """The field that is given, and the one that is expected."""
    return {"encrypt": ("plaintext", "ciphertext"), "decrypt": ("ciphertext", "plaintext")}[
        direction
    ]


# The files' names begin with their mode.
chained_files = files("CBC*.rsp", "OFB*.rsp")


@each_layout
@chained_files
def test_cbc_and_ofb(adapter, tables, path):
    for case in read_cases(path):
        given, expected = texts(case["heading"])
        fields = {"mode": path.name[:3].lower(), "direction": case["heading"], "tables": tables}
        reply = call(adapter, op="aes", key=case["key"], iv=case["iv"], data=case[given], **fields)
        assert reply == {"data": case[expected].hex()}, case["place"]


@chained_files
def test_cbc_and_ofb_in_batches(adapter, path):
    for direction, group in groupby(read_cases(path), key=lambda case: case["heading"]):
        cases = list(group)
        given, expected = texts(direction)
        reply = call(
            adapter,
            op="batch",
            mode=path.name[:3].lower(),
            direction=direction,
            keys=joined(cases, "key"),
            ivs=joined(cases, "iv"),
            sizes=sizes(cases, given),
            data=joined(cases, given),
        )
        assert reply == {"data": joined(cases, expected).hex()}, cases[0]["place"]


@each_layout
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


@files("gcmEncrypt*.rsp")
def test_gcm_in_batches(adapter, path):
    for _, group in groupby(read_cases(path), key=lambda case: len(case["iv"])):
        cases = list(group)
        fields = {
            "op": "batch",
            "mode": "gcm",
            "keys": joined(cases, "key"),
            "ivs": joined(cases, "iv"),
            "sizes": sizes(cases, "pt"),
            "aad_sizes": sizes(cases, "aad"),
            "aad": joined(cases, "aad"),
        }
        sealed = call(adapter, direction="encrypt", data=joined(cases, "pt"), **fields)
        assert sealed.get("data") == joined(cases, "ct").hex(), cases[0]["place"]
        tags = bytes.fromhex(sealed["tags"])
        for number, case in enumerate(cases):
            assert tags[number * BLOCK :].startswith(case["tag"]), case["place"]
        opened = call(adapter, direction="decrypt", data=joined(cases, "ct"), tags=tags, **fields)
        assert opened == {"data": joined(cases, "pt").hex(), "valid": "01" * len(cases)}
