"""Asks the library itself which layouts it would use on a GPU."""

from pathlib import Path

from casemate_conformance.adapter import Adapter

from ..machine_code.targets import Target

_CPU_ONLY = "banked-1x1"
_CPU_SHARED_KIB = 128  # the most that the CPU can pretend to have, and the largest layout


def offered_layouts(program: Path, target: Target) -> tuple[str, dict[str, int]]:
    """The shape that `banked` stands for, and the image size of each layout that can be named."""
    shared_kib = min(target.shared_kib, _CPU_SHARED_KIB)
    options = ["--banks", str(target.banks), "--shared-kib", str(shared_kib)]
    with Adapter(["env", "CASEMATE_BACKEND=cpu", str(program), *options], timeout=60) as adapter:

        def image(tables: str) -> bytes:
            reply = adapter.call({"op": "table_image", "tables": tables, "direction": "encrypt"})
            if "error" in reply:
                raise SystemExit(f"{program} {' '.join(options)}: {reply['message']}")
            return bytes.fromhex(str(reply["data"]))

        features = (feature.partition(":") for feature in adapter.hello.features)
        names = {name for kind, _, name in features if kind == "tables"} - {"banked", _CPU_ONLY}
        images = {name: image(name) for name in names}
        default = {data: name for name, data in images.items()}[image("banked")]
    return default, {name: len(data) for name, data in images.items()}
