"""The state machine that draws a device's walks."""

from collections.abc import Callable, Sequence

from hypothesis.stateful import initialize, rule

from ...geometry import BIG_PAGES
from ..search import DICE, Machine
from .game import START, TOUR, DeviceGame
from .tactics import Tactics

_Family = Sequence[Callable[[Tactics], None]]
_CHANNELS = (
    Tactics.newcomer,
    Tactics.sibling,
    Tactics.dismiss,
    Tactics.revive,
    Tactics.make_channels,
)
_PAGES = (Tactics.allocate, Tactics.free, Tactics.change_tables, Tactics.map, Tactics.take_back)
_ENGINES = (Tactics.work, Tactics.work, Tactics.access, Tactics.use_code, Tactics.expose)
_MESSAGES = (Tactics.replay, Tactics.forge, Tactics.withhold, Tactics.pry, Tactics.reset)


class DeviceMachine(Machine[DeviceGame]):
    """Hypothesis leaves some rules out of each walk, so walks differ in what they dwell on."""

    OPENING = (TOUR,)
    RULES = 60
    STEPS = 25_000

    _tactics: Tactics | None = None

    def _follow(self, family: _Family, dice: bytes) -> None:
        assert self._tactics is not None
        self.throw(dice)
        self._tactics.keep_a_victim()
        self.random.choice(family)(self._tactics)

    @initialize(dice=DICE)
    def begin(self, dice: bytes) -> None:
        self.throw(dice)
        words = [START, *self.random.choice((["code"], ["code"], ["wide"], []))]
        if BIG_PAGES in self.game.session.hello.features:
            words += self.random.choice((["big"], []))
        self.play(" ".join(words))
        self._tactics = Tactics(self.game, self.play, self.random)
        self._tactics.begin()

    @rule(dice=DICE)
    def anything(self, dice: bytes) -> None:
        self._follow(_CHANNELS + _PAGES + _ENGINES + _MESSAGES, dice)

    @rule(dice=DICE)
    def channels(self, dice: bytes) -> None:
        self._follow(_CHANNELS, dice)

    @rule(dice=DICE)
    def pages(self, dice: bytes) -> None:
        self._follow(_PAGES, dice)

    @rule(dice=DICE)
    def engines(self, dice: bytes) -> None:
        self._follow(_ENGINES, dice)

    @rule(dice=DICE)
    def messages(self, dice: bytes) -> None:
        self._follow(_MESSAGES, dice)

    def finish(self) -> None:
        if self._tactics:
            self._tactics.end()


MACHINE = DeviceMachine
