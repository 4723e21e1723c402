"""The adapter protocol's envelope: the hello, then one JSON reply for each JSON request."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from . import geometry, jsonlines
from .errors import CannotRunError, CaseError
from .jsonlines import Object
from .process import LineProcess, ProcessError

VERSION = 1
_MAX_FAILED_STARTS = 3  # in a row; each may take a whole timeout
_MAX_VALUES = 1_000_000  # in a reply; a line full of empty lists would take gigabytes


class AdapterError(CaseError):
    """The adapter crashed, hung or wrote garbage. The next request starts a new one."""

    def __init__(self, message: str, *, stalled: bool = False) -> None:
        super().__init__(message)
        self.stalled = stalled


@dataclass(frozen=True)
class Hello:
    name: str
    backend: str
    hardware: str
    profiles: tuple[str, ...]
    features: tuple[str, ...]
    instances: int  # how many such adapters may run at once
    fields: Object  # the whole reply; a profile finds its parameters under its own name

    @property
    def parameters(self) -> Object:
        return {name: self.fields[name] for name in self.profiles if name in self.fields}

    def declared(self, names: Sequence[str], *, all_needed: bool) -> list[str]:
        """Those of these profiles that the adapter serves. There must be one."""
        if all_needed and (missing := [name for name in names if name not in self.profiles]):
            raise CannotRunError(f"the adapter does not declare the profile {missing[0]}")
        if served := [name for name in names if name in self.profiles]:
            return served
        raise CannotRunError(f"the adapter declares none of the profiles {', '.join(names)}")

    def difference(self, other: "Hello") -> str | None:
        """What shows that the other hello is not of this device."""
        if (other.backend, other.hardware) != (self.backend, self.hardware):
            return f"on other hardware: {other.hardware} ({other.backend})"
        if other.features != self.features or other.parameters != self.parameters:
            return "with other features or parameters"
        return None


def parse_hello(fields: Object) -> Hello:
    if "error" in fields:
        raise ValueError(f"it answered {fields['error']}: {fields.get('message')}")
    version = jsonlines.encode(fields.get("version"))
    if version != str(VERSION):
        raise ValueError(f"it speaks version {version} of the protocol, this runner {VERSION}")
    instances = fields.get("instances", 1)
    if type(instances) is not int or instances < 1:
        raise ValueError('"instances" must be an integer above 0')
    declared = set(jsonlines.strings(fields, "features")) - geometry.FEATURES
    return Hello(
        name=jsonlines.string(fields, "name"),
        backend=jsonlines.string(fields, "backend"),
        hardware=jsonlines.string(fields, "hardware"),
        profiles=jsonlines.strings(fields, "profiles"),
        features=tuple(sorted(declared | geometry.features(fields))),
        instances=instances,
        fields=fields,
    )


class Adapter:
    """Starts the command and takes its hello, or raises AdapterError.

    A report names one device, so each start must be of the same one as the first, or as `like`.
    """

    def __init__(self, command: Sequence[str], timeout: float, like: Hello | None = None) -> None:
        self._command = command
        self._timeout = timeout
        self._process: LineProcess | None = None
        self._failed_starts = 0
        self.traffic = 0  # the bytes of all requests and replies
        self.hello = self._start(like)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception: object, *_: object) -> None:
        self.stop(gently=exception is None)

    def call(self, request: Object) -> Object:
        if self._process is None:
            self._restart()
        return self._exchange(request)

    def stop(self, *, gently: bool = False) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.close(gently=gently)

    def regain_step(self) -> None:
        """After a stray line, every reply would be taken for that of the next request."""
        if self._process is not None and self._process.has_output():
            self.stop()

    def _start(self, like: Hello | None) -> Hello:
        try:
            hello = parse_hello(self._exchange({"op": "hello"}))
        except ValueError as error:
            raise self._fault(f"gave a bad hello: {error}") from None
        if like and (difference := like.difference(hello)):
            raise self._fault(f"came back {difference}")
        return hello

    def _restart(self) -> None:
        if self._failed_starts == _MAX_FAILED_STARTS:
            raise AdapterError(f"the adapter failed to restart {_MAX_FAILED_STARTS} times in a row")
        self._failed_starts += 1
        self._start(self.hello)
        self._failed_starts = 0

    def _exchange(self, request: Object) -> Object:
        sent = jsonlines.encode(request).encode()
        try:
            self._process = self._process or LineProcess(self._command)
            line = self._process.exchange(sent, self._timeout)
        except ProcessError as error:
            raise self._fault(str(error), stalled=error.stalled) from None
        except KeyboardInterrupt:
            self.stop()
            raise
        self.traffic += len(sent) + len(line)
        if len(line) > _MAX_VALUES and line.count(b",") > _MAX_VALUES:
            raise self._fault(f"wrote a line of more than {_MAX_VALUES} values", stalled=True)
        try:
            return jsonlines.decode(line.decode())
        except ValueError as error:
            raise self._fault(f"wrote {line[:200]!r}, which is no reply: {error}") from None

    def _fault(self, what: str, *, stalled: bool = False) -> AdapterError:
        self.stop()
        return AdapterError(f"the adapter {what}", stalled=stalled)
