"""The key schedule, and AES-GCM with a counter as its nonce."""

import hashlib
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from .errors import CaseError
from .wire import CONSTANTS, ENUMS, LAYOUTS

KEY_BYTES = 32
NONCE_BYTES = 12

# The u-coordinates that have small order on Curve25519 or its twist, in each encoding below 2^255.
_PRIME = 2**255 - 19
_SMALL_ORDER = (
    *(0, 1, _PRIME - 1, _PRIME, _PRIME + 1),
    325606250916557431795983626356110631294008115727848805560023387167927233504,
    39382357235489614581723060781553021112529911719440698176882885853963445705823,
)
WEAK_KEYS = [
    (u + ignored).to_bytes(KEY_BYTES, "little") for ignored in (0, 2**255) for u in _SMALL_ORDER
]


class Key:
    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    def seal(self, counter: int, associated: bytes, text: bytes = b"") -> tuple[bytes, bytes]:
        """The ciphertext and the tag."""
        sealed = self._cipher.encrypt(counter.to_bytes(NONCE_BYTES, "little"), text, associated)
        return sealed[: len(text)], sealed[len(text) :]

    def open(self, what: str, counter: int, associated: bytes, sealed: bytes) -> bytes:
        """The plaintext of a ciphertext that is followed by its tag."""
        try:
            return self._cipher.decrypt(counter.to_bytes(NONCE_BYTES, "little"), sealed, associated)
        except InvalidTag:
            raise CaseError(f"the tag of {what} does not verify") from None


@dataclass(frozen=True)
class Secret:
    """What a handshake leaves a context's runtime with."""

    identity: int
    base: int
    shared: bytes
    transcript: bytes

    def key(self, channel: int, incarnation: int, purpose: str) -> Key:
        info = LAYOUTS["KeyInfo"].pack(
            label=CONSTANTS["KEY_LABEL"].encode(),
            version=CONSTANTS["VERSION"],
            purpose=ENUMS["Purpose"][purpose],
            channel=channel,
            incarnation=incarnation,
        )
        salt = hashlib.sha256(self.transcript).digest()
        return Key(HKDF(SHA256(), KEY_BYTES, salt, info).derive(self.shared))
