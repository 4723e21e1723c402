"""The state machine that draws a runtime's walks."""

from collections.abc import Callable

from hypothesis.stateful import initialize, rule

from ...device.contents import FILLED
from ..search import DICE, Machine
from .attacks import ATTACKS
from .game import SIZES, RuntimeGame
from .program import DEFAULT_STREAM, STREAMS

# Two buffers of each size, so that each has a twin to be copied to.
_SIZES = dict(zip("abcdef", (size for size in SIZES for _ in range(2)), strict=True))
_TWINS = dict(zip("abcdef", "badcfe", strict=True))
_HOSTILITY = (0, 0.05, 0.25, 0.1)  # of the walks in turn: the share of calls that are attacked
_TOUR = (
    "open; stream 2; load short; malloc a short; malloc b short; malloc e long; read a; "
    "write e 11; @2 read e; write a 12; launch b a; measure b; @2 fill a 1005; follow 1 2; "
    "copy b a; read b; search; sync 2; unload; free e; trim; destroy 2; close"
)


class RuntimeMachine(Machine[RuntimeGame]):
    OPENING = tuple(_TOUR.split("; "))
    RULES = 24
    STEPS = 5000

    def _call(self, text: str, stream: int | None = None) -> None:
        attacks = ATTACKS.get(text.split(maxsplit=1)[0], ())
        if attacks and self.chance(_HOSTILITY[self.number % len(_HOSTILITY)]):
            text += f" ! {self.random.choice(attacks)}"
        self.play(f"@{stream} {text}" if stream else text)

    def _open(self) -> None:
        options = (option for option in (" driver=early", " pages=small") if self.chance(0.3))
        self._call("open" + "".join(options))

    def _buffer(self, name: str = "") -> str:
        """One that can be used. Long ones take long, so they are fewer."""
        program = self.game.program
        name = name or self.random.choices(list(_SIZES), [4, 4, 3, 3, 1, 1])[0]
        if name not in program.usable():
            self._call(f"free {name}")
            self._call(f"malloc {name} {_SIZES[name]}")
        return name

    def _stream(self) -> int:
        stream = self.random.choice(STREAMS)
        self._call(f"stream {stream}")
        return stream

    def _use(self, call: str, *names: str, value: object = "") -> None:
        """On some stream, which first follows or waits for the one that uses the buffers."""
        program, stream = self.game.program, None if self.chance(0.3) else self._stream()
        own = stream or DEFAULT_STREAM
        for name in filter(program.buffers.__contains__, names):
            if (behind := program.buffers[name].behind) and own not in behind:
                self._call(f"{'sync' if self.chance(0.3) else f'follow {own}'} {min(behind)}")
        self._call(" ".join([call, *names, str(value)]).strip(), stream)

    def _follow(self, dice: bytes, *choices: Callable[[], None]) -> None:
        self.throw(dice)
        if not self.game.program.is_open or self._has_given_up():
            self.finish()
            self._open()
        self.random.choice(choices)()

    def _has_given_up(self) -> bool:
        """A runtime may fail every call after one forgery, and the walk would learn no more."""
        return not any(step.title.endswith("> OK") for step in self.game.session.steps[-4:])

    def _write(self) -> None:
        if self.chance(0.6):
            self._use("write", self._buffer(), value=self.random.randint(1, 99))
        else:
            self._use("fill", self._buffer(), value=FILLED + self.random.randint(1, 99))

    def _look(self) -> None:
        if self.chance(0.7):
            self._use("read", self._buffer())
        else:
            self._call(f"measure {self._buffer()}")

    def _move(self) -> None:
        source, call = self._buffer(), self.random.choice(("copy", "launch"))
        if call == "launch":
            self._call(f"load {self.random.choice(SIZES[:2])}")
        self._use(call, self._buffer(_TWINS[source]), source)

    def _release(self) -> None:
        name = self.random.choice(list(self.game.program.buffers) or "a")
        stream = self.random.choice(STREAMS)
        calls = [f"free {name}", f"free {name}", f"destroy {stream}", f"sync {stream}", "unload"]
        self._call(self.random.choice(calls))
        if self.chance(0.5):
            self._call("trim")

    @initialize(dice=DICE)
    def begin(self, dice: bytes) -> None:
        self.throw(dice)
        self._open()

    @rule(dice=DICE)
    def anything(self, dice: bytes) -> None:
        self._follow(dice, self._write, self._look, self._move, self._release)

    @rule(dice=DICE)
    def compute(self, dice: bytes) -> None:
        self._follow(dice, self._write, self._look, self._move)

    @rule(dice=DICE)
    def release(self, dice: bytes) -> None:
        self._follow(dice, self._write, self._release)

    def finish(self) -> None:
        program = self.game.program
        if self.chance(0.7):  # or else the context closes with work still queued
            for stream in sorted(program.streams):
                self.play(f"sync {stream}")
            for name in program.usable():
                self.play(f"measure {name}")
        if self.chance(0.1):
            self.play("search")
        self.play("close")


MACHINE = RuntimeMachine
