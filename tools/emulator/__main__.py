import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from casemate_conformance.cases import Case, load_cases

from ..every_check.tally import Tally, count
from .machine import CHECKOUT_VARIABLE, INSTRUCTION_SETS

_MOST_BYTES = 80 << 10  # the span kernels begin at 64 KiB
_TIMEOUT = 600  # at first the emulator compiles each kind of instruction that it meets


def _generated_bytes(field: object) -> int:
    if isinstance(field, list):
        return sum(map(_generated_bytes, field))
    if isinstance(field, dict):
        return int(field["size"]) if "shake128" in field else _generated_bytes([*field.values()])
    return 0


def _suits(case: Case) -> bool:
    """The lab's variants are not shipped, so they have no code objects."""
    is_variant = any(feature.startswith("variant:") for feature in case.features)
    return not is_variant and _generated_bytes(case.fields["request"]) <= _MOST_BYTES


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Runs the cipher profile's small cases as AMD machine code, on an emulator.",
        epilog="Other options go to casemate-conform. A --filter replaces the choice of cases.",
    )
    parser.add_argument("build", type=Path, help="the folder of `make amd`")
    parser.add_argument("--target", action="append", choices=INSTRUCTION_SETS, help="default: all")
    given, options = parser.parse_known_args()
    if not os.environ.get(CHECKOUT_VARIABLE):
        raise SystemExit(f"Set {CHECKOUT_VARIABLE} to a checkout of tinygrad's repository.")
    if not any(option.startswith("--filter") for option in options):
        options += [f"--filter={case.name}" for case in load_cases("cipher") if _suits(case)]

    total = Tally()
    for target in given.target or INSTRUCTION_SETS:
        adapter = [sys.executable, "-m", f"{__package__}.adapter", str(given.build), target]
        command = [sys.executable, "-m", "casemate_conformance", "--profile=cipher"]
        command += [f"--adapter={shlex.join(adapter)}", f"--timeout={_TIMEOUT}", *options]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        print(done.stdout, flush=True)
        total += count(done.stdout, succeeded=done.returncode == 0)
    print(total)
    raise SystemExit(1 if total.failed else 0)


main()
