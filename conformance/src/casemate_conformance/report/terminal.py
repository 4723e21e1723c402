"""The end of the report that the terminal shows."""

import textwrap

from ..results import Status
from .model import Report
from .verdicts import Counts, Verdict

_EXPLAINED = 5
_NAMED = 30


def render(report: Report) -> str:
    lines = []
    failed = [result for result in report.results if result.status is Status.FAILED]
    for result in failed[:_EXPLAINED]:
        explanation = textwrap.indent(report.explain(result, brief=True), "  ")
        lines += [f"FAILED {result.name}", explanation, ""]
    for result in failed[_EXPLAINED:_NAMED]:
        lines.append(f"FAILED {result.name}: {result.headline}")
    if len(failed) > _NAMED:
        lines.append(f"{len(failed) - _NAMED} more failed; --report DIR has them all.")
    for name, profile in report.profiles.items():
        selected = f"{sum(profile.counts.values())} of {profile.cases} cases"
        lines.append(f"{name}: {profile.verdict} ({selected}: {_tally(profile.counts)})")
        if profile.verdict is Verdict.PARTIAL:
            lines.append(f"  because {'; '.join(profile.gaps)}")
    if known := report.counts[Status.KNOWN]:
        lines.append(f"Known failures, counted as skipped: {known}")
    return "\n".join([*lines, _tally(report.counts)])


def _tally(counts: Counts) -> str:
    skipped = counts[Status.SKIPPED] + counts[Status.KNOWN]
    return f"{counts[Status.PASSED]} passed, {counts[Status.FAILED]} failed, {skipped} skipped"
