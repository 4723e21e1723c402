"""The `device` cases pass on devices that are not like ours, so they assume nothing of ours."""

import itertools
import json
import os
import random
import subprocess

import pytest

from casemate_conformance.adapter import Adapter
from casemate_conformance.cases import load_cases
from casemate_conformance.device import run_case
from casemate_conformance.errors import CaseError
from casemate_conformance.geometry import FEATURES
from casemate_conformance.session import Session
from casemate_conformance.wire import CONSTANTS
from impl.tests.adapter.disguise import Disguise

# One case in so many runs on each device. With 1, all do.
EVERY = int(os.environ.get("CASEMATE_SAMPLE", "150"))
PAGE = 4096


@pytest.fixture(scope="module")
def cases():
    return load_cases("device")


@pytest.fixture(scope="module")
def on_cpu(adapter_command):
    return ["env", "CASEMATE_BACKEND=cpu", *adapter_command]


def run_sample(device, cases, seed, always=()):
    """A seeded sample with a case of each group, and the cases with one of these in their name."""
    usable = [case for case in cases if set(case.features) <= set(device.hello.features)]
    chosen = [case for case in usable if any(word in case.name for word in always)]
    for _, members in itertools.groupby(usable, lambda case: case.name.split("/")[1]):
        group = list(members)
        chosen += random.Random(seed).sample(group, -(-len(group) // EVERY))
    memory, failures = {}, []
    for case in chosen:
        try:
            run_case(case, Session(device, memory=memory))
        except CaseError as error:
            failures.append(f"{case.name}: {error}")
    assert len(chosen) >= len(usable) // EVERY > 0
    assert failures == []


def least(image_bytes, big_pages):
    """The table of docs/adapter-device.md."""
    unit = max(big_pages // 2, 1)
    run = -(-2 * image_bytes // (unit * PAGE)) * unit
    return {
        "big_page_bytes": big_pages * PAGE,
        "unprotected_pages": 2 * run,
        "protected_pages": 24 * run,
        "hidden_pages": 1,
        "directory_entries": 3,
        "table_entries": 8 * run,
        "channels": 6,
        "host_bytes": max(65536, 2 * (image_bytes + 16)),
    }


@pytest.fixture(scope="module")
def image_bytes(on_cpu):
    with Adapter(on_cpu, timeout=120) as adapter:
        replies = [adapter.call({"op": "module", "name": name}) for name in ("auth-dec", "kernels")]
    return max(len(reply["data"]) // 2 for reply in replies)


GEOMETRIES = {
    "least": lambda image: least(image, 2),
    "least-with-no-big-pages": lambda image: least(image, 0),
    "odd": lambda image: {
        name: size + 2 * (3 + i) + (1 - size % 2) if size else 0
        for i, (name, size) in enumerate(least(image, 0).items())
    },
    "64-kib": lambda _: {"page_bytes": 2**16},
    "12-kib": lambda _: {"page_bytes": 3 * PAGE, "big_page_bytes": 12 * PAGE},
    "2-mib": lambda _: {"page_bytes": 2**21},
    "huge": lambda _: {
        "unprotected_pages": 2**21,
        "protected_pages": 2**22,
        "hidden_pages": 2**31,
        "directory_entries": 2**12,
        "table_entries": 2**10,
        "channels": 2**16 + 1,
        "host_bytes": 2**23 + 1,
    },
}


@pytest.mark.parametrize("name", GEOMETRIES)
def test_another_geometry_passes(on_cpu, cases, image_bytes, name):
    sizes = GEOMETRIES[name](image_bytes)
    with Adapter([*on_cpu, "--geometry", json.dumps(sizes)], timeout=120) as adapter:
        assert adapter.hello.fields["device"].items() >= sizes.items()
        run_sample(adapter, cases, name)


def scattered():
    numbers = random.Random(1)
    while True:
        yield numbers.randrange(1, 2**64)


DISGUISES = {
    "from-one": ("p384", lambda: itertools.count(1), 0),
    "from-the-top": ("mixed", lambda: itertools.count(2**64 - 1, -1), 2**64 - 2**40),
    "high-half": ("ed25519", lambda: itertools.count(1, 2**32), 2**63 + 1),
    "scattered": ("ed25519", scattered, PAGE),
}


@pytest.mark.parametrize("name", DISGUISES)
def test_other_keys_identities_and_bases_pass(on_cpu, cases, name):
    with Adapter(on_cpu, timeout=120) as adapter:
        always = ["channel/ch-create/no-context/", "/launch/ok/own/across-tables/"]
        run_sample(Disguise(adapter, *DISGUISES[name]), cases, name, always)


def test_our_own_geometry_leaves_nothing_untested(adapter):
    sizes = adapter.hello.fields["device"]
    assert set(adapter.hello.features) >= FEATURES
    assert sizes["protected_pages"] >= 12 * sizes["table_entries"]
    table_bytes = sizes["table_entries"] * sizes["page_bytes"]
    assert (sizes["directory_entries"] - 2) * table_bytes > CONSTANTS["MAX_MODULE_BYTES"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "takes a JSON object"),
        (["4096"], "takes a JSON object, not '4096'"),
        (['{"pages":1}'], "has no field pages"),
        (['{"channels":-1}'], "cannot set channels to -1"),
        (['{"channels":4294967296}'], "cannot set channels to 4294967296"),
        (['{"page_bytes":0}'], "a multiple of 4096"),
        (['{"table_entries":33}'], "whole big pages"),
        (["{}", "--log", os.devnull], "takes no --geometry"),
    ],
)
def test_a_bad_geometry_is_named(on_cpu, words, cause):
    command = [*on_cpu, "--geometry", *words]
    done = subprocess.run(command, input=b"", capture_output=True, check=False)
    assert done.returncode == 2
    assert cause in done.stderr.decode()
