"""Bounds on what a runtime can make the runner do and hold. Real use stays far below them."""

from ..adapter import AdapterError

MOST_TURNS = 20_000  # in one step
MOST_PENDING = 2_000  # of asks, of commands and of mapped pieces
MOST_BYTES = 256 << 20  # of device memory that has been written, or that one command reads


def limit(count: int, most: int, what: str) -> None:
    """It counts as a flood, so that the run gives up on a runtime which always does this."""
    if count > most:
        raise AdapterError(f"the runtime went past the limit of {most} {what}", stalled=True)
