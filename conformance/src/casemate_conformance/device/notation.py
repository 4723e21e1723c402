"""The notation of a vector's steps, which docs/models.md defines."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Term:
    """A name with its arguments: an operation, a message, or a status and its results."""

    name: str
    arguments: tuple[str, ...]
    options: dict[str, str]
    flaws: frozenset[str]
    inner: Self | None  # what SEALED holds

    @classmethod
    def parse(cls, text: str) -> Self:
        outer, _, inner = text.partition(" | ")
        name, *words = outer.split()
        options = dict(word.split("=") for word in words if "=" in word)
        flaws = frozenset(options.pop("flaws").split(",") if "flaws" in options else ())
        arguments = tuple(word for word in words if "=" not in word)
        return cls(name, arguments, options, flaws, cls.parse(inner) if inner else None)


@dataclass(frozen=True)
class Step:
    carrier: int  # of a message
    operation: Term
    spent: bool  # the answer comes in a completion
    answer: Term

    @classmethod
    def parse(cls, text: str) -> Self:
        carrier = "@0"
        if text.startswith("@"):
            carrier, text = text.split(" ", 1)
        spent = " >> " in text
        operation, answer = text.split(" >> " if spent else " > ")
        return cls(int(carrier[1:]), Term.parse(operation), spent, Term.parse(answer))


def numbers(text: str) -> list[int]:
    return [] if text == "-" else [int(number) for number in text.split(",")]
