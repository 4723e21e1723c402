"""`casemate-conform skeleton`: an adapter in C to start from, and the protocol's schema."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from ..connection import PROGRAM
from ..errors import CannotRunError

_HERE = Path(__file__).parent


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog=f"{PROGRAM} skeleton",
        description="Writes an adapter in C to start from, and the protocol's JSON Schema.",
    )
    parser.add_argument("folder", type=Path, help="where to; no file is replaced")
    folder = parser.parse_args(arguments).folder
    copies = {folder / path.name: path for path in sorted(_HERE.glob("*.[ch]"))}
    copies |= {folder / "schema" / path.name: path for path in _HERE.parent.glob("schema/*.json")}
    if there := [path for path in copies if path.exists()]:
        raise CannotRunError(f"{there[0]} exists already")
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(original.read_bytes())
    print(f"Fill in {folder / 'hooks.c'}. Then:")
    print(f"  cd {shlex.quote(str(folder))} && cc -o adapter *.c && {PROGRAM} --adapter ./adapter")
