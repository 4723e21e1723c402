"""`casemate info`."""

import argparse
import json

import casemate
from casemate import _peer
from casemate._bench import host


def describe(gpu: casemate.GPU) -> dict[str, object]:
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
        "openssl": _peer.openssl_version,
        "host_cores": host.cores(),
    }


def run(gpu: casemate.GPU, options: argparse.Namespace) -> int:
    if options.json:
        print(json.dumps(describe(gpu), indent=2))
        return 0
    for name, value in describe(gpu).items():
        print(f"{name:<17}{', '.join(value) if isinstance(value, tuple) else value}")
    return 0
