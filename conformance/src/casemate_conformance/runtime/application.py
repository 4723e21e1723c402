"""Makes a step's call on the runtime, and gives what came of it in the model's terms.

It is told no expected outcome. It raises CaseError if the runtime breaks a rule on the way.
"""

import hashlib
from dataclasses import dataclass, replace

from ..device.contents import FILLED, value_bytes
from ..device.encoder import MOVE_ARGUMENTS
from ..jsonlines import Object
from ..session import Session, reply_bytes, reply_int
from ..wire import CONSTANTS
from .commands import overlap, span
from .driver import Driver
from .engine import LIMITS
from .notation import Attack, Call, Options
from .parameters import parameters
from .rules import MARK_BYTES, Allocation, RuleError

_UNTOUCHED = 0xEE  # what the adapter puts in an output before the call
_DEFAULT_STREAM = 1
_SEARCHED_BYTES = 1 << 20
_AUTH_DEC, _MODULE = 101, 102
_LAUNCH_FLAWS: dict[str, Object] = {
    "": {},
    "most_threads": {"block": [LIMITS["threads"], 1, 1]},
    "most_shared": {"shared_bytes": LIMITS["shared_bytes"]},
    "most_arguments": {"length": LIMITS["most_argument_bytes"]},
    "no_blocks": {"grid": [1, 0, 1]},
    "no_threads": {"block": [8, 4, 0]},
    "huge_block": {"block": [LIMITS["threads"], 2, 1]},
    "huge_shared": {"shared_bytes": LIMITS["shared_bytes"] + 1},
    "long_arguments": {"length": LIMITS["most_argument_bytes"] + 1},
    "short_arguments": {"length": LIMITS["least_argument_bytes"] - 1},
}


@dataclass(frozen=True)
class Buffer:
    pointer: int
    size: int


@dataclass(frozen=True)
class Outcome:
    id: int
    call: Call
    buffer: Buffer | None  # what it reads or measures
    status: str  # empty if it has only begun
    message: str = ""
    unmet: Attack | None = None  # the runtime never asked for the answer that it changes


