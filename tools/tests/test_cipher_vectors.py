"""The committed cipher vectors cover what they claim to, and a second AES agrees with them."""

import hashlib
import tomllib

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.decrepit.ciphers.modes import OFB
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance.cases import load_cases
from tools.cipher_vectors.__main__ import line
from tools.cipher_vectors.inputs import counter_before_carry, ctr
from tools.cipher_vectors.oracle import OracleError, cut, expand
from tools.paths import ROOT

CASES = [case.fields for case in load_cases("cipher")]


def split_batch(request):
    """Each message as a request of its own."""
    count = len(request["sizes"])
    sizes = {"data": request["sizes"], "aad": request.get("aad_sizes")}
    fields = {"key": "keys", "iv": "ivs", "tag": "tags", "data": "data", "aad": "aad"}
    op = "aes"
    if request["mode"] == "gcm":
        op = "gcm_seal" if request["direction"] == "encrypt" else "gcm_open"
    messages = [request | {"op": op} for _ in range(count)]
    for single, field in fields.items():
        if count and field in request:
            each = sizes.get(field) or [len(expand(request[field])) // count] * count
            for message, part in zip(messages, cut(request[field], each), strict=True):
                message[single] = part.hex()
    return messages


def run_batch(request):
    answers = [run_openssl(message) for message in split_batch(request)]
    reply = {}
    if request["mode"] == "gcm" and request["direction"] == "encrypt":
        reply["tags"] = "".join(answer["tag"] for _, answer in answers)
    elif request["mode"] == "gcm":
        reply["valid"] = bytes("error" not in answer for _, answer in answers).hex()
    return b"".join(output for output, _ in answers), reply


def run_openssl(request):
    if request["op"] == "batch":
        return run_batch(request)
    data = expand(request["data"])
    if request["op"] == "xor":
        return bytes(a ^ b for a, b in zip(data, expand(request["keystream"]), strict=True)), {}

    key = algorithms.AES(expand(request["key"]))
    if request["op"] == "aes":
        with_iv = {"cbc": modes.CBC, "ctr": modes.CTR, "ofb": OFB}.get(request["mode"])
        mode = with_iv(expand(request["iv"])) if with_iv else modes.ECB()
        cipher = Cipher(key, mode)
        context = cipher.encryptor() if request["direction"] == "encrypt" else cipher.decryptor()
        return context.update(data), {}

    cipher = Cipher(key, modes.GCM(expand(request["iv"])))
    context = cipher.encryptor() if request["op"] == "gcm_seal" else cipher.decryptor()
    context.authenticate_additional_data(expand(request["aad"]))
    output = context.update(data)
    if request["op"] == "gcm_seal":
        context.finalize()
        return output, {"tag": context.tag.hex()}
    try:
        context.finalize_with_tag(expand(request["tag"]))
    except InvalidTag:
        return data if request.get("in_place") else bytes(len(data)), {"error": "INVALID_TAG"}
    return output, {}


def test_openssl_agrees():
    compared = 0
    for case in CASES:
        request = case["request"]
        if case["requirements"] == ["CIPHER-INPUT"] or "data" not in request:
            continue
        messages = split_batch(request) if request["op"] == "batch" else [request]
        if any(not 8 <= len(expand(each["iv"])) <= 128 for each in messages if "iv" in each):
            continue  # `cryptography` takes no other IV.
        output, reply = run_openssl(request)
        if request.get("digest"):
            reply["sha256"] = hashlib.sha256(output).hexdigest()
        else:
            reply["data"] = output.hex()
        assert reply == case["expect"], case["name"]
        compared += 1
    assert compared >= 1200


def test_the_counter_wraps_in_each_wrap_case():
    requests = [case["request"] for case in CASES if "wrap" in case["name"].split("/")]
    assert {request["op"] for request in requests} == {"gcm_seal", "gcm_open", "batch"}
    batches = [request for request in requests if request["op"] == "batch"]
    requests = [request for request in requests if request not in batches]
    requests += [message for batch in batches for message in split_batch(batch)]
    for request in requests:
        keystream, _ = run_openssl(
            request | {"op": "gcm_seal", "data": bytes(len(expand(request["data"]))).hex()}
        )
        ecb = Cipher(algorithms.AES(expand(request["key"])), modes.ECB())
        counters = ecb.decryptor().update(keystream)
        assert bytes(4) in [counters[i + 12 : i + 16] for i in range(0, len(counters), 16)]


def test_every_requirement_is_covered():
    protocol = tomllib.loads((ROOT / "spec/protocol.toml").read_text())
    covered = {requirement for case in CASES for requirement in case["requirements"]}
    assert covered == set(protocol["requirements"]["cipher"])


def test_names_are_unique_and_most_cases_need_no_feature():
    assert len({case["name"] for case in CASES}) == len(CASES)
    assert sum(not case.get("features", ()) for case in CASES) >= 1000


def test_each_variant_has_cases():
    features = {feature for case in CASES for feature in case.get("features", ())}
    assert sum(feature.startswith("variant:") for feature in features) == 60


def test_tiny_cases_are_tiny():
    tiny = [case for case in CASES if {"tiny", "tiny-tables"} & set(case["name"].split("/"))]
    assert 0 < max(len(expand(case["request"]["data"])) for case in tiny) <= 100


@settings(derandomize=True, database=None)
@given(st.text("abc/"), st.sampled_from([8, 16, 24, 32, 64, 96, 128]), st.integers(1, 256))
def test_a_carry_stops_at_the_bit_asked_for(name, bits, blocks):
    last = int(counter_before_carry(name, bits, blocks), 16) + blocks - 1
    assert last ^ (last + 1) == 2 ** (bits + 1) - 1


def test_a_case_that_is_not_refused_as_its_name_says_is_an_error():
    class Accepting:
        def answer(self, request):
            return {"data": ""}

    with pytest.raises(OracleError, match="does not test what its name says"):
        line(Accepting(), ctr(128, "refused/nothing", 0))
