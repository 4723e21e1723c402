"""The profile must fail a device for any wrong byte. A scripted device answers one short case."""

import datetime
import hashlib
import json
import math
import os
import struct

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519
from hypothesis import given, settings
from hypothesis import strategies as st

from casemate_conformance import wire
from casemate_conformance.adapter import parse_hello
from casemate_conformance.cases import parse_case
from casemate_conformance.device import run_case
from casemate_conformance.device.damage import WEAK_KEYS
from casemate_conformance.errors import CaseError
from casemate_conformance.keys import Key, Secret
from casemate_conformance.session import Session
from casemate_conformance.wire import LAYOUT_OF, LAYOUTS

GEOMETRY = {
    "page_bytes": 4096,
    "big_page_bytes": 0,
    "unprotected_pages": 4,
    "protected_pages": 32,
    "hidden_pages": 1,
    "directory_entries": 3,
    "table_entries": 8,
    "channels": 8,
    "host_bytes": 65536,
}
CASE = {
    "name": "device/scripted",
    "requirements": ["CH-PTE"],
    "geometry": [2, 14, 1, 3, 4, 5, 2, 2, 2, 2],
    "path": [
        "MMIO_WRITE 0 7 > OK",
        "CH_CREATE 1 secure 2 3 > OK 1",
        "CH_PTE 1 3 1 5 > OK 1 1 1",
        "CH_MEASURE 1 6 1 0 #1 by=1.1.1 > OK 7",
    ],
    "step": "@1 SEALED (READ 6 1) #1 by=1.1.1 >> OK 7",
    "probes": [],
}
SEVEN = hashlib.shake_128(b"7").digest(19)
ANSWERED = ["GET_CERTIFICATES", "CH_CREATE", "CH_PTE", "CH_MEASURE", "SEALED"]
MODULE = bytes(range(256)) * 9  # more than half a page, so a page of the model is two
BASE = 1 << 40
LIMITS = {"threads": 96, "shared_bytes": 7, "least_argument_bytes": 20, "most_argument_bytes": 32}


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
        self.quote, self.summary, self.measurement = {}, {}, {}
        self.measured, self.digest_in_clear = SEVEN, False
        self.incarnation = 1  # in the keys that it derives
        self.commands, self.requests = [], []
        self.host = b""
        self.module = MODULE
        self.direction = 2
        self.exchange_key = None
        self.contexts = 0
        self.data = SEVEN
        self.limits = LIMITS
        self.completion_purpose = "COMPLETION"
        self.register = 0
        self.tamper = lambda _opcode, data: data

    def call(self, request):
        self.requests.append(request)
        if request["op"] == "host_write":
            self.host = bytes.fromhex(request["data"])
        if request["op"] != "submit":
            data = {"module": self.module, "mmio_read": self.data}.get(request["op"], self.host)
            status = self.register if request["op"] == "error_register" else 0
            return {"status": status, "data": self.tamper(request["op"], data).hex()}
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

    def key(self, purpose):
        return self.secret.key(self.channel, self.incarnation, purpose)

    def ch_create(self, command, _):
        self.channel = command["channel"]
        if command["context"]:
            self.incarnation = command["incarnation"]
            return reply(b"")
        key = self.exchange_key or x25519.X25519PrivateKey.generate()
        self.contexts += 1
        fields = {
            "version": 1,
            "suites": command["suites"],
            "suite": 1,
            "context": self.contexts,
            "incarnation": 1,
            "channel": command["channel"],
            "base": BASE,
            "geometry": LAYOUTS["Geometry"].pack(**GEOMETRY),
            "runtime_key": command["runtime_key"],
            "device_key": key.public_key().public_bytes_raw(),
        }
        transcript = LAYOUTS["Quote"].pack(**fields | self.quote)
        shared = key.exchange(x25519.X25519PublicKey.from_public_bytes(command["runtime_key"]))
        self.secret = Secret(self.contexts, BASE, shared, transcript)
        is_ecdsa = isinstance(self.ak, ec.EllipticCurvePrivateKey)
        scheme = [ec.ECDSA(hashes.SHA384())] if is_ecdsa else []
        return reply(transcript + self.ak.sign(b"casemate quote" + transcript, *scheme))

    def ch_pte(self, command, pages):
        fields = {name: command[name] for name in ("virtual_page", "channel", "count")}
        fields |= {
            "allocation": 1,
            "protected_count": command["count"],
            "fresh_count": command["count"],
        }
        fields |= {"digest": hashlib.sha256(pages).digest()} | self.summary
        signed = LAYOUTS["Summary"].before_tag(LAYOUTS["Summary"].pack(**fields))
        return reply(signed + self.key("SUMMARY").seal(fields["allocation"], signed)[1])

    def ch_measure(self, command, _):
        fields = {name: command[name] for name in ("counter", "address", "size", "channel")}
        fields |= self.measurement
        signed = LAYOUTS["Measurement"].before_tag(LAYOUTS["Measurement"].pack(**fields))
        digest = hashlib.sha256(self.measured).digest()
        ciphertext, tag = self.key("MEASUREMENT").seal(fields["counter"], signed, digest)
        return reply(signed + tag + (digest if self.digest_in_clear else ciphertext))

    def sealed(self, envelope, ciphertext):
        sequence = envelope["sequence"]
        signed = envelope["header"] + sequence.to_bytes(8, "little")
        key = self.key("COMMAND")
        inner = key.open("the command", sequence, signed, ciphertext + envelope["tag"])
        opcode = wire.name_of("Opcode", LAYOUTS["Header"].unpack(inner)[0]["opcode"])
        command, tail = LAYOUT_OF[opcode].unpack(inner)
        self.commands.append((command, tail))
        if opcode == "COPY_OUT":
            bound = {name: command[name] for name in ("size", "transfer", "offset")}
            binding = LAYOUTS["ChunkBinding"].pack(direction=self.direction, **bound)
            self.host = b"".join(Key(command["key"]).seal(command["offset"], binding, self.data))
        bodies = {"READ": self.data, "FIND_KERNEL": LAYOUTS["KernelLimits"].pack(**self.limits)}
        text = reply(bodies.get(opcode, b""))
        signed = LAYOUTS["Sealed"].before_tag(wire.message("COMPLETION", text, sequence=sequence))
        ciphertext, tag = self.key(self.completion_purpose).seal(sequence, signed, text)
        return signed + tag + ciphertext


