"""An adapter: the HIP build's casemate-adapter, with its kernels run by the emulator.

impl/tests/emulator/hip_runtime.cpp takes the place of AMD's runtime. For each launch it sends
"name blocks threads shared-bytes", is told the size of the argument, sends that, and waits.
"""

import argparse
import ctypes
import mmap
import os
import socket
import struct
import subprocess
from pathlib import Path

from ..machine_code.targets import TARGETS
from .dispatch import Kernel, dispatch, load_kernels
from .machine import INSTRUCTION_SETS, Grid, Machine

_MEMORY_ADDRESS = 1 << 44  # far from what Linux gives either process
_MEMORY_BYTES = 64 << 30  # only what is in use takes memory
_MESSAGE_BYTES = 1 << 16


def _map(file: int) -> None:
    """Python's own mmap takes no address."""
    call = ctypes.CDLL(None).mmap
    call.restype = ctypes.c_void_p
    address, size = ctypes.c_void_p(_MEMORY_ADDRESS), ctypes.c_size_t(_MEMORY_BYTES)
    access = mmap.PROT_READ | mmap.PROT_WRITE
    if call(address, size, access, mmap.MAP_SHARED, file, ctypes.c_long(0)) != _MEMORY_ADDRESS:
        raise SystemExit("Could not map the emulated GPU's memory.")


def _serve(channel: socket.socket, target: str, kernels: dict[str, Kernel]) -> None:
    machine = Machine(target)
    while message := channel.recv(_MESSAGE_BYTES):
        name, *shape = message.decode().split(" ")
        if name not in kernels:
            raise SystemExit(f"{name} is not among the library's kernels for {target}.")
        channel.send(struct.pack("I", kernels[name].argument_bytes))
        try:
            argument = channel.recv(_MESSAGE_BYTES)
            dispatch(machine, target, kernels[name], Grid(*map(int, shape)), argument)
        except (ValueError, RuntimeError) as error:
            raise SystemExit(f"{name}: {error}") from None
        channel.send(struct.pack("I", 0))


def main() -> None:
    parser = argparse.ArgumentParser(description="casemate-adapter on an emulated AMD GPU.")
    parser.add_argument("build", type=Path, help="the folder of `make amd`")
    parser.add_argument("target", choices=INSTRUCTION_SETS)
    given = parser.parse_args()
    kernels = dict(load_kernels(given.build, given.target))
    if not kernels:
        raise SystemExit(f"{given.build} has no code for {given.target}.")

    file = os.memfd_create("emulated GPU")
    os.ftruncate(file, _MEMORY_BYTES)
    _map(file)
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    settings = {
        "TARGET": given.target,
        "WAVE_SIZE": next(iter(kernels.values())).metadata[".wavefront_size"],
        "SHARED_BYTES": TARGETS[given.target].shared_kib * 1024,
        "SOCKET": theirs.fileno(),
        "MEMORY_FILE": file,
        "MEMORY_BYTES": _MEMORY_BYTES,
        "MEMORY_ADDRESS": _MEMORY_ADDRESS,
    }
    environment = {
        **os.environ,
        **{f"CASEMATE_EMULATOR_{name}": str(value) for name, value in settings.items()},
        "CASEMATE_BACKEND": "hip",
        "LD_PRELOAD": str(given.build.resolve() / "libcasemate_emulated_hip.so"),
    }
    with theirs:
        adapter = subprocess.Popen(
            [given.build / "adapter" / "casemate-adapter"],
            env=environment,
            pass_fds=(file, theirs.fileno()),
        )
    _serve(ours, given.target, kernels)
    raise SystemExit(adapter.wait())


if __name__ == "__main__":
    main()
