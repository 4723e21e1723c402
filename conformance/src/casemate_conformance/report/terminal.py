"""The end of the report that the terminal shows."""

import textwrap

from ..results import Status
from .model import Counts, Report

_EXPLAINED = 5
_NAMED = 30


def render(report: Report) -> str:
    lines = []
    failed = [result for result in report.results if result.status is Status.FAILED]
    for result in failed[:_EXPLAINED]:
        lines += [f"FAILED {result.name}", textwrap.indent(report.explain(result), "  "), ""]
    lines += [f"FAILED {result.name}: {result.message}" for result in failed[_EXPLAINED:_NAMED]]
    if len(failed) > _NAMED:
        lines.append(f"{len(failed) - _NAMED} more failed; --report DIR explains them all.")
    for name, profile in report.profiles.items():
        selected = f"{sum(profile.counts.values())} of {profile.cases} cases"
        lines.append(f"{name}: {profile.verdict} ({selected}: {_tally(profile.counts)})")
    if known := report.counts[Status.KNOWN]:
        lines.append(f"Known failures, counted as skipped: {known}")
    return "\n".join([*lines, _tally(report.counts)])


def _tally(counts: Counts) -> str:
    skipped = counts[Status.SKIPPED] + counts[Status.KNOWN]
    return f"{counts[Status.PASSED]} passed, {counts[Status.FAILED]} failed, {skipped} skipped"
