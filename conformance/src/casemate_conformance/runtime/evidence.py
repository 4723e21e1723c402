"""The device's side of the handshake: certificate chains and quotes, true or false."""

import functools
import hashlib
import os
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA384
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import NameOID

from ..errors import CaseError
from ..keys import WEAK_KEYS, Secret
from ..wire import CONSTANTS, ENUMS, LAYOUTS, Fields
from .notation import Options

PrivateKey = Ed25519PrivateKey | ec.EllipticCurvePrivateKey

# A certificate is KEY/SIGNER, with +ca after the key for an authority's. Keys go by their names.
_USUAL = {
    "root": "maker+ca/maker",
    "endorsement": "ek.sound+ca/maker",
    "attestation": "ak.sound/ek.sound",
    "keys": "ed25519",
}
_BARRED_CURVES = {"p256": ec.SECP256R1(), "p521": ec.SECP521R1()}  # for the attestation key
_SUITE = ENUMS["Suite"]["AES_256_GCM"]
_FLAGS = {name.lower(): bit for name, bit in ENUMS["QuoteFlag"].items()}


@functools.cache
def _private_key(name: str, keys: str) -> PrivateKey:
    seed = hashlib.sha256(f"casemate test key {name}".encode()).digest()
    if keys in _BARRED_CURVES and name.startswith("ak."):
        return ec.derive_private_key(int.from_bytes(seed[:31]), _BARRED_CURVES[keys])
    # A maker's fused key may certify an attestation key of the other kind.
    if keys == "p384" or (keys == "mixed" and not name.startswith("ak.")):
        return ec.derive_private_key(int.from_bytes(seed), ec.SECP384R1())
    return Ed25519PrivateKey.from_private_bytes(seed)


def _subject(certificate: str) -> str:
    return certificate.partition("/")[0].removesuffix("+ca")


@functools.cache
def _certificate(text: str, keys: str, claimed_issuer: str = "") -> bytes:
    """With a claimed issuer, nothing but the signature shows who made it."""
    subject, signer = _subject(text), text.partition("/")[2]
    issuer, authority = claimed_issuer or signer, "+ca/" in text
    public, signing = _private_key(subject, keys).public_key(), _private_key(signer, keys)
    issuers_key = _private_key(issuer, keys).public_key()
    usage = x509.KeyUsage(not authority, False, False, False, False, authority, False, False, False)
    builder = (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, subject)]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, issuer)]))
        .public_key(public)
        .serial_number(int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) + 1)
        .not_valid_before(datetime(1970, 1, 1, tzinfo=UTC))
        .not_valid_after(datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC))
        .add_extension(x509.BasicConstraints(authority, None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuers_key), False)
    )
    digest = None if isinstance(signing, Ed25519PrivateKey) else SHA384()
    return builder.sign(signing, digest).public_bytes(Encoding.DER)


class Evidence:
    """What one `open` step says of the trust root and the chain."""

    def __init__(self, options: Options) -> None:
        self._given = _USUAL | options
        self._keys = self._given["keys"]
        self.trust_root = _certificate(self._given["root"], self._keys)

    def certificates(self, padded: str = "") -> bytes:
        """The certificate that is `padded` has a byte after its DER."""
        root, endorsement, attestation = (self._given[role] for role in list(_USUAL)[:3])
        claims = self._given.get("issuers") == "claimed"
        # A root that is an endorsement certificate is shown as it is.
        above = _subject(root) if claims and endorsement != root else ""
        first = _certificate(endorsement, self._keys, above)
        second = _certificate(attestation, self._keys, _subject(endorsement) if claims else "")
        first += bytes(padded == "endorsement")
        second += bytes(padded == "attestation")
        sizes = LAYOUTS["Certificates"].pack(
            endorsement_size=len(first), attestation_size=len(second)
        )
        return sizes + first + second

    def sign(self, transcript: bytes, edits: Options) -> bytes:
        key = _private_key(edits.get("signer", _subject(self._given["attestation"])), self._keys)
        label = b"" if "label" in edits else CONSTANTS["QUOTE_LABEL"].encode()
        if isinstance(key, Ed25519PrivateKey):
            return key.sign(label + transcript)
        return key.sign(label + transcript, ec.ECDSA(SHA384()))


def _stated(honest: Fields, edits: Options) -> Fields:
    """The fields of a quote that a device with these traits would sign."""
    fields = dict(honest)
    unasked = next(bit for n in range(32) if not (bit := 1 << n) & honest["suites"])
    for name, word in edits.items():
        match name, word:
            case "flags", _:
                fields[name] = sum(_FLAGS.get(flag) or 1 << int(flag) for flag in word.split(","))
            case "suites", "more":
                fields[name] |= unasked
            case "suite", "unasked":
                fields[name] = unasked
            case "suite", "more":
                fields[name] |= unasked
            case "runtime_key", _:
                fields[name] = X25519PrivateKey.generate().public_key().public_bytes_raw()
            case "device_key", _:
                fields[name] = WEAK_KEYS[int(word)]
            case "context", "last":
                fields[name] = 2**64 - 1
            case "geometry", "empty":
                fields[name] = bytes(LAYOUTS["Geometry"].size)
            case (("version" | "suites" | "suite" | "reserved" | "reserved2" | "base"), _):
                fields[name] = int(word)
    return fields


def handshake(request: Fields, channel: int, geometry: bytes, edits: Options) -> Secret:
    """The device's answer to a CH_CREATE that makes a secure context."""
    if request["kind"] != ENUMS["ChannelKind"]["SECURE"] or not request["suites"] & _SUITE:
        raise CaseError("the runtime asks for no secure context with AES-256-GCM")
    own = X25519PrivateKey.generate()
    try:
        shared = own.exchange(X25519PublicKey.from_public_bytes(request["runtime_key"]))
    except ValueError:
        raise CaseError("the runtime's X25519 key has small order") from None
    honest = {
        "version": CONSTANTS["VERSION"],
        "suites": request["suites"],
        "suite": _SUITE,
        "context": int.from_bytes(os.urandom(7)) + 1,
        "incarnation": 1,
        "channel": channel,
        "base": 0x7A << 40,
        "geometry": geometry,
        "runtime_key": request["runtime_key"],
        "device_key": own.public_key().public_bytes_raw(),
    }
    fields = _stated(honest, edits)
    if "device_key" in edits:
        shared = bytes(len(shared))  # what a runtime that took that key would derive
    return Secret(fields["context"], fields["base"], shared, LAYOUTS["Quote"].pack(**fields))
