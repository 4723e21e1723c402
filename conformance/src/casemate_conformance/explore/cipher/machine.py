"""The state machine that draws a cipher's walks. Its state is the key, which stays for a while."""

from dataclasses import replace

from hypothesis.stateful import rule

from ..search import DICE, Machine
from .game import BLOCK, CHECKS, KEY_BYTES, MODES, PARTS, Check, CipherGame

_POWERS = range(7, 20)
_WEIGHTS = [4 if power < 15 else 1 for power in _POWERS]


class CipherMachine(Machine[CipherGame]):
    OPENING = tuple(Check(check, mode, [2 * BLOCK]).move() for check in CHECKS for mode in MODES)
    RULES = 10
    STEPS = 1500

    _key = Check("")  # with its table layout

    def _size(self) -> int:
        """A few blocks, or near a power of two, where a kernel's waves and chunks end."""
        if self.chance(0.5):
            return self.random.randint(0, 6 * BLOCK)
        (power,) = self.random.choices(_POWERS, _WEIGHTS)
        return (1 << power) + self.random.randint(-BLOCK - 1, 2 * BLOCK + 1)

    def _check(self, dice: bytes, *checks: str) -> None:
        self.throw(dice)
        choice, between = self.random.choice, self.random.randint
        if self.chance(0.3):
            features = (name.partition(":") for name in self.game.session.hello.features)
            tables = choice(["", *(name for kind, _, name in features if kind == "tables")])
            self._key = Check("", seed=between(0, 9), key_bytes=choice(KEY_BYTES), tables=tables)
        name = choice(checks)
        check = replace(
            self._key,
            check=name,
            mode="gcm" if name == "forge" else choice(MODES),
            sizes=[self._size() for _ in range(between(1, 4) if name == "batch" else 1)],
            iv_bytes=choice((12, 12, 1, 16, 33)),
            aad_bytes=between(0, 6 * BLOCK),
            ones=choice((0, 1, 4, 8, 16)),
            in_place=self.chance(0.5),
            tables="" if name == "batch" else self._key.tables,
            part=choice(PARTS),
            at=between(0, 2**16),
        )
        self.play(check.move())

    @rule(dice=DICE)
    def anything(self, dice: bytes) -> None:
        self._check(dice, *CHECKS)

    @rule(dice=DICE)
    def single_messages(self, dice: bytes) -> None:
        self._check(dice, "round-trip", "split", "forge")

    @rule(dice=DICE)
    def batches(self, dice: bytes) -> None:
        self._check(dice, "batch")


MACHINE = CipherMachine
