"""OpenSSL, as the reference and as the peer."""

import os
from dataclasses import dataclass

from casemate import _peer
from casemate._bench import host
from casemate._bench.works import BATCH_MESSAGE_BYTES, Mode

BLOCK_BYTES = 16
TAG_BYTES = 16
_IV_BYTES = {"ecb": 0, "cbc": 16, "ctr": 16, "gcm": 12}


@dataclass(frozen=True)
class Cipher:
    """Keys and IVs: of one message, or of a batch whose messages are all of one size."""

    mode: Mode
    key_bytes: int
    count: int
    keys: bytes
    ivs: bytes

    @classmethod
    def random(cls, mode: Mode, key_bits: int, count: int = 1) -> "Cipher":
        keys, ivs = os.urandom(count * key_bits // 8), os.urandom(count * _IV_BYTES[mode])
        return cls(mode, key_bits // 8, count, keys, ivs)

    def tag_bytes(self, messages: int) -> int:
        return messages * TAG_BYTES if self.mode == "gcm" else 0


def batch_count(size: int) -> int:
    return max(1, size // BATCH_MESSAGE_BYTES)


class Shares:
    """A text dealt out to threads.

    A batch is dealt out by messages, and one message is cut into a share for each thread. OpenSSL
    cannot spread one GCM message over threads, so there each share is a message with its own tag.
    CBC can be cut only to decrypt, so `text` is then the ciphertext.
    """

    def __init__(self, cipher: Cipher, text: memoryview, threads: int) -> None:
        self._cipher = cipher
        self._threads = threads
        if cipher.count > 1:
            self._step, self._ivs = len(text) // cipher.count, cipher.ivs
        else:
            self._step = -(-len(text) // (threads * BLOCK_BYTES)) * BLOCK_BYTES
            starts = range(0, len(text), self._step)
            self._ivs = b"".join(_iv_at(cipher, text, start) for start in starts)
        self.tags = memoryview(bytearray(cipher.tag_bytes(-(-len(text) // self._step))))

    def run(
        self, encrypt: bool, source: memoryview, target: memoryview, rounds: int = 1
    ) -> list[float]:
        cipher = self._cipher
        name = f"aes-{8 * cipher.key_bytes}-{cipher.mode}"
        return _peer.cipher(
            name,
            encrypt,
            cipher.keys,
            self._ivs,
            source,
            target,
            self.tags,
            self._step,
            self._threads,
            rounds,
        )


def _iv_at(cipher: Cipher, text: memoryview, offset: int) -> bytes:
    if cipher.mode == "cbc" and offset != 0:
        return bytes(text[offset - BLOCK_BYTES : offset])
    value = int.from_bytes(cipher.ivs) + offset // BLOCK_BYTES
    return (value % (1 << 8 * len(cipher.ivs))).to_bytes(len(cipher.ivs))


def can_share(cipher: Cipher, encrypt: bool) -> bool:
    return cipher.count > 1 or not (cipher.mode == "cbc" and encrypt)


def reference(cipher: Cipher, encrypt: bool, source: memoryview, target: memoryview) -> None:
    """Writes the result, and after it any tags."""
    whole = not can_share(cipher, encrypt) or (cipher.mode == "gcm" and cipher.count == 1)
    shares = Shares(cipher, source, 1 if whole else host.threads_for(len(source)))
    shares.run(encrypt, source, target[: len(source)])
    target[len(source) :] = shares.tags