def run(device, roots=None, memory=None, **changes):
    session = Session(device, (device.root,) if roots is None else roots, memory)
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
        ("summary", {"allocation": 2}, "the answer"),
        ("summary", {"protected_count": 0}, "the answer"),
        ("summary", {"fresh_count": 0}, "the answer"),
        ("summary", {"count": 2}, "count"),
        ("summary", {"virtual_page": 0}, "virtual_page"),
        ("summary", {"channel": 2}, "channel"),
        ("summary", {"reserved": 1}, "reserved"),
        ("measurement", {"counter": 2}, "counter"),
        ("measurement", {"address": 0}, "address"),
        ("measurement", {"size": 1}, "size"),
        ("measurement", {"channel": 2}, "channel"),
        ("measurement", {"reserved": 1}, "reserved"),
        ("measured", bytes(len(SEVEN)), "the answer"),
        ("measured", SEVEN[:-1], "the answer"),
        ("digest_in_clear", True, "tag of the measurement"),
        ("incarnation", 2, "tag of the summary"),
        ("summary", {"digest": 0}, "digest"),
        ("data", bytes(len(SEVEN)), "the answer"),
        ("data", SEVEN[:-1], "the answer"),
        ("data", SEVEN * 2, "the answer"),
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
    device.tamper = lambda name, data: reply(b"") if name == "SEALED" else data
    with pytest.raises(CaseError, match="the answer") as caught:
        run(device, step="@1 SEALED (WRITE 6 8) #1 by=1.1.1 >> OK")
    assert (caught.value.difference.expected, caught.value.difference.actual) == (">> OK", "> OK")


