"""What a profile uses to run one case."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from cryptography.x509 import Certificate

from . import jsonlines
from .adapter import Adapter, Hello
from .cases import Case
from .errors import CaseError, Difference
from .jsonlines import Object

SHOWN_EXCHANGES = 6  # the last ones of a step
_KEPT_BYTES = 32 << 20  # of traffic; after that only the last few exchanges are kept
_SCALARS = (str, int, bytes, type(None))


class Responder(Protocol):
    """An Adapter, or a test's stand-in for one."""

    hello: Hello

    def call(self, request: Object) -> Object: ...


@dataclass
class Exchange:
    request: Object
    reply: Object | None = None  # none if the adapter did not answer


@dataclass
class Step:
    title: str
    exchanges: list[Exchange] = field(default_factory=list)
    dropped: int = 0  # before those


class Session:
    """Talks to the adapter and records the steps so far, which a failure's report shows."""

    def __init__(
        self,
        adapter: Responder,
        trust_roots: tuple[Certificate, ...] = (),
        memory: dict[str, bytes] | None = None,
    ) -> None:
        self._adapter = adapter
        self.hello = adapter.hello
        self.trust_roots = trust_roots  # from --trust-root
        self.memory = {} if memory is None else memory  # what a run asks the adapter only once
        self.steps: list[Step] = []
        self._kept_from = self._traffic()
        # Those that a failure now would break, if they are fewer than the case's.
        self.requirements: tuple[str, ...] | None = None

    def step(self, title: str) -> None:
        """Begins a step, in the words of the specification. Later calls belong to it."""
        self.steps.append(Step(title))

    def call(self, request: Object) -> Object:
        if not self.steps:
            self.step(str(request.get("op")))
        exchange = Exchange(request)
        self.steps[-1].exchanges.append(exchange)
        exchange.reply = self._adapter.call(request)
        if self._traffic() - self._kept_from > _KEPT_BYTES:
            self._drop_exchanges()
        return exchange.reply

    def _traffic(self) -> int:
        return self._adapter.traffic if isinstance(self._adapter, Adapter) else 0

    def _drop_exchanges(self) -> None:
        """Or a long case with large replies would take gigabytes."""
        for step in self.steps:
            kept = step.exchanges[-SHOWN_EXCHANGES:] if step is self.steps[-1] else []
            step.dropped += len(step.exchanges) - len(kept)
            step.exchanges = kept
        self._kept_from = self._traffic()

    def demand(self, op: str, **arguments: object) -> Object:
        """Fails the case if the adapter refuses the request."""
        reply = self.call({"op": op, **arguments})
        if "error" in reply:
            raise CaseError(f"the adapter answered {reply['error']}: {reply.get('message')}")
        return reply

    def expect(self, what: str, expected: object, actual: object) -> None:
        """Fails the case unless two JSON values, or two byte strings, are the same."""
        if type(expected) is type(actual) and type(actual) in _SCALARS and expected == actual:
            return
        expected, actual = (x.hex() if isinstance(x, bytes) else x for x in (expected, actual))
        if jsonlines.encode(expected) != jsonlines.encode(actual):
            raise CaseError(f"{what} differs", Difference(expected, actual))


def reply_bytes(reply: Object, key: str, size: int | None = None) -> bytes:
    """A reply's hex field. Fails the case if there is none, or none of that size."""
    try:
        data = bytes.fromhex(reply[key])
    except (KeyError, TypeError, ValueError):
        raise CaseError(f'the reply has no hex string "{key}"') from None
    if size not in (None, len(data)):
        raise CaseError(f'the reply\'s "{key}" has {len(data)} bytes, and not {size}')
    return data


def reply_int(reply: Object, key: str) -> int:
    """A reply's integer field. Fails the case if there is none."""
    value = reply.get(key)
    if type(value) is not int:
        raise CaseError(f'the reply has no integer "{key}"')
    return value


# A profile: it returns if the case passes and raises CaseError if it fails.
RunCase = Callable[[Case, Session], None]
