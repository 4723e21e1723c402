"""Write the C++, the runner's and the docs' copies of spec/protocol.toml."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tools import generated
from tools.paths import ROOT

NOTICE = "Generated from spec/protocol.toml by tools/protocol.py. Do not edit."
INTEGER_BYTES = {"u16": 2, "u32": 4, "u64": 8}

Table = dict[str, Any]


def load() -> Table:
    """Read the protocol, giving each field its offset and size and each layout its size."""
    protocol = tomllib.loads((ROOT / "spec/protocol.toml").read_text(encoding="utf-8"))
    shapes = {name: (size, size) for name, size in INTEGER_BYTES.items()}  # size, alignment
    for name, layout in protocol["layouts"].items():
        fields, offset, widest = [], 0, 1
        for field, kind, doc in layout["fields"]:
            size, alignment = shapes.get(kind) or (int(kind.removeprefix("bytes")), 1)
            if offset % alignment:
                raise ValueError(f"{name}.{field} at offset {offset} is not aligned")
            fields.append({"name": field, "type": kind, "offset": offset, "size": size, "doc": doc})
            offset, widest = offset + size, max(widest, alignment)
        if offset % widest:
            raise ValueError(f"{name} would need padding after its {offset} bytes")
        layout.update(fields=fields, size=offset)
        shapes[name] = (offset, widest)
    return protocol


def cpp_type(kind: str) -> str:
    if kind in INTEGER_BYTES:
        return f"std::uint{kind[1:]}_t"
    if kind.startswith("bytes"):
        return f"std::array<std::uint8_t, {kind.removeprefix('bytes')}>"
    return kind


def cpp_constant(name: str, constant: Table) -> str:
    kind = cpp_type(constant["type"]) if "type" in constant else "std::string_view"
    return f"constexpr {kind} {name.lower()} = {json.dumps(constant['value'])};"


def cpp_switch(signature: str, cases: dict[str, str], default: str) -> list[str]:
    return [
        f"constexpr {signature} {{",
        "  switch (value) {",
        *(f"    case {label}: return {json.dumps(text)};" for label, text in cases.items()),
        "  }",
        f"  return {json.dumps(default)};",
        "}",
    ]


def cpp_enum(name: str, enum: Table) -> list[str]:
    values = enum["values"]
    lines = [
        f"enum class {name} : {cpp_type(enum['type'])} {{  // NOLINT(performance-enum-size)",
        *(f"  {key.lower()} = {value['value']}," for key, value in values.items()),
        "};",
    ]
    if name in ("Opcode", "Status"):
        names = {f"{name}::{key.lower()}": key for key in values}
        lines += cpp_switch(f"const char* name({name} value)", names, "UNKNOWN")
    if name == "Status":
        docs = {f"{name}::{key.lower()}": value["doc"] for key, value in values.items()}
        lines += cpp_switch(f"const char* describe({name} value)", docs, "The status is unknown.")
    return lines


def cpp_struct(name: str, layout: Table) -> list[str]:
    reserved = [
        f"reserved_is_zero(value.{field['name']})"
        for field in layout["fields"]
        if field["name"].startswith("reserved")
    ]
    return [
        f"// {layout['doc']}",
        f"struct {name} {{",
        f"  static constexpr bool has_tail = {json.dumps('tail' in layout)};",
        *(
            f"  {cpp_type(field['type'])} {field['name']};  // {field['doc']}".removesuffix("  // ")
            for field in layout["fields"]
        ),
        "};",
        f"static_assert(sizeof({name}) == {layout['size']});",
        f"inline bool reserved_is_zero(const {name}& {'value' if reserved else '/*value*/'}) {{",
        f"  return {' && '.join(reserved) or 'true'};",
        "}",
    ]


CPP_START = f"""// {NOTICE}
// No struct has padding, so on a little-endian host its bytes are the wire format.
// clang-format off
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

namespace casemate::wire {{

inline bool reserved_is_zero(std::uint64_t value) {{ return value == 0; }}
template <std::size_t Size>
bool reserved_is_zero(const std::array<std::uint8_t, Size>& value) {{
  return value == std::array<std::uint8_t, Size>{{}};
}}"""


def cpp(protocol: Table) -> str:
    blocks = [
        [CPP_START],
        [cpp_constant(*item) for item in protocol["constants"].items()],
        *(cpp_enum(*item) for item in protocol["enums"].items()),
        *(cpp_struct(*item) for item in protocol["layouts"].items()),
        ["}  // namespace casemate::wire"],
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def runner_copy(protocol: Table) -> str:
    copy = {
        "notice": NOTICE,
        "constants": {name: item["value"] for name, item in protocol["constants"].items()},
        "enums": {
            name: {key: item["value"] for key, item in enum["values"].items()}
            for name, enum in protocol["enums"].items()
        },
        "layouts": {
            name: {
                "opcodes": layout.get("opcodes", []),
                "fields": {
                    field["name"]: {key: field[key] for key in ("type", "offset", "size")}
                    for field in layout["fields"]
                },
            }
            for name, layout in protocol["layouts"].items()
        },
        "requirements": protocol["requirements"],
        "untestable": protocol["untestable"],
    }
    return json.dumps(copy, indent=1) + "\n"


def markdown_table(title: str, columns: list[str], rows: list[list[object]]) -> str:
    lines: list[Sequence[object]] = [columns, ["---"] * len(columns), *rows]
    return f"{title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def layout_table(name: str, layout: Table) -> str:
    rows: list[list[object]] = [
        [field["offset"], field["size"], f"`{field['name']}`", field["type"], field["doc"]]
        for field in layout["fields"]
    ]
    if "tail" in layout:
        rows.append([layout["size"], "Tail", f"`{layout['tail'][0]}`", "bytes", layout["tail"][1]])
    columns = ["Offset", "Bytes", "Field", "Type", "Meaning"]
    return markdown_table(f"**`{name}`.** {layout['doc']}", columns, rows)


def value_tables(protocol: Table) -> str:
    groups = {"**Constants**": protocol["constants"]} | {
        f"**`{name}`** ({enum['type']})": enum["values"] for name, enum in protocol["enums"].items()
    }
    return "\n".join(
        markdown_table(
            title,
            ["Name", "Value", "Meaning"],
            [[f"`{key}`", f"`{item['value']}`", item["doc"]] for key, item in values.items()],
        )
        for title, values in groups.items()
    )


def requirement_tables(protocol: Table) -> str:
    def meaning(key: str, text: str) -> str:
        reason = protocol["untestable"].get(key)
        return f"{text} *Not testable from outside:* {reason}" if reason else text

    return "\n".join(
        markdown_table(
            f"**The `{profile}` profile**",
            ["ID", "Requirement"],
            [[f"`{key}`", meaning(key, text)] for key, text in requirements.items()],
        )
        for profile, requirements in protocol["requirements"].items()
    )


def copies() -> dict[Path, str]:
    protocol = load()
    pages = {
        "values": value_tables(protocol),
        "requirements": requirement_tables(protocol),
    } | {f"layout-{name}": layout_table(name, item) for name, item in protocol["layouts"].items()}
    return {
        ROOT / "impl/wire/protocol.gen.hpp": cpp(protocol),
        ROOT / "conformance/src/casemate_conformance/protocol.json": runner_copy(protocol),
    } | {
        ROOT / f"docs/generated/{name}.md": f"<!-- {NOTICE} -->\n\n{text}"
        for name, text in pages.items()
    }


if __name__ == "__main__":
    generated.main(__doc__, copies)
