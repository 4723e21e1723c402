"""The state machine that draws a cipher's walks. Its state is the key, which stays for a while."""

from typing import Any

from hypothesis import strategies as st
from hypothesis.stateful import rule

from ..search import Machine, Search
from .game import BLOCK, CHECKS, KEY_BYTES, MODES, PARTS, Check, CipherGame

_SHORT = st.integers(0, 6 * BLOCK)
# Near a power of two, where a kernel's blocks, waves and chunks end.
_LONG = st.builds(lambda power, more: 2**power + more, st.integers(7, 16), st.integers(-17, 33))
_SIZE = st.one_of(_SHORT, _LONG)
_ANY = st.binary(min_size=2, max_size=2).map(int.from_bytes)
_MESSAGE = st.fixed_dictionaries(
    {
        "mode": st.sampled_from(MODES),
        "iv_bytes": st.sampled_from([12, 12, 1, 16, 33]),
        "aad_bytes": _SHORT,
        "ones": st.sampled_from([0, 1, 4, 8, 16]),
        "in_place": st.booleans(),
    }
)


class CipherMachine(Machine[CipherGame]):
    OPENING = tuple(Check(check, mode, [2 * BLOCK]).move() for check in CHECKS for mode in MODES)
    RULES = 10
    STEPS = 1500

    def __init__(self, search: Search[CipherGame]) -> None:
        super().__init__(search)
        self._key: dict[str, Any] = {}

    def _check(self, check: str, message: dict[str, Any], **fields: Any) -> None:
        self.play(Check(check, **self._key | message | fields).move())

    @rule(seed=st.integers(0, 9), key_bytes=st.sampled_from(KEY_BYTES), layout=_ANY)
    def change_key(self, seed: int, key_bytes: int, layout: int) -> None:
        features = (name.partition(":") for name in self.game.session.hello.features)
        layouts = ["", *(name for kind, _, name in features if kind == "tables")]
        self._key = {"seed": seed, "key_bytes": key_bytes, "tables": layouts[layout % len(layouts)]}

    @rule(message=_MESSAGE, size=_SIZE)
    def round_trip(self, message: dict[str, Any], size: int) -> None:
        self._check("round-trip", message, sizes=[size])

    @rule(message=_MESSAGE, size=_SIZE, at=_ANY)
    def split(self, message: dict[str, Any], size: int, at: int) -> None:
        self._check("split", message, sizes=[size], at=at)

    @rule(
        message=_MESSAGE, sizes=st.lists(st.one_of(_SHORT, _SIZE), min_size=1, max_size=5), at=_ANY
    )
    def batch(self, message: dict[str, Any], sizes: list[int], at: int) -> None:
        self._check("batch", message, sizes=sizes, at=at, tables="")

    @rule(message=_MESSAGE, size=_SIZE, part=st.sampled_from(PARTS), at=_ANY)
    def forge(self, message: dict[str, Any], size: int, part: str, at: int) -> None:
        self._check("forge", message, mode="gcm", sizes=[size], part=part, at=at)


MACHINE = CipherMachine
