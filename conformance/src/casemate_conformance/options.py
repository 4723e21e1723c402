"""The command line of `casemate-conform`."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import __version__
from .connection import PROGRAM, Connection, add_connection_options, connection
from .errors import CannotRunError
from .runner import PROFILES
from .selection import Shard, parse_shard

_MAX_JOBS = 128
_EPILOG = f"""other commands, each with its own --help:
  {PROGRAM} explore     drive an adapter at random, as a hostile driver
  {PROGRAM} merge       join the reports of shards
  {PROGRAM} skeleton    write an adapter in C to start from, and the protocol's schema

Exit status: 0 if clean, 1 if a case failed, 2 if it could not run or ran nothing."""


@dataclass(frozen=True)
class Options:
    connection: Connection
    profiles: list[str]
    case_files: list[Path]
    filters: list[str]
    shard: Shard
    report: Path | None
    known_failures: Path | None
    fail_fast: bool
    jobs: int | None


def add_report_option(parser: argparse.ArgumentParser) -> None:
    meaning = "write report.json, junit.xml and index.html"
    parser.add_argument("--report", metavar="DIR", type=Path, help=meaning)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Runs Casemate's conformance suite against an adapter.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add_connection_options(parser)
    add = parser.add_argument
    add(
        "--profile",
        metavar="P",
        action="append",
        choices=PROFILES,
        help=f"{', '.join(PROFILES)}; may be repeated (default: all that the adapter declares)",
    )
    add("--filter", metavar="GLOB", action="append", help="only these cases; may be repeated")
    add("--shard", metavar="I/N", default="1/1", help="only part I of N, counted from 1")
    add(
        "--cases",
        metavar="FILE",
        action="append",
        type=Path,
        help="run this file's cases in place of the vectors; may be repeated",
    )
    add_report_option(parser)
    add("--known-failures", metavar="FILE", type=Path, help="cases that must fail, one on a line")
    add("--fail-fast", action="store_true", help="stop at the first failure")
    add(
        "--jobs",
        metavar="N",
        type=int,
        help="adapters to run at once (default: as the cores and the adapter's hello allow)",
    )
    add("--version", action="version", version=f"{PROGRAM} {__version__}")
    return parser


def parse_options(arguments: Sequence[str]) -> Options:
    given = _parser().parse_args(arguments)
    if given.jobs is not None and not 1 <= given.jobs <= _MAX_JOBS:
        raise CannotRunError(f"--jobs must be from 1 to {_MAX_JOBS}")
    return Options(
        connection=connection(given),
        profiles=given.profile or [],
        case_files=given.cases or [],
        filters=given.filter or [],
        shard=parse_shard(given.shard),
        report=given.report,
        known_failures=given.known_failures,
        fail_fast=given.fail_fast,
        jobs=given.jobs,
    )
