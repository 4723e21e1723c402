"""The cases that TLC prints, and their lines in a file of vectors."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from casemate_conformance.device.contents import IMAGES
from casemate_conformance.device.notation import Answer, Step, Term, command_of
from casemate_conformance.device.placement import Model
from casemate_conformance.geometry import BIG_PAGES, ROOMY, features
from casemate_conformance.jsonlines import Object

from .. import protocol, tla_values, tlc
from ..tla_values import Value


@dataclass(frozen=True)
class Case:
    name: str
    scene: "Case | None"
    geometry: list[int]
    cells: str | int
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


Walk = list[Case]  # its steps, each as a case with the walk's name and no path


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


def _case(group: str, row: list[Value], scenes: dict[str, Case]) -> Case:
    words, scene, geometry, cells, requirements, action, path, step, probes = row
    start = scenes[_name(group, ["scene", *scene])] if scene else None
    steps = [_step(each) for each in path], _step(step), [_step(each) for each in probes]
    return Case(_name(group, words), start, geometry, cells, requirements, action, *steps)


def read(group: str, printed: list[list[Value]]) -> list[Case]:
    """In the order in which TLC printed them."""
    cases: dict[str, Case] = {}
    for row in printed:
        if (case := _case(group, row, cases)).name in cases:
            raise SystemExit(f"{case.name} names two cases.")
        cases[case.name] = case
    return list(cases.values())


def read_walks(group: str, printed: list[list[Value]]) -> list[Walk]:
    moves = (_case(group, row, {}) for row in printed)
    return [list(walk) for _, walk in itertools.groupby(moves, lambda move: move.name)]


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


def _terms_of(steps: list[Step]) -> list[Term]:
    return [each for step in steps for each in terms(step.operation)]


def optional_features(case: Case, steps: list[Step]) -> list[str]:
    """Those that a device needs for these steps, in the case's model."""
    needed = features({"device": Model(*case.geometry)._asdict()}) & {ROOMY}
    needed |= {BIG_PAGES for each in _terms_of(steps) if each.get("page_size") == "big"}
    return sorted(needed)


def _line(case: Case, tested: list[str], steps: list[Step], script: Object) -> Object:
    values = {value for each in _terms_of(steps) for value in each.get("data", ())}
    fields = {
        "name": case.name,
        "requirements": tested,
        "features": optional_features(case, steps),
        "after": case.scene.name if case.scene else None,
        "geometry": None if case.scene else case.geometry,
        "cells": None if case.cells == "narrow" else case.cells,
        "images": sorted(values & IMAGES.keys()),
    }
    return {k: v for k, v in (fields | script).items() if v}


def _case_line(case: Case, definition: protocol.Table) -> Object:
    path, probes = list(map(str, case.path)), list(map(str, case.probes))
    script = {"path": path, "step": str(case.step), "probes": probes}
    return _line(case, requirements(case, definition), case.steps(), script)


def walk_line(walk: Walk, definition: protocol.Table) -> Object:
    each = [requirements(move, definition) for move in walk]
    tested = sorted({name for names in each for name in names})
    moves = [
        [list(map(tested.index, names)), *map(str, move.steps())]
        for move, names in zip(walk, each, strict=True)
    ]
    steps = [step for move in walk for step in move.steps()]
    return _line(walk[0], tested, steps, {"walk": moves})


def lines(cases: list[Case], definition: protocol.Table) -> list[Object]:
    """The scenes come first, each before those that start from it."""

    def order(case: Case) -> tuple[float, str]:
        return len(case.lead()) if "/scene/" in case.name else float("inf"), case.name

    made = [_case_line(case, definition) for case in sorted(cases, key=order)]
    _share_probes(made)
    return made


def _share_probes(lines: list[Object]) -> None:
    """Probes that several cases of a scene end with are written once, in the scene's line."""

    def ending(line: Object) -> tuple[str, tuple[str, ...]]:
        probes = line.get("probes", [])
        replays = probes and probes[0].partition(" >")[0] == line["step"].partition(" >")[0]
        return line.get("after", ""), tuple(probes[1:] if replays else probes)

    by_name = {line["name"]: line for line in lines}
    endings = [ending(line) for line in lines]
    counts = Counter(endings)
    numbers: dict[tuple[str, tuple[str, ...]], int] = {}
    for line, (scene, probes) in zip(lines, endings, strict=True):
        if scene and probes and counts[scene, probes] > 1:
            shared = by_name[scene].setdefault("shared_probes", [])
            if (scene, probes) not in numbers:
                numbers[scene, probes] = len(shared)
                shared.append(list(probes))
            line["probes"][-len(probes) :] = [numbers[scene, probes]]
