"""A child process that answers each line with one line, and is trusted with nothing."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Sequence

MAX_LINE_BYTES = 64 << 20
_STDERR_BYTES = 2000
_READ_BYTES = 1 << 16
_EXIT_SECONDS = 2.0
# Its input ends when this process does, even by SIGKILL. It then kills its whole group.
_GUARD = ("/bin/sh", "-c", "read line; kill -s KILL 0")


class ProcessError(Exception):
    """The process ended, hung or lost step with its requests. It is of no further use."""

    def __init__(self, message: str, *, stalled: bool = False) -> None:
        super().__init__(message)
        self.stalled = stalled  # it took a whole timeout, or a whole line's limit, to find out


class LineProcess:
    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        try:
            # Its own group, so that a wrapper script's children can be ended with it.
            child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, process_group=0
            )
        except OSError as error:
            raise ProcessError(f"could not be started: {error}") from None
        self._child, self._guard = child, _start_guard(child.pid)
        assert child.stdin is not None
        assert child.stdout is not None
        assert child.stderr is not None
        self._pipes = child.stdin, child.stdout, child.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        self._poll = select.poll()
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        os.set_blocking(self._stdin, False)
        self._stderr_tail = b""

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """Writes and reads at once, so that no full pipe can outlast the timeout."""
        deadline = time.monotonic() + timeout
        unsent = self._send(memoryview(line + b"\n"))
        if unsent:
            self._poll.register(self._stdin, select.POLLOUT)
        reply = bytearray()
        while (left := deadline - time.monotonic()) > 0:
            for pipe, _ in self._poll.poll(left * 1000):
                if pipe == self._stdin:
                    if not (unsent := self._send(unsent)):
                        self._poll.unregister(self._stdin)
                elif pipe == self._stderr:
                    self._read_stderr()
                elif self._read_reply(reply):
                    if unsent:
                        raise self._error("answered before it had read the request")
                    return bytes(reply)
        raise self._error(f"gave no answer within {timeout:g} s", stalled=True)

    def has_output(self) -> bool:
        """Between exchanges: it has written what nothing asked for, or has ended."""
        return self._is_ready(self._stdout)

    def close(self, *, gently: bool) -> None:
        """The end of its input tells the process to exit. What is left of it is killed."""
        try:
            self._pipes[0].close()
            if gently:
                self._wait()
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
            if self._guard is not None:
                self._guard.communicate()
            for pipe in self._pipes:
                pipe.close()

    def _is_ready(self, pipe: int) -> bool:
        return any(ready == pipe for ready, _ in self._poll.poll(0))

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._stdin, unsent) :]
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            raise self._ended() from None

    def _read_reply(self, reply: bytearray) -> bool:
        """Adds what has arrived, and tells whether the line is whole."""
        chunk = os.read(self._stdout, _READ_BYTES)
        if not chunk:
            raise self._ended()
        head, newline, rest = chunk.partition(b"\n")
        reply += head
        if len(reply) > MAX_LINE_BYTES:
            raise self._error(f"wrote a line of more than {MAX_LINE_BYTES} bytes", stalled=True)
        if rest:
            raise self._error(f"wrote more than one line, the first being {bytes(reply[:200])!r}")
        return bool(newline)

    def _read_stderr(self) -> None:
        chunk = os.read(self._stderr, _READ_BYTES)
        if not chunk:
            self._poll.unregister(self._stderr)
        self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_BYTES:]

    def _wait(self) -> int | None:
        try:
            return self._child.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return None

    def _ended(self) -> ProcessError:
        status = self._wait()
        if self._is_ready(self._stderr):
            self._read_stderr()
        if status is None:
            return self._error("closed its input or output", stalled=True)
        return self._error(ending(status))

    def _error(self, what: str, *, stalled: bool = False) -> ProcessError:
        said = self._stderr_tail.decode(errors="replace").strip()
        message = f"{what}; its standard error ends: {said}" if said else what
        return ProcessError(message, stalled=stalled)


def ending(status: int) -> str:
    """How a process ended, from its return code."""
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def _start_guard(group: int) -> subprocess.Popen[bytes] | None:
    try:
        return subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=group)
    except (PermissionError, FileNotFoundError):  # the group has gone, or there is no shell
        return None
