"""The command line of `casemate-conform explore`."""

import argparse
import importlib
import math
import os
import secrets
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..cases import case_file
from ..connection import PROGRAM, add_connection_options, connection, option
from ..errors import CannotRunError
from ..jsonlines import Object, encode
from ..report.model import shell_command
from ..results import printable
from .game import Tally
from .replay import GAMES, make_case
from .shrink import Shrinker
from .trial import Failure, Subject

_SEEDS = 10**6  # that a run without --seed picks from
_SHOWN_STEPS = 40
_WIDTH = 100


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


_positive.__name__ = "positive number"  # as argparse shows it


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"{PROGRAM} explore",
        description="Drives an adapter with random, hostile walks, and checks properties of its "
        "answers. A walk that fails is shrunk to a case file.",
        epilog="Exit status: 0 if clean, 1 if a walk failed, 2 if it could not run.",
    )
    add_connection_options(parser)
    add = parser.add_argument
    add(
        "--profile",
        metavar="P",
        action="append",
        choices=GAMES,
        help=f"{', '.join(GAMES)}; may be repeated (default: all that the adapter declares)",
    )
    add("--seed", metavar="N", type=int, help="the same seed gives the same run (default: any)")
    add("--steps", metavar="N", type=_positive, help="start no walk after so many, in each profile")
    add("--seconds", metavar="S", type=_positive, help="start no walk after so long, likewise")
    add(
        "--shrink-seconds",
        metavar="S",
        type=_positive,
        default=60,
        help="for shrinking a failure (default: %(default)g)",
    )
    add("--out", metavar="FILE", type=Path, help="the case file (default: explore-SEED.jsonl)")
    return parser


def main(arguments: Sequence[str]) -> int:
    given = _parser().parse_args(arguments)
    try:
        importlib.import_module("hypothesis")
    except ImportError:
        raise CannotRunError("explore needs Hypothesis: pip install hypothesis") from None
    if given.seed is None:
        given.seed = secrets.randbelow(_SEEDS)
    given.out = given.out or Path(f"explore-{given.seed}.jsonl")
    folder = given.out.parent
    if given.out.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise CannotRunError(f"cannot write the case file {given.out}")
    with Subject(connection(given)) as subject:
        return _Run(subject, given).explore()


class _Run:
    def __init__(self, subject: Subject, given: argparse.Namespace) -> None:
        self._subject = subject
        self._given = given
        self._cases: dict[str, Object] = {}  # by profile
        self._passed = 0

    def explore(self) -> int:
        hello = self._subject.hello
        asked = self._given.profile or []
        profiles = hello.declared(
            [p for p in GAMES if p in (asked or GAMES)], all_needed=bool(asked)
        )
        device = printable(f"{hello.name} on {hello.hardware} ({hello.backend})")
        print(f"Exploring {device} with --seed {self._given.seed}", flush=True)
        for profile in profiles:
            if self._cases:  # shrinking has left the adapter in some state, or dead
                self._subject.restart(self._subject.connection.timeout)
            self._explore(profile)
        if self._cases:
            replay = [*self._subject.connection.rerun, *option("--cases", str(self._given.out))]
            print(f"Replay: {shell_command(replay)}")
        print(f"{self._passed} passed, {len(self._cases)} failed, 0 skipped", flush=True)
        return int(bool(self._cases))

    def _explore(self, profile: str) -> None:
        from .search import Search

        given, subject = self._given, self._subject
        machine = importlib.import_module(f".{profile}.machine", __package__).MACHINE
        steps = given.steps or (math.inf if given.seconds else machine.STEPS)
        seconds, game = given.seconds or math.inf, GAMES[profile]
        search = Search(lambda tally: game(subject.session(), tally), given.seed, steps, seconds)
        search.run(machine)
        self._passed += search.walks - bool(search.failure)
        print(_summary(profile, search.walks, search.tally), flush=True)
        if not search.failure:
            return
        print(f"A walk has failed at move {len(search.history[-1])}. Shrinking it.", flush=True)
        shrinker = Shrinker(subject, search.failure, given.shrink_seconds)
        try:
            again = shrinker.shrink([*search.history])
        finally:  # an interrupt must not lose the failure
            self._save(profile, shrinker.best)
        print(_explanation(self._cases[profile]["name"], shrinker.best))
        if not again:
            print("  It did not fail again on a new start of the adapter, so it is not shrunk.")

    def _save(self, profile: str, failure: Failure) -> None:
        self._cases[profile] = make_case(
            profile, failure.broken, self._given.seed, failure.game.moves
        )
        self._given.out.write_text(case_file(list(self._cases.values())), encoding="utf-8")
        print(f"Wrote {self._given.out}", flush=True)


def _summary(profile: str, walks: int, tally: Tally) -> str:
    def listed(title: str, counts: Counter[str]) -> list[str]:
        text = ", ".join(f"{name}~{count}" for name, count in sorted(counts.items()))
        lines = textwrap.wrap(
            text, _WIDTH, initial_indent=f"  {title:10}", subsequent_indent=" " * 12
        )
        return [printable(line.replace("~", " ")) for line in lines]

    head = f"{profile}: walks {walks}, steps {tally.steps}, accepted {tally.accepted.total()}"
    counts = {"accepted": tally.accepted, "refused": tally.refused, "checked": tally.checked}
    return "\n".join([head, *(line for item in counts.items() for line in listed(*item))])


def _explanation(name: str, failure: Failure) -> str:
    titles = [step.title for step in failure.game.session.steps]
    lines = [str(failure.error)]
    if difference := failure.error.difference:
        for title, value in (("expected:", difference.expected), ("actual:  ", difference.actual)):
            lines.append(f"{title} {printable(encode(value), _WIDTH)}")
    lines += [f"requirements: {failure.broken.requirements}", "steps:"]
    if len(titles) > _SHOWN_STEPS:
        lines.append(f"  ({len(titles) - _SHOWN_STEPS} earlier ones)")
    lines += [f"  {title}" for title in titles[-_SHOWN_STEPS:]]
    return "\n".join([f"FAILED {name}", *(f"  {printable(line)}" for line in lines)])
