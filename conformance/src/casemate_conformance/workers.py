"""Several adapters at once, each with a forked process that judges its cases."""

import contextlib
import multiprocessing
import os
import select
import signal
import threading
from collections import deque
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection as Pipe
from typing import Self

from .adapter import Adapter, AdapterError, Hello
from .cases import Case
from .connection import Connection
from .errors import CannotRunError
from .process import ending
from .results import Cause, Result
from .runner import Runner, judge

_QUEUED = 4  # for each worker, so that it never waits for its next case
_MAX_EARLY = 2000  # results that are kept while an earlier one is awaited
_FORK = multiprocessing.get_context("fork")  # the workers share the vectors that were loaded


class _Worker:
    def __init__(self, connection: Connection, hello: Hello, cases: Sequence[Case]) -> None:
        self.pipe, theirs = _FORK.Pipe()
        self.process = _FORK.Process(target=_work, args=(theirs, connection, hello, cases))
        self.process.start()
        theirs.close()
        self.ready = False  # its adapter has said hello
        self.queued = 0

    def receive(self) -> Result | str | None:
        try:
            message: Result | str | None = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            raise CannotRunError(f"a worker {ending(self.process.exitcode or 0)}") from None
        return message

    def send(self, index: int | None) -> None:
        with contextlib.suppress(OSError):  # if it has died, `receive` says how
            self.pipe.send(index)


class Workers:
    """They run ahead through the cases that are still wanted. Ask for results in order."""

    def __init__(
        self,
        connection: Connection,
        hello: Hello,
        cases: Sequence[Case],
        is_wanted: Callable[[Case], bool],
    ) -> None:
        self._setting = connection, hello, cases
        self._waiting = deque(enumerate(cases))
        self._is_wanted = is_wanted
        self._early: dict[str, Result] = {}
        self._positions = {case.name: index for index, case in enumerate(cases)}
        self._workers: dict[int, _Worker] = {}
        self._depth = _QUEUED
        self._poll = select.poll()
        self.failed_starts: list[str] = []
        for case in {case.profile: case for case in cases}.values():
            judge(case)  # imported once, for all

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception: object, *_: object) -> None:
        for worker in self._workers.values():
            if exception is None and worker.ready and not worker.queued:
                worker.send(None)
            else:
                worker.process.terminate()
        for worker in self._workers.values():
            worker.process.join()
            worker.pipe.close()

    def start(self, jobs: int) -> None:
        for _ in range(jobs):
            worker = _Worker(*self._setting)
            self._workers[worker.pipe.fileno()] = worker
            self._poll.register(worker.pipe, select.POLLIN)

    def run(self, case: Case) -> Result:
        while case.name not in self._early:
            self._hand_out(self._positions[case.name] + _MAX_EARLY)
            for descriptor, _ in self._poll.poll():
                self._receive(descriptor)
        return self._early.pop(case.name)

    def _hand_out(self, last: int) -> None:
        while self._waiting and self._waiting[0][0] <= last:
            free = [w for w in self._workers.values() if w.ready and w.queued < self._depth]
            if not free:
                return
            index, case = self._waiting.popleft()
            if self._is_wanted(case):
                worker = min(free, key=lambda each: each.queued)
                worker.send(index)
                worker.queued += 1

    def _receive(self, descriptor: int) -> None:
        worker = self._workers[descriptor]
        match worker.receive():
            case None:
                worker.ready = True
            case Result() as result:
                worker.queued -= 1
                self._early[result.name] = result
                if result.cause is Cause.STALL:
                    self._depth = 1  # a queued case is tried even if it has been given up
            case str(cause):
                # A device may take fewer adapters than were asked for. The others do its work.
                self._poll.unregister(descriptor)
                self.failed_starts.append(cause)
                if len(self.failed_starts) == len(self._workers):
                    raise CannotRunError(cause)


def _work(pipe: Pipe, connection: Connection, hello: Hello, cases: Sequence[Case]) -> None:
    os.setpgid(0, 0)  # Ctrl-C is for the parent, which then ends this process
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt, EOFError, ConnectionError):
        try:
            adapter = Adapter(connection.adapter, connection.timeout, like=hello)
        except AdapterError as error:
            pipe.send(str(error))
            return
        with adapter:
            runner = Runner(adapter, connection.trust_roots)
            pipe.send(None)
            while (index := pipe.recv()) is not None:
                pipe.send(runner.run(cases[index]))


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)  # the adapter's guard does the rest
