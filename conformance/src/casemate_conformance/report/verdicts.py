"""What the results show, for a profile and for each of its requirements."""

import functools
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..cases import Vectors
from ..features import is_optional, lacking
from ..jsonlines import Object
from ..results import Result, Status

Counts = dict[Status, int]


class Verdict(StrEnum):
    CONFORMS = "conforms"
    PARTIAL = "partial"
    FAILS = "does not conform"
    NOT_RUN = "not run"


class Finding(StrEnum):
    """The result of a requirement."""

    PASSED = "passed"
    FAILED = "failed"
    PARTIAL = "partial"
    NOT_RUN = "not run"
    ABSENT = "optional, absent"
    UNTESTABLE = "not testable"


@dataclass(frozen=True)
class Requirement:
    rule: str
    result: Finding
    cases: int  # in the vectors, run or not
    counts: Counts
    untestable: str | None  # why no case can test it from outside


@dataclass(frozen=True)
class ProfileReport:
    verdict: Verdict
    gaps: tuple[str, ...]  # what, failures aside, keeps the run from showing conformance
    cases: int  # in the vectors, run or not
    vectors_sha256: str
    vectors_released: bool
    absent_features: dict[str, int]  # with the number of cases that need each
    counts: Counts
    requirements: dict[str, Requirement]


def count(results: Iterable[Result]) -> Counts:
    return dict.fromkeys(Status, 0) | Counter(result.status for result in results)


def judge_profile(
    name: str,
    vectors: Vectors,
    results: Sequence[Result],
    features: Collection[str],
    gaps: Sequence[str],
) -> ProfileReport:
    """`gaps` are those that the results themselves do not show."""
    absent = Counter(feature for case in vectors.cases for feature in lacking(case, features))
    gaps = list(gaps)
    if required := [feature for feature in absent if not is_optional(feature)]:
        gaps.append(f"the adapter lacks {', '.join(required)}, which is required")
    if left := len(vectors.cases) - len(results):
        gaps.append(f"{left} cases were left out")
    counts = count(results)
    if counts[Status.FAILED] or counts[Status.KNOWN]:
        verdict = Verdict.FAILS
    elif not counts[Status.PASSED]:
        verdict = Verdict.NOT_RUN
    else:
        verdict = Verdict.CONFORMS if vectors.released and not gaps else Verdict.PARTIAL
    return ProfileReport(
        verdict=verdict,
        gaps=tuple(gaps),
        cases=len(vectors.cases),
        vectors_sha256=vectors.sha256,
        vectors_released=vectors.released,
        absent_features=dict(sorted(absent.items())),
        counts=counts,
        requirements=_requirements(name, vectors, results, features),
    )


@functools.cache
def _protocol() -> Object:
    protocol: Object = json.loads((Path(__file__).parent.parent / "protocol.json").read_bytes())
    return protocol


def _requirements(
    profile: str, vectors: Vectors, results: Sequence[Result], features: Collection[str]
) -> dict[str, Requirement]:
    rules = _protocol()["requirements"].get(profile, {})
    cases: Counter[str] = Counter()
    due: Counter[str] = Counter()  # those that no absent optional feature excuses
    for case in vectors.cases:
        cases.update(case.requirements)
        if not any(map(is_optional, lacking(case, features))):
            due.update(case.requirements)
    by_requirement = defaultdict(list)
    for result in results:
        for name in result.requirements:
            by_requirement[name].append(result)

    def requirement(name: str) -> Requirement:
        counts, untestable = count(by_requirement[name]), _protocol()["untestable"].get(name)
        if counts[Status.FAILED] or counts[Status.KNOWN]:
            finding = Finding.FAILED
        elif counts[Status.PASSED]:
            whole = vectors.released and counts[Status.PASSED] == due[name]
            finding = Finding.PASSED if whole else Finding.PARTIAL
        elif untestable:
            finding = Finding.UNTESTABLE
        else:
            finding = (
                Finding.ABSENT if counts[Status.SKIPPED] and not due[name] else Finding.NOT_RUN
            )
        return Requirement(rules.get(name, ""), finding, cases[name], counts, untestable)

    return {name: requirement(name) for name in sorted({*rules, *cases})}
