"""The case that a failed walk becomes, and its replay."""

import re
from collections.abc import Sequence

from ..cases import Case
from ..errors import CaseError
from ..jsonlines import Object
from ..session import Session
from .cipher.game import CipherGame
from .device.game import DeviceGame
from .game import Game, Move, Property, Tally
from .runtime.game import RuntimeGame

GAMES: dict[str, type[Game]] = {"cipher": CipherGame, "device": DeviceGame, "runtime": RuntimeGame}


def make_case(profile: str, broken: Property, seed: int, moves: Sequence[Move]) -> Object:
    """It holds no answer: a replay checks all of the properties again."""
    words = re.sub(r"(?<=.)([A-Z])", r"-\1", broken.name).lower()
    return {
        "name": f"{profile}/explore/{words}/seed-{seed}",
        "judge": "explore",
        "requirements": broken.requirements.split(),
        "features": GAMES[profile].features(moves),
        "moves": list(moves),
    }


def run_case(case: Case, session: Session) -> None:
    moves = case.fields.get("moves")
    if not isinstance(moves, list):
        raise CaseError('the case has no list of "moves"')
    game = GAMES[case.profile](session, Tally())
    for move in moves:
        game.play(move)
    if not game.tally.steps:
        raise CaseError("none of the case's moves could be played")
