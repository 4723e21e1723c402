"""The moves of a cipher's walk. Each makes a few requests, whose answers must agree.

No answer is compared with another implementation's: that is the work of the vectors.
"""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace

from ...errors import CaseError
from ...jsonlines import Object, encode
from ...session import reply_bytes
from ..game import Game, Move, Property

ROUND_TRIP = Property("RoundTrip")
HIDES = Property("Hides")
SPLITS = Property("Splits")
SAME_EVERY_WAY = Property("SameEveryWay", "IN-PLACE KEYSTREAM-XOR")
BATCH_AS_ALONE = Property("BatchAsAlone", "BATCH")
NO_FORGERY = Property("NoForgery", "GCM-REJECT BATCH-REJECT")

CHECKS = ("round-trip", "split", "batch", "forge")
_REQUIREMENTS = {
    "ecb": "AES-ECB-ENCRYPT AES-ECB-DECRYPT",
    "cbc": "AES-CBC-ENCRYPT AES-CBC-DECRYPT",
    "ctr": "AES-CTR",
    "ofb": "AES-OFB",
    "gcm": "GCM-SEAL GCM-OPEN",
}
MODES = tuple(_REQUIREMENTS)
KEY_BYTES = (16, 24, 32)
PARTS = ("tag", "data", "aad", "iv", "key")
BLOCK = 16
MOST_BYTES = 1 << 22  # of a move's texts


@dataclass(frozen=True)
class Check:
    """A move, less the fields that have their defaults. All of its bytes follow from `seed`."""

    check: str
    mode: str = "ecb"
    sizes: list[int] = field(default_factory=lambda: [BLOCK])  # of the messages
    seed: int = 0
    key_bytes: int = 16
    iv_bytes: int = 12  # for GCM
    aad_bytes: int = 0  # likewise
    ones: int = 0  # so many last bytes of the IV are 0xff, so that a counter carries
    in_place: bool = False
    tables: str = ""
    part: str = "tag"  # that is forged
    at: int = 0  # the block to split at, or the bit or the message to forge, modulo their number

    @classmethod
    def of(cls, move: Move) -> "Check":
        usual = asdict(cls(""))
        if isinstance(move, dict) and all(type(move[k]) is type(usual.get(k)) for k in move):
            check = cls(**usual | move)
            counts = [*check.sizes, check.iv_bytes - 1, check.aad_bytes, check.ones, check.at]
            named = check.check in CHECKS and check.mode in MODES and check.part in PARTS
            if (
                named
                and check.key_bytes in KEY_BYTES
                and all(type(count) is int and count >= 0 for count in counts)
                and 0 < len(check.sizes) * (1 + check.iv_bytes + check.aad_bytes) <= MOST_BYTES
                and sum(check.sizes) <= MOST_BYTES
            ):
                return check
        raise CaseError(f"{encode(move)} is no move")

    def move(self) -> Object:
        usual = asdict(Check(""))
        return {name: value for name, value in asdict(self).items() if value != usual[name]}

    def message(self, number: int = 0) -> dict[str, bytes]:
        def make(name: str, size: int) -> bytes:
            return hashlib.shake_128(f"{name} {self.seed} {number}".encode()).digest(size)

        size = self.sizes[number]
        size -= size % BLOCK if self.mode in ("ecb", "cbc") else 0
        message = {"key": make("key", self.key_bytes), "data": make("data", size)}
        if self.mode != "ecb":
            length = self.iv_bytes if self.mode == "gcm" else BLOCK
            message["iv"] = make("iv", max(0, length - self.ones)).ljust(length, b"\xff")
        return message | ({"aad": make("aad", self.aad_bytes)} if self.mode == "gcm" else {})


def _flipped(data: bytes, bit: int) -> bytes:
    return (int.from_bytes(data) ^ (1 << bit % (8 * len(data)))).to_bytes(len(data))


