"""Runs a profile's state machine until a walk fails or the budget is spent."""

import itertools
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from random import Random
from typing import ClassVar, Generic, NoReturn, TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from .game import Game, Move, Tally
from .trial import Failure, attempt

# What a rule does may depend on the adapter's answers, but what Hypothesis draws must not. So such
# a rule draws dice, and takes its choices from them.
DICE = st.binary(min_size=8, max_size=8)

_WALKS_KEPT = 256
_BATCH = 500  # walks, after which Hypothesis starts anew, since it remembers all that it has drawn
_PROGRESS_SECONDS = 5

G = TypeVar("G", bound=Game)


class _Stop(BaseException):
    """Hypothesis lets it through, where it would run a failed example again."""


class Search(Generic[G]):
    def __init__(
        self, new_game: Callable[[Tally], G], seed: int, steps: float, seconds: float
    ) -> None:
        self.seed = seed
        self.tally = Tally()
        self.walks = 0
        self.history: deque[list[Move]] = deque(maxlen=_WALKS_KEPT)  # the moves of the last ones
        self.failure: Failure | None = None
        self._new_game = new_game
        self._steps = steps
        self._stopped = False
        self._shown = time.monotonic()
        self._deadline = self._shown + seconds

    def run(self, machine: "type[Machine[G]]") -> None:
        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),  # not the one that $CI picks
            database=None,
            deadline=None,
            max_examples=_BATCH,
            phases=[hypothesis.Phase.generate],
            stateful_step_count=machine.RULES,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )

        def new_machine() -> Machine[G]:
            if self.tally.steps >= self._steps or time.monotonic() >= self._deadline:
                self._stop()
            return machine(self)

        with tempfile.TemporaryDirectory() as home:
            set_hypothesis_home_dir(home)  # it writes caches even with no database
            try:
                game = self.new_walk()
                for move in machine.OPENING:
                    self.play(game, move)
                for batch in itertools.count():
                    seeded = hypothesis.seed(f"{self.seed} {batch}")(new_machine)
                    run_state_machine_as_test(seeded, settings=settings)  # type: ignore[arg-type]
            except (_Stop, Flaky):  # it takes a stop among draws that it has made before for this
                if not self._stopped:
                    raise
            finally:
                set_hypothesis_home_dir(None)

    def new_walk(self) -> G:
        game = self._new_game(self.tally)
        self.walks += 1
        self.history.append(game.moves)
        if time.monotonic() > self._shown + _PROGRESS_SECONDS and sys.stderr.isatty():
            self._shown = time.monotonic()
            print(f"  {self.walks} walks, {self.tally.steps} steps so far", file=sys.stderr)
        return game

    def play(self, game: G, move: Move) -> None:
        self.failure = attempt(game, [move])
        if self.failure:
            self._stop()

    def _stop(self) -> NoReturn:
        self._stopped = True
        raise _Stop


class Machine(RuleBasedStateMachine, Generic[G]):
    """One walk. Its rules call `play`."""

    OPENING: ClassVar[Sequence[Move]]  # a fixed first walk, which only a working adapter passes
    RULES: ClassVar[int]  # in a walk
    STEPS: ClassVar[int]  # in a run, by default

    def __init__(self, search: Search[G]) -> None:
        super().__init__()
        self._search = search
        self.game = search.new_walk()
        self.number = search.walks
        # Hypothesis often draws much the same again. That must not cost a whole walk for nothing.
        self.random = Random(f"{search.seed} {self.number}")

    def throw(self, dice: bytes) -> None:
        self.random.seed(dice + self.random.randbytes(len(dice)))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def play(self, move: Move) -> None:
        self._search.play(self.game, move)

    def finish(self) -> None:
        """The last moves of a walk that has not failed."""

    def teardown(self) -> None:
        # Hypothesis also comes here on its way out of a failure or an interrupt.
        if not isinstance(sys.exception(), _Stop | KeyboardInterrupt | Exception):
            self.finish()
