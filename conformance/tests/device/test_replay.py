"""The profile must fail a device for any wrong byte. A scripted device answers one short case."""

import datetime
import hashlib
import json
import os

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance.adapter import parse_hello
from casemate_conformance.cases import parse_case
from casemate_conformance.device import keys, run_case, wire
from casemate_conformance.device.wire import LAYOUT_OF, LAYOUTS
from casemate_conformance.errors import CaseError
from casemate_conformance.session import Session

GEOMETRY = {
    "page_bytes": 4096,
    "big_page_bytes": 0,
    "unprotected_pages": 2,
    "protected_pages": 16,
    "hidden_pages": 1,
    "directory_entries": 3,
    "table_entries": 4,
    "channels": 8,
    "host_bytes": 65536,
}
CASE = {
    "name": "device/scripted",
    "requirements": ["CH-PTE"],
    "geometry": [2, 14, 1, 3, 4, 5],
    "cells": "narrow",
    "path": ["CH_CREATE 1 secure 2 3 > OK 1", "CH_PTE 1 3 1 5 > OK 1 1 1 1"],
    "step": "@1 SEALED 1 1 | READ 6 1 >> OK 7",
    "probes": [],
}
SEVEN = hashlib.shake_128(b"7").digest(19)
ANSWERED = ["GET_CERTIFICATES", "CH_CREATE", "CH_PTE", "SEALED"]


def p384():
    return ec.generate_private_key(ec.SECP384R1())


def certify(name, key, issuer_name, issuer_key, *, ca):
    start = datetime.datetime(2020, 1, 1)
    return (
        x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string(f"CN={issuer_name}"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=key.public_key(),
            serial_number=1,
            not_valid_before=start,
            not_valid_after=start.replace(year=2120),
        )
        .add_extension(x509.BasicConstraints(ca, None), critical=True)
        .sign(
            issuer_key,
            hashes.SHA384() if isinstance(issuer_key, ec.EllipticCurvePrivateKey) else None,
        )
    )


def reply(body):
    return wire.message("REPLY", body)


class ScriptedDevice:
    """Says OK to everything. Tests change its attributes to make it lie with valid signatures."""

    def __init__(self, new_key=ed25519.Ed25519PrivateKey.generate):
        self.hello = parse_hello(
            {"version": 1, "name": "script", "backend": "cpu", "hardware": "none"}
            | {"profiles": ["device"], "features": [], "device": GEOMETRY}
        )
        self.root_key, self.ek, self.ak = new_key(), new_key(), new_key()
        self.root = certify("root", self.root_key, "root", self.root_key, ca=True)
        self.chain = [
            certify("ek", self.ek, "root", self.root_key, ca=True),
            certify("ak", self.ak, "ek", self.ek, ca=False),
        ]
        self.quote, self.summary = {}, {}
        self.exchange_key = None
        self.contexts = 0
        self.data = SEVEN
        self.completion_purpose = "COMPLETION"
        self.register = 0
        self.tamper = lambda _opcode, data: data

    def call(self, request):
        if request["op"] != "submit":
            return {"status": self.register}
        message = bytes.fromhex(request["message"])
        opcode = wire.name_of("Opcode", LAYOUTS["Header"].unpack(message)[0]["opcode"])
        answer = getattr(self, opcode.lower())(*LAYOUT_OF[opcode].unpack(message))
        return {"reply": self.tamper(opcode, answer).hex()}

    def get_certificates(self, *_):
        first, second = (each.public_bytes(serialization.Encoding.DER) for each in self.chain)
        sizes = LAYOUTS["Certificates"].pack(
            endorsement_size=len(first), attestation_size=len(second)
        )
        return reply(sizes + first + second)

    def ch_create(self, command, _):
        key = self.exchange_key or x25519.X25519PrivateKey.generate()
        self.contexts += 1
        fields = {
            "version": 1,
            "suites": command["suites"],
            "suite": 1,
            "context": self.contexts,
            "incarnation": 1,
            "channel": command["channel"],
            "geometry": LAYOUTS["Geometry"].pack(**GEOMETRY),
            "runtime_key": command["public_key"],
            "device_key": key.public_key().public_bytes_raw(),
        }
        transcript = LAYOUTS["Quote"].pack(**fields | self.quote)
        shared = key.exchange(x25519.X25519PublicKey.from_public_bytes(command["public_key"]))
        self.keys = keys.derive(shared, transcript, command["channel"], 1)
        is_ecdsa = isinstance(self.ak, ec.EllipticCurvePrivateKey)
        scheme = [ec.ECDSA(hashes.SHA384())] if is_ecdsa else []
        return reply(transcript + self.ak.sign(b"casemate quote" + transcript, *scheme))

    def ch_pte(self, command, pages):
        fields = {name: command[name] for name in ("virtual_page", "channel", "count")}
        fields |= {"allocation": 1, "protected_count": 1, "fresh_count": 1}
        fields |= {"digest": hashlib.sha256(pages).digest()} | self.summary
        signed = LAYOUTS["Summary"].before_tag(LAYOUTS["Summary"].pack(**fields))
        return reply(signed + self.keys["SUMMARY"].seal(fields["allocation"], signed)[1])

    def sealed(self, *_):
        text = reply(self.data)
        signed = LAYOUTS["Sealed"].before_tag(wire.message("COMPLETION", text, sequence=1))
        ciphertext, tag = self.keys[self.completion_purpose].seal(1, signed, text)
        return signed + tag + ciphertext


