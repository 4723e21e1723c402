"""The JSON Schema of the adapter protocol, against real traffic and against wrong messages."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from casemate_conformance.cases import VECTORS, load_cases
from casemate_conformance.features import lacking
from casemate_conformance.runner import PROFILES, judge
from casemate_conformance.session import Session

SCHEMAS = {path.name: json.loads(path.read_text()) for path in VECTORS.parent.glob("schema/*")}
REGISTRY = Registry().with_resources((k, Resource.from_contents(v)) for k, v in SCHEMAS.items())
FILE_OF = {
    key.removesuffix(".request"): name
    for name, schema in SCHEMAS.items()
    for key in schema["$defs"]
    if key.endswith(".request")
}
HELLO = {"version": 1, "name": "n", "backend": "b", "hardware": "h", "profiles": ["cipher"]}
ECB = {"op": "aes", "mode": "ecb", "direction": "encrypt", "key": "00", "data": ""}
BATCH = {"op": "batch", "mode": "ecb", "direction": "encrypt", "sizes": [], "keys": "", "data": ""}
RETURNED = {"event": "returned", "id": 1, "status": "OK"}


def problems(reference, value):
    validator = Draft202012Validator({"$ref": reference}, registry=REGISTRY)
    return [error.message[:200] for error in validator.iter_errors(value)]


def reply_problems(op, reply):
    kind = (
        "protocol.json#/$defs/refusal" if "error" in reply else f"{FILE_OF[op]}#/$defs/{op}.reply"
    )
    return problems(kind, reply)


def shape(message):
    """Validation is slow, so one message stands for all that differ only in bytes and numbers."""
    return re.sub(r'"([0-9a-f]*|\w+ [^"]*)"|\d+(, \d+)*', "", json.dumps(message))


def sample(cases):
    """For `cipher`, a case of each shape. For the others, a few of each group."""
    if "request" in cases[0].fields:
        kinds = {}
        for case in cases:
            request, expect = case.fields["request"], case.fields["expect"]
            kinds.setdefault((request["op"], request.get("mode"), *request, *expect), case)
        return kinds.values()
    return cases[:: len(cases) // 25] + [case for case in cases if "/errata/" in case.name]


def test_there_is_a_valid_schema_for_the_envelope_and_each_profile():
    assert set(SCHEMAS) == {f"{name}.json" for name in ("protocol", *PROFILES)}
    for name, schema in SCHEMAS.items():
        Draft202012Validator.check_schema(schema)
        assert schema["$id"] == name


def test_the_real_hello_fits(adapter):
    assert problems("protocol.json", {"op": "hello"}) == []
    assert reply_problems("hello", adapter.hello.fields) == []


@pytest.mark.parametrize("profile", PROFILES)
def test_real_traffic_fits_and_has_every_operation(adapter, profile):
    exchanges = {}
    for case in sample(load_cases(profile)):
        if not lacking(case, adapter.hello.features):
            session = Session(adapter)
            judge(case)(case, session)
            for each in (each for step in session.steps for each in step.exchanges):
                exchanges[shape([each.request, each.reply])] = each
    for each in exchanges.values():
        assert problems("protocol.json", each.request) == []
        assert reply_problems(each.request["op"], each.reply) == []
    operations = {op for op, name in FILE_OF.items() if name == f"{profile}.json"}
    unseen = operations - {each.request["op"] for each in exchanges.values()}
    assert unseen <= {"runtime_wait"}  # only a runtime that is slow to reach its driver gets it


@pytest.mark.parametrize(
    ("right", "change"),
    [
        (ECB, {"op": "des"}),
        (ECB, {"mode": "ctr"}),
        (ECB, {"key": "0"}),
        (ECB, {"key": "AB"}),
        (ECB, {"data": {"shake128": "00"}}),
        (ECB, {"digest": 1}),
        (ECB, {"expect": {}}),
        (BATCH, {"sizes": [-1]}),
        (BATCH, {"mode": "gcm", "ivs": ""}),
        ({"op": "table_address", "tables": "sg4"}, {"variant": "plain-shared"}),
        ({"op": "mmio_bind", "channel": 0, "page": 0}, {"page": 2**32}),
        ({"op": "module", "name": "kernels"}, {"name": "other"}),
        ({"op": "runtime_wait"}, {"id": 1}),
        ({"op": "runtime_call", "id": 1, "call": "close"}, {"call": "malloc"}),
    ],
)
def test_a_wrong_request_does_not_fit(right, change):
    assert not problems("protocol.json", right)
    assert problems("protocol.json", right | change)


@pytest.mark.parametrize(
    ("op", "right", "wrong"),
    [
        ("hello", HELLO, HELLO | {"version": 2}),
        ("hello", HELLO, HELLO | {"hardware": ""}),
        ("hello", HELLO, HELLO | {"instances": 0}),
        *(("hello", HELLO, HELLO | {"profiles": [name]}) for name in PROFILES[1:]),
        ("aes", {"data": ""}, {}),
        ("aes", {"sha256": "0" * 64}, {"sha256": "00"}),
        ("aes", {"error": "PARTIAL_BLOCK"}, {"error": "partial block"}),
        ("gcm_seal", {"data": "", "tag": "0" * 32}, {"data": ""}),
        ("gcm_open", {"error": "INVALID_TAG", "data": "00"}, {"error": "INVALID_TAG"}),
        ("batch", {"data": "", "valid": "0100"}, {"data": "", "valid": "ff"}),
        ("mmio_read", {"status": 3, "data": ""}, {"status": "OK", "data": ""}),
        ("submit", {"reply": "00"}, {"data": "00"}),
        ("runtime_call", {"events": []}, {"events": [{"event": "returned", "id": 1}]}),
        ("runtime_wait", {"events": [RETURNED]}, {"events": []}),
    ],
)
def test_a_wrong_reply_does_not_fit(op, right, wrong):
    assert not reply_problems(op, right)
    assert reply_problems(op, wrong)
