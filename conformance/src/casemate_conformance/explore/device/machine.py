"""The state machine that draws a device's walks."""

from collections.abc import Callable, Sequence
from random import Random

from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from ...geometry import BIG_PAGES
from ..search import Machine, Search
from .game import START, TOUR, DeviceGame
from .tactics import Tactics

# What a tactic does depends on the device's answers, and what Hypothesis draws must not. So it
# draws a rule and its dice, and the tactics throw them.
_DICE = st.binary(min_size=8, max_size=8)

_Family = Sequence[Callable[[Tactics], None]]
_CHANNELS = (Tactics.newcomer, Tactics.sibling, Tactics.dismiss, Tactics.make_channels)
_PAGES = (Tactics.allocate, Tactics.free, Tactics.change_tables, Tactics.map, Tactics.take_back)
_ENGINES = (Tactics.work, Tactics.access, Tactics.use_code)
_MESSAGES = (Tactics.replay, Tactics.forge, Tactics.pry, Tactics.reset)


class DeviceMachine(Machine[DeviceGame]):
    """Hypothesis leaves some rules out of each walk, so walks differ in what they dwell on."""

    OPENING = (TOUR,)
    RULES = 60
    STEPS = 25_000

    def __init__(self, search: Search[DeviceGame]) -> None:
        super().__init__(search)
        # Hypothesis often draws much the same again. That must not cost a whole walk for nothing.
        self._random = Random(f"{search.seed} {len(search.walks)}")
        self._tactics: Tactics | None = None

    def _throw(self, dice: bytes) -> None:
        self._random.seed(dice + self._random.randbytes(len(dice)))

    def _follow(self, family: _Family, dice: bytes) -> None:
        assert self._tactics is not None
        self._throw(dice)
        self._tactics.keep_a_victim()
        self._random.choice(family)(self._tactics)

    @initialize(dice=_DICE)
    def begin(self, dice: bytes) -> None:
        self._throw(dice)
        words = [START, *self._random.choice((["code"], ["code"], ["wide"], []))]
        if BIG_PAGES in self.game.session.hello.features:
            words += self._random.choice((["big"], []))
        self.play(" ".join(words))
        self._tactics = Tactics(self.game, self.play, self._random)
        self._tactics.begin()

    @rule(dice=_DICE)
    def anything(self, dice: bytes) -> None:
        self._follow(_CHANNELS + _PAGES + _ENGINES + _MESSAGES, dice)

    @rule(dice=_DICE)
    def channels(self, dice: bytes) -> None:
        self._follow(_CHANNELS, dice)

    @rule(dice=_DICE)
    def pages(self, dice: bytes) -> None:
        self._follow(_PAGES, dice)

    @rule(dice=_DICE)
    def engines(self, dice: bytes) -> None:
        self._follow(_ENGINES, dice)

    @rule(dice=_DICE)
    def messages(self, dice: bytes) -> None:
        self._follow(_MESSAGES, dice)

    def finish(self) -> None:
        if self._tactics:
            self._tactics.end()


MACHINE = DeviceMachine
