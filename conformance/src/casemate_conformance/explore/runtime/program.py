"""What an application means by its calls, as `Meant` in spec/system/Claims.tla.

It also knows which calls the application may make next: none with a mistake, and none that races.
"""

from dataclasses import dataclass, field

from ...runtime.notation import Call

DEFAULT_STREAM = 1
STREAMS = (DEFAULT_STREAM, 2, 3)
_USES = {"write": 1, "read": 1, "fill": 1, "copy": 2, "launch": 2}  # so many buffers, on a stream


@dataclass
class Buffer:
    size: str
    value: int = 0
    # The streams that come after the queued work that uses it. Empty if there is no such work.
    behind: set[int] = field(default_factory=set)
    spoilt: bool = False  # by a call that failed. It can only be freed.


def used(call: Call) -> tuple[str, ...]:
    """The buffers of a call that goes on a stream."""
    return call.words[: _USES.get(call.name, 0)]


class Program:
    def __init__(self) -> None:
        self.is_open = False
        self.buffers: dict[str, Buffer] = {}
        self.streams = {DEFAULT_STREAM}
        self.has_module = False

    def usable(self) -> list[str]:
        return [name for name, buffer in self.buffers.items() if not buffer.spoilt]

    def allows(self, call: Call) -> bool:
        stream = call.stream or DEFAULT_STREAM
        if not self.is_open or stream not in self.streams:
            return False
        if names := used(call):
            buffers = [self.buffers[name] for name in set(names).intersection(self.usable())]
            in_order = all(not buffer.behind or stream in buffer.behind for buffer in buffers)
            fit = len(buffers) == len(names) and len({buffer.size for buffer in buffers}) == 1
            return fit and in_order and (call.name != "launch" or self.has_module)
        match call.name, call.words:
            case "malloc", (name, _):
                return name not in self.buffers
            case "free", (name,):
                return name in self.buffers
            case "measure", (name,):
                return name in self.usable()
            case "stream", (number,):
                return int(number) not in self.streams
            case "destroy", (number,):
                return int(number) in self.streams - {DEFAULT_STREAM}
            case "sync" | "follow", numbers:
                return len(self.streams.intersection(map(int, numbers))) == len(numbers)
            case "load" | "unload", _:
                return self.has_module == (call.name == "unload")
        return True

    def note(self, call: Call, *, succeeded: bool) -> None:
        stream = call.stream or DEFAULT_STREAM
        for name in used(call):
            self.buffers[name].behind = {stream}
        match call.name, call.words:
            case "open", _:
                self.is_open = succeeded
            case "close", _:
                self.is_open = False
            case "malloc", (name, size) if succeeded:
                self.buffers[name] = Buffer(size)
            case "free", (name,):
                del self.buffers[name]
            case "write" | "fill", (name, value):
                self.buffers[name].value = int(value)
            case "copy" | "launch", (to, source):
                self.buffers[to].value = self.buffers[source].value
            case "measure", (name,):
                self.buffers[name].spoilt = not succeeded
            case "stream", (number,) if succeeded:
                self.streams.add(int(number))
            case "follow", (follower, leader) if succeeded:
                for buffer in self._behind(int(leader)):
                    buffer.behind.add(int(follower))
            case "load" | "unload", _:
                self.has_module = succeeded and call.name == "load"
            case "destroy", (number,):
                self.streams.remove(int(number))
        if not succeeded:
            for buffer in self.buffers.values():
                buffer.spoilt |= bool(buffer.behind)
        elif (ended := self.waits_for(call)) is not None:
            for buffer in self._behind(ended):
                buffer.behind.clear()

    def _behind(self, stream: int) -> list[Buffer]:
        return [buffer for buffer in self.buffers.values() if stream in buffer.behind]

    @staticmethod
    def waits_for(call: Call) -> int | None:
        """The stream whose queued work has ended once this call has succeeded."""
        if call.name in ("sync", "destroy"):
            return int(call.words[0])
        return DEFAULT_STREAM if used(call) and call.stream is None else None
