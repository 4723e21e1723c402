"""Runs clang-tidy on all C and C++, in parallel, and only on files whose inputs have changed.

The first build folder gives the commands. The others add the files that only they compile, which
are a vendor's. All must have been built, since Ninja's record tells what each file includes.
"""

import argparse
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .paths import BUILD, ROOT, fingerprint, source_files

_FOLDERS = ("impl", "conformance")
_SUFFIXES = {".c", ".cpp", ".h", ".hip", ".hpp"}
_STAMPS = BUILD / "stamps" / "tidy"


@dataclass(frozen=True)
class Unit:
    folder: Path
    source: Path
    command: str
    inputs: frozenset[Path]  # ours, the source among them


def parse_deps(text: str) -> dict[str, list[str]]:
    """The output of `ninja -t deps`: each object, then what it was made from, indented."""
    deps: dict[str, list[str]] = {}
    current: list[str] = []
    for line in text.splitlines():
        if line.startswith(" "):
            current.append(line.strip())
        elif line:
            current = deps[line.partition(": #deps")[0]] = []
    return deps


def _units(folder: Path, sources: set[Path], ours: set[Path]) -> list[Unit]:
    deps = parse_deps(subprocess.check_output(["ninja", "-t", "deps"], cwd=folder, text=True))
    real = {path: (folder / path).resolve() for path in set().union(*deps.values())}
    units = []
    for entry in json.loads((folder / "compile_commands.json").read_text(encoding="utf-8")):
        source = Path(entry["file"]).resolve()
        if source in sources:
            target = entry["command"].rpartition(" -o ")[2].partition(" -c ")[0]
            if target not in deps:
                raise SystemExit(f"{source} has not been built in {folder}.")
            inputs = frozenset(real[path] for path in deps[target]) & ours
            units.append(Unit(folder, source, entry["command"], inputs))
    return units


def _passes(unit: Unit) -> bool:
    local = (path for folder in _FOLDERS for path in ROOT.glob(f"{folder}/**/.clang-tidy"))
    settings = [*local, ROOT / ".clang-tidy", ROOT / "tools/pins.txt"]
    stamp = _STAMPS / fingerprint(sorted([*unit.inputs, *settings]), unit.command)
    if stamp.exists():
        return True
    done = subprocess.run(
        # The commands are GCC's, and clang does not know all of its warnings.
        ["clang-tidy", "--quiet", "--extra-arg=-w", "-p", unit.folder, unit.source],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="build folders")
    first, *others = parser.parse_args().folders
    ours = {path for path in source_files(*_FOLDERS) if path.suffix in _SUFFIXES}
    units = _units(first, ours, ours)
    common = {unit.source for unit in units}
    units += [unit for folder in others for unit in _units(folder, ours - common, ours)]
    _STAMPS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = sum(pool.map(_passes, units))
    unseen = sorted(ours.difference(*(unit.inputs for unit in units)))
    for path in unseen:
        print(f"{path.relative_to(ROOT)} is in no build, so it was not checked.")
    failed = len(units) - passed + len(unseen)
    print(f"{passed} passed, {failed} failed")
    raise SystemExit(1 if failed else 0)


if __name__ == "__main__":
    main()
