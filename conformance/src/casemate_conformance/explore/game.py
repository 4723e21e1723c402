"""What the profiles' explorations have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import CaseError, Difference
from ..session import Session

Move = Any  # a JSON value, in the profile's own form


@dataclass(frozen=True)
class Property:
    name: str
    requirements: str = ""  # their IDs, with spaces between. None: those of the move.


ANSWERS = Property("Answers")  # a crash, a hang or a reply that is out of form breaks it


class ViolationError(CaseError):
    def __init__(self, broken: Property, what: str, difference: Difference | None = None) -> None:
        super().__init__(f"{broken.name} is violated: {what}", difference)
        self.broken = broken


@dataclass
class Tally:
    """What the walks reached, which tells how much a clean result is worth."""

    accepted: Counter[str] = field(default_factory=Counter)  # steps, by operation
    refused: Counter[str] = field(default_factory=Counter)  # steps, by status
    checked: Counter[str] = field(default_factory=Counter)  # by property

    @property
    def steps(self) -> int:
        return self.accepted.total() + self.refused.total()

    def require(self, wanted: Property, holds: object, otherwise: str) -> None:
        self.checked[wanted.name] += 1
        if not holds:
            raise ViolationError(wanted, otherwise)

    def same(self, wanted: Property, what: str, expected: object, actual: object) -> None:
        self.checked[wanted.name] += 1
        if expected != actual:
            raise ViolationError(wanted, f"{what} differs", Difference(expected, actual))


class Game(ABC):
    """Plays moves on an adapter. No list of moves may fail on one that conforms."""

    def __init__(self, session: Session, tally: Tally) -> None:
        self.session = session
        self.tally = tally
        self.moves: list[Move] = []  # those played so far, the one that failed included

    @abstractmethod
    def play(self, move: Move) -> None:
        """Raises CaseError if a property is broken, or if it is no move."""

    @abstractmethod
    def at_stake(self) -> str:
        """The requirements of the last move, for a failure whose property names none."""

    @staticmethod
    @abstractmethod
    def features(moves: Sequence[Move]) -> list[str]:
        """The optional features that these moves need."""

    def without(self, cut: Collection[int]) -> list[Move]:
        """The moves that were played, less those at these positions."""
        return [move for position, move in enumerate(self.moves) if position not in cut]

    def groups(self) -> Iterator[Collection[int]]:
        """The positions of moves that are likely to go together, if they can go at all."""
        return iter(())

    @staticmethod
    @abstractmethod
    def simpler(move: Move) -> Iterator[Move]:
        """Simpler moves that might do in its place. To go on simplifying must come to an end."""