def run(device, roots=None, **changes):
    session = Session(device, (device.root,) if roots is None else roots)
    run_case(parse_case(json.dumps(CASE | changes)), session)


@pytest.mark.parametrize("new_key", [ed25519.Ed25519PrivateKey.generate, p384])
def test_an_honest_device_passes_under_its_root_its_own_certificate_or_none(new_key):
    device = ScriptedDevice(new_key)
    for roots in [(device.root,), (device.chain[0],), ()]:
        run(device, roots)


@pytest.mark.filterwarnings(
    "ignore::UserWarning"
)  # cryptography warns of some damaged certificates
@pytest.mark.parametrize("opcode", ANSWERED)
def test_any_altered_byte_of_a_reply_fails(opcode):
    device = ScriptedDevice()
    answers = {}
    device.tamper = answers.setdefault
    run(device)
    for index in range(len(answers[opcode])):
        device.tamper = lambda name, data, i=index: (
            data[:i] + bytes([data[i] ^ 0x10]) + data[i + 1 :] if name == opcode else data
        )
        with pytest.raises(CaseError):
            run(device)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from(ANSWERED), st.binary(max_size=300), st.booleans())
def test_garbage_fails_with_a_message(opcode, garbage, framed):
    device = ScriptedDevice()
    answer = reply(garbage) if framed else garbage
    device.tamper = lambda name, data: answer if name == opcode else data
    with pytest.raises(CaseError):
        run(device)


@pytest.mark.parametrize(
    ("attribute", "value", "cause"),
    [
        ("quote", {"runtime_key": os.urandom(32)}, "runtime_key"),
        ("quote", {"suites": 1}, "suites"),
        ("quote", {"channel": 2}, "channel"),
        ("quote", {"flags": 4}, "unknown flags"),
        ("quote", {"context": 0}, "identity"),
        ("quote", {"device_key": 0}, "small order"),
        ("quote", {"geometry": LAYOUTS["Geometry"].pack(**GEOMETRY | {"channels": 9})}, "geometry"),
        ("summary", {"allocation": 2}, "allocation"),
        ("summary", {"fresh_count": 0}, "fresh_count"),
        ("summary", {"digest": 0}, "digest"),
        ("data", bytes(len(SEVEN)), "the data"),
        ("completion_purpose", "COMMAND", "the completion"),
        ("register", 23, "error register"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_authentic_lie_fails(attribute, value, cause):
    device = ScriptedDevice()
    setattr(device, attribute, value)
    with pytest.raises(CaseError, match=cause):
        run(device)


@pytest.mark.parametrize(
    ("attribute", "value", "cause"),
    [
        ("quote", {"context": 5}, "identity"),
        ("exchange_key", x25519.X25519PrivateKey.generate(), "X25519 key was used before"),
    ],
)
def test_a_second_context_must_be_fresh(attribute, value, cause):
    second = ["CH_CREATE 2 secure 6 7 > OK 2"]
    device = ScriptedDevice()
    run(device, probes=second)
    setattr(device, attribute, value)
    with pytest.raises(CaseError, match=cause):
        run(device, probes=second)


def test_another_makers_root_fails():
    with pytest.raises(CaseError, match="no trust root"):
        run(ScriptedDevice(), (ScriptedDevice().root,))


def test_the_attestation_key_must_come_from_the_endorsement_key_and_be_a_leaf():
    device = ScriptedDevice()
    device.chain[1] = certify("ak", device.ak, "root", device.root_key, ca=False)
    with pytest.raises(CaseError, match="does not certify"):
        run(device)
    device.chain[1] = certify("ak", device.ak, "ek", device.ek, ca=True)
    with pytest.raises(CaseError, match="CA:FALSE"):
        run(device)


def test_a_weaker_curve_fails():
    with pytest.raises(CaseError, match="neither Ed25519 nor"):
        run(ScriptedDevice(lambda: ec.generate_private_key(ec.SECP256R1())))


def test_a_plain_reply_is_no_completion():
    device = ScriptedDevice()
    device.tamper = lambda name, data: reply(SEVEN) if name == "SEALED" else data
    with pytest.raises(CaseError, match="not spent"):
        run(device)
