"""The runtime's side of the handshake: the certificate chain and the quote."""

import functools
from collections import defaultdict

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA384
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from ..errors import CaseError
from ..keys import Secret
from ..session import Session
from ..wire import CONSTANTS, ENUMS, LAYOUTS, Fields

SUITE = ENUMS["Suite"]["AES_256_GCM"]
UNKNOWN_SUITE = 1 << 31
OFFERED_SUITES = SUITE | UNKNOWN_SUITE  # the device must ignore the second, and still sign it

SigningKey = Ed25519PublicKey | ec.EllipticCurvePublicKey

_MALFORMED = (
    ValueError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.ExtensionNotFound,
)


def expect_fields(session: Session, what: str, expected: Fields, fields: Fields) -> None:
    for name, value in expected.items():
        if fields[name] != value:
            session.expect(f"{what}'s {name}", value, fields[name])


def _signing_key(certificate: x509.Certificate, role: str, *, authority: bool) -> SigningKey:
    constraints = certificate.extensions.get_extension_for_class(x509.BasicConstraints).value
    if constraints.ca != authority:
        raise CaseError(f"the {role} key's certificate must have CA:{str(authority).upper()}")
    key = certificate.public_key()
    if isinstance(key, Ed25519PublicKey):
        return key
    if isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP384R1):
        return key
    raise CaseError(f"the {role} key is neither Ed25519 nor ECDSA P-384")


def _issued_by(certificate: x509.Certificate, issuer: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(issuer)
    except (*_MALFORMED, TypeError, InvalidSignature):
        return False
    return True


@functools.lru_cache(maxsize=4)  # every case asks for the same chain
def attestation_key(body: bytes, roots: tuple[x509.Certificate, ...]) -> SigningKey:
    """Checks the reply to GET_CERTIFICATES. With no roots, any endorsement key will do."""
    sizes, both = LAYOUTS["Certificates"].unpack(body)
    split = sizes["endorsement_size"]
    if split + sizes["attestation_size"] != len(both):
        raise CaseError(f"the certificates' sizes do not add up to their {len(both)} bytes")
    try:
        endorsement = x509.load_der_x509_certificate(both[:split])
        attestation = x509.load_der_x509_certificate(both[split:])
        _signing_key(endorsement, "endorsement", authority=True)
        key = _signing_key(attestation, "attestation", authority=False)
    except _MALFORMED as error:
        raise CaseError(f"a certificate is malformed: {error}") from None
    if not _issued_by(attestation, endorsement):
        raise CaseError("the endorsement key does not certify the attestation key")
    if roots and not any(endorsement == root or _issued_by(endorsement, root) for root in roots):
        raise CaseError("no trust root certifies the endorsement key")
    return key


def verify_quote(key: SigningKey, transcript: bytes, signature: bytes) -> None:
    signed = CONSTANTS["QUOTE_LABEL"].encode() + transcript
    try:
        if isinstance(key, Ed25519PublicKey):
            key.verify(signature, signed)
        else:
            key.verify(signature, signed, ec.ECDSA(SHA384()))
    except InvalidSignature:
        raise CaseError("the quote's signature does not verify") from None


class Handshakes:
    """Those of one case. Runtimes have numbers, and each offers one key however often it asks."""

    def __init__(self, session: Session, geometry: dict[str, int]) -> None:
        self._session = session
        self._geometry = geometry
        self._private_keys: dict[int, X25519PrivateKey] = defaultdict(X25519PrivateKey.generate)
        self._seen: set[object] = set()

    def public_key(self, runtime: int) -> bytes:
        return self._private_keys[runtime].public_key().public_bytes_raw()

    def finish(self, runtime: int, key: SigningKey, body: bytes, channel: int) -> Secret:
        quote, signature = LAYOUTS["Quote"].unpack(body)
        transcript = body[: LAYOUTS["Quote"].size]
        verify_quote(key, transcript, signature)
        expected: dict[str, object] = {
            "version": CONSTANTS["VERSION"],
            "reserved": 0,
            "reserved2": 0,
            "suites": OFFERED_SUITES,
            "suite": SUITE,
            "incarnation": 1,
            "channel": channel,
            "runtime_key": self.public_key(runtime),
            "geometry": self._geometry,
        }
        geometry, _ = LAYOUTS["Geometry"].unpack(quote["geometry"])
        expect_fields(self._session, "the quote", expected, quote | {"geometry": geometry})
        if quote["flags"] & ~sum(ENUMS["QuoteFlag"].values()):
            raise CaseError(f"the quote has unknown flags: {quote['flags']:#x}")

        signer = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        identity = (signer, quote["context"])
        if quote["context"] == 0 or identity in self._seen:
            raise CaseError(
                f"the context's identity, {quote['context']}, is zero or was used before"
            )
        if quote["device_key"] in self._seen:
            raise CaseError("the device's X25519 key was used before")
        self._seen |= {identity, quote["device_key"]}
        try:
            shared = self._private_keys[runtime].exchange(
                X25519PublicKey.from_public_bytes(quote["device_key"])
            )
        except ValueError:
            raise CaseError("the device's X25519 key has small order") from None
        return Secret(quote["context"], quote["base"], shared, transcript)