def _next_iv(mode: str, iv: bytes, text: bytes, ciphertext: bytes) -> bytes:
    """The IV that goes on from these whole blocks."""
    last_in, last_out = int.from_bytes(text[-BLOCK:]), int.from_bytes(ciphertext[-BLOCK:])
    counter = (int.from_bytes(iv) + len(text) // BLOCK) % (1 << 8 * BLOCK)
    return {"cbc": last_out, "ofb": last_in ^ last_out, "ctr": counter}[mode].to_bytes(BLOCK)


class CipherGame(Game):
    def play(self, move: Move) -> None:
        self.moves.append(move)
        self.session.step(encode(move))
        check = Check.of(move)
        checks = (self._round_trip, self._split, self._batch, self._forge)
        checks[CHECKS.index(check.check)](check)

    def _call(self, op: str, fields: Object, *, may_refuse: bool = False) -> Object:
        request = {k: v.hex() if isinstance(v, bytes) else v for k, v in fields.items()}
        if may_refuse and "error" in (reply := self.session.call({"op": op, **request})):
            self.tally.refused[str(reply["error"])] += 1
            return reply
        reply = reply if may_refuse else self.session.demand(op, **request)
        self.tally.accepted[op] += 1
        return reply

    def _transform(self, mode: str, direction: str, fields: Object) -> dict[str, bytes]:
        """The output, with its tag if it has been sealed."""
        if mode != "gcm":
            reply = self._call("aes", {"mode": mode, "direction": direction, **fields})
        else:
            reply = self._call("gcm_seal" if direction == "encrypt" else "gcm_open", fields)
        names = ("data", "tag") if (mode, direction) == ("gcm", "encrypt") else ("data",)
        return {name: reply_bytes(reply, name) for name in names}

    def _same(self, wanted: Property, what: str, expected: bytes, actual: bytes) -> None:
        self.tally.same(wanted, what, expected.hex(), actual.hex())

    @staticmethod
    def _way(check: Check) -> Object:
        return {"in_place": check.in_place} | ({"tables": check.tables} if check.tables else {})

    def _round_trip(self, check: Check) -> None:
        message, mode = check.message(), check.mode
        text, sealed = message["data"], self._transform(mode, "encrypt", message)
        starts = range(0, len(text) - BLOCK + 1, BLOCK)
        clear = any(sealed["data"][n : n + BLOCK] == text[n : n + BLOCK] for n in starts)
        self.tally.require(HIDES, not clear, "a block of the ciphertext is the plaintext")
        for name, value in self._transform(mode, "encrypt", message | self._way(check)).items():
            self._same(SAME_EVERY_WAY, f"the second encryption's {name}", sealed[name], value)
        opened = self._transform(mode, "decrypt", message | sealed | self._way(check))
        self._same(ROUND_TRIP, "the decrypted text", text, opened["data"])
        if mode in ("ctr", "ofb"):
            keystream = self._transform(mode, "encrypt", message | {"data": bytes(len(text))})
            fields = {"data": text, "keystream": keystream["data"], "in_place": check.in_place}
            mixed = reply_bytes(self._call("xor", fields), "data")
            self._same(SAME_EVERY_WAY, "the text XOR the keystream", sealed["data"], mixed)

    def _split(self, check: Check) -> None:
        message, mode = check.message(), check.mode
        text = message["data"]
        cut = BLOCK * (1 + check.at % max(1, len(text) // BLOCK))
        whole = self._transform(mode, "encrypt", message | self._way(check))["data"]
        head = self._transform(mode, "encrypt", message | {"data": text[:cut]})["data"]
        self._same(SPLITS, f"the ciphertext of the first {cut} bytes", whole[:cut], head)
        if mode != "gcm" and cut < len(text):
            rest = message | {"data": text[cut:]}
            if mode != "ecb":
                rest["iv"] = _next_iv(mode, message["iv"], text[:cut], head)
            tail = self._transform(mode, "encrypt", rest)["data"]
            self._same(SPLITS, f"the ciphertext after {cut} bytes", whole[cut:], tail)

    def _forge(self, check: Check) -> None:
        message = replace(check, mode="gcm").message()
        forged = message | self._transform("gcm", "encrypt", message)
        part = check.part if forged[check.part] else "tag"
        forged[part] = _flipped(forged[part], check.at)
        reply = self._call("gcm_open", forged | self._way(check), may_refuse=True)
        what = f"the refusal of a message with an altered {part}"
        self.tally.same(NO_FORGERY, what, "INVALID_TAG", reply.get("error"))
        left = forged["data"] if check.in_place else bytes(len(forged["data"]))
        self._same(NO_FORGERY, "the output of a forgery", left, reply_bytes(reply, "data"))

    def _batch(self, check: Check) -> None:
        def call(direction: str, parts: list[dict[str, bytes]]) -> Object:
            fields: Object = {"mode": check.mode, "direction": direction}
            fields |= {"sizes": [len(part["data"]) for part in parts], "in_place": check.in_place}
            for name in parts[0]:
                plural = name if name in ("data", "aad") else f"{name}s"
                fields[plural] = b"".join(part[name] for part in parts)
            if check.mode == "gcm":
                fields["aad_sizes"] = [check.aad_bytes] * len(parts)
            return self._call("batch", fields)

        def expect(wanted: Property, reply: Object, name: str, parts: list[bytes]) -> None:
            self._same(wanted, f"the batch's {name}", b"".join(parts), reply_bytes(reply, name))

        messages = [check.message(number) for number in range(len(check.sizes))]
        sealed = [message | self._transform(check.mode, "encrypt", message) for message in messages]
        reply = call("encrypt", messages)
        expect(BATCH_AS_ALONE, reply, "data", [one["data"] for one in sealed])
        texts = [message["data"] for message in messages]
        if check.mode != "gcm":
            expect(BATCH_AS_ALONE, call("decrypt", sealed), "data", texts)
            return
        expect(BATCH_AS_ALONE, reply, "tags", [one["tag"] for one in sealed])
        forged = sealed[number := check.at % len(sealed)]
        forged["tag"] = _flipped(forged["tag"], check.at)
        texts[number] = forged["data"] if check.in_place else bytes(len(forged["data"]))
        reply = call("decrypt", sealed)
        expect(NO_FORGERY, reply, "valid", [bytes([one is not forged]) for one in sealed])
        expect(NO_FORGERY, reply, "data", texts)

    def at_stake(self) -> str:
        check = Check.of(self.moves[-1])
        of_mode = _REQUIREMENTS["gcm" if check.check == "forge" else check.mode]
        return f"{of_mode} BATCH" if check.check == "batch" else of_mode

    @staticmethod
    def features(moves: Sequence[Move]) -> list[str]:
        return sorted({f"tables:{move['tables']}" for move in moves if move.get("tables")})

    @staticmethod
    def simpler(move: Move) -> Iterator[Move]:
        for name in (name for name in move if name != "check"):
            yield {other: value for other, value in move.items() if other != name}
        sizes = move.get("sizes", [])
        for n in range(len(sizes) if len(sizes) > 1 else 0):
            yield move | {"sizes": [*sizes[:n], *sizes[n + 1 :]]}
        for (n, size), shift in itertools.product(enumerate(sizes), (1, 3, 6)):
            if size > BLOCK and size >> shift:
                yield move | {"sizes": [*sizes[:n], size - (size >> shift), *sizes[n + 1 :]]}
