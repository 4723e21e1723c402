"""A child process that answers each line with one line, and is trusted with nothing."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Sequence

MAX_LINE_BYTES = 64 << 20
_STDERR_BYTES = 2000
_READ_BYTES = 1 << 16
_EXIT_SECONDS = 2.0


class ProcessError(Exception):
    """The process ended, hung or lost step with its requests. It is of no further use."""


class LineProcess:
    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            # Its own group, so that a wrapper script's children can be ended with it.
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, process_group=0
            )
        except OSError as error:
            raise ProcessError(f"could not be started: {error}") from None
        stdin, stdout, stderr = self._child.stdin, self._child.stdout, self._child.stderr
        assert stdin is not None
        assert stdout is not None
        assert stderr is not None
        self._stdin, self._stdout, self._stderr = stdin, stdout, stderr
        self._selector = selectors.DefaultSelector()
        self._selector.register(stdout, selectors.EVENT_READ)
        self._selector.register(stderr, selectors.EVENT_READ)
        os.set_blocking(stdin.fileno(), False)
        self._stderr_tail = b""

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """Writes and reads at once, so that no full pipe can outlast the timeout."""
        deadline = time.monotonic() + timeout
        unsent = self._send(memoryview(line + b"\n"))
        if unsent:
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        reply = bytearray()
        while (left := deadline - time.monotonic()) > 0:
            for key, _ in self._selector.select(left):
                if key.fileobj is self._stdin:
                    if not (unsent := self._send(unsent)):
                        self._selector.unregister(self._stdin)
                elif key.fileobj is self._stderr:
                    self._read_stderr()
                elif self._read_reply(reply):
                    if unsent:
                        raise self._error("answered before it had read the request")
                    return bytes(reply)
        raise self._error(f"gave no answer within {timeout:g} s")

    def close(self, *, gently: bool) -> None:
        """The end of its input tells the process to exit. What is left of it is killed."""
        self._stdin.close()
        if gently:
            self._wait()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._selector.close()
        self._stdout.close()
        self._stderr.close()

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._stdin.fileno(), unsent) :]
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            raise self._ended() from None

    def _read_reply(self, reply: bytearray) -> bool:
        """Adds what has arrived, and tells whether the line is whole."""
        chunk = os.read(self._stdout.fileno(), _READ_BYTES)
        if not chunk:
            raise self._ended()
        head, newline, rest = chunk.partition(b"\n")
        reply += head
        if len(reply) > MAX_LINE_BYTES:
            raise self._error(f"wrote a line of more than {MAX_LINE_BYTES} bytes")
        if rest:
            raise self._error(f"wrote more than one line, the first being {bytes(reply[:200])!r}")
        return bool(newline)

    def _read_stderr(self) -> None:
        chunk = os.read(self._stderr.fileno(), _READ_BYTES)
        if not chunk:
            self._selector.unregister(self._stderr)
        self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_BYTES:]

    def _wait(self) -> int | None:
        try:
            return self._child.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return None

    def _ended(self) -> ProcessError:
        status = self._wait()
        if any(key.fileobj is self._stderr for key, _ in self._selector.select(0)):
            self._read_stderr()
        if status is None:
            return self._error("closed its input or output")
        if status < 0:
            return self._error(f"was ended by signal {-status} ({signal.strsignal(-status)})")
        return self._error(f"exited with status {status}")

    def _error(self, what: str) -> ProcessError:
        said = self._stderr_tail.decode(errors="replace").strip()
        return ProcessError(f"{what}; its standard error ends: {said}" if said else what)
