"""OpenSSL, as the reference and as the peer."""

import os
from dataclasses import dataclass
from typing import Literal

from casemate import _openssl
from casemate._bench.timing import Timing, samples_for

BLOCK_BYTES = 16
TAG_BYTES = 16
_IV_BYTES = {"ecb": 0, "ctr": 16, "gcm": 12}

# A smaller share takes a thread longer to hand over than to encrypt.
_MIN_SHARE_BYTES = 32 << 10


def cores() -> int:
    return len(os.sched_getaffinity(0))


def threads_for(size: int) -> int:
    return max(1, min(cores(), size // _MIN_SHARE_BYTES))


@dataclass(frozen=True)
class Cipher:
    mode: Literal["ecb", "ctr", "gcm"]
    key: bytes
    iv: bytes

    @classmethod
    def random(cls, mode: Literal["ecb", "ctr", "gcm"], key_bits: int) -> "Cipher":
        return cls(mode, os.urandom(key_bits // 8), os.urandom(_IV_BYTES[mode]))

    @property
    def tag_bytes(self) -> int:
        return TAG_BYTES if self.mode == "gcm" else 0

    def iv_at(self, offset: int) -> bytes:
        """The counter at that offset of a CTR text, or a nonce of its own for a GCM message."""
        value = int.from_bytes(self.iv) + offset // BLOCK_BYTES
        return (value % (1 << 8 * len(self.iv))).to_bytes(len(self.iv))


class Shares:
    """A text cut into one share for each thread.

    OpenSSL cannot spread one GCM message over threads, so each share is a message with its own
    tag. In the other modes the shares make up the one message.
    """

    def __init__(self, cipher: Cipher, size: int, threads: int) -> None:
        self._cipher = cipher
        self._size = size
        step = -(-size // (threads * BLOCK_BYTES)) * BLOCK_BYTES
        self._parts = [slice(start, min(start + step, size)) for start in range(0, size, step)]
        self.tags = [memoryview(bytearray(cipher.tag_bytes)) for _ in self._parts]

    def run(
        self, encrypt: bool, source: memoryview, target: memoryview, rounds: int = 1
    ) -> list[float]:
        cipher = self._cipher
        messages = [
            (cipher.iv_at(part.start), source[part], target[part], tag)
            for part, tag in zip(self._parts, self.tags, strict=True)
        ]
        name = f"aes-{8 * len(cipher.key)}-{cipher.mode}"
        return _openssl.run(name, encrypt, cipher.key, messages, rounds)

    def time(self, encrypt: bool, source: memoryview, target: memoryview, budget: float) -> Timing:
        samples = samples_for(budget, min(self.run(encrypt, source, target, rounds=2)))
        # The first round also waits for the threads to start.
        return Timing.of(self.run(encrypt, source, target, 1 + samples)[1:], self._size)


def reference(cipher: Cipher, encrypt: bool, source: memoryview, target: memoryview) -> None:
    """Writes the result of one whole message on one thread, and after it any tag."""
    whole = Shares(cipher, len(source), threads=1)
    whole.run(encrypt, source, target)
    target[len(source) :] = whole.tags[0]


def randomize(buffer: memoryview) -> None:
    """Far quicker than os.urandom at a gibibyte."""
    shares = Shares(Cipher.random("ctr", 128), len(buffer), threads_for(len(buffer)))
    shares.run(True, buffer, buffer)
