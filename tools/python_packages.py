"""Makes .venv, and installs one group of Python packages in it.

A Python that is itself a virtual environment, or that has no index (PIP_NO_INDEX), lends .venv
its packages. The libraries are then taken at any version that works; the tools stay pinned.
"""

import argparse
import os
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path
from typing import Any

from .paths import ROOT

VENV = ROOT / ".venv"
PINS = ROOT / "tools" / "pins.txt"
_PYTHON = VENV / "bin" / "python"
_LOAN = "lent-packages.pth"
_LIBRARIES = {"build", "test"}
_ONLY_TO_EXPLORE = "hypothesis"  # `make conformance` must not need its wheel; `test` has it


def groups() -> dict[str, list[str]]:
    """`build` is what the two packages need to run the suite; pyproject.toml has the others."""
    build = []
    for package in (_settings(ROOT / "conformance"), _settings(ROOT / "impl")):
        build += package["build-system"]["requires"] + package["project"].get("dependencies", [])
    build = [wanted for wanted in build if not wanted.startswith(_ONLY_TO_EXPLORE)]
    return {"build": build, **_settings(ROOT)["dependency-groups"]}


def _settings(folder: Path) -> dict[str, Any]:
    return tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))


def _create() -> None:
    venv.create(VENV, symlinks=True)
    if sys.prefix != sys.base_prefix or os.environ.get("PIP_NO_INDEX"):
        # --system-site-packages would show the base Python's packages, not this one's.
        own = Path(sysconfig.get_path("purelib", "venv", {"base": VENV}))
        lines = (f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
        (own / _LOAN).write_text("".join(lines), encoding="utf-8")


def _run(*arguments: str, stdout: int | None = None) -> None:
    if subprocess.run([_PYTHON, "-m", *arguments], stdout=stdout, check=False).returncode != 0:
        raise SystemExit("Could not install the Python packages.")


def main() -> None:
    known = groups()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=known)
    group = parser.parse_args().group
    if not _PYTHON.exists():
        _create()
    if subprocess.run([_PYTHON, "-c", "import pip"], capture_output=True, check=False).returncode:
        _run("ensurepip", "--default-pip", stdout=subprocess.DEVNULL)
    lent = any(VENV.glob(f"lib/*/site-packages/{_LOAN}"))
    pins = [] if lent and group in _LIBRARIES else ["--constraint", str(PINS)]
    print(f"Installing in .venv, unless already there: {' '.join(known[group])}", flush=True)
    _run("pip", "install", "--quiet", "--no-compile", *pins, *known[group])


if __name__ == "__main__":
    main()
