"""A case file may have been edited. Its moves are played, passed over or named as wrong."""

import pytest

from casemate_conformance.cases import Case
from casemate_conformance.errors import CaseError
from casemate_conformance.explore import run_case
from casemate_conformance.explore.game import Tally
from casemate_conformance.explore.runtime.attacks import ATTACKS, UNSIGNED
from casemate_conformance.explore.runtime.game import RuntimeGame

NO_MOVES = {
    "device": ["", "START huge", "START wide code", "PEEK 1", "@1 READ 0 1 flaws=at-limit", 7, {}],
    "runtime": ["", "peek a", "malloc a huge", "read a ! SUMMARY lost=1", "fill a 5", None],
    "cipher": [
        "split",
        {},
        {"check": "split", "mode": "xts"},
        {"check": "split", "colour": 1},
        {"check": "batch", "sizes": []},
        {"check": "batch", "sizes": [2**40]},
        {"check": "forge", "at": True},
    ],
}


def replay(session, profile, moves):
    run_case(Case(f"{profile}/explore/edited", (), (), {"moves": moves}), session)


@pytest.mark.parametrize(
    ("profile", "move"), [(profile, move) for profile, moves in NO_MOVES.items() for move in moves]
)
def test_what_is_no_move_is_named(session, profile, move):
    with pytest.raises(CaseError, match=r"is no move|cannot be judged"):
        replay(session, profile, [move])


@pytest.mark.parametrize(
    ("profile", "moves", "message"),
    [
        ("device", "START", "no list"),
        ("device", [], "none of the case's moves"),
        ("device", ["MMIO_BIND 0 0"], "first move must be START"),
        ("runtime", ["read a"], "none of the case's moves"),
    ],
)
def test_a_case_that_plays_nothing_does_not_pass(session, profile, moves, message):
    with pytest.raises(CaseError, match=message):
        replay(session, profile, moves)


def test_an_application_makes_no_mistake_and_no_race(session):
    game = RuntimeGame(session, Tally())
    barred = ["read b", "@3 read a", "read a", "copy a a", "unload", "destroy 1", "malloc a short"]
    before, after = ["open", "stream 2", "malloc a short", "@2 write a 7"], ["follow 1 2", "read a"]
    for move in (*before, *barred, *after):
        game.play(move)
    assert game.moves == [*before, *after]
    assert game.tally.checked["TrueReads"] == 1


@pytest.mark.parametrize("call", ["measure a", "read a", "write a 7"])
def test_each_attack_on_a_call_is_a_forgery(session, call):
    for attack in set(ATTACKS[call.split()[0]]):
        assert not attack.startswith(UNSIGNED)
        game = RuntimeGame(session, Tally())
        for move in ("open", "malloc a long", f"{call} ! {attack}"):
            game.play(move)
        assert game.tally.checked["ForgeryNoticed"] == 1