def test_a_channel_that_joins_must_use_keys_of_its_own_and_answer_nothing():
    joined = ["CH_CREATE 2 secure 6 7 context=1 #5 by=1.0.0 > OK", "CH_PTE 2 3 1 5 > OK 1 1 1"]
    run(ScriptedDevice(), probes=joined)
    device = ScriptedDevice()
    make = device.ch_create
    device.ch_create = lambda command, tail: make(command | {"incarnation": 1}, tail)
    with pytest.raises(CaseError, match="tag of the summary"):
        run(device, probes=joined)
    device.ch_create = lambda command, tail: (
        reply(b"x") if command["context"] else make(command, tail)
    )
    with pytest.raises(CaseError, match="do not belong"):
        run(device, probes=joined)


def test_a_summary_must_come_exactly_when_the_model_gives_one():
    with pytest.raises(CaseError, match="the answer"):
        run(ScriptedDevice(), probes=["CH_PTE 1 2 1 6 > OK"])
    device = ScriptedDevice()
    device.ch_pte = lambda *_: reply(b"")
    with pytest.raises(CaseError, match="the answer"):
        run(device)


@pytest.mark.parametrize(
    ("attribute", "value", "cause"),
    [("direction", 1, "tag of the chunk"), ("data", bytes(len(SEVEN)), "the answer")],
)
def test_a_chunk_that_comes_out_is_opened_and_read(attribute, value, cause):
    steps = {
        "step": "@1 SEALED (COPY_OUT 6 1 last 1 2 3) #1 by=1.1.1 >> OK",
        "probes": ["HOST_READ last > OK 7"],
    }
    device = ScriptedDevice()
    run(device, **steps)
    setattr(device, attribute, value)
    with pytest.raises(CaseError, match=cause):
        run(device, **steps)


@pytest.mark.parametrize("op", ["host_read", "mmio_read"])
def test_memory_that_has_changed_fails(op):
    probes = ["HOST_WRITE first (CLEAR 8) > OK", "HOST_READ first > OK 8", "MMIO_READ 0 1 > OK 7"]
    device = ScriptedDevice()
    run(device, probes=probes)
    device.tamper = lambda name, data: data[::-1] if name == op else data
    with pytest.raises(CaseError, match="the answer"):
        run(device, probes=probes)


LOADING = {
    "images": [102],
    "step": "HOST_WRITE first (CLEAR 102) > OK",
    "probes": ["@1 SEALED (LOAD_MODULE 1 6 1 image=102) #1 by=1.1.1 >> OK"],
}


def test_a_module_is_asked_for_once_and_sent_whole():
    device, memory = ScriptedDevice(), {}
    for _ in range(2):
        run(device, memory=memory, **LOADING)
    assert [each["name"] for each in device.requests if each["op"] == "module"] == ["kernels"]
    assert device.host == MODULE
    command, _ = device.commands[-1]
    assert (command["size"], command["module"]) == (len(MODULE), 4095)


@pytest.mark.parametrize(
    ("attribute", "value", "cause"),
    [("module", b"", "is empty"), ("summary", {"fresh_count": 1}, "the answer")],
)
def test_an_empty_module_or_a_count_of_part_of_a_run_fails(attribute, value, cause):
    device = ScriptedDevice()
    setattr(device, attribute, value)
    with pytest.raises(CaseError, match=cause):
        run(device, **LOADING)


def test_a_launch_needs_every_dimension_and_the_quotes_base():
    device = ScriptedDevice()
    launch = "@1 SEALED (LAUNCH 0 move 0 2 1) #1 by=1.1.1 >> OK"
    run(device, cells="wide", path=CASE["path"][:2], step=launch)
    ((command, tail),) = device.commands
    assert tail == b"move" + struct.pack("<3Q", BASE, BASE + 4096, 2048)
    sizes = struct.unpack("<6I", command["grid"] + command["block"])
    assert min(sizes) > 1
    assert math.prod(sizes) == 2048


