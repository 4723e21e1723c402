"""tinygrad's emulator of AMD's instruction sets. Only this file knows it, and mends its gaps."""

import ctypes
import functools
import importlib
import mmap
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

CHECKOUT_VARIABLE = "CASEMATE_TINYGRAD"
INSTRUCTION_SETS = {"gfx942": "cdna", "gfx1100": "rdna3"}

# The first words of the instructions that flush or invalidate a cache, less their scope bits.
_CACHE_CONTROLS = {"cdna": {0xE0A00000, 0xE0A40000}, "rdna3": {0xE0AC0000, 0xE0B00000}}
_S_NOP = 0xBF800000
_FLAT, _GLOBAL_SEGMENT, _NO_SCALAR_BASE = 0xDC000000, 2 << 14, 0x7F << 16

# The emulator's numbers for the buffers that an instruction's function may take.
_SCALARS, _SHARED = 0, 3
_UNWRITTEN = b"\xa5" * (256 << 10)


@dataclass(frozen=True)
class Grid:
    blocks: int
    threads: int
    shared_bytes: int


@dataclass(frozen=True)
class Program:
    entry: int
    rsrc2: int  # the register COMPUTE_PGM_RSRC2
    scalars: list[int]  # that each wave starts with


class Machine:
    def __init__(self, target: str) -> None:
        checkout = Path(os.environ[CHECKOUT_VARIABLE])
        if not (checkout / "test/mockgpu/amd/emu.py").is_file():
            raise SystemExit(f"{CHECKOUT_VARIABLE} is {checkout}, which is no tinygrad checkout.")
        os.environ["CC"] = "clang-19"  # it compiles each kind of instruction for the host
        sys.path.insert(0, str(checkout))
        self._instruction_set = INSTRUCTION_SETS[target]
        emulator: Any = importlib.import_module("test.mockgpu.amd.emu")
        self._emulator = emulator
        self._decode = emulator._decode_at
        emulator._decode_at = functools.cache(self._mended)
        # It looks for an atomic's "return the old value" bit only under RDNA's name.
        emulator.irc.GLOBAL.glc = property(lambda instruction: instruction.sc0)
        # It reads shared memory for inactive lanes too, so every 32-bit address must be mapped.
        self._shared = mmap.mmap(-1, (1 << 32) + mmap.PAGESIZE)

    def run(self, program: Program, grid: Grid) -> None:
        self._shared[: len(_UNWRITTEN)] = _UNWRITTEN
        self._emulator.run_asm(
            program.entry,
            0,
            *(grid.blocks, 1, 1),
            *(grid.threads, 1, 1),
            args_ptr=0,
            rsrc2=program.rsrc2,
            arch=self._instruction_set,
            user_data=program.scalars,
        )
        if self._shared[grid.shared_bytes : len(_UNWRITTEN)] != _UNWRITTEN[grid.shared_bytes :]:
            raise RuntimeError(f"it wrote past its {grid.shared_bytes} bytes of shared memory")

    def _mended(self, address: int, instruction_set: str) -> Any:
        """The function for the instruction at this address, and the instruction."""
        _rewrite(address, instruction_set)
        instruction = self._emulator.decode_inst(ctypes.string_at(address, 16), instruction_set)
        if getattr(instruction, "op_name", "") == "S_GETPC_B64":
            return _runner(self._get_pc(instruction, address), [_SCALARS]), instruction
        (program, runtime), _ = self._decode(address, instruction_set)
        function, buffers = runtime.fxn, program.arg.globals
        if _SHARED in buffers:
            function = self._on_our_shared_memory(function, buffers.index(_SHARED))
        return _runner(function, buffers), instruction

    def _get_pc(self, instruction: Any, address: int) -> Callable[..., None]:
        high, low = divmod(address + instruction.size(), 1 << 32)

        def execute(scalars: ctypes.c_uint64) -> None:
            for pair in (instruction.sdst.offset, self._emulator.PC_LO_IDX):
                (ctypes.c_uint32 * 2).from_address(scalars.value + 4 * pair)[:] = [low, high]

        return execute

    def _on_our_shared_memory(self, function: Any, place: int) -> Callable[..., None]:
        ours = ctypes.c_uint64(ctypes.addressof(ctypes.c_char.from_buffer(self._shared)))
        return lambda *buffers: function(*buffers[:place], ours, *buffers[place + 1 :])


def _rewrite(address: int, instruction_set: str) -> None:
    """Replaces an instruction that the emulator cannot take by one with the same effect here."""
    words = (ctypes.c_uint32 * 2).from_address(address)
    if words[0] & 0xFFFC0000 in _CACHE_CONTROLS[instruction_set]:
        words[:] = [_S_NOP, _S_NOP]  # it has no caches, and does not decode these
    elif instruction_set == "cdna" and words[0] & 0xFC00C000 == _FLAT:
        # It would add s[0:1] to the address. The audit shows that none is in shared memory.
        words[:] = [words[0] | _GLOBAL_SEGMENT, words[1] | _NO_SCALAR_BASE]


def _runner(function: Callable[..., None], buffers: Sequence[int]) -> tuple[Any, Any]:
    return SimpleNamespace(arg=SimpleNamespace(globals=buffers)), SimpleNamespace(fxn=function)
