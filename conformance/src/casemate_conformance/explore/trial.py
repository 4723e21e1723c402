"""Plays moves on an adapter, and says how they failed."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from .. import runner
from ..adapter import Adapter, AdapterError
from ..cases import Case
from ..connection import Connection
from ..errors import CaseError
from ..jsonlines import Object
from ..session import Session
from .game import ANSWERS, Game, Move, Property, ViolationError

_NO_CASE = Case("", (), (), {})  # a walk becomes one only once it has failed


@dataclass(frozen=True)
class Failure:
    game: Game  # its last move is the one that failed
    error: CaseError

    @property
    def broken(self) -> Property:
        broken = self.error.broken if isinstance(self.error, ViolationError) else ANSWERS
        return Property(broken.name, broken.requirements or self.game.at_stake())

    @property
    def stalled(self) -> bool:
        return isinstance(self.error, AdapterError) and self.error.stalled

    def is_like(self, other: "Failure") -> bool:
        same_kind = type(self.error) is type(other.error) and self.stalled == other.stalled
        return same_kind and self.broken.name == other.broken.name


def attempt(game: Game, moves: Iterable[Move]) -> Failure | None:
    def play(*_: object) -> None:
        for move in moves:
            game.play(move)

    error = runner.attempt(play, _NO_CASE, game.session)
    return Failure(game, error) if error else None


class Subject:
    """The adapter under test. It can be started afresh, and it is timed."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._memory: dict[str, bytes] = {}
        started = time.monotonic()
        self._adapter = Adapter(connection.adapter, connection.timeout)
        self.slowest = time.monotonic() - started  # of its start and its replies
        self.hello = self._adapter.hello

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._adapter.stop(gently=True)

    def session(self) -> Session:
        return Session(self, self.connection.trust_roots, self._memory)

    def restart(self, timeout: float) -> None:
        self._adapter.stop(gently=True)
        self._memory.clear()
        self._adapter = Adapter(self.connection.adapter, timeout)

    def call(self, request: Object) -> Object:
        started = time.monotonic()
        reply = self._adapter.call(request)
        self.slowest = max(self.slowest, time.monotonic() - started)
        return reply
