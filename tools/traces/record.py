"""Run the hostile driver on a device that logs, and gather the steps for TLC."""

import json
import tempfile
from pathlib import Path
from random import Random
from typing import Any

from casemate_conformance.adapter import Adapter
from casemate_conformance.device.driver import Driver
from casemate_conformance.device.notation import Term, command_of
from casemate_conformance.device.placement import Model
from casemate_conformance.explore.device.hostile import Hostile
from casemate_conformance.explore.device.operations import IMAGES, sized
from casemate_conformance.session import Session
from tools.traces.state import UNKNOWN, Reader

TIMEOUT_SECONDS = 60

Step = dict[str, Any]  # as spec/traces/Trace.tla reads it


def model_of(geometry: dict[str, int]) -> Model:
    sizes = {name: geometry[name] for name in Model._fields[:6]}
    big_pages = geometry["big_page_bytes"] // geometry["page_bytes"]
    return Model(**sizes, big_pages=big_pages, modules=2, page_cells=2, max_cells=2)


def record(adapter_path: Path, seed: int, length: int) -> tuple[Model, list[Step]]:
    """One log, from power-on."""
    with (
        tempfile.NamedTemporaryFile("r", encoding="utf-8") as log,
        Adapter([str(adapter_path), "--log", log.name], TIMEOUT_SECONDS) as adapter,
    ):
        model = model_of(adapter.hello.fields["device"])
        driver = Driver(Session(adapter), model, images=IMAGES, big=True)
        reader = Reader(model, driver.contents, IMAGES)
        state, host = reader.power_on(), dict[str, Term]()
        hostile = Hostile(model, Random(seed), state, host)
        steps: list[Step] = []
        while len(steps) < length:
            operation, before = hostile.next(), state
            if not (told := sized(operation, state, host)):
                continue
            answer = driver.perform(told)
            # To check a quote, the driver may have asked for the certificates as well.
            for line in log.readlines():
                hostile.state = state = reader.read(json.loads(line))
            command = command_of(operation)
            if command["op"] == "HOST_WRITE":
                host[command["place"]] = command["chunk"]
            elif command["op"] == "COPY_OUT" and answer.status == "OK":
                host.pop(command["place"], None)
            results = [value if isinstance(value, int) else UNKNOWN for value in answer.results]
            steps.append(
                {
                    "operation": operation,
                    "answer": [answer.status, answer.completed, results],
                    "changes": state.changes_from(before),
                    "error": state.error,
                }
            )
    return model, steps
