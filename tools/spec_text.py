"""What the text of the TLA+ modules demands of a search, and which requirements it names."""

import re
from pathlib import Path
from typing import Any

from tools import protocol, tlc, toml_file

COMMENT = re.compile(r"\(\*.*?\*\)|\\\*[^\n]*", re.DOTALL)
DEFINITION = re.compile(r"^(\w+)(?:\([^=\n]*\))? *==(.*?)(?=^\S)", re.MULTILINE | re.DOTALL)
# A refusal is a check's, or that of a command which fails as it runs.
REFUSAL = re.compile(r'Refuse\(\s*"(\w+)"|Outcome\([^"]*"(\w+)"\)')
REQUIREMENT = re.compile(r"\b[A-Z]{2,}(?:-[A-Z]{2,})+\b")

Outcome = tuple[str, str]  # An action and a status.
ENVELOPES = {"SUBMIT", "SEALED"}  # The actions that refuse a message before its own checks.


def settings(path: Path = tlc.SPEC / "checks.toml") -> dict[str, Any]:
    tables = toml_file.read(path)
    toml_file.check(path.name, tables, {"actions": dict, "models": dict})
    actions = tables["actions"]
    toml_file.check(f"{path.name}: actions", actions, dict.fromkeys(actions, list))
    for name, model in tables["models"].items():
        place = f"{path.name}: models.{name}"
        toml_file.check(
            place, model, {}, module=str, config=str, overrides=list, deep=bool, without=dict
        )
        for lack, variant in model.get("without", {}).items():
            inner = f"{place}.without.{lack}"
            toml_file.check(inner, variant, {"fails": str}, skip=str, module=str, overrides=list)
    return tables


def modules() -> dict[str, str]:
    """The models' modules. The folders left out only use them."""
    paths = sorted(tlc.SPEC.glob("*/*.tla"))
    return {
        path.stem: path.read_text(encoding="utf-8")
        for path in paths
        if path.parent.name not in ("vectors", "runtime_vectors", "traces", "transitions")
    }


def refusals(checks: list[str], bodies: dict[str, str]) -> set[str]:
    """Those in the named definitions, and in each definition named *Check that they use."""
    found, pending, seen = set(), set(checks), set()
    while pending:
        seen.add(name := pending.pop())
        if name not in bodies:
            raise SystemExit(f"spec/checks.toml names {name}, which no module defines.")
        found |= {"".join(match) for match in REFUSAL.findall(bodies[name])}
        pending |= set(re.findall(r"\b\w+Check\b", bodies[name])) & bodies.keys() - seen
    return found


def expected_outcomes(actions: dict[str, list[str]], texts: dict[str, str]) -> set[Outcome]:
    """Each action succeeds, and gives every refusal of its checks."""
    bodies: dict[str, str] = {}
    for name, body in DEFINITION.findall(COMMENT.sub("", "".join(texts.values()))):
        bodies[name] = bodies.get(name, "") + body
    return {
        (action, status)
        for action, checks in actions.items()
        for status in {"OK"} | refusals(checks, bodies)
    }


def device_outcomes() -> set[Outcome]:
    """Those of the device's actions, whose names are in capitals."""
    actions = {name: checks for name, checks in settings()["actions"].items() if name[0].isupper()}
    return expected_outcomes(actions, modules())


def goals(texts: dict[str, str]) -> set[str]:
    return set(re.findall(r'\bGoal\(\s*"([^"]+)"', "".join(texts.values())))


def reached(output: str) -> set[Outcome]:
    """What spec/device/Reach.tla printed."""
    return {(action, status) for action, status in tlc.printed("outcome", output)}


def unreached(actions: dict[str, list[str]], output: str, texts: dict[str, str]) -> list[str]:
    """How the searches' output differs from what the modules and the protocol demand."""
    expected = expected_outcomes(actions, texts)
    outcomes = reached(output)
    missed = goals(texts) - {name for (name,) in tlc.printed("goal", output)}
    enums = protocol.load()["enums"]
    commands = {name for name, item in enums["Opcode"]["values"].items() if "requirement" in item}
    problems = {
        "is never reached": {" > ".join(pair) for pair in expected - outcomes} | missed,
        "is reached, but is no outcome of its checks": set(map(" > ".join, outcomes - expected)),
        "is no action": commands - {action.split("/")[0] for action in actions},
        "is no action's outcome": set(enums["Status"]["values"]) - {pair[1] for pair in expected},
    }
    return [f"{name} {problem}" for problem, names in problems.items() for name in sorted(names)]


def unnamed(texts: dict[str, str]) -> list[str]:
    """Requirements that no comment of a module names, and names that are no requirement."""
    groups = protocol.load()["requirements"]
    required = {*groups["device"], *groups["runtime"]}
    comments = "\n".join(found for text in texts.values() for found in COMMENT.findall(text))
    # An ID of one word looks like an opcode, so it counts only at the start of a line's comment.
    named = set(REQUIREMENT.findall(comments))
    named |= set(re.findall(r"\\\* ([A-Z]{2,})(?:[:,]|$)", comments, re.MULTILINE))
    return [f"{name} is named in no module" for name in sorted(required - named)] + [
        f"{name} is no requirement" for name in sorted(named - required)
    ]
