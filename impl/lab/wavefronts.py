"""Counts each kernel's shared-memory wavefronts with Nsight Compute, on three kinds of input.

A bank conflict is an extra wavefront, and the count is exact. Exits 0 if it is the same on every
input for each shipped kernel and differs for the control, 1 if not, and 2 if it could not run.
"""

import argparse
import csv
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence

METRIC = "memory_l1_wavefronts_shared"
INPUTS = ("zero", "random", "worst")
CONTROL = "encrypt_variant"

Launches = list[tuple[str, int]]


def parse(report: str) -> Launches:
    """Each launch's kernel and count, from the raw page as CSV."""
    rows = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
    # The row under the heading gives units, and has no ID.
    return [(row["Kernel Name"], int(row[METRIC].replace(",", ""))) for row in rows if row["ID"]]


def profile(program: str, kind: str) -> Launches:
    command = ["ncu", "--metrics", METRIC, "--clock-control", "none", "--cache-control", "none"]
    command += ["--csv", "--page", "raw", "--print-units", "base", program, "exercise", kind]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        errors = [line for line in done.stdout.splitlines() if line.startswith("==ERROR==")]
        raise ValueError("\n".join(["ncu failed", *errors, done.stderr]))
    return parse(done.stdout)


def judge(runs: Mapping[str, Launches]) -> tuple[list[str], bool]:
    """A line for each kernel, and whether all is well. Counts are compared launch by launch."""
    if len({tuple(name for name, _ in launches) for launches in runs.values()}) != 1:
        return ["FAILED: the inputs led to different launches"], False
    kernels: dict[str, list[Sequence[int]]] = defaultdict(list)
    for launch in zip(*runs.values(), strict=True):
        kernels[launch[0][0]].append([count for _, count in launch])

    lines = ["".join(f"{kind:>12}" for kind in runs) + "  launches"]
    differing = set()
    for name, launches in kernels.items():
        if any(len(set(counts)) > 1 for counts in launches):
            differing.add(name)
        totals = "".join(f"{sum(counts):>12}" for counts in zip(*launches, strict=True))
        verdict = "DIFFERS" if name in differing else "same"
        lines.append(f"{totals}{len(launches):>10}  {verdict:<8} {name}")

    shipped = {name for name in kernels if CONTROL not in name}
    control_differs = bool(differing - shipped)
    passed = control_differs and bool(shipped) and not differing & shipped
    lines.append(
        f"{'passed' if passed else 'FAILED'}: {len(differing & shipped)} of {len(shipped)} shipped "
        f"kernels differ, and the control {'does' if control_differs else 'does not'}"
    )
    return lines, passed


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="casemate-lab", help="default: %(default)s")
    program = parser.parse_args(arguments).program
    try:
        lines, passed = judge({kind: profile(program, kind) for kind in INPUTS})
    except (OSError, ValueError) as error:
        print(f"wavefronts: {error}", file=sys.stderr)
        return 2
    print("\n".join(lines))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
