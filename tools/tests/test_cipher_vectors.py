"""The committed cipher vectors cover what they claim to, and a second AES agrees with them."""

import hashlib
import json
import tomllib

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.cipher_vectors.__main__ import VECTORS, line
from tools.cipher_vectors.inputs import counter_before_carry, ctr
from tools.cipher_vectors.oracle import ROOT, OracleError, expand

CASES = [
    json.loads(text)
    for path in sorted(VECTORS.glob("*.jsonl"))
    for text in path.read_text().splitlines()
]


def run_openssl(request):
    key, data = algorithms.AES(expand(request["key"])), expand(request["data"])
    if request["op"] == "aes":
        mode = modes.ECB() if request["mode"] == "ecb" else modes.CTR(expand(request["iv"]))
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
        return bytes(len(data)), {"error": "INVALID_TAG"}
    return output, {}


def test_openssl_agrees():
    compared = 0
    for case in CASES:
        request = case["request"]
        if case["requirements"] == ["CIPHER-INPUT"] or "key" not in request:
            continue
        if "iv" in request and len(expand(request["iv"])) < 8:
            continue  # `cryptography` takes no shorter IV.
        output, reply = run_openssl(request)
        if request.get("digest"):
            reply["sha256"] = hashlib.sha256(output).hexdigest()
        else:
            reply["data"] = output.hex()
        assert reply == case["expect"], case["name"]
        compared += 1
    assert compared >= 650


def test_the_counter_wraps_in_each_wrap_case():
    requests = [case["request"] for case in CASES if "wrap" in case["name"].split("/")]
    assert requests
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
    assert sum(not case["features"] for case in CASES) >= 520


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
