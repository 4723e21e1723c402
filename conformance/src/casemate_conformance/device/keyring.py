"""The keys of a case's runtimes, by the model's names for them."""

import hashlib
import os

from ..keys import KEY_BYTES, Key, Secret
from .notation import Term
from .placement import U64_MAX, Placement, counter


class Keyring:
    """The model numbers contexts from 1 in the order of their making, normal ones too."""

    def __init__(self, placement: Placement) -> None:
        self._placement = placement
        self._salt = os.urandom(16)  # so that no chunk of an earlier case passes for this one's
        self._secrets: dict[int, Secret] = {}
        self._keys: dict[tuple[int, int, int, str], Key] = {}
        self._contexts = 0

    def add_context(self, secret: Secret | None) -> int:
        self._contexts += 1
        if secret:
            self._secrets[self._contexts] = secret
        return self._contexts

    def identity(self, context: int) -> int:
        """Only a quote tells it. For others, guess as if the device counted its contexts.

        A guess is never the identity of another context. Nor is that of one which ended in a reset,
        although a device with a new attestation key may give it out again.
        """
        if context == 0:
            return 0
        holders = {secret.identity: number for number, secret in self._secrets.items()}
        known = context if context in self._secrets else max(self._secrets, default=0)
        start = self._secrets[known].identity if known else 0
        guess = (start + counter(context) - known) & U64_MAX
        while guess == 0 or holders.get(guess, context) != context:
            guess = (guess + 1) & U64_MAX
        return guess

    def base(self, context: int) -> int:
        return self._secrets[context].base if context in self._secrets else 0

    def key(self, name: Term, purpose: str = "") -> Key:
        """The model's key, or its channel's for another purpose. With no secret, a random one."""
        context, purpose = name["context"], purpose or name["purpose"]
        if context not in self._secrets:
            return Key(os.urandom(KEY_BYTES))
        known = (context, name["channel"], name["incarnation"], purpose)
        if known not in self._keys:
            channel, incarnation = self._placement.channel(known[1]), counter(known[2])
            self._keys[known] = self._secrets[context].key(channel, incarnation, purpose)
        return self._keys[known]

    def copy_key(self, number: int) -> bytes:
        return hashlib.sha256(self._salt + b"%d" % number).digest()
