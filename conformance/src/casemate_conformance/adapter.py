"""The adapter protocol's envelope: the hello, then one JSON reply for each JSON request."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from . import geometry, jsonlines
from .errors import CaseError
from .jsonlines import Object
from .process import LineProcess, ProcessError

VERSION = 1
BIG_PAGES = "big-pages"  # a feature that follows from the geometry, so none can declare it away
_MAX_FAILED_STARTS = 3  # in a row; each may take a whole timeout


class AdapterError(CaseError):
    """The adapter crashed, hung or wrote garbage. The next request starts a new one."""


@dataclass(frozen=True)
class Hello:
    name: str
    backend: str
    hardware: str
    profiles: tuple[str, ...]
    features: tuple[str, ...]
    fields: Object  # the whole reply; a profile finds its parameters under its own name


def parse_hello(fields: Object) -> Hello:
    if "error" in fields:
        raise ValueError(f"it answered {fields['error']}: {fields.get('message')}")
    version = jsonlines.encode(fields.get("version"))
    if version != str(VERSION):
        raise ValueError(f"it speaks version {version} of the protocol, this runner {VERSION}")
    declared = set(jsonlines.strings(fields, "features")).difference(geometry.FEATURES)
    return Hello(
        name=jsonlines.string(fields, "name"),
        backend=jsonlines.string(fields, "backend"),
        hardware=jsonlines.string(fields, "hardware"),
        profiles=jsonlines.strings(fields, "profiles"),
        features=tuple(sorted(declared | geometry.features(fields))),
        fields=fields,
    )


class Adapter:
    """Starts the command and takes its hello, or raises AdapterError."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._command = command
        self._timeout = timeout
        self._process: LineProcess | None = None
        self._failed_starts = 0
        self.hello = self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(gently=True)

    def call(self, request: Object) -> Object:
        if self._process is None:
            self._restart()
        return self._exchange(request)

    def stop(self, *, gently: bool = False) -> None:
        if self._process is not None:
            self._process.close(gently=gently)
            self._process = None

    def _start(self) -> Hello:
        try:
            return parse_hello(self._exchange({"op": "hello"}))
        except ValueError as error:
            raise self._fault(f"gave a bad hello: {error}") from None

    def _restart(self) -> None:
        if self._failed_starts == _MAX_FAILED_STARTS:
            raise AdapterError(f"the adapter failed to restart {_MAX_FAILED_STARTS} times in a row")
        self._failed_starts += 1
        hello = self._start()
        # The report names one device, so all of its results must come from that one.
        if (hello.backend, hello.hardware) != (self.hello.backend, self.hello.hardware):
            raise self._fault(f"came back on other hardware: {hello.hardware} ({hello.backend})")
        self._failed_starts = 0

    def _exchange(self, request: Object) -> Object:
        try:
            self._process = self._process or LineProcess(self._command)
            line = self._process.exchange(jsonlines.encode(request).encode(), self._timeout)
        except ProcessError as error:
            raise self._fault(str(error)) from None
        try:
            return jsonlines.decode(line.decode())
        except ValueError as error:
            raise self._fault(f"wrote {line[:200]!r}, which is no reply: {error}") from None

    def _fault(self, what: str) -> AdapterError:
        self.stop()
        return AdapterError(f"the adapter {what}")
