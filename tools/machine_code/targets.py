"""The GPUs whose machine code we check."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    banks: int
    shared_kib: int  # the most that one block may use


# From CUDA's table of compute capabilities, and AMD's instruction set manuals.
TARGETS = {
    "sm_86": Target(banks=32, shared_kib=99),
    "sm_90": Target(banks=32, shared_kib=227),
    "gfx90a": Target(banks=32, shared_kib=64),
    "gfx942": Target(banks=32, shared_kib=64),
    "gfx1030": Target(banks=32, shared_kib=64),
    "gfx1100": Target(banks=32, shared_kib=64),
}
