"""The command line of `casemate-conform`."""

import argparse
import shlex
import shutil
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509

from . import __version__
from .errors import CannotRunError
from .runner import PROFILES
from .selection import Shard, parse_shard

PROGRAM = "casemate-conform"
_DEFAULT_ADAPTER = "casemate-adapter"
_DEFAULT_TIMEOUT = 30.0
_MAX_TIMEOUT = 86400


@dataclass(frozen=True)
class Options:
    adapter: list[str]
    profiles: list[str]
    filters: list[str]
    shard: Shard
    report: Path | None
    trust_roots: tuple[x509.Certificate, ...]
    timeout: float
    known_failures: Path | None
    fail_fast: bool
    rerun: list[str]  # this command, less its selection and its report


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Runs Casemate's conformance suite against an adapter.",
        epilog="Exit status: 0 if clean, 1 if a case failed, 2 if it could not run or ran nothing.",
    )
    add = parser.add_argument
    add("--adapter", metavar="CMD", help=f"the adapter's command (default: {_DEFAULT_ADAPTER})")
    add(
        "--profile",
        metavar="P",
        action="append",
        choices=PROFILES,
        help=f"{' or '.join(PROFILES)}; may be repeated (default: all that the adapter declares)",
    )
    add("--filter", metavar="GLOB", action="append", help="only these cases; may be repeated")
    add("--shard", metavar="I/N", default="1/1", help="only part I of N, counted from 1")
    add("--report", metavar="DIR", type=Path, help="write report.json, junit.xml and index.html")
    add(
        "--trust-root",
        metavar="PEM",
        action="append",
        type=Path,
        help="certificates that the device's chain must lead to; may be repeated",
    )
    add(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=_DEFAULT_TIMEOUT,
        help="for each reply (default: %(default)g)",
    )
    add("--known-failures", metavar="FILE", type=Path, help="cases that must fail, one on a line")
    add("--fail-fast", action="store_true", help="stop at the first failure")
    add("--version", action="version", version=f"{PROGRAM} {__version__}")
    return parser


def parse_options(arguments: Sequence[str] | None) -> Options:
    given = _parser().parse_args(arguments)
    if not 0 < given.timeout <= _MAX_TIMEOUT:
        raise CannotRunError(f"--timeout must be above 0 and at most {_MAX_TIMEOUT} seconds")
    roots: list[Path] = given.trust_root or []
    rerun = [PROGRAM]
    if given.adapter is not None:
        rerun += ["--adapter", given.adapter]
    if given.timeout != _DEFAULT_TIMEOUT:
        rerun += ["--timeout", f"{given.timeout:g}"]
    for path in roots:
        rerun += ["--trust-root", str(path)]
    return Options(
        adapter=_adapter_command(given.adapter),
        profiles=given.profile or [],
        filters=given.filter or [],
        shard=parse_shard(given.shard),
        report=given.report,
        trust_roots=tuple(root for path in roots for root in _read_certificates(path)),
        timeout=given.timeout,
        known_failures=given.known_failures,
        fail_fast=given.fail_fast,
        rerun=rerun,
    )


def _adapter_command(text: str | None) -> list[str]:
    if text is None:
        # Beside the runner first, so that an environment works without being activated.
        beside = shutil.which(_DEFAULT_ADAPTER, path=sysconfig.get_path("scripts"))
        return [beside or _DEFAULT_ADAPTER]
    try:
        command = shlex.split(text)
    except ValueError as error:
        raise CannotRunError(f"--adapter is not a command: {error}") from None
    if not command:
        raise CannotRunError("--adapter is empty")
    return command


def _read_certificates(path: Path) -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(path.read_bytes())
    except OSError as error:
        raise CannotRunError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise CannotRunError(f"{path} holds no PEM certificate that can be read") from None
