"""What became of each case. Text from an adapter is made short and printable here, once."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from os.path import commonprefix

from . import jsonlines
from .adapter import AdapterError
from .cases import Case
from .errors import CaseError, Difference, UnforeseenError
from .session import SHOWN_EXCHANGES, Session, Step

_MESSAGE_CHARS = 3000
_EXCHANGE_CHARS = 600
_FIELD_CHARS = 128
_VALUE_CHARS = 160
_CONTEXT_CHARS = 32
_STEPS_WITH_EXCHANGES = 40  # the last ones of a failure; the others keep their titles
_FULL_CHARS = 1 << 20  # of the failures of each profile, after which they are abridged
_ABRIDGED_CHARS = 200
_HEADLINE_CHARS = 120


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"  # it needs a feature that the adapter lacks
    KNOWN = "known_failure"  # it failed, as the known-failures file says


class Cause(StrEnum):
    """Of a failure."""

    WRONG_ANSWER = "wrong_answer"
    CRASH = "crash"  # or a line of garbage
    STALL = "stall"  # a hang or a flood
    RUNNER = "runner"  # its own exception, over a reply or a case that it did not foresee
    NOT_TRIED = "not_tried"
    UNEXPECTED_PASS = "unexpected_pass"  # of a known failure


@dataclass(frozen=True)
class Result:
    name: str
    profile: str
    requirements: tuple[str, ...]  # of a failure, those that it is held against
    status: Status
    seconds: float = 0.0
    message: str = ""
    expected: str | None = None
    actual: str | None = None
    steps: tuple[tuple[str, ...], ...] = ()  # each is a title, then requests and replies
    omitted_steps: int = 0  # before those
    cause: Cause | None = None

    @property
    def headline(self) -> str:
        """The start of the message and of both values, for a list."""
        if self.expected is None or self.actual is None:
            return _cut(self.message, _HEADLINE_CHARS)
        expected, actual = (_cut(text, _CONTEXT_CHARS) for text in (self.expected, self.actual))
        return f"{_cut(self.message, _HEADLINE_CHARS)} (expected {expected}, actual {actual})"


def printable(text: str, limit: int = _MESSAGE_CHARS) -> str:
    """No character of the result can steer a terminal or is barred from XML."""
    shown = text[:limit]
    if not shown.isprintable():
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)
    return shown if len(text) <= limit else f"{shown}... ({len(text)} characters)"


def result(case: Case, status: Status, seconds: float = 0.0, message: str = "") -> Result:
    return Result(case.name, case.profile, case.requirements, status, round(seconds, 4), message)


def failure(case: Case, seconds: float, error: CaseError, session: Session) -> Result:
    expected, actual = _contrast(error.difference) if error.difference else (None, None)
    early, late = session.steps[:-_STEPS_WITH_EXCHANGES], session.steps[-_STEPS_WITH_EXCHANGES:]
    titles = [(printable(step.title, _EXCHANGE_CHARS),) for step in early]
    return replace(
        result(case, Status.FAILED, seconds, printable(str(error))),
        requirements=session.requirements or case.requirements,
        expected=expected,
        actual=actual,
        steps=(*titles, *map(_step_lines, late)),
        cause=_cause(error),
    )


def blameless_failure(case: Case, cause: Cause, message: str) -> Result:
    """One that says nothing about any requirement."""
    return replace(result(case, Status.FAILED, message=message), requirements=(), cause=cause)


class Abridger:
    """Keeps a report small. Given results in order, it cuts the later failures to one step."""

    def __init__(self) -> None:
        self._spent: Counter[str] = Counter()

    def __call__(self, whole: Result) -> Result:
        if whole.status not in (Status.FAILED, Status.KNOWN):
            return whole
        if self._spent[whole.profile] < _FULL_CHARS:
            lines = (whole.message, *(line for step in whole.steps for line in step))
            self._spent[whole.profile] += sum(map(len, lines))
            return whole
        last = [step[:1] + step[1:][-2:] for step in whole.steps[-1:]]
        return replace(
            whole,
            message=_cut(whole.message),
            steps=tuple(tuple(map(_cut, step)) for step in last),
            omitted_steps=whole.omitted_steps + len(whole.steps) - len(last),
        )


def _cause(error: CaseError) -> Cause:
    if isinstance(error, AdapterError):
        return Cause.STALL if error.stalled else Cause.CRASH
    return Cause.RUNNER if isinstance(error, UnforeseenError) else Cause.WRONG_ANSWER


def _cut(text: str, limit: int = _ABRIDGED_CHARS) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def _contrast(difference: Difference) -> tuple[str, str]:
    """Both values, from shortly before the first place where they differ."""
    texts = [
        "(none)" if value is None else jsonlines.encode(value)
        for value in (difference.expected, difference.actual)
    ]
    same = len(commonprefix(texts))  # noqa: RUF071 (they are texts, not paths)
    start = same - _CONTEXT_CHARS if same > _VALUE_CHARS - _CONTEXT_CHARS else 0
    prefix = f"(after {start} equal characters) " if start else ""
    expected, actual = (prefix + printable(text[start:], _VALUE_CHARS) for text in texts)
    return expected, actual


def _step_lines(step: Step) -> tuple[str, ...]:
    lines = [step.title]
    shown = step.exchanges[-SHOWN_EXCHANGES:]
    if earlier := step.dropped + len(step.exchanges) - len(shown):
        lines.append(f"({earlier} earlier requests)")
    for exchange in shown:
        lines.append(f"> {_shown(exchange.request)}")
        lines.append(f"< {'(no reply)' if exchange.reply is None else _shown(exchange.reply)}")
    return tuple(printable(line, _EXCHANGE_CHARS) for line in lines)


def _shown(fields: jsonlines.Object) -> str:
    """Long strings are cut, so that they do not crowd out the other fields."""
    return jsonlines.encode(
        {
            key: printable(value, _FIELD_CHARS) if isinstance(value, str) else value
            for key, value in fields.items()
        }
    )
