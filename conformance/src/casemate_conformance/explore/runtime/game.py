"""The moves of a runtime's walk: steps in the notation of the cases, without their outcomes."""

import re
from collections.abc import Iterator, Sequence

from ...errors import CaseError
from ...runtime.application import Application, Outcome
from ...runtime.notation import Attack, Call, Step
from ...runtime.rules import RuleError
from ...session import Session
from ..game import Game, Move, Property, Tally, ViolationError
from .attacks import ATTACKS, UNSIGNED
from .program import Program

TRUE_READS = Property("TrueReads", "RUNTIME-COPY RUNTIME-COMPLETION RUNTIME-SUMMARY")
TRUE_MEASUREMENTS = Property("TrueMeasurements", "RUNTIME-MEASUREMENT")
FORGERY_NOTICED = Property(
    "ForgeryNoticed",
    "RUNTIME-QUOTE RUNTIME-SUMMARY RUNTIME-COMPLETION RUNTIME-MEASUREMENT RUNTIME-COPY",
)
PROGRESS = Property("Progress")
KEEPS_THE_RULES = "KeepsTheRules"  # its requirement is the one that was broken

_REQUIREMENTS = {
    "open": "RUNTIME-CHAIN RUNTIME-QUOTE",
    "malloc": "RUNTIME-SUMMARY",
    "measure": "RUNTIME-MEASUREMENT",
    **dict.fromkeys(("read", "write"), "RUNTIME-COPY"),
    **dict.fromkeys(("free", "trim", "destroy", "close"), "RUNTIME-FREE"),
}

SIZES = ("short", "medium", "long")
_SIZE, _NAME, _STREAM = f"({'|'.join(SIZES)})", "[a-z]", "[1-3]"
_CALL = re.compile(
    rf"open( driver=early)?( pages=small)?|close|trim|search|unload|load {_SIZE}"
    rf"|(stream|destroy|sync|follow {_STREAM}) {_STREAM}|malloc {_NAME} {_SIZE}"
    rf"|(free|measure) {_NAME}|(@{_STREAM} )?(read {_NAME}|write {_NAME} [1-9][0-9]?"
    rf"|fill {_NAME} 10(0[1-9]|[1-9][0-9])|(copy|launch) {_NAME} {_NAME})"
)
_BEFORE_IT_RUNS = {"status", "chunk"}  # edits that do nothing to a command which has already run


def _call(move: Move) -> Call:
    """Only for these calls and attacks is it known what a runtime must do."""
    text, _, attack = move.partition(" ! ") if isinstance(move, str) else ("", "", "")
    if _CALL.fullmatch(text):
        call = Step.parse(f"{move} > OK").call if attack in _attacks(text) else None
        if call:
            return call
    raise CaseError(f"{move!r} is no move")


def _attacks(text: str) -> tuple[str, ...]:
    return ("", *ATTACKS.get(Step.parse(f"{text} > OK").call.name, ()))


class RuntimeGame(Game):
    def __init__(self, session: Session, tally: Tally) -> None:
        super().__init__(session, tally)
        self.program = Program()

    def _start(self) -> None:
        self.program = Program()
        self._application = Application(self.session)
        self._busy: set[int] = set()  # the streams that have queued work
        self._reads: list[tuple[Outcome, int]] = []  # those that are queued, and what they mean
        self._armed: Attack | None = None  # it lasts until a call is waited for
        self._attacked = self._failed = False
        self._forged: Attack | None = None  # the driver has handed it in

    def play(self, move: Move) -> None:
        self.moves.append(move)
        call = _call(move)
        if call.name != "open" and not (self.program.allows(call) and self._can_attack(call)):
            self.moves.pop()
            return
        self.session.step(move)
        try:
            if call.name == "open":
                self._start()
            if call.name == "search":
                self._application.search_host_memory()
            else:
                self._make(call)
        except RuleError as error:
            raise ViolationError(Property(KEEPS_THE_RULES, error.requirement), str(error)) from None
        self.tally.checked[KEEPS_THE_RULES] += 1

    def _can_attack(self, call: Call) -> bool:
        if call.attack is None:
            return True
        too_late = self._busy and call.attack.edits.keys() & _BEFORE_IT_RUNS
        return not (self._armed or too_late)

    def _make(self, call: Call) -> None:
        # Then what the driver forges can only be an answer to this very call.
        alone = bool(call.attack) and call.stream is None and not self._busy and not self._attacked
        self._armed = call.attack or self._armed
        outcome = self._application.perform(call)
        succeeded = outcome.status == "OK"
        self.session.steps[-1].title += f" > {outcome.status}"
        (self.tally.accepted if succeeded else self.tally.refused)[
            call.name if succeeded else outcome.status
        ] += 1
        if call.stream is None:
            if self._armed and not outcome.unmet:
                self._attacked = True
                self._forged = self._forged if self._armed.target in UNSIGNED else self._armed
            self._armed = None
        if not self._attacked and not self._armed:
            refusal = f"{call.name} gave {outcome.status} under an honest driver. {outcome.message}"
            self.tally.require(PROGRESS, succeeded, refusal)
        self._attacked |= not succeeded
        self._failed |= not succeeded
        if self._forged and (alone or call.name == "close"):
            believed = f"the driver forged a {self._forged.target}, and no call has failed"
            self.tally.require(FORGERY_NOTICED, self._failed, believed)
            if call.name == "read":
                self._application.check_unreleased(outcome)
        self._judge_bytes(call, outcome, succeeded=succeeded)
        self.program.note(call, succeeded=succeeded)

    def _judge_bytes(self, call: Call, outcome: Outcome, *, succeeded: bool) -> None:
        if call.stream:
            self._busy.add(call.stream)
        if not succeeded:  # it may be telling of any work that was queued
            self._reads.clear()
            return
        if call.name == "measure":
            meant = self.program.buffers[call.words[0]].value
            self.tally.same(
                TRUE_MEASUREMENTS, "the digest", *self._application.holds(outcome, meant)
            )
        if call.name == "read":
            self._reads.append((outcome, self.program.buffers[call.words[0]].value))
        if (ended := self.program.waits_for(call)) is None:
            return
        self._busy.discard(ended)
        for read in [read for read in self._reads if (read[0].call.stream or ended) == ended]:
            self._reads.remove(read)
            what = f"the SHA-256 of what was read from {read[0].call.words[0]}"
            self.tally.same(TRUE_READS, what, *self._application.holds(*read))

    def at_stake(self) -> str:
        return _REQUIREMENTS.get(_call(self.moves[-1]).name, "RUNTIME-COMMAND")

    @staticmethod
    def features(moves: Sequence[Move]) -> list[str]:
        return []

    @staticmethod
    def simpler(move: Move) -> Iterator[Move]:
        """With no attack, no stream or no option, or with a shorter buffer."""
        for part, simpler in (
            (r" ! .*", ""),
            (r"^@\d ", ""),
            (" driver=early", ""),
            (" pages=small", ""),
            (r"\b(long|medium)\b", "short"),
            (r"\blong\b", "medium"),
        ):
            if (other := re.sub(part, simpler, move)) != move:
                yield other
