"""Runs a context's commands on plain memory, so that the application's bytes can come back."""

import math

from ..device.encoder import MOVE_ARGUMENTS
from ..session import Session, reply_bytes
from ..wire import CONSTANTS, LAYOUTS
from . import forgery
from .commands import Command, overlap
from .rules import RuleError, Rules
from .space import Space

# Of the kernel `move`, which the runner finds in any module.
LIMITS = {
    "threads": 256,
    "shared_bytes": 1024,
    "least_argument_bytes": MOVE_ARGUMENTS.size,
    "most_argument_bytes": MOVE_ARGUMENTS.size + 8,
}
_FAULTS = {"BAD_CHUNK", "WITHHELD", "KERNEL_FAULT", "FAULTED"}
_LONGEST = {
    **dict.fromkeys(("READ", "WRITE"), CONSTANTS["MAX_INLINE_BYTES"]),
    **dict.fromkeys(("UPLOAD", "COPY_IN", "COPY_OUT"), CONSTANTS["MAX_CHUNK_BYTES"]),
    "LOAD_MODULE": CONSTANTS["MAX_MODULE_BYTES"],
}


def _launch_fits(command: Command) -> bool:
    grid, block = (LAYOUTS["Dimensions"].unpack(command.fields[k])[0] for k in ("grid", "block"))
    arguments = len(command.tail) - command.fields["name_size"]
    return (
        all(grid.values())
        and 0 < math.prod(block.values()) <= LIMITS["threads"]
        and command.fields["shared_bytes"] <= LIMITS["shared_bytes"]
        and LIMITS["least_argument_bytes"] <= arguments <= LIMITS["most_argument_bytes"]
    )


class Engine:
    def __init__(self, session: Session, space: Space, rules: Rules) -> None:
        self._session = session
        self._space = space
        self._rules = rules
        self._modules: set[int] = set()
        self._faulted = False

    def run(self, command: Command, status: str = "", chunk_edit: str = "") -> tuple[str, bytes]:
        """Its status and body. A `status` is the device's refusal, whatever the command is."""
        status = "FAULTED" if self._faulted else status or self._check(command)
        self._faulted |= status in _FAULTS
        return status, self._effect(command, chunk_edit) if status == "OK" else b""

    def _check(self, command: Command) -> str:
        """Only for what an application's own mistake can bring about."""
        fields, opcode = command.fields, command.opcode
        size = max(part.stop - part.start for part in (command.reads, command.writes))
        if size > _LONGEST.get(opcode, size) or (not size and opcode in (*_LONGEST, "FILL")):
            raise RuleError("RUNTIME-COMMAND", f"{command} has the size {size}")
        if opcode == "COPY_WITHIN" and (not size or overlap(command.reads, command.writes)):
            return "BAD_RANGE"
        if fields.get("module", 0) >= CONSTANTS["MAX_MODULES"]:
            raise RuleError("RUNTIME-COMMAND", f"{command} names a module beyond MAX_MODULES")
        if "module" in fields and (fields["module"] in self._modules) == (opcode == "LOAD_MODULE"):
            raise RuleError(
                "RUNTIME-COMMAND", f"{command} names a module that is not there, or is already"
            )
        if (
            opcode in ("FIND_KERNEL", "LAUNCH")
            and command.tail[: fields.get("name_size")] != b"move"
        ):
            return "NO_KERNEL"
        return "BAD_LAUNCH" if opcode == "LAUNCH" and not _launch_fits(command) else "OK"

    def _effect(self, command: Command, chunk_edit: str) -> bytes:
        fields, space, to = command.fields, self._space, command.writes.start
        match command.opcode:
            case "READ":
                return space.load(command.reads)
            case "WRITE":
                space.store(to, command.tail)
            case "FILL":
                space.fill(command.writes, fields["value"] & 0xFF)
            case "COPY_WITHIN" | "LAUNCH":
                space.store(to, space.load(command.reads))
            case "UPLOAD":
                space.store(to, self.host_read(fields["host_address"], fields["size"]))
            case "COPY_IN":
                key, nonce, binding = forgery.chunk("TO_DEVICE", fields)
                size = fields["size"] + CONSTANTS["TAG_BYTES"]
                sealed = self.host_read(fields["host_address"], size)
                space.store(to, key.open(f"the chunk of {command}", nonce, binding, sealed))
            case "COPY_OUT":
                self._copy_out(command, chunk_edit)
            case "LOAD_MODULE":
                self._modules.add(fields["module"])
            case "UNLOAD_MODULE":
                self._modules.remove(fields["module"])
            case "FIND_KERNEL":
                return LAYOUTS["KernelLimits"].pack(**LIMITS)
        return b""

    def host_read(self, address: int, size: int) -> bytes:
        reply = self._session.demand("runtime_host_read", address=address, size=size)
        data = reply_bytes(reply, "data", size)
        self._rules.shown("host memory", data)
        return data

    def _copy_out(self, command: Command, edit: str) -> None:
        key, nonce, binding = forgery.chunk("TO_HOST", command.fields, edit)
        text = self._space.load(command.reads)
        ciphertext, tag = key.seal(nonce, binding, text)
        part, _, byte = edit.partition(".")
        match part:
            case "text":
                ciphertext = forgery.flipped(ciphertext, f"tail.{byte}")
            case "tag":
                tag = forgery.flipped(tag, f"tail.{byte}")
            case "clear":
                ciphertext, tag = b"\x5a" * len(text), bytes(len(tag))
            case "missing":
                return
        address = command.fields["host_address"]
        self._session.demand("runtime_host_write", address=address, data=(ciphertext + tag).hex())
