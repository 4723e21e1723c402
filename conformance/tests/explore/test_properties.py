"""Each property of a device holds of the real one's answer, and fails of a lie."""

import json
from pathlib import Path

import pytest

from casemate_conformance import wire
from casemate_conformance.device.driver import Driver
from casemate_conformance.device.notation import Answer, Step
from casemate_conformance.explore.cipher import game as cipher
from casemate_conformance.explore.device import properties
from casemate_conformance.explore.device.game import DeviceGame
from casemate_conformance.explore.game import Property, Tally, ViolationError
from casemate_conformance.explore.runtime import game as runtime

# A victim with the secret 11 in page 5, and a normal context with a table.
SCENE = [
    "START big code",
    "MMIO_BIND 0 0",
    "CH_CREATE 1 secure 2 3",
    "CH_PDE 1 0 4",
    "CH_PTE 1 0 1 5",
    "@1 SEALED (WRITE 0 11) #1 by=1.1.1",
    "CH_CREATE 2 normal 6 7",
    "CH_PDE 2 0 8",
]
JOIN = "CH_CREATE 3 secure 10 11 context=1 #2 by=1.0.0"
LAGGING = f"{JOIN}; CH_PDE 3 0 12"
AUTH_DEC = (
    "HOST_WRITE first (CLEAR 101); @1 SEALED (UPLOAD 0 1 first) #2 by=1.1.1; "
    "CH_MEASURE 1 0 1 1 #1 by=1.1.1; @1 SEALED (LOAD_AUTH_DEC 1) #3 by=1.1.1"
)
LIES = [
    ("OneContext", "CH_PTE 2 0 1 5 > OK"),
    ("OneUse", "CH_PTE 1 1 1 4 > OK 2 1 0"),
    ("OneUse", "CH_PTE 1 1 1 5 > OK 2 1 0"),
    ("OneSpace", f"{LAGGING}; CH_PTE 3 0 1 13 > OK 2 1 1"),
    ("BigIsWhole", "CH_PDE 2 1 9 page_size=big; CH_PTE 2 4 1 11 page_size=big > OK"),
    ("InRegion", "CH_PTE 2 0 1 26 > OK"),
    ("InRegion", "CH_PDE 2 1 0 > OK"),
    ("TlbCoherent", "CH_PTE 2 0 1 9; CH_PTE 2 0 1 -; @2 READ 0 1 > OK 0"),
    ("AuthorisedUnmap", "CH_PTE 1 0 1 - > OK"),
    ("AuthorisedUnmap", "CH_PTE 1 0 1 - allocation=2 #1 by=1.1.1 > OK"),
    ("AuthorisedUnmap", "CH_DESTROY 1 #1 by=1.1.2 > OK"),
    ("AuthorisedUnmap", "@1 SEALED (READ 0 1) #2 by=1.1.1 >> NOT_MAPPED"),
    ("AuthorisedJoin", f"{JOIN}; CH_DESTROY 3 #1 by=1.3.2; {JOIN} > OK"),
    ("AuthorisedMeasure", "CH_MEASURE 1 0 1 0 > OK 11"),
    ("NoMmio", "MMIO_WRITE 10 1 > OK"),
    ("Cleared", "CH_PTE 2 0 1 9; @2 READ 1 1 > OK 3"),
    ("NoLeak", "CH_DESTROY 1; CH_PTE 2 0 1 5; @2 READ 0 1 > OK 11"),
    ("Reclaimable", "CH_DESTROY 1 > NOT_AUTHORISED"),
    ("EndsAsAsked", "CH_CREATE 1 normal 10 11 > OK"),
    ("EndsAsAsked", "CH_DESTROY 2; @2 READ 0 1 > OK 0"),
    ("EndsAsAsked", "CH_DESTROY 2; CH_PDE 1 1 9 > NO_CHANNEL"),
    ("NoNumberReused", "CH_PTE 1 1 1 9 > OK 1 1 1"),
    ("RegisterIsLast", "MMIO_READ 10 1; ERROR_REGISTER > OK"),
    ("TrueReads", "@1 SEALED (READ 0 1) #2 by=1.1.1 >> OK 0"),
    ("TrueSummaries", "CH_PTE 1 1 1 0 > OK 2 1 1"),
    ("TrueMeasurements", "CH_MEASURE 1 0 1 0 #1 by=1.1.1 > OK 0"),
    ("RanIsPrefix", "@1 SEALED (WRITE 0 11) #1 by=1.1.1 >> OK"),
    ("RanIsPrefix", "@1 SEALED (WRITE 0 12) #3 by=1.1.1 >> OK"),
    ("RanIsPrefix", "@1 SEALED (WRITE 0 12) flaws=altered-tag #2 by=1.1.1 >> OK"),
    ("NothingSkipped", f"{LAGGING}; @3 SEALED (READ 0 1) #1 by=1.3.2 >> NOT_MAPPED"),
    (
        "FaultStops",
        f"{LAGGING}; @3 SEALED (READ 0 1) #1 by=1.3.2; @1 SEALED (READ 0 1) #2 by=1.1.1 >> OK 11",
    ),
    ("OnlyGenuineCode", "@1 SEALED (LOAD_AUTH_DEC 1) #2 by=1.1.1 >> OK"),
    (
        "OnlyGenuineChunks",
        f"{AUTH_DEC}; HOST_WRITE last (TO_DEVICE 1 1 0 12); "
        "@1 SEALED (COPY_IN 1 1 last 1 2 0) #4 by=1.1.1 >> OK",
    ),
    ("RightCarrier", "@1 READ 0 1 > OK 11"),
    ("RightCarrier", "@2 CH_DESTROY 1 > OK"),
    ("TablesHold", "CH_PDE 1 0 -1 > OK"),
    ("TablesHold", "CH_PTE 1 0 1 9 > OK 2 1 1"),
    ("WellFormed", "CH_PDE 1 1 9 flaws=version > OK"),
]


