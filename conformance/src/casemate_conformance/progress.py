"""A bar on a terminal. In a log, a line now and then."""

import contextlib
import os
import sys
import time
from typing import Self

_BAR_SECONDS = 0.1
_LOG_SECONDS = 10.0
_BAR_CHARS = 30
_CLEAR = "\r\x1b[K"


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._done = self._failed = 0
        self._on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._started = self._shown = time.monotonic()

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._draw(self._counts(0))
        return self

    def __exit__(self, *_: object) -> None:
        if self._on_terminal:
            with contextlib.suppress(OSError):  # the terminal may have hung up
                print(_CLEAR, end="", file=sys.stderr, flush=True)

    def advance(self, *, failed: bool) -> None:
        self._done += 1
        self._failed += failed
        now = time.monotonic()
        if now - self._shown >= (_BAR_SECONDS if self._on_terminal else _LOG_SECONDS):
            self._shown = now
            counts = self._counts(now - self._started)
            if self._on_terminal:
                self._draw(counts)
            else:
                print(counts, flush=True)

    def _counts(self, seconds: float) -> str:
        return f"{self._done} of {self._total} cases, {self._failed} failed, {seconds:.0f} s"

    def _draw(self, counts: str) -> None:
        # A line that wrapped could not be drawn over.
        columns = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        width = max(0, min(_BAR_CHARS, columns - len(counts) - len("[] ")))
        bar = "#" * (width * self._done // max(self._total, 1))
        line = f"[{bar:-<{width}}] {counts}" if width else counts[:columns]
        print(_CLEAR + line, end="", file=sys.stderr, flush=True)
