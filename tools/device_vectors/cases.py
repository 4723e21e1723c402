"""The cases that TLC prints, and their lines in a file of vectors."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from casemate_conformance.adapter import BIG_PAGES
from casemate_conformance.device.contents import IMAGES
from casemate_conformance.device.notation import Answer, Step, Term, command_of
from casemate_conformance.jsonlines import Object

from .. import protocol, tla_values, tlc
from ..tla_values import Value


@dataclass(frozen=True)
class Case:
    name: str
    scene: "Case | None"
    geometry: list[int]
    cells: str
    requirements: list[str]  # beyond those of its opcode and its status
    action: str
    path: list[Step]
    step: Step
    probes: list[Step]

    def lead(self) -> list[Step]:
        """The steps from power-on, its own included."""
        return [*(self.scene.lead() if self.scene else ()), *self.path, self.step]

    def steps(self) -> list[Step]:
        return self.lead() + self.probes


def rows(group: str, output: str) -> list[list[Value]]:
    """What the module Cases printed."""
    lines = output.splitlines()
    if tlc.NO_ERROR not in output:
        log = "\n".join(line for line in lines if not line.startswith('"<<'))
        raise SystemExit(f"{log}\nTLC did not finish the {group} cases.")
    return [tla_values.parse(json.loads(line)) for line in lines if line.startswith('"<<')]


def _term(value: Value) -> Value:
    match value:
        case dict():
            return {name: _term(field) for name, field in value.items()}
        case tla_values.Set(members):
            return frozenset(members)
    return value


def _step(shown: list[Value]) -> Step:
    printed, image, (status, completed, results) = shown
    operation = _term(printed)
    if image:
        command_of(operation)["image"] = image
    return Step(operation, Answer(status, completed, tuple(results)))


def _name(group: str, words: list[Value]) -> str:
    def text(word: Value) -> str:
        if isinstance(word, tla_values.Set):
            return "+".join(sorted(word.members))
        return word if isinstance(word, str) else "+".join(word)

    return "/".join(["device", group, *map(text, words)]).lower().replace("_", "-")


def read(group: str, printed: list[list[Value]]) -> list[Case]:
    """In the order in which TLC printed them."""
    cases: dict[str, Case] = {}
    for words, scene, geometry, cells, requirements, action, path, step, probes in printed:
        if (name := _name(group, words)) in cases:
            raise SystemExit(f"{name} names two cases.")
        start = cases[_name(group, ["scene", *scene])] if scene else None
        steps = [_step(each) for each in path], _step(step), [_step(each) for each in probes]
        cases[name] = Case(name, start, geometry, cells, requirements, action, *steps)
    return list(cases.values())


def terms(operation: Term) -> Iterator[Term]:
    """An operation, and each message or chunk within it."""
    yield operation
    for name in ("message", "inner", "chunk"):
        if name in operation:
            yield from terms(operation[name])


def requirements(case: Case, definition: protocol.Table) -> list[str]:
    enums = definition["enums"]
    items = enums["Opcode"]["values"] | enums["Status"]["values"]
    words = {case.step.answer.status, *(each.get("op") for each in terms(case.step.operation))}
    implied = {items[word].get("requirement") for word in words & items.keys()}
    return sorted({*case.requirements, *implied} - {None})


def _line(case: Case, definition: protocol.Table) -> Object:
    used = [each for step in case.steps() for each in terms(step.operation)]
    fields = {
        "name": case.name,
        "requirements": requirements(case, definition),
        "features": [BIG_PAGES] if any(each.get("page_size") == "big" for each in used) else None,
        "after": case.scene.name if case.scene else None,
        "geometry": None if case.scene else case.geometry,
        "cells": None if case.cells == "narrow" else case.cells,
        "images": sorted({value for each in used for value in each.get("data", ())} & set(IMAGES)),
        "path": list(map(str, case.path)),
        "step": str(case.step),
        "probes": list(map(str, case.probes)),
    }
    return {k: v for k, v in fields.items() if v}


def lines(cases: list[Case], definition: protocol.Table) -> list[Object]:
    """The scenes come first, each before those that start from it."""

    def order(case: Case) -> tuple[float, str]:
        return len(case.lead()) if "/scene/" in case.name else float("inf"), case.name

    return [_line(case, definition) for case in sorted(cases, key=order)]
