"""A runtime's messages, opened, with the memory that each may use."""

from dataclasses import dataclass

from ..device.encoder import MOVE_ARGUMENTS
from ..errors import CaseError
from ..wire import CONSTANTS, LAYOUT_OF, LAYOUTS, Fields, name_of

_HAVE_TAILS = {"SEALED", "WRITE", "FIND_KERNEL", "LAUNCH"}


def decode(message: bytes) -> tuple[str, Fields, bytes]:
    """The opcode, the fields and the tail. Fails the case if a device would refuse the format."""
    header, _ = LAYOUTS["Header"].unpack(message)
    opcode = name_of("Opcode", header["opcode"])
    if (header["version"], header["size"]) != (CONSTANTS["VERSION"], len(message)):
        raise CaseError(f"the runtime's {opcode} has a wrong version or size in its header")
    if opcode not in LAYOUT_OF:
        raise CaseError(f"the runtime sent the unknown opcode {opcode}")
    fields, tail = LAYOUT_OF[opcode].unpack(message)
    if fields.get("reserved") or (tail and opcode not in _HAVE_TAILS):
        raise CaseError(f"the runtime's {opcode} has a reserved field or a tail that it must not")
    return opcode, fields, tail


def span(start: int, size: int) -> range:
    return range(start, start + size)


def overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def without(whole: range, part: range) -> list[range]:
    if not overlap(whole, part):
        return [whole]
    return [rest for rest in (range(whole.start, part.start), range(part.stop, whole.stop)) if rest]


@dataclass(eq=False)
class Command:
    """A sealed command, or a CH_MEASURE, whose `sequence` is then its counter."""

    channel: int
    sequence: int
    opcode: str
    fields: Fields
    tail: bytes
    reads: range = range(0)
    writes: range = range(0)
    outcome: tuple[str, bytes] | None = None  # the status and the body, once it has run

    def __str__(self) -> str:
        return f"{self.opcode} #{self.sequence} of channel {self.channel}"

    def locate(self, base: int) -> None:
        """Works out `reads` and `writes`. A kernel's are those of `move`."""
        fields = self.fields
        match self.opcode:
            case "READ" | "COPY_OUT" | "LOAD_MODULE" | "CH_MEASURE":
                self.reads = span(fields["address"], fields["size"])
            case "WRITE":
                self.writes = span(fields["address"], len(self.tail))
            case "FILL" | "UPLOAD" | "COPY_IN":
                self.writes = span(fields["address"], fields["size"])
            case "COPY_WITHIN":
                self.reads, self.writes = (span(fields[k], fields["size"]) for k in ("from", "to"))
            case "LAUNCH" if len(self.tail) >= fields["name_size"] + MOVE_ARGUMENTS.size:
                to, source, size = MOVE_ARGUMENTS.unpack_from(self.tail, fields["name_size"])
                self.reads, self.writes = span(source - base, size), span(to - base, size)

    def clears(self) -> bool:
        """A runtime does so by itself. An application's FILL is never of zeros."""
        return self.opcode == "FILL" and not self.fields["value"] & 0xFF

    def uses(self, addresses: range) -> bool:
        return overlap(self.reads, addresses) or overlap(self.writes, addresses)
