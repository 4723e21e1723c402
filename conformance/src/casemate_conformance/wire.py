"""The wire format, as the generated protocol.json gives it."""

import functools
import json
import struct
from importlib import resources
from typing import Any

from .errors import CaseError

_PROTOCOL = json.loads(
    resources.files("casemate_conformance").joinpath("protocol.json").read_bytes()
)

CONSTANTS: dict[str, Any] = _PROTOCOL["constants"]
ENUMS: dict[str, dict[str, int]] = _PROTOCOL["enums"]

Fields = dict[str, Any]  # integers, and bytes for everything else


_NAMES = {enum: {value: name for name, value in known.items()} for enum, known in ENUMS.items()}
_INTEGERS = {"u16": "H", "u32": "I", "u64": "Q"}


def name_of(enum: str, value: int) -> str:
    """A value's name, or its digits if it has none."""
    return _NAMES[enum].get(value) or str(value)


class Layout:
    def __init__(self, name: str) -> None:
        self.name = name
        fields = _PROTOCOL["layouts"][name]["fields"]
        self.spans = {key: slice(f["offset"], f["offset"] + f["size"]) for key, f in fields.items()}
        codes = (_INTEGERS.get(field["type"], f"{field['size']}s") for field in fields.values())
        self._struct = struct.Struct("<" + "".join(codes))
        self.size = self._struct.size
        self._byte_fields = {k: f["size"] for k, f in fields.items() if f["type"] not in _INTEGERS}
        self._zeros, _ = self.unpack(bytes(self.size))

    def pack(self, **fields: int | bytes) -> bytes:
        """The fixed part. A field that is left out is zero, and any may be given as a number."""
        values = self._zeros | fields
        for name, size in self._byte_fields.items():
            if isinstance(value := values[name], int):
                values[name] = value.to_bytes(size, "little")
            elif len(value) != size:  # which `struct` would pad or cut
                raise ValueError(f"{self.name}.{name} takes {size} bytes, not {len(value)}")
        return self._struct.pack(*values.values())

    def unpack(self, data: bytes) -> tuple[Fields, bytes]:
        """The fields and the tail of bytes from a device."""
        if len(data) < self.size:
            raise CaseError(f"{len(data)} bytes are too few for {self.name}, which has {self.size}")
        return dict(zip(self.spans, self._struct.unpack_from(data), strict=True)), data[self.size :]

    def before_tag(self, data: bytes) -> bytes:
        """The associated data of a layout that has a tag."""
        return data[: self.spans["tag"].start]


LAYOUTS = {name: Layout(name) for name in _PROTOCOL["layouts"]}
LAYOUT_OF = {
    opcode: LAYOUTS[name]
    for name, layout in _PROTOCOL["layouts"].items()
    for opcode in layout["opcodes"]
}


@functools.lru_cache(maxsize=1024)
def header(opcode: int, size: int, version: int = CONSTANTS["VERSION"]) -> bytes:
    return LAYOUTS["Header"].pack(version=version, opcode=opcode, size=size)


def message(opcode: str, tail: bytes = b"", **fields: int | bytes) -> bytes:
    layout = LAYOUT_OF[opcode]
    start = header(ENUMS["Opcode"][opcode], layout.size + len(tail))
    return layout.pack(header=start, **fields) + tail
