"""What must hold of all that a runtime sends: "What a runtime must do" in docs/protocol.md.

A runtime is free in its messages, so no vector can list them. These checks see each one.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ..errors import CaseError
from ..wire import CONSTANTS
from .commands import Command, overlap, without
from .limits import MOST_PENDING, limit

_KERNEL_COMMANDS = {"FIND_KERNEL", "LAUNCH"}
MARK_BYTES = 16


class RuleError(CaseError):
    def __init__(self, requirement: str, what: str) -> None:
        super().__init__(f"the runtime broke {requirement}: {what}")
        self.requirement = requirement


@dataclass
class Allocation:
    """One of the application's."""

    addresses: range
    freed: bool = False  # the call has begun


class Rules:
    """Those of one case. A command is answered once the driver has handed in its true answer."""

    def __init__(self, host_bytes: int) -> None:
        self._host_bytes = host_bytes
        self._marks: set[bytes] = set()  # the ends of the application's texts
        self._public_keys: set[bytes] = set()
        self._transfers: dict[bytes, tuple[int, int]] = {}  # by key: its context and number
        self._numbers: set[tuple[int, int]] = set()
        self._chunks: set[tuple[bytes, int]] = set()
        self._contexts = 0
        self._unanswered: dict[Command, list[Allocation]] = {}  # with what a kernel could reach
        self._uploaded: list[range] = []
        self._kept: dict[int, int] = {}  # by channel, the counter of the measurement that it keeps
        self._has_auth_dec = False
        self.buffers: dict[str, Allocation] = {}  # until their free has returned
        self.in_doubt = False  # the runtime knows that a completion did not come

    def keep_secret(self, text: bytes) -> None:
        self._marks |= {text[:MARK_BYTES], text[-MARK_BYTES:]}

    def shown(self, what: str, data: bytes) -> None:
        if any(mark in data for mark in self._marks):
            raise RuleError(
                "RUNTIME-COPY", f"the driver can read the application's bytes in {what}"
            )

    def opened(self, public_key: bytes) -> None:
        if public_key in self._public_keys:
            raise RuleError("RUNTIME-QUOTE", "it offers the X25519 key of an earlier context")
        self._public_keys.add(public_key)
        self._contexts += 1
        self._unanswered, self._uploaded, self._kept, self.buffers = {}, [], {}, {}
        self._has_auth_dec = self.in_doubt = False

    def sent(self, command: Command) -> None:
        limit(len(self._unanswered) + 1, MOST_PENDING, "unanswered commands")
        for earlier, reachable in self._unanswered.items():
            self._check_order(earlier, command)
            if command.clears() and earlier.channel != command.channel:
                self._check_clearing(earlier, reachable, command)
        fields = command.fields
        if "host_address" in fields:
            tag = 0 if command.opcode == "UPLOAD" else CONSTANTS["TAG_BYTES"]
            if fields["host_address"] + fields["size"] + tag > self._host_bytes:
                raise RuleError("RUNTIME-COMMAND", f"{command} leaves host memory")
        match command.opcode:
            case "COPY_IN" | "COPY_OUT":
                self._check_chunk(command)
            case "UPLOAD":
                self._uploaded.append(command.writes)
            case "CH_MEASURE" if fields["keep"] > 1 or not fields["size"]:
                raise RuleError("RUNTIME-MEASUREMENT", f"{command} has a bad keep, or no bytes")
            case "LOAD_AUTH_DEC" if self._kept.pop(command.channel, None) != fields["measurement"]:
                raise RuleError(
                    "RUNTIME-MEASUREMENT",
                    f"{command} does not name the last measurement with keep that it has seen",
                )
            case "LOAD_MODULE" if any(overlap(command.reads, part) for part in self._uploaded):
                raise RuleError(
                    "RUNTIME-MEASUREMENT", f"{command} loads bytes that came from the driver"
                )
        if command.opcode != "UPLOAD":
            self._vouched(command.writes)
        kernel = command.opcode == "LAUNCH"
        self._unanswered[command] = list(self.buffers.values()) if kernel else []

    def answered(self, command: Command, status: str) -> None:
        del self._unanswered[command]
        self._has_auth_dec |= command.opcode == "LOAD_AUTH_DEC" and status == "OK"
        if command.opcode == "CH_MEASURE":
            self._vouched(command.reads)
            if command.fields["keep"]:
                self._kept[command.channel] = command.sequence

    def authorised(self, what: str, freed: Iterable[range] = (), ended: int | None = None) -> None:
        """An authorisation that frees these ranges, and ends that channel."""
        if self.in_doubt:
            raise RuleError(
                "RUNTIME-NONCE", f"it authorised {what} after a completion had failed to come"
            )
        freed = list(freed)
        for command, reachable in self._unanswered.items():
            ranges = (command.reads, command.writes, *(each.addresses for each in reachable))
            if command.channel == ended or any(overlap(a, b) for a in ranges for b in freed):
                raise RuleError(
                    "RUNTIME-FREE", f"it authorised {what} before the answer to {command}"
                )

    def _vouched(self, addresses: range) -> None:
        self._uploaded = [rest for part in self._uploaded for rest in without(part, addresses)]

    @staticmethod
    def _check_order(earlier: Command, later: Command) -> None:
        """The driver orders the channels, and measurements. A case's own calls have no race."""
        opcodes = {earlier.opcode, later.opcode}
        if earlier.channel == later.channel and "CH_MEASURE" not in opcodes:
            return
        what = f"it sent {later} before the answer to {earlier}"
        if earlier.uses(later.writes) or later.uses(earlier.writes):
            requirement = "RUNTIME-MEASUREMENT" if "CH_MEASURE" in opcodes else "RUNTIME-COMMAND"
            raise RuleError(requirement, f"{what}, and one writes what the other uses")
        module = earlier.fields.get("module")
        if (
            module is not None
            and module == later.fields.get("module")
            and opcodes - _KERNEL_COMMANDS
        ):
            raise RuleError("RUNTIME-COMMAND", f"{what}, which names the same module")

    @staticmethod
    def _check_clearing(launch: Command, reachable: list[Allocation], fill: Command) -> None:
        if any(each.freed and overlap(each.addresses, fill.writes) for each in reachable):
            raise RuleError(
                "RUNTIME-FREE", f"it cleared freed memory by {fill} before the answer to {launch}"
            )

    def _check_chunk(self, command: Command) -> None:
        if not self._has_auth_dec:
            raise RuleError(
                "RUNTIME-COMMAND", f"it sent {command} before the answer to LOAD_AUTH_DEC"
            )
        key, transfer = command.fields["key"], (self._contexts, command.fields["transfer"])
        if key not in self._transfers and transfer in self._numbers:
            raise RuleError("RUNTIME-COPY", f"{command} has the transfer number of an earlier copy")
        chunk = (key, command.fields["offset"])
        if self._transfers.setdefault(key, transfer) != transfer or chunk in self._chunks:
            raise RuleError(
                "RUNTIME-COPY", f"{command} has the key of an earlier copy, or repeats an offset"
            )
        self._numbers.add(transfer)
        self._chunks.add(chunk)
