"""The command line that generators share: write their files, or with --check report drift."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path


def stale(files: dict[Path, str]) -> list[Path]:
    return [
        path
        for path, text in files.items()
        if not path.exists() or path.read_bytes() != text.encode()
    ]


def main(description: str | None, generate: Callable[[], dict[Path, str]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on any drift")
    check = parser.parse_args().check
    files = generate()
    changed = stale(files)
    if check and changed:
        names = ", ".join(os.path.relpath(path) for path in changed)
        raise SystemExit(f"Out of date: {names}. Run `make vectors`.")
    for path in changed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[path].encode())
    print(f"{len(changed)} of {len(files)} files written" if changed else "Up to date")