FIND = "@1 SEALED (FIND_KERNEL 0 move) #1 by=1.1.1 >> OK"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("threads", 63),
        ("shared_bytes", 2**32 - 1),
        ("least_argument_bytes", 25),
        ("most_argument_bytes", 23),
        ("most_argument_bytes", 4097),
    ],
)
def test_limits_that_do_not_fit_the_suites_kernel_fail(name, value):
    device = ScriptedDevice()
    run(device, step=FIND)
    device.limits = LIMITS | {name: value}
    with pytest.raises(CaseError, match=name):
        run(device, step=FIND)


@pytest.mark.parametrize(
    ("flaws", "least", "threads_shared_arguments"),
    [
        ("most-threads", 20, (96, 0, 24)),
        ("most-threads,past-limit", 20, (97, 0, 24)),
        ("most-shared", 20, (64, 7, 24)),
        ("most-shared,past-limit", 20, (64, 8, 24)),
        ("most-arguments", 20, (64, 0, 32)),
        ("most-arguments,past-limit", 20, (64, 0, 33)),
        ("least-arguments,past-limit", 20, (64, 0, 19)),
        ("least-arguments,past-limit", 0, (64, 0, 33)),
    ],
)
def test_a_launch_takes_its_limits_from_the_device(flaws, least, threads_shared_arguments):
    device = ScriptedDevice()
    device.limits = LIMITS | {"least_argument_bytes": least}
    launch = f"@1 SEALED (LAUNCH 0 move 0 2 1 flaws={flaws}) #2 by=1.1.1 >> OK"
    run(device, step=FIND, probes=[launch])
    command, tail = device.commands[-1]
    threads = math.prod(struct.unpack("<3I", command["block"]))
    assert (threads, command["shared_bytes"], len(tail) - len("move")) == threads_shared_arguments


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("FILL 7 4 1165", {"size": 19 + 4096 + 19, "value": 165}),
        ("FILL 6 2 0 flaws=high-bits", {"size": 4096, "value": 0xFFFFFF00}),
        ("COPY_WITHIN 0 3 1", {"to": 0, "from": 2 * 4096 - 19, "size": 19}),
    ],
)
def test_a_fill_or_a_copy_within_takes_the_middle_of_each_whole_page(text, fields):
    device = ScriptedDevice()
    run(device, step=f"@1 SEALED ({text}) #1 by=1.1.1 >> OK")
    assert device.commands[-1][0].items() >= fields.items()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("FILL 0 1 7", "not all one byte"),
        ("FILL 3 2 0", "not adjacent"),
        ("COPY_WITHIN 0 7 2", "differ in length"),
    ],
)
def test_a_fill_or_a_copy_within_that_has_no_bytes_on_a_device_is_not_sent(text, cause):
    with pytest.raises(ValueError, match=cause):
        run(ScriptedDevice(), step=f"@1 SEALED ({text}) #1 by=1.1.1 >> OK")


def test_an_adapters_refusal_fails():
    device = ScriptedDevice()
    device.call = lambda _: {"error": "BAD_REQUEST", "message": "no beads"}
    with pytest.raises(CaseError, match="no beads"):
        run(device)


def test_a_case_runs_the_steps_of_the_one_that_it_comes_after_but_not_its_probes():
    scene = parse_case(json.dumps(CASE | {"probes": ["MMIO_READ 0 1 > MMIO_DENIED"]}))
    fields = {"name": "device/next", "requirements": ["R"], "after": scene.name}
    line = json.dumps(fields | {"step": "@1 SEALED (READ 6 1) #2 by=1.1.1 >> OK 7"})
    session = Session(ScriptedDevice())
    run_case(parse_case(line, {scene.name: scene}), session)
    assert [step.title for step in session.steps[1:-1]] == [
        f"path: {text}" for text in (*CASE["path"], CASE["step"])
    ]


