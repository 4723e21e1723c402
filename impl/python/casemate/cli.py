"""The `casemate` command."""

import argparse
import dataclasses
import fnmatch
import json
import os
import re
import sys
from collections.abc import Sequence

import casemate
from casemate import _openssl
from casemate._bench import peer, table
from casemate._bench.measure import Bench
from casemate._bench.works import TARGET_BYTES, WORKS, Work

# The CPU back end runs the kernels thousands of times more slowly than a GPU.
_CPU_BYTES = 64 << 10
_UNITS = {"": 1, "b": 1, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
_HOST_BUFFERS = 4


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0, 1 if an output was wrong, or 2 if the command could not run."""
    options = _parser().parse_args(arguments)
    try:
        return int(options.run(casemate.GPU(), options))
    except (casemate.Error, ValueError, MemoryError) as error:
        print(f"casemate: {str(error) or 'out of host memory'}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="casemate", epilog="CASEMATE_BACKEND (cuda, hip or cpu) picks the back end."
    )
    parser.add_argument("--version", action="version", version=casemate.__version__)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    info = commands.add_parser("info", help="describe the back end and its GPU")
    info.set_defaults(run=_info)
    bench = commands.add_parser("bench", help="time the ciphers and copies, and check their output")
    bench.set_defaults(run=_bench)
    bench.add_argument(
        "--size", type=_size, help="such as 4096 or 64MiB (default: 1GiB, or 64KiB on the CPU)"
    )
    bench.add_argument(
        "--filter",
        type=_works,
        default=WORKS,
        dest="works",
        metavar="GLOB",
        help="run only the rows whose names match, such as 'gpu/*'",
    )
    bench.add_argument(
        "--seconds", type=_seconds, default=0.25, help="time for each figure (default: %(default)s)"
    )
    for command in (info, bench):
        command.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,15}) *([a-z]*)", text.strip().lower())
    if not match or match[2] not in _UNITS:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of B, KiB, MiB or GiB")
    size = int(match[1]) * _UNITS[match[2]]
    if size < peer.BLOCK_BYTES:
        raise argparse.ArgumentTypeError("the least size is one block, 16 bytes")
    return size


def _works(glob: str) -> list[Work]:
    works = [work for work in WORKS if fnmatch.fnmatchcase(work.name, glob.lower())]
    if not works:
        names = ", ".join(work.name for work in WORKS)
        raise argparse.ArgumentTypeError(f"{glob!r} matches none of {names}")
    return works


def _seconds(text: str) -> float:
    try:
        if 0 <= float(text) <= 3600:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 3600")


def _describe(gpu: casemate.GPU) -> dict[str, object]:
    return {
        "version": casemate.__version__,
        "backend": gpu.backend,
        "ordinal": gpu.ordinal,
        "name": gpu.name,
        "architecture": gpu.architecture,
        "multiprocessors": gpu.multiprocessors,
        "wave_size": gpu.wave_size,
        "memory_bytes": gpu.memory_bytes,
        "tables": gpu.tables,
        "openssl": _openssl.version,
        "host_cores": peer.cores(),
    }


def _info(gpu: casemate.GPU, options: argparse.Namespace) -> int:
    if options.json:
        print(json.dumps(_describe(gpu), indent=2))
        return 0
    for name, value in _describe(gpu).items():
        print(f"{name:<17}{', '.join(value) if isinstance(value, tuple) else value}")
    return 0


def _bench(gpu: casemate.GPU, options: argparse.Namespace) -> int:
    size = options.size or (_CPU_BYTES if gpu.backend == "cpu" else TARGET_BYTES)
    host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if _HOST_BUFFERS * size > host_bytes:
        raise ValueError(
            f"the benchmark needs {_HOST_BUFFERS} host buffers of {size} bytes, and this machine "
            f"has {host_bytes} bytes: give a smaller --size"
        )
    threads = peer.threads_for(size)
    if not options.json:
        print(f"{gpu.name} ({gpu.backend} back end), {size} bytes a call, each call waited for")
        print(f"{_openssl.version} on {threads} of {peer.cores()} cores\n\n{table.HEADING}")

    bench = Bench(gpu, size, options.seconds)
    rows = []
    for work in options.works:
        rows.append(bench.run(work))
        if not options.json:
            print(table.line(rows[-1]), flush=True)
    if options.json:
        results = {"openssl_threads": threads, "rows": [dataclasses.asdict(row) for row in rows]}
        print(json.dumps(_describe(gpu) | results, indent=2))
    return 0 if all(row.correct for row in rows) else 1
