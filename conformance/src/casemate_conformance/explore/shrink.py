"""Makes a failed walk short.

Hypothesis's own shrinker works on what was drawn, where taking out a step changes the meaning of
all that follow. This one works on the moves of the case file. It can also stop at a deadline, and
it believes a failure only on an adapter that has just started, as a replay will have it.
"""

import contextlib
import itertools
import time
from collections.abc import Collection, Sequence

from ..adapter import AdapterError
from .game import Move, Tally
from .trial import Failure, Subject, attempt

_MOST_FOR_PAIRS = 30  # moves
_LEAST_PATIENCE = 0.5  # seconds


class _TimeUpError(Exception):
    pass


class Shrinker:
    def __init__(self, subject: Subject, failure: Failure, seconds: float) -> None:
        self.best = failure
        self._subject = subject
        self._deadline = time.monotonic() + seconds
        self._timeout = subject.connection.timeout
        if failure.stalled:  # to wait that long in each trial would leave no time for more
            self._timeout = min(self._timeout, max(_LEAST_PATIENCE, 4 * subject.slowest))
        self._healthy = False  # the last trial passed, so the adapter can take another

    def shrink(self, walks: Sequence[Sequence[Move]]) -> bool:
        """`walks` are the adapter's last ones. Returns whether the failure came again."""
        if not self._reproduce(walks):
            return False
        reproduced = self.best
        with contextlib.suppress(_TimeUpError):
            while self._cut_groups() | self._cut_runs() | self._simplify() or self._cut_pairs():
                pass
        full = self._subject.connection.timeout
        if self._timeout < full:  # what seemed to hang may only have been slow
            self._timeout = full
            if not self._fails_afresh(self.best.game.moves):
                self.best = reproduced
        return True

    def _reproduce(self, walks: Sequence[Sequence[Move]]) -> bool:
        """What an earlier walk left in the adapter may be a part of the cause."""
        count = 1
        while not self._fails_afresh([move for walk in walks[-count:] for move in walk]):
            if count >= len(walks) or (count > 1 and time.monotonic() > self._deadline):
                return False
            count *= 4
        return True

    def _cut_groups(self) -> bool:
        before, tried = len(self.best.game.moves), 0
        while group := next(itertools.islice(self.best.game.groups(), tried, None), None):
            tried += not self._cut(group)
        return len(self.best.game.moves) < before

    def _cut_runs(self) -> bool:
        before = length = len(self.best.game.moves)
        while length := length // 2:
            end = len(self.best.game.moves) - 1  # the last move is the one that fails
            while end > 0:
                start = max(0, end - length)
                self._cut(range(start, end))
                end = min(start, len(self.best.game.moves) - 1)
        return len(self.best.game.moves) < before

    def _cut_pairs(self) -> bool:
        """Such as a map and its unmap, of which neither can go alone."""
        length = len(self.best.game.moves)
        pairs = itertools.combinations(range(length - 1), 2)
        return length <= _MOST_FOR_PAIRS and any(map(self._cut, pairs))

    def _cut(self, positions: Collection[int]) -> bool:
        kept = self.best.game.without(positions)
        return len(kept) < len(self.best.game.moves) and self._try(kept)

    def _simplify(self) -> bool:
        progress, position = False, 0
        while position < len(moves := self.best.game.moves):
            simpler = self.best.game.simpler(moves[position])
            if any(self._try([*moves[:position], m, *moves[position + 1 :]]) for m in simpler):
                progress = True
            else:
                position += 1
        return progress

    def _try(self, moves: Sequence[Move]) -> bool:
        """Most trials pass, and those need not pay for a start of the adapter."""
        if time.monotonic() > self._deadline:
            raise _TimeUpError
        if self._healthy and not self._play(moves):
            return False
        return self._fails_afresh(moves)

    def _fails_afresh(self, moves: Sequence[Move]) -> bool:
        try:
            self._subject.restart(self._timeout)
        except AdapterError:
            self._healthy = False
            return False
        failure = self._play(moves)
        self.best = failure or self.best
        return failure is not None

    def _play(self, moves: Sequence[Move]) -> Failure | None:
        """A failure of another kind is none."""
        failure = attempt(type(self.best.game)(self._subject.session(), Tally()), moves)
        self._healthy = not (failure and isinstance(failure.error, AdapterError))
        return failure if failure and failure.is_like(self.best) else None
