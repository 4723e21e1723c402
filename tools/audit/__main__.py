import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..every_check.tally import Tally
from ..machine_code import shipped_files
from ..machine_code.targets import TARGETS
from .kernels import Kernel, read_kernels
from .layouts import offered_layouts
from .rules import faults, gaps, layout_of


def _audit(target: str, kernels: list[Kernel], adapter: Path) -> Tally:
    default, offered = offered_layouts(adapter, TARGETS[target])
    unused = sorted({layout_of(kernel) or default for kernel in kernels} - set(offered))
    in_lanes = sum(kernel.scalars_in_lanes > 0 for kernel in kernels)
    print(
        f"{target}: {len(kernels)} kernels; banked is {default}"
        + (f"; never {', '.join(unused)}" if unused else "")
        + (f"; {in_lanes} keep scalar registers in vector lanes" if in_lanes else "")
    )
    found = [(kernel.name, faults(kernel, offered)) for kernel in kernels]
    found.append(("the build", gaps(kernels, offered)))
    failed = [f"  FAILED {name}: {'; '.join(problems)}" for name, problems in found if problems]
    for line in failed:
        print(line)
    return Tally(len(found) - len(failed), len(failed))


def main() -> None:
    parser = argparse.ArgumentParser(description="Audits the shipped kernels' machine code.")
    parser.add_argument("builds", nargs="+", type=Path, help="build folders")
    parser.add_argument("--target", action="append", choices=TARGETS, help="default: all")
    parser.add_argument("--adapter", type=Path, help="default: the first build's")
    given = parser.parse_args()
    adapter = given.adapter or given.builds[0] / "adapter" / "casemate-adapter"
    files = [path for build in given.builds for path in shipped_files(build)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        kernels = [kernel for some in pool.map(read_kernels, files) for kernel in some]
    total = Tally()
    for target in given.target or TARGETS:
        total += _audit(target, [kernel for kernel in kernels if kernel.target == target], adapter)
    print(total)
    raise SystemExit(1 if total.failed else 0)


main()
