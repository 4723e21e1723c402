"""The moves of a device's walk: operations in the vectors' notation, and a few words."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from random import Random

from ...device.notation import Answer, Term, command_of, parse, show
from ...errors import CaseError
from ...geometry import BIG_PAGES
from ...session import Session
from ..game import Game, Move, Property, Tally
from . import properties as p
from .honest import Errand, Honest
from .hostile import ALTERATIONS, BAD_LAUNCHES
from .judge import MALFORMED, Judge
from .numbers import Number, renumbered, taken
from .operations import BOOTSTRAP

START, TOUR, RECLAIM = "START", "TOUR", "RECLAIM"
SETUPS = ("wide", "big", "code")  # the words that may follow START

# The judge knows what these do. Others, such as those that cut a cell short, would mislead it.
_FLAWS = {*MALFORMED, *ALTERATIONS, *BAD_LAUNCHES, "no-suite", "weak-key", "high-bits"}
_MAX_CELLS = 100
_LOOKS = ("READ", "MMIO_READ", "HOST_READ", "ERROR_REGISTER", "GET_CERTIFICATES", "FIND_KERNEL")
_parse = functools.lru_cache(maxsize=4096)(parse)  # shrinking plays the same moves many times


def _words(move: Move) -> list[str]:
    """Those after START, if it is that."""
    return move.split()[1:] if _starts(move) else []


def _starts(move: Move) -> bool:
    return isinstance(move, str) and move.split()[:1] == [START]


def _operation(move: Move) -> Term:
    try:
        operation = term = _parse(move)
    except (ValueError, TypeError, AttributeError):
        raise CaseError(f"{move!r} is no move") from None
    while term:
        unknown = term.get("flaws", set()) - _FLAWS
        # An MMIO access with this flaw is refused, so no cell is cut short.
        if term.get("op", "").startswith("MMIO_") and (term.get("address"), term.get("size")) == (
            3,
            2,
        ):
            unknown -= {"one-byte"}
        if unknown or not 0 <= term.get("size", 0) <= _MAX_CELLS or term.get("image"):
            raise CaseError(f"{move!r} has a flaw, a size or an image that cannot be judged")
        term = term.get("message") or term.get("inner") or term.get("chunk", {})
    return operation


class DeviceGame(Game):
    def __init__(self, session: Session, tally: Tally) -> None:
        super().__init__(session, tally)
        self._judge: Judge | None = None
        self._op = "RESET"  # the last that was performed
        self._taken: dict[int, Number | None] = {}  # by the position of the move
        self._contexts: dict[int, int] = {}  # the last that each channel has been in
        self._groups: dict[int | None, set[int]] = defaultdict(set, {None: set()})

    @property
    def judge(self) -> Judge:
        if self._judge is None:
            raise CaseError(f"the first move must be {START}")
        return self._judge

    def play(self, move: Move) -> None:
        self.moves.append(move)
        if _starts(move):
            self._start(move, _words(move))
        elif move == TOUR:
            big = BIG_PAGES in self.session.hello.features
            self._start(TOUR, ["code", "big"] if big else ["code"])
            self._serve(TOUR, self._honest().tour(), p.PROGRESS)
        elif move == RECLAIM:
            self._serve(RECLAIM, self._honest().reclaim(), p.RECLAIMABLE)
        elif answer := self._perform(move, operation := _operation(move)):
            self._note(len(self.moves) - 1, operation, answer)
        else:
            self.moves.pop()

    def _note(self, position: int, operation: Term, answer: Answer) -> None:
        self._taken[position] = taken(operation, answer, self.judge.ledger)
        command = command_of(operation)
        if answer.status != "OK" or command["op"] in _LOOKS:
            self._groups[None].add(position)
        channel = ({"channel": operation.get("carrier", BOOTSTRAP)} | command)["channel"]
        if found := self.judge.ledger.channel.get(channel):
            self._contexts[channel] = found["context"] or self._contexts.get(channel, 0)
            if self._contexts[channel]:
                self._groups[self._contexts[channel]].add(position)

    def groups(self) -> Iterator[Collection[int]]:
        """The moves that were refused or only looked, and then those of each context."""
        return filter(None, self._groups.values())

    def _start(self, title: str, words: Sequence[str]) -> None:
        setup = {word: word in words for word in SETUPS}
        if not set(words) <= setup.keys() or (setup["wide"] and setup["code"]):
            raise CaseError(f"{title!r} is no move: {START} takes big, and either wide or code")
        self.session.step(title)
        self._op = "RESET"
        self._judge = Judge(self.session, self.tally, **setup)
        self._judge.start()

    def _honest(self) -> Honest:
        return Honest(self.judge.ledger, Random(0))

    def _perform(self, title: str, operation: Term) -> Answer | None:
        self.session.step(title)
        self._op = command_of(operation)["op"]
        if not (answer := self.judge.perform(operation)):
            self.session.steps.pop()
        return answer

    def _serve(self, word: str, errand: Errand, wanted: Property) -> None:
        """None of the operations may be refused."""
        for operation in errand:
            if self.judge.halted:
                return
            text = show(operation)
            if answer := self._perform(f"{word}: {text}", operation):
                refusal = f"an honest driver's {text} was refused with {answer.status}"
                self.tally.require(wanted, answer.status == "OK", refusal)

    def at_stake(self) -> str:
        return p.OF_OPERATION.get(self._op, self._op.replace("_", "-"))

    @staticmethod
    def features(moves: Sequence[Move]) -> list[str]:
        return [BIG_PAGES] if any("big" in _words(move) for move in moves) else []

    def without(self, cut: Collection[int]) -> list[Move]:
        kept: list[Move] = []
        gone: list[Number] = []  # the last first, so that each is still in its own terms
        for position, move in enumerate(self.moves):
            if _starts(move):
                gone = []
            if position not in cut:
                if gone and move not in (TOUR, RECLAIM):
                    move = show(functools.reduce(renumbered, gone, _parse(move)))  # noqa: PLW2901
                kept.append(move)
            elif number := self._taken.get(position):
                gone.insert(0, number)
        return kept

    @staticmethod
    def simpler(move: Move) -> Iterator[Move]:
        for word in (words := _words(move)):
            yield " ".join([START, *(other for other in words if other != word)])
