"""The ways in which a run goes wrong."""

from dataclasses import dataclass


class CannotRunError(Exception):
    """The run as a whole has no verdict: a bad file, a bad option, or no adapter."""


@dataclass(frozen=True)
class Difference:
    expected: object
    actual: object


class CaseError(Exception):
    """The current case fails. The run goes on."""

    def __init__(self, message: str, difference: Difference | None = None) -> None:
        super().__init__(message)
        self.difference = difference


class UnforeseenError(CaseError):
    """The runner's own code raised an exception over this case."""
