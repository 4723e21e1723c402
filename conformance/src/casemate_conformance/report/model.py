"""The report: what ran on what, with counts and a verdict for each profile."""

import json
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from .. import __version__
from ..adapter import Hello
from ..cases import Case, digest
from ..results import Result, Status, printable

VERSION = 1
_PROTOCOL = Path(__file__).parent.parent / "protocol.json"

Counts = dict[Status, int]


class Verdict(StrEnum):
    CONFORMS = "conforms"
    PARTIAL = "partial"
    FAILS = "does not conform"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Requirement:
    rule: str
    counts: Counts


@dataclass(frozen=True)
class ProfileReport:
    verdict: Verdict
    cases: int  # in the vectors, run or not
    vectors_sha256: str
    counts: Counts
    requirements: dict[str, Requirement]


@dataclass(frozen=True)
class Report:
    version: int
    runner: str
    finished: str
    command: tuple[str, ...]  # runs one case again, if `--filter NAME` is added
    adapter: str
    backend: str
    hardware: str
    features: tuple[str, ...]
    counts: Counts
    profiles: dict[str, ProfileReport]
    results: Sequence[Result]

    def explain(self, result: Result) -> str:
        """Everything about a failure but its name."""
        lines = [result.message]
        if result.expected is not None:
            lines += [f"expected: {result.expected}", f"actual:   {result.actual}"]
        for number, (title, *exchanges) in enumerate(result.steps, start=1):
            lines += [f"step {number}: {title}", *(f"  {line}" for line in exchanges)]
        rules = self.profiles[result.profile].requirements
        lines += [f"{name}: {rules[name].rule}" for name in result.requirements]
        again = shlex.join([*self.command, "--filter", result.name])
        return "\n".join([*lines, f"to run it again: {printable(again)}"])


def make_report(
    hello: Hello,
    command: Sequence[str],
    suite: Mapping[str, Sequence[Case]],
    results: Sequence[Result],
) -> Report:
    rules = json.loads(_PROTOCOL.read_text(encoding="utf-8"))["requirements"]
    return Report(
        version=VERSION,
        runner=__version__,
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        command=tuple(command),
        adapter=printable(hello.name),
        backend=printable(hello.backend),
        hardware=printable(hello.hardware),
        features=tuple(printable(feature) for feature in hello.features),
        counts=_count(results),
        profiles={
            name: _profile(cases, [r for r in results if r.profile == name], rules.get(name, {}))
            for name, cases in suite.items()
        },
        results=results,
    )


def _count(results: Iterable[Result]) -> Counts:
    counts = dict.fromkeys(Status, 0)
    for result in results:
        counts[result.status] += 1
    return counts


def _verdict(counts: Counts, cases: int) -> Verdict:
    if counts[Status.FAILED] or counts[Status.KNOWN]:
        return Verdict.FAILS
    if not counts[Status.PASSED]:
        return Verdict.NOT_RUN
    return Verdict.CONFORMS if sum(counts.values()) == cases else Verdict.PARTIAL


def _profile(
    cases: Sequence[Case], results: Sequence[Result], rules: Mapping[str, str]
) -> ProfileReport:
    by_requirement = defaultdict(list)
    for result in results:
        for name in result.requirements:
            by_requirement[name].append(result)
    names = sorted({name for case in cases for name in case.requirements})
    counts = _count(results)
    return ProfileReport(
        verdict=_verdict(counts, len(cases)),
        cases=len(cases),
        vectors_sha256=digest(case.fields for case in cases),
        counts=counts,
        requirements={
            name: Requirement(rules.get(name, ""), _count(by_requirement[name])) for name in names
        },
    )
