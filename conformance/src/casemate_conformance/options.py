"""The command line of `casemate-conform`."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import __version__
from .connection import PROGRAM, Connection, add_connection_options, connection
from .runner import PROFILES
from .selection import Shard, parse_shard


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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Runs Casemate's conformance suite against an adapter.",
        epilog="Exit status: 0 if clean, 1 if a case failed, 2 if it could not run or ran nothing.",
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
    add("--report", metavar="DIR", type=Path, help="write report.json, junit.xml and index.html")
    add("--known-failures", metavar="FILE", type=Path, help="cases that must fail, one on a line")
    add("--fail-fast", action="store_true", help="stop at the first failure")
    add("--version", action="version", version=f"{PROGRAM} {__version__}")
    return parser


def parse_options(arguments: Sequence[str]) -> Options:
    given = _parser().parse_args(arguments)
    return Options(
        connection=connection(given),
        profiles=given.profile or [],
        case_files=given.cases or [],
        filters=given.filter or [],
        shard=parse_shard(given.shard),
        report=given.report,
        known_failures=given.known_failures,
        fail_fast=given.fail_fast,
    )
