"""The cases that TLC prints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from casemate_conformance.jsonlines import Object
from casemate_conformance.runtime.notation import Step

from .. import tlc
from ..check_models import overridden
from ..device_vectors.cases import rows


@dataclass(frozen=True)
class Case:
    name: str
    scene: str
    requirements: list[str]
    steps: list[str]
    verdict: str  # the model's name for the check that refuses an answer
    waited: bool  # the model's runtime held a call back

    def fields(self) -> Object:
        after = {"after": self.scene} if self.scene else {}
        return {"name": self.name, "requirements": self.requirements, **after, "steps": self.steps}


def _name(words: list[str]) -> str:
    return "/".join(["runtime", *(re.sub(r"[ _=,]", "-", word).lower() for word in words)])


def generate(module: str, formula: str = "TRUE", overrides: Sequence[str] = ()) -> list[Case]:
    """The scenes come first, in the order of their making."""
    # The handshake's model has no geometry.
    config = "" if module == "EvidenceCases" else tlc.configuration("Programs")
    extends = f"{module}, PaperRuntime" if overrides else module
    text = f"EXTENDS {extends}\nASSUME {formula}"
    output = tlc.run("Printed", overridden(config, list(overrides)) if config else "", text, True)
    made = [
        Case(_name(name), _name(scene) if scene else "", *rest)
        for name, scene, *rest in rows(module, output)
    ]
    for case in made:
        for step in case.steps:
            Step.parse(step)
    depth: dict[str, int] = {"": 0}
    scenes = [case for case in made if case.name.startswith("runtime/scene/")]
    while late := [scene for scene in scenes if scene.name not in depth and scene.scene in depth]:
        depth |= {scene.name: depth[scene.scene] + 1 for scene in late}
    return sorted(made, key=lambda case: (depth.get(case.name, len(depth)), case.name))
