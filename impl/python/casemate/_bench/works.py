"""The rows of the benchmark, and their targets."""

import re
from dataclasses import dataclass
from typing import Literal

TARGET_BYTES = 1 << 30


@dataclass(frozen=True)
class Target:
    """In GB/s, for TARGET_BYTES on an H100 or H200."""

    floor: float
    goal: float


@dataclass(frozen=True)
class CipherWork:
    name: str
    mode: Literal["ecb", "ctr", "gcm"]
    key_bits: int
    encrypt: bool = True
    tables: str = "banked"
    on_gpu: bool = True
    target: Target | None = None


@dataclass(frozen=True)
class CopyWork:
    name: str
    way: Literal["on-gpu", "to-gpu", "to-host"]
    secure: bool = False
    target: Target | None = None


Work = CipherWork | CopyWork

WORKS: tuple[Work, ...] = (
    CopyWork("gpu/copy", "on-gpu"),
    CipherWork("gpu/aes-128-ctr", "ctr", 128, target=Target(850, 930)),
    CipherWork("gpu/aes-256-ctr", "ctr", 256, target=Target(590, 650)),
    CipherWork("gpu/aes-128-ecb-encrypt", "ecb", 128, target=Target(700, 800)),
    CipherWork("gpu/aes-128-ecb-decrypt", "ecb", 128, encrypt=False, target=Target(700, 800)),
    CipherWork("gpu/aes-256-gcm-seal", "gcm", 256, target=Target(400, 600)),
    CipherWork("gpu/aes-256-gcm-open", "gcm", 256, encrypt=False, target=Target(400, 600)),
    CipherWork("gpu/aes-128-ecb-sg4", "ecb", 128, tables="sg4", target=Target(100, 200)),
    CipherWork("host/aes-128-ctr", "ctr", 128, on_gpu=False),
    CipherWork("host/aes-256-gcm-seal", "gcm", 256, on_gpu=False),
    CipherWork("host/aes-256-gcm-open", "gcm", 256, encrypt=False, on_gpu=False),
    CopyWork("copy/plain-to-gpu", "to-gpu"),
    CopyWork("copy/secure-to-gpu", "to-gpu", secure=True, target=Target(20, 35)),
    CopyWork("copy/plain-to-host", "to-host"),
    CopyWork("copy/secure-to-host", "to-host", secure=True, target=Target(20, 35)),
)


def targets_apply(gpu_name: str, size: int) -> bool:
    return size == TARGET_BYTES and re.search(r"\bH[12]00\b", gpu_name) is not None
