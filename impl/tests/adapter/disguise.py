"""Our device, made to choose otherwise wherever the protocol leaves it a choice.

It stands between the runner and the adapter, and has a secret with each for every secure context.
What is authentic on one side it makes authentic on the other, and all else it passes on as it is.
So its refusals and its state are still our device's.
"""

import contextlib
import itertools
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from casemate_conformance import wire
from casemate_conformance.device.encoder import MOVE_ARGUMENTS
from casemate_conformance.device.notation import PURPOSES
from casemate_conformance.errors import CaseError
from casemate_conformance.keys import Secret
from casemate_conformance.runtime.evidence import Evidence
from casemate_conformance.wire import LAYOUT_OF, LAYOUTS

OK = wire.message("REPLY")
NO_SUCH_CONTEXT = 2**64 - 1
COUNTERS = {"Sealed": "sequence", "ChCreate": "incarnation", "Summary": "allocation"}


class Context(NamedTuple):
    shown: Secret
    real: Secret


def opcode(message):
    """None unless the message has all of its fixed part."""
    with contextlib.suppress(CaseError, KeyError):
        name = wire.name_of("Opcode", LAYOUTS["Header"].unpack(message)[0]["opcode"])
        LAYOUT_OF[name].unpack(message)
        return name
    return None


def changed(layout, data, **fields):
    old, tail = layout.unpack(data)
    return layout.pack(**old | fields) + tail


def resealed(layout, data, old, new, *, fields=None, edit=lambda text: text):
    """Under the new key if it is authentic under the old one. Otherwise only `fields` change."""
    given, tail = layout.unpack(data)
    counter = given[COUNTERS.get(layout.name, "counter")]
    secret = tail if layout.name in ("Sealed", "Measurement") else b""
    made = changed(layout, data, **fields or {})
    with contextlib.suppress(CaseError):
        text = old.open("", counter, layout.before_tag(data), secret + given["tag"])
        ciphertext, tag = new.seal(counter, layout.before_tag(made), edit(text))
        return changed(layout, made[: len(made) - len(secret)], tag=tag) + ciphertext
    return made


class Disguise:
    """A reset gives it a new attestation key, under which `identities()` starts again."""

    def __init__(self, adapter, keys, identities, base):
        self.hello = adapter.hello
        self._adapter, self._keys, self._numbering, self._base = adapter, keys, identities, base
        self._resets = itertools.cycle(range(5))

    def call(self, request):
        if request["op"] == "reset":
            name = f"ak.{next(self._resets)}/ek.sound"
            self._evidence = Evidence({"keys": self._keys, "attestation": name})
            self._identities = iter(self._numbering())
            self._contexts, self._channels = {}, {}
        if request["op"] != "submit":
            return self._adapter.call(request)
        message = bytes.fromhex(request["message"])

        def send(translated):
            reply = self._adapter.call(request | {"message": translated.hex()})
            return bytes.fromhex(reply["reply"])

        return {"reply": self._submit(request["channel"], message, send).hex()}

    def _submit(self, carrier, message, send):
        name = opcode(message)
        if name not in PURPOSES:
            reply = send(message)
            certifies = name == "GET_CERTIFICATES" and has_body(reply)
            return wire.message("REPLY", self._evidence.certificates()) if certifies else reply
        fields, _ = LAYOUT_OF[name].unpack(message)
        if name == "CH_CREATE":
            return (self._join if fields["context"] else self._make)(fields, message, send)
        if (channel := fields.get("channel", carrier)) not in self._channels:
            return send(message)
        context, incarnation = self._channels[channel]

        def keys(purpose):
            return [secret.key(channel, incarnation, purpose) for secret in context]

        def rebased(command):
            return self._rebased(command, context.real.base)

        reply = send(resealed(LAYOUT_OF[name], message, *keys(PURPOSES[name]), edit=rebased))
        if opcode(reply) == "COMPLETION":
            return resealed(LAYOUTS["Sealed"], reply, *reversed(keys("COMPLETION")))
        if not has_body(reply):
            return reply
        signed = "Summary" if name == "CH_PTE" else "Measurement"
        body = resealed(LAYOUTS[signed], reply[len(OK) :], *reversed(keys(signed.upper())))
        return wire.message("REPLY", body)

    def _rebased(self, command, base):
        if opcode(command) != "LAUNCH":
            return command
        start = LAYOUTS["Launch"].size + LAYOUTS["Launch"].unpack(command)[0]["name_size"]
        if len(command) < start + MOVE_ARGUMENTS.size:
            return command
        *pointers, size = MOVE_ARGUMENTS.unpack_from(command, start)
        arguments = MOVE_ARGUMENTS.pack(*((p - self._base + base) % 2**64 for p in pointers), size)
        return command[:start] + arguments + command[start + len(arguments) :]

    def _join(self, fields, message, send):
        layout = LAYOUTS["ChCreate"]
        if not (context := self._contexts.get(fields["context"])):
            return send(changed(layout, message, context=NO_SUCH_CONTEXT))
        keys = (secret.key(0, 0, "JOIN") for secret in context)
        reply = send(resealed(layout, message, *keys, fields={"context": context.real.identity}))
        if reply == OK:
            self._channels[fields["channel"]] = context, fields["incarnation"]
        return reply

    def _make(self, fields, message, send):
        own = X25519PrivateKey.generate()
        public = own.public_key().public_bytes_raw()
        try:
            shared = own.exchange(X25519PublicKey.from_public_bytes(fields["runtime_key"]))
        except ValueError:
            return send(message)
        reply = send(changed(LAYOUTS["ChCreate"], message, runtime_key=public))
        if not has_body(reply):
            return reply
        layout = LAYOUTS["Quote"]
        quote, _ = layout.unpack(reply[len(OK) :])
        inward = own.exchange(X25519PublicKey.from_public_bytes(quote["device_key"]))
        real = Secret(quote["context"], quote["base"], inward, layout.pack(**quote))
        quote |= {"context": next(self._identities), "base": self._base, "flags": 0}
        quote |= {"runtime_key": fields["runtime_key"], "device_key": public}
        shown = Secret(quote["context"], self._base, shared, layout.pack(**quote))
        self._contexts[shown.identity] = Context(shown, real)
        self._channels[fields["channel"]] = Context(shown, real), 1
        return wire.message("REPLY", shown.transcript + self._evidence.sign(shown.transcript, {}))


def has_body(reply):
    return len(reply) > len(OK)
