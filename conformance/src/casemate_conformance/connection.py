"""The options that say how to reach an adapter. The suite and `explore` share them."""

import argparse
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509

from .errors import CannotRunError
from .textfile import read_text

PROGRAM = "casemate-conform"
_DEFAULT_ADAPTER = "casemate-adapter"
_DEFAULT_TIMEOUT = 30.0
_MAX_TIMEOUT = 86400


@dataclass(frozen=True)
class Connection:
    adapter: list[str]
    timeout: float
    trust_roots: tuple[x509.Certificate, ...]
    rerun: list[str]  # the program with these options, to which a choice of cases is added


def add_connection_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--adapter", metavar="CMD", help=f"the adapter's command (default: {_DEFAULT_ADAPTER})")
    add(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=_DEFAULT_TIMEOUT,
        help="for each reply (default: %(default)g)",
    )
    add(
        "--trust-root",
        metavar="PEM",
        action="append",
        type=Path,
        default=[],
        help="certificates that the device's chain must lead to; may be repeated",
    )


def connection(given: argparse.Namespace) -> Connection:
    if not 0 < given.timeout <= _MAX_TIMEOUT:
        raise CannotRunError(f"--timeout must be above 0 and at most {_MAX_TIMEOUT} seconds")
    rerun = _own_command()
    if given.adapter is not None:
        rerun += option("--adapter", given.adapter)
    if given.timeout != _DEFAULT_TIMEOUT:
        rerun += option("--timeout", str(given.timeout).removesuffix(".0"))
    for path in given.trust_root:
        rerun += option("--trust-root", str(path))
    roots = tuple(root for path in given.trust_root for root in _read_certificates(path))
    return Connection(_adapter_command(given.adapter), given.timeout, roots, rerun)


def option(name: str, value: str) -> list[str]:
    """Words that give an option this value, even one that looks like another option."""
    return [f"{name}={value}"] if value.startswith("-") else [name, value]


def _own_command() -> list[str]:
    """As it was started, since its environment need not be on PATH."""
    started = Path(sys.argv[0])
    if started.name == PROGRAM and shutil.which(PROGRAM) != str(started):
        return [sys.argv[0]]
    if started == Path(__file__).with_name("__main__.py"):
        return [sys.executable, "-m", str(__package__)]
    return [PROGRAM]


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
        return x509.load_pem_x509_certificates(read_text(path).encode())
    except ValueError:
        raise CannotRunError(f"{path} holds no PEM certificate that can be read") from None
