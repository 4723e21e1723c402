import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from ..every_check.tally import Tally, count
from .machine import CHECKOUT_VARIABLE, INSTRUCTION_SETS

_CASES = (
    "*/tiny/*",
    "*/tiny-tables/*",
    # Of 64 KiB, which is where the span kernels begin.
    "cipher/ctr/aes128/bulk/aligned",
    "cipher/gcm-seal/aes128/bulk/aligned",
    "cipher/gcm-open/aes128/bulk/wrap",
)
_TIMEOUT = 600  # the emulator compiles each kind of instruction when it first meets it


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
        options += [f"--filter={pattern}" for pattern in _CASES]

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
