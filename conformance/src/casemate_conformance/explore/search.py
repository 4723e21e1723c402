"""Runs a profile's state machine until a walk fails or the budget is spent."""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, NoReturn, TypeVar

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from .game import Game, Move, Tally
from .trial import Failure, attempt

G = TypeVar("G", bound=Game)


class _Stop(BaseException):
    """Hypothesis lets it through, where it would run a failed example again."""


class Search(Generic[G]):
    def __init__(
        self, new_game: Callable[[Tally], G], seed: int, steps: float, seconds: float
    ) -> None:
        self.seed = seed
        self.tally = Tally()
        self.walks: list[list[Move]] = []  # all that the adapter was given, in order
        self.failure: Failure | None = None
        self._new_game = new_game
        self._steps = steps
        self._stopped = False
        self._deadline = time.monotonic() + seconds

    def run(self, machine: "type[Machine[G]]") -> None:
        settings = hypothesis.settings(
            hypothesis.settings.get_profile("default"),  # not the one that $CI picks
            database=None,
            deadline=None,
            max_examples=10**9,
            phases=[hypothesis.Phase.generate],
            stateful_step_count=machine.RULES,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )

        @hypothesis.seed(self.seed)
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
                run_state_machine_as_test(new_machine, settings=settings)  # type: ignore[arg-type]
            except (_Stop, Flaky):  # it takes a stop among draws that it has made before for this
                if not self._stopped:
                    raise
            finally:
                set_hypothesis_home_dir(None)

    def new_walk(self) -> G:
        game = self._new_game(self.tally)
        self.walks.append(game.moves)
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

    def play(self, move: Move) -> None:
        self._search.play(self.game, move)

    def finish(self) -> None:
        """The last moves of a walk that has not failed."""

    def teardown(self) -> None:
        # Hypothesis also comes here on its way out of a failure or an interrupt.
        if not isinstance(sys.exception(), _Stop | KeyboardInterrupt | Exception):
            self.finish()
