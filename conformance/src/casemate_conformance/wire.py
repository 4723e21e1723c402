"""The wire format, as the generated protocol.json gives it."""

import json
from importlib import resources
from typing import Any

from .errors import CaseError

_PROTOCOL = json.loads(
    resources.files("casemate_conformance").joinpath("protocol.json").read_bytes()
)

CONSTANTS: dict[str, Any] = _PROTOCOL["constants"]
ENUMS: dict[str, dict[str, int]] = _PROTOCOL["enums"]

Fields = dict[str, Any]  # integers, and bytes for everything else


def name_of(enum: str, value: int) -> str:
    """A value's name, or its digits if it has none."""
    return next((name for name, known in ENUMS[enum].items() if known == value), str(value))


class Layout:
    def __init__(self, name: str) -> None:
        self.name = name
        fields = _PROTOCOL["layouts"][name]["fields"]
        self.spans = {key: slice(f["offset"], f["offset"] + f["size"]) for key, f in fields.items()}
        self.size: int = sum(field["size"] for field in fields.values())
        self._integers = {key for key, f in fields.items() if f["type"] in ("u16", "u32", "u64")}

    def pack(self, **fields: int | bytes) -> bytes:
        """The fixed part. A field that is left out is zero."""
        data = bytearray(self.size)
        for name, value in fields.items():
            span = self.spans[name]
            size = span.stop - span.start
            # Unlike a bytearray, a view refuses bytes of the wrong length.
            memoryview(data)[span] = (
                value.to_bytes(size, "little") if isinstance(value, int) else value
            )
        return bytes(data)

    def unpack(self, data: bytes) -> tuple[Fields, bytes]:
        """The fields and the tail of bytes from a device."""
        if len(data) < self.size:
            raise CaseError(f"{len(data)} bytes are too few for {self.name}, which has {self.size}")
        fields = {
            name: int.from_bytes(data[span], "little") if name in self._integers else data[span]
            for name, span in self.spans.items()
        }
        return fields, data[self.size :]

    def before_tag(self, data: bytes) -> bytes:
        """The associated data of a layout that has a tag."""
        return data[: self.spans["tag"].start]


LAYOUTS = {name: Layout(name) for name in _PROTOCOL["layouts"]}
LAYOUT_OF = {
    opcode: LAYOUTS[name]
    for name, layout in _PROTOCOL["layouts"].items()
    for opcode in layout["opcodes"]
}


def header(opcode: int, size: int, version: int = CONSTANTS["VERSION"]) -> bytes:
    return LAYOUTS["Header"].pack(version=version, opcode=opcode, size=size)


def message(opcode: str, tail: bytes = b"", **fields: int | bytes) -> bytes:
    layout = LAYOUT_OF[opcode]
    start = header(ENUMS["Opcode"][opcode], layout.size + len(tail))
    return layout.pack(header=start, **fields) + tail
