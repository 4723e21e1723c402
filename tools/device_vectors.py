"""Turn the cases that TLC prints from spec/vectors/ into the `device` vectors.

TLC gives every step and every answer. This adds requirement IDs and checks the coverage.
"""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from tools import generated, protocol, tlc

VECTORS = tlc.ROOT / "conformance/src/casemate_conformance/vectors/device"
MODELS = {"pmm": "IsolationCases", "channel": "ChannelCases"}
OPERATIONS = {"RESET", "MMIO_READ", "MMIO_WRITE", "MMIO_BIND"}  # those that are not messages

Case = dict[str, Any]


def names_in(step: str) -> set[str]:
    """The operations, opcodes and status of a step."""
    return set(re.findall(r"(?<![=\w])[A-Z][A-Z_]+\b", step))


def parse(model: str, output: str, implied: dict[str, str]) -> list[Case]:
    """`implied` gives the requirement that an opcode or a status tests."""
    printed = [line.strip('"').split(";") for line in output.splitlines() if line.startswith('"')]
    if tlc.NO_ERROR not in output:
        log = "\n".join(line for line in output.splitlines() if not line.startswith('"'))
        raise SystemExit(f"{log}\nTLC did not finish the {model} cases.")
    (_, geometry), *rows = printed
    cases = []
    for _, name, cells, requirements, path_length, *steps in rows:
        tested = int(path_length)
        found = {implied[word] for word in names_in(steps[tested]) if word in implied}
        cases.append(
            {
                "name": f"device/{model}/{name}".lower().replace("_", "-"),
                "requirements": sorted(found.union(requirements.split())),
                "geometry": [int(size) for size in geometry.split(",")],
                "cells": cells,
                "path": steps[:tested],
                "step": steps[tested],
                "probes": steps[tested + 1 :],
            }
        )
    return sorted(cases, key=lambda case: case["name"])


def gaps(cases: list[Case], definition: protocol.Table) -> list[str]:
    """What the cases' own steps, not counting paths and probes, leave untested or get wrong."""
    enums = definition["enums"]
    commands = {name for name, item in enums["Opcode"]["values"].items() if "requirement" in item}
    steps = [names_in(case["step"]) for case in cases]
    succeed = set().union(*(names for names in steps if "OK" in names))
    refused = set().union(*(names for names in steps if "OK" not in names))
    required = set(definition["requirements"]["device"])
    tested = {requirement for case in cases for requirement in case["requirements"]}
    counts = Counter(case["name"] for case in cases)
    problems = {
        "never succeeds": (commands | OPERATIONS) - succeed,
        "is never refused": (commands | OPERATIONS) - {"RESET"} - refused,
        "is never the status": set(enums["Status"]["values"]) - succeed - refused,
        "has no case": required - tested,
        "is no requirement": tested - required,
        "names two cases": {name for name, count in counts.items() if count > 1},
    }
    return [f"{name} {problem}" for problem, names in problems.items() for name in sorted(names)]


def vectors() -> dict[Path, str]:
    definition = protocol.load()
    implied = {
        name: item["requirement"]
        for enum in definition["enums"].values()
        for name, item in enum["values"].items()
        if "requirement" in item
    }
    outputs = tlc.in_parallel(lambda name: tlc.run(name, tlc.configuration(name)), MODELS.values())
    cases = {
        model: parse(model, text, implied) for model, text in zip(MODELS, outputs, strict=True)
    }
    if problems := gaps([case for group in cases.values() for case in group], definition):
        raise SystemExit("The device vectors fall short:\n  " + "\n  ".join(problems))
    return {
        VECTORS / f"{model}.jsonl": "".join(
            json.dumps(case, separators=(",", ":")) + "\n" for case in group
        )
        for model, group in cases.items()
    }


if __name__ == "__main__":
    generated.main(__doc__, vectors)