class Application:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._geometry, long_bytes = parameters(session.hello.fields)
        # The first leaves an allocator no padding, and the second needs two inline commands.
        self._sizes = {
            "short": 256,
            "medium": CONSTANTS["MAX_INLINE_BYTES"] + 1,
            "long": long_bytes,
        }
        self._buffers: dict[str, Buffer] = {}  # those that have been freed too
        self._streams = {_DEFAULT_STREAM: 0}
        self._module = 0
        self._calls = 0
        self.driver = Driver(session, self._geometry)
        session.demand("runtime_reset")

    def perform(self, call: Call) -> Outcome:
        driver = self.driver
        self._calls += 1
        looks = call.name in ("read", "measure")
        begun = Outcome(self._calls, call, self._buffers[call.words[0]] if looks else None, "")
        request = self._request(call)
        if call.stream is not None:
            request["stream"] = self._streams[call.stream]
        if call.attack:
            driver.arm(call.attack)
        driver.call(begun.id, request)
        if call.begins:
            driver.serve_until(lambda: begun.id in driver.returns or driver.is_measuring())
            return begun
        outcome = self.finish(begun)
        driver.rules.in_doubt |= bool(driver.spoilt) and outcome.status != "OK"
        # Only now, since a launch that was queued before the free may be sent during it.
        if call.name == "free":
            driver.rules.buffers.pop(call.words[0], None)
        # An attack on queued work lasts until the application has waited for it.
        unused = driver.arm(None) if call.stream is None or call.name == "malloc" else None
        if outcome.status == "OK":
            self._note(call, driver.returns[outcome.id])
        return replace(outcome, unmet=unused)

    def finish(self, begun: Outcome) -> Outcome:
        self.driver.serve_until(lambda: begun.id in self.driver.returns)
        event = self.driver.returns[begun.id]
        return replace(begun, status=event["status"], message=str(event.get("message", "")))

    def holds(self, outcome: Outcome, value: int) -> tuple[str, str]:
        """The SHA-256 of a buffer of this value, and that of what the call read or measured."""
        assert outcome.buffer is not None
        found = self.driver.returns[outcome.id]
        if outcome.call.name == "read":
            found = self._session.demand("runtime_output", id=outcome.id, digest=True)
        expected = hashlib.sha256(value_bytes(value, outcome.buffer.size))
        return expected.hexdigest(), reply_bytes(found, "sha256").hex()

    def check_unreleased(self, outcome: Outcome) -> None:
        """A read must give nothing of an answer that was changed."""
        assert outcome.buffer is not None
        start = self._address(outcome.buffer)
        asked = span(start, outcome.buffer.size)
        victims = [each for each in self.driver.victims if overlap(each.reads, asked)]
        if victims:
            reply = self._session.demand("runtime_output", id=outcome.id)
            output = reply_bytes(reply, "data", len(asked))
            for victim in victims:
                part = output[max(victim.reads.start - start, 0) : victim.reads.stop - start]
                if not set(part) <= {0, _UNTOUCHED}:
                    raise RuleError(
                        "RUNTIME-COPY", f"it released bytes from the forged answer to {victim}"
                    )
        self.driver.victims.clear()

    def search_host_memory(self) -> None:
        """In parts that fit a line. They overlap, so that no mark is cut."""
        end = self._geometry["host_bytes"]
        if device := self.driver.device:
            for start in range(0, end, _SEARCHED_BYTES):
                device.engine.host_read(start, min(_SEARCHED_BYTES + MARK_BYTES, end - start))

    def _address(self, buffer: Buffer) -> int:
        return buffer.pointer - (self.driver.device.secret.base if self.driver.device else 0)

    def _note(self, call: Call, event: Object) -> None:
        match call.name, call.words:
            case "malloc", (name, size):
                self._buffers[name] = Buffer(reply_int(event, "value"), self._sizes[size])
                self._check_allocation(name)
            case "stream", (number,):
                self._streams[int(number)] = reply_int(event, "value")
            case "load", _:
                self._module = reply_int(event, "value")

    def _check_allocation(self, name: str) -> None:
        device, live = self.driver.device, self.driver.rules.buffers
        addresses = span(self._address(self._buffers[name]), self._buffers[name].size)
        if device is None or not device.space.is_mapped(addresses):
            raise RuleError(
                "RUNTIME-SUMMARY", f"the allocation {name} lies where no summary showed pages"
            )
        if any(overlap(addresses, other.addresses) for other in live.values()):
            raise RuleError("RUNTIME-SUMMARY", f"the allocation {name} overlaps a live one")
        live[name] = Allocation(addresses)

    def _generated(self, value: int, size: int) -> Object:
        return {"shake128": (b"%d" % value).hex(), "size": size}

    def _secret(self, value: int, size: int) -> Object:
        self.driver.rules.keep_secret(value_bytes(value, size))
        return self._generated(value, size)

    def _request(self, call: Call) -> Object:
        buffers, streams = self._buffers, self._streams
        match call.name, call.words:
            case "open", ():
                return self._open(call.options)
            case (("close" | "trim") as name, ()):
                return {"call": name}
            case "stream", (_,):
                return {"call": "stream_create"}
            case (("destroy" | "sync") as name, (stream,)):
                return {"call": f"stream_{name}", "stream": streams[int(stream)]}
            case "follow", (stream, leader):
                pair = {"stream": streams[int(stream)], "leader": streams[int(leader)]}
                return {"call": "stream_follow", **pair}
            case "malloc", (_, size):
                return {"call": "malloc", "size": self._sizes[size]}
            case "free", (name,):
                if live := self.driver.rules.buffers.get(name):
                    live.freed = True
                return {"call": "free", "pointer": buffers[name].pointer}
            case "write", (name, value):
                data = self._secret(int(value), buffers[name].size)
                return {"call": "copy_in", "to": buffers[name].pointer, "data": data}
            case (("read" | "measure") as name, (source,)):
                place = {"from": buffers[source].pointer, "size": buffers[source].size}
                return {"call": "copy_out" if name == "read" else name, **place}
            case "fill", (name, value):
                region = self._geometry["protected_pages"] * self._geometry["page_bytes"]
                past = {"": 0, "byte": 1, "device": region}[call.options.get("past", "")]
                count = buffers[name].size + past
                place = {"to": buffers[name].pointer, "size": count}
                return {"call": "fill", "byte": int(value) - FILLED, **place}
            case "copy", (to, source):
                place = {"to": buffers[to].pointer, "from": buffers[source].pointer}
                return {"call": "copy_within", "size": buffers[to].size, **place}
            case "load", (size,):
                return {"call": "load", "data": self._secret(_MODULE, self._sizes[size])}
            case "unload", ():
                return {"call": "unload", "module": self._module}
            case "launch", (to, source):
                return self._launch(buffers[to], buffers[source], call.options)
        raise ValueError(f"{call.name} with {len(call.words)} words is no call")

    def _open(self, options: Options) -> Object:
        allowed = options.get("allow", "").split(",")
        return {
            "call": "open",
            "trust_root": self.driver.prepare(options).trust_root.hex(),
            "allow_software": "software" in allowed,
            "allow_debug": "debug" in allowed,
            "data": self._generated(_AUTH_DEC, self._sizes[options.get("auth_dec", "short")]),
        }

    def _launch(self, to: Buffer, source: Buffer, options: Options) -> Object:
        shape: Object = {"grid": [-(-to.size // 64), 1, 1], "block": [64, 1, 1], "shared_bytes": 0}
        shape |= _LAUNCH_FLAWS[options.get("flaw", "")]
        length = shape.pop("length", MOVE_ARGUMENTS.size)
        arguments = MOVE_ARGUMENTS.pack(to.pointer, source.pointer, to.size).ljust(length, b"\0")
        kernel = {"module": self._module, "kernel": options.get("kernel", "move")}
        return {"call": "launch", "data": arguments[:length].hex(), **kernel, **shape}
