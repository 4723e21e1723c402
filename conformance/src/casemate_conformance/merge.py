"""`casemate-conform merge`: one report from those of shards, judged afresh by these vectors."""

import argparse
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from .cases import every_case, load_vectors
from .connection import PROGRAM
from .errors import CannotRunError
from .features import lacking
from .options import add_report_option
from .report.model import Device, Report, make_report
from .report.stored import Stored, read_report
from .results import Abridger, Result, Status
from .runner import PROFILES


def parse_options(arguments: Sequence[str]) -> tuple[list[Path], Path | None]:
    parser = argparse.ArgumentParser(prog=f"{PROGRAM} merge", description="Joins reports.")
    parser.add_argument("reports", nargs="+", type=Path, help="each a report.json, or its folder")
    add_report_option(parser)
    given = parser.parse_intermixed_args(arguments)
    return given.reports, given.report


def merge(paths: Sequence[Path], vectors: Path) -> Report:
    parts = [read_report(path) for path in paths]
    for part in parts:
        _require_alike(parts[0], part)
    used = {name for part in parts for name in part.digests}
    suite = {name: load_vectors(name, vectors) for name in PROFILES if name in used}
    cases = {case.name: case for case in every_case(suite.values())}
    found: dict[str, tuple[Path, Result]] = {}
    for part in parts:
        for name, sha256 in part.digests.items():
            if name not in suite or sha256 != suite[name].sha256:
                raise CannotRunError(f"{part.path} is of other {name} vectors than this runner's")
        features = set(part.device.features)
        for result in part.results:
            case = cases.get(result.name)
            if case is None or case.profile != result.profile or case.profile not in part.digests:
                raise CannotRunError(f"{part.path} has {result.name}, which is none of its cases")
            if (result.status is Status.SKIPPED) != bool(lacking(case, features)):
                raise CannotRunError(
                    f"{part.path}: the status of {case.name} does not fit the device's features"
                )
            if case.name in found:
                raise CannotRunError(f"{found[case.name][0]} and {part.path} both have {case.name}")
            found[case.name] = part.path, result
    abridged = Abridger()
    results = [abridged(found[name][1]) for name in cases if name in found]
    known_failures = next(filter(None, (part.setting.known_failures for part in parts)), None)
    setting = replace(
        parts[0].setting, selection=(), known_failures=known_failures, merged=len(parts)
    )
    return make_report(parts[0].device, setting, suite, results, error=None)


def _require_alike(first: Stored, other: Stored) -> None:
    if other.setting.case_files:
        raise CannotRunError(f"{other.path} is of case files, and not of the vectors")
    for name in (each.name for each in fields(Device)):
        if getattr(first.device, name) != getattr(other.device, name):
            raise CannotRunError(
                f'{first.path} and {other.path} are of different devices: "{name}" differs'
            )
    if set(first.setting.trust_roots) != set(other.setting.trust_roots):
        raise CannotRunError(f"{first.path} and {other.path} have different trust roots")
