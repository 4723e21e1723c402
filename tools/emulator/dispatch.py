"""What AMD's runtime and command processor do for a launch.

The structures are those of LLVM's "User Guide for AMDGPU Backend".
"""

import ctypes
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..machine_code import shipped_files
from ..machine_code.code_object import code_objects
from ..machine_code.targets import TARGETS
from .machine import Grid, Machine, Program

# The scalar registers that a descriptor may ask for, by its bits: each name and size in words.
_USER_SCALARS = (
    ("private_segment_buffer", 4),
    ("dispatch", 2),
    ("queue", 2),
    ("arguments", 2),
    ("dispatch_id", 2),
    ("flat_scratch", 2),
    ("private_segment_size", 1),
)


@dataclass(frozen=True)
class Kernel:
    metadata: dict[str, Any]
    image: ctypes.Array[ctypes.c_char]  # of its code object
    descriptor: int  # in the image

    @property
    def argument_bytes(self) -> int:
        return int(self.metadata[".args"][0][".size"])


def load_kernels(build: Path, target: str) -> Iterator[tuple[str, Kernel]]:
    for path in shipped_files(build):
        for code in code_objects(path):
            if code.target == target:
                image, addresses = _buffer(code.loaded()), code.addresses()
                for name, metadata in code.kernels.items():
                    yield name, Kernel(metadata, image, addresses[metadata[".symbol"]])


def dispatch(machine: Machine, target: str, kernel: Kernel, grid: Grid, argument: bytes) -> None:
    shared_bytes = kernel.metadata[".group_segment_fixed_size"] + grid.shared_bytes
    if shared_bytes > TARGETS[target].shared_kib * 1024:
        raise ValueError(f"{target} does not have {shared_bytes} bytes of shared memory")
    if kernel.metadata[".private_segment_fixed_size"]:
        raise ValueError("it uses scratch, which the audit forbids and the emulator's waves share")
    if not grid.blocks or not 0 < grid.threads <= kernel.metadata[".max_flat_workgroup_size"]:
        raise ValueError(f"the kernel cannot run as {grid.blocks} blocks of {grid.threads}")

    entry, rsrc2, enabled = struct.unpack_from("<16xq28xIH", kernel.image, kernel.descriptor)
    size = grid.blocks * grid.threads
    memory = {
        "dispatch": _buffer(struct.pack("<4x3H2x3I40x", grid.threads, 1, 1, size, 1, 1)),
        "arguments": _buffer(_argument_segment(kernel, grid, argument)),
    }
    scalars: list[int] = []
    for bit, (name, words) in enumerate(_USER_SCALARS):
        if enabled >> bit & 1:
            value = ctypes.addressof(memory[name]) if name in memory else 0
            scalars += [value >> 32 * word & 0xFFFFFFFF for word in range(words)]
    entry += ctypes.addressof(kernel.image) + kernel.descriptor
    machine.run(Program(entry, rsrc2, scalars), replace(grid, shared_bytes=shared_bytes))


def _argument_segment(kernel: Kernel, grid: Grid, argument: bytes) -> bytearray:
    hidden = {
        "hidden_block_count_x": grid.blocks,
        "hidden_group_size_x": grid.threads,
        "hidden_dynamic_lds_size": grid.shared_bytes,
        "hidden_grid_dims": 1,
        **{f"hidden_{what}_{axis}": 1 for what in ("block_count", "group_size") for axis in "yz"},
    }
    metadata = kernel.metadata
    segment = bytearray(argument.ljust(metadata[".kernarg_segment_size"], b"\0"))
    for field in metadata[".args"][1:]:
        start, size = field[".offset"], field[".size"]
        segment[start : start + size] = hidden.get(field[".value_kind"], 0).to_bytes(size, "little")
    return segment


def _buffer(data: bytes | bytearray) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(bytes(data))
