"""The benchmark as text."""

from casemate._bench.measure import Row
from casemate._bench.timing import Timing

_COLUMNS = "{:<24}{:>10}{:>10}{:>8}{:>10}{:>8}{:>8}{:>7}{:>6}  {}"

HEADING = _COLUMNS.format(
    "", "Casemate", "GB/s", "spread", "OpenSSL", "GB/s", "spread", "floor", "goal", "output"
)


def line(row: Row) -> str:
    target = (f"{row.target.floor:g}", f"{row.target.goal:g}") if row.target else ("", "")
    return _COLUMNS.format(
        row.name, *_cells(row.casemate), *_cells(row.openssl), *target, _verdict(row)
    )


def _cells(timing: Timing | None) -> tuple[str, str, str]:
    if timing is None:
        return "", "", ""
    rate = timing.gb_per_second
    return (
        _duration(timing.median_seconds),
        f"{rate:.1f}" if rate >= 10 else f"{rate:.3g}",
        f"{timing.spread:.1%}",
    )


def _duration(seconds: float) -> str:
    scale, unit = (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "us")
    return f"{seconds / scale:.4g} {unit}"


def _verdict(row: Row) -> str:
    if not row.correct:
        return "WRONG"
    if row.target is None:
        return "correct"
    if row.casemate.gb_per_second < row.target.floor:
        return "correct, below the floor"
    reached = "goal" if row.casemate.gb_per_second >= row.target.goal else "floor"
    return f"correct, meets the {reached}"
