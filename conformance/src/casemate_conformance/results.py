"""What became of each case. Text from an adapter is made short and printable here, once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import zip_longest

from . import jsonlines
from .cases import Case
from .errors import CaseError, Difference
from .session import Step

_MESSAGE_CHARS = 3000
_EXCHANGE_CHARS = 600
_FIELD_CHARS = 128
_VALUE_CHARS = 160
_CONTEXT_CHARS = 32


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"  # it needs an optional feature that the adapter lacks
    KNOWN = "known_failure"  # it failed, as the known-failures file says


@dataclass(frozen=True)
class Result:
    name: str
    profile: str
    requirements: tuple[str, ...]
    status: Status
    seconds: float = 0.0
    message: str = ""
    expected: str | None = None
    actual: str | None = None
    steps: tuple[tuple[str, ...], ...] = ()  # each is a title, then requests and replies


def printable(text: str, limit: int = _MESSAGE_CHARS) -> str:
    """No character of the result can steer a terminal or is barred from XML."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:limit])
    return shown if len(text) <= limit else f"{shown}... ({len(text)} characters)"


def result(case: Case, status: Status, seconds: float = 0.0, message: str = "") -> Result:
    return Result(case.name, case.profile, case.requirements, status, round(seconds, 4), message)


def failure(
    case: Case, status: Status, seconds: float, error: CaseError, steps: Sequence[Step]
) -> Result:
    expected, actual = _contrast(error.difference) if error.difference else (None, None)
    return replace(
        result(case, status, seconds, printable(str(error))),
        expected=expected,
        actual=actual,
        steps=tuple(_step_lines(step) for step in steps),
    )


def _contrast(difference: Difference) -> tuple[str, str]:
    """Both values, from shortly before the first place where they differ."""
    texts = [
        "(none)" if value is None else jsonlines.encode(value)
        for value in (difference.expected, difference.actual)
    ]
    pairs = enumerate(zip_longest(*texts))
    same = next((index for index, (left, right) in pairs if left != right), 0)
    start = same - _CONTEXT_CHARS if same > _VALUE_CHARS - _CONTEXT_CHARS else 0
    prefix = f"(after {start} equal characters) " if start else ""
    expected, actual = (prefix + printable(text[start:], _VALUE_CHARS) for text in texts)
    return expected, actual


def _step_lines(step: Step) -> tuple[str, ...]:
    lines = [step.title]
    for exchange in step.exchanges:
        lines.append(f"> {_abridged(exchange.request)}")
        lines.append(f"< {'(no reply)' if exchange.reply is None else _abridged(exchange.reply)}")
    return tuple(printable(line, _EXCHANGE_CHARS) for line in lines)


def _abridged(fields: jsonlines.Object) -> str:
    """Long strings are cut, so that they do not crowd out the other fields."""
    return jsonlines.encode(
        {
            key: printable(value, _FIELD_CHARS) if isinstance(value, str) else value
            for key, value in fields.items()
        }
    )
