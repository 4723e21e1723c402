"""A runtime case's steps as text, which docs/models-runtime.md defines."""

import re
from dataclasses import dataclass, field
from typing import Self

FAILED = "FAILED"  # in place of a status: any but OK
STATUSES = (
    "OK",
    "ATTESTATION_FAILED",
    "TAMPERED",
    "REFUSED",
    "KERNEL_FAULT",
    "LOST",
    "CLOSED",
    "OUT_OF_MEMORY",
    "BAD_ARGUMENT",
    "BAD_MODULE",
    "NO_KERNEL",
    "BAD_LAUNCH",
    "INTERNAL",
)

Options = dict[str, str]

_STEP = re.compile(
    r"(?:@(?P<stream>\d+) )?(?P<begins>begin )?(?P<call>[^!>]+?)(?: ! (?P<attack>[^!>]+?))?"
    r" > (?P<statuses>[A-Z_|]+)(?: (?P<value>\d+))?"
)


def _split(text: str) -> tuple[list[str], Options]:
    words = text.split()
    options = dict(word.split("=", 1) for word in words if "=" in word)
    return [word for word in words if "=" not in word], options


@dataclass(frozen=True)
class Attack:
    """What the driver does to one answer."""

    target: str  # the kind of answer
    edits: Options
    of: str = ""  # for a completion, the kind of command
    skip: int = 0  # how many such answers pass first
    always: bool = False  # it also changes the later ones of its step


@dataclass(frozen=True)
class Call:
    name: str
    words: tuple[str, ...] = ()
    options: Options = field(default_factory=dict)
    stream: int | None = None  # where it is queued. With none, it is waited for.
    begins: bool = False  # the next step comes while it still waits, as from another thread
    attack: Attack | None = None


@dataclass(frozen=True)
class Step:
    call: Call
    statuses: tuple[str, ...]  # any one of them is right
    value: int | None  # what the buffer holds, if the call reads or measures it

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _STEP.fullmatch(text)) or not (words := _split(match["call"]))[0]:
            raise ValueError(f"{text!r} is no step")
        (name, *arguments), options = words
        attack = None
        if match["attack"]:
            (target,), edits = _split(match["attack"])
            of, skip = edits.pop("of", ""), int(edits.pop("skip", "0"))
            attack = Attack(target, edits, of, skip, always=bool(edits.pop("always", "")))
        stream = int(match["stream"]) if match["stream"] else None
        call = Call(name, tuple(arguments), options, stream, bool(match["begins"]), attack)
        value = int(match["value"]) if match["value"] else None
        return cls(call, tuple(match["statuses"].split("|")), value)

    def allows(self, status: str) -> bool:
        return status in self.statuses or (status != "OK" and FAILED in self.statuses)