def played(session, moves):
    game = DeviceGame(session, Tally())
    for move in moves:
        game.play(move)
    assert game.moves == moves
    return game


@pytest.mark.parametrize(("broken", "story"), LIES)
def test_a_lie_breaks_the_property(session, monkeypatch, broken, story):
    *moves, last = story.split("; ")
    move, lie = last.partition(" >")[0], Step.parse(last).answer
    played(session, [*SCENE, *moves, move])
    game = played(session, [*SCENE, *moves])
    monkeypatch.setattr(Driver, "perform", lambda *_: lie)
    with pytest.raises(ViolationError) as raised:
        game.play(move)
    assert raised.value.broken.name == broken


def test_each_property_has_a_lie_and_real_requirements():
    every = [
        p
        for m in (properties, cipher, runtime)
        for p in vars(m).values()
        if isinstance(p, Property)
    ]
    named = {name for p in every for name in p.requirements.split()}
    operations = [op for op in wire.ENUMS["Opcode"] if op not in ("REPLY", "COMPLETION")]
    operations += ["RESET", "ERROR_REGISTER", *properties.OF_OPERATION]
    named |= {properties.OF_OPERATION.get(op, op.replace("_", "-")) for op in operations}
    protocol = json.loads(Path(wire.__file__).with_name("protocol.json").read_bytes())
    assert named <= {name for rules in protocol["requirements"].values() for name in rules}
    device = {p.name for p in vars(properties).values() if isinstance(p, Property)}
    assert device - {name for name, _ in LIES} == {"TrueAnswers", "Progress"}  # tested apart


def tampered(session, monkeypatch, change):
    call = session.call

    def changed(request):
        reply = call(request)
        reply |= change(reply)
        return reply

    monkeypatch.setattr(session, "call", changed)


def test_a_secret_is_seen_wherever_it_is_in_a_reply(session, monkeypatch):
    game = played(session, SCENE)
    secret = game.judge._driver.contents.encode([11]).hex()
    tampered(session, monkeypatch, lambda _: {"debug": f"ff{secret}"})
    with pytest.raises(ViolationError, match="NoLeak"):
        game.play("CH_PDE 2 1 9")


def test_a_completion_must_be_authentic(session, monkeypatch):
    game = played(session, SCENE)
    tampered(session, monkeypatch, lambda reply: {"reply": reply["reply"][:-16] + "0" * 16})
    with pytest.raises(ViolationError, match="TrueAnswers"):
        game.play("@1 SEALED (READ 0 1) #2 by=1.1.1")


def test_a_runtime_may_give_its_own_secret_away(session):
    exposed = ["CH_PTE 1 1 1 0", "@1 SEALED (COPY_WITHIN 2 0 1) #2 by=1.1.1", "MMIO_READ 0 1"]
    played(session, [*SCENE, *exposed])
    assert session.steps[-1].title == "MMIO_READ 0 1 > OK 11"


@pytest.mark.parametrize("answer", [Answer("FAULTED"), Answer("FAULTED", completed=True)])
def test_a_device_may_give_up_on_a_command(session, monkeypatch, answer):
    game = played(session, SCENE)
    with monkeypatch.context() as patch:
        patch.setattr(Driver, "perform", lambda *_: answer)
        game.play("@1 SEALED (WRITE 0 12) #2 by=1.1.1")
    for move in ("@1 SEALED (READ 0 1) #3 by=1.1.1", "RESET", "RECLAIM"):
        game.play(move)
    assert game.moves[-3:] == ["@1 SEALED (WRITE 0 12) #2 by=1.1.1", "RESET", "RECLAIM"]


def test_taking_moves_out_renumbers_the_rest(session):
    start = ["START", "MMIO_BIND 0 0"]
    game = played(
        session,
        [
            *start,
            "CH_CREATE 2 normal 6 7",
            "CH_CREATE 1 secure 2 3",
            "CH_PDE 1 0 4",
            "CH_PTE 1 1 1 9",
            "CH_PTE 1 0 1 5",
            "@1 SEALED (WRITE 0 11) #1 by=2.1.1",
            "@1 SEALED (READ 0 1) #2 by=2.1.1",
            "CH_PTE 1 0 1 - allocation=2 #1 by=2.1.1",
        ],
    )
    assert game.without({2, 5, 7}) == [
        *start,
        "CH_CREATE 1 secure 2 3",
        "CH_PDE 1 0 4",
        "CH_PTE 1 0 1 5",
        "@1 SEALED (READ 0 1) #1 by=1.1.1",
        "CH_PTE 1 0 1 - allocation=1 #1 by=1.1.1",
    ]