def test_a_number_among_the_probes_stands_for_a_list_of_the_scene():
    shared = [["MMIO_READ 0 1 > OK 7"], ["MMIO_READ 0 1 > OK 7", "MMIO_READ 1 1 > OK 0"]]
    scene = parse_case(json.dumps(CASE | {"shared_probes": shared}))

    def run_with(probes):
        fields = {"name": "device/next", "requirements": ["R"], "after": scene.name}
        line = json.dumps(fields | {"step": "MMIO_READ 0 1 > OK 7", "probes": probes})
        run_case(parse_case(line, {scene.name: scene}), Session(ScriptedDevice()))

    run_with([0])
    with pytest.raises(CaseError, match="the answer"):
        run_with([0, 1])


@pytest.mark.parametrize(
    ("attribute", "value", "title", "blamed"),
    [
        ("data", bytes(len(SEVEN)), "probe: MMIO_READ 0 1 > OK 7", ("B", "C")),
        ("quote", {"suites": 1}, "step: CH_CREATE 1 secure 2 3 > OK 1", ("A",)),
        ("register", 23, "step: RESET > OK", ("ERROR-REGISTER",)),
    ],
)
def test_a_walk_that_fails_names_its_step_and_only_its_requirements(
    attribute, value, title, blamed
):
    walk = [
        [[0], "RESET > OK"],
        [[1, 2], "MMIO_WRITE 0 7 > OK", "MMIO_READ 0 1 > OK 7"],
        [[0], "CH_CREATE 1 secure 2 3 > OK 1"],
    ]
    fields = {"name": "device/walk", "requirements": ["A", "B", "C", "ERROR-REGISTER"]}
    case = parse_case(json.dumps(fields | {"geometry": CASE["geometry"], "walk": walk}))
    device = ScriptedDevice()
    run_case(case, Session(device))
    setattr(device, attribute, value)
    session = Session(device)
    with pytest.raises(CaseError):
        run_case(case, session)
    assert (session.steps[-1].title, session.requirements) == (title, blamed)


def sent(step):
    """The bytes that the last step of the case submits."""
    device = ScriptedDevice()
    call = device.call
    device.call = lambda request: (
        call(request) if session.steps[-1].title.startswith("path") else {"reply": ""}
    )
    session = Session(device)
    with pytest.raises(CaseError):
        run_case(parse_case(json.dumps(CASE | {"step": f"{step} > OK"})), session)
    return bytes.fromhex(session.steps[-1].exchanges[0].request["message"])


@pytest.mark.parametrize(
    ("flaws", "expected"),
    [
        ("length-12,short", "0100 0300 0c000000 01000000"),
        ("length-12,size", "0100 0300 18000000 01000000"),
        ("length-3,no-header", "0100 03"),
        ("length-26,long", "0100 0300 1a000000 01000000 00000000 04000000 00000000 0000"),
        ("bit-59,size", "0100 0300 18000008 01000000 00000000 04000000 00000000"),
        ("value-256,version", "0001 0300 18000000 01000000 00000000 04000000 00000000"),
        ("unknown-opcode,value-7", "0100 0700 18000000 01000000 00000000 04000000 00000000"),
    ],
)
def test_a_numbered_flaw_says_exactly_where_the_damage_is(flaws, expected):
    assert sent(f"CH_PDE 1 0 2 flaws={flaws}") == bytes.fromhex(expected)


def test_a_bit_is_flipped_in_the_message_that_the_tag_was_made_for():
    message = sent("CH_DESTROY 1 flaws=bit-139 #1000002 by=1.1.1 nonce=2")
    assert LAYOUTS["ChDestroy"].unpack(message)[0]["counter"] == 2 + 2**11


def test_every_weak_key_has_small_order():
    assert len(set(WEAK_KEYS)) == 14
    for key in map(x25519.X25519PublicKey.from_public_bytes, WEAK_KEYS):
        with pytest.raises(ValueError, match="shared key"):
            x25519.X25519PrivateKey.generate().exchange(key)
