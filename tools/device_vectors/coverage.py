"""What the vectors must hold, and must not. Only a case's own step counts as covered."""

from collections.abc import Iterator

from casemate_conformance.device.notation import Step, command_of

from .. import protocol
from ..spec_text import ENVELOPES, Outcome, device_outcomes
from .cases import Case, Walk, optional_features, requirements, terms

_ANY_MESSAGE = {"BAD_CHANNEL", "NO_CHANNEL", "BAD_LENGTH", "BAD_VERSION", "BAD_OPCODE", "FAULTED"}
_NOISE = -2
_OPTIONAL = {"PMM-BIG-PAGES"}  # the requirements that a device need not have
_LEAST_PROGRESS = 0.7  # of a walk's moves, the share that must succeed


def _envelope_outcomes(definition: protocol.Table) -> Iterator[Outcome]:
    """Each opcode with each refusal of its carrier or its format."""
    for layout in definition["layouts"].values():
        reserved = any(field["name"] == "reserved" for field in layout["fields"])
        for opcode in set(layout.get("opcodes", ())) - {"REPLY", "COMPLETION"}:
            statuses = _ANY_MESSAGE | ({"BAD_RESERVED"} if reserved else set())
            if opcode.startswith(("CH_", "GET_")):
                statuses |= {"NOT_BOOTSTRAP", "NOT_SEALED"}
            else:
                statuses |= {"NO_ENGINE"}
                statuses |= set() if opcode in ("READ", "WRITE") else {"NOT_SECURE"}
                statuses |= set() if opcode == "SEALED" else {"NOT_SEALED"}
            yield from ((opcode, status) for status in statuses)


def expected(definition: protocol.Table) -> set[Outcome]:
    """The pairs that `make check` must reach, and the envelope's for every opcode."""
    return device_outcomes() | set(_envelope_outcomes(definition))


def _outcomes(case: Case) -> Iterator[Outcome]:
    status, names = (
        case.step.answer.status,
        [each.get("op", "") for each in terms(case.step.operation)],
    )
    yield case.action, status
    if case.action in ENVELOPES:
        yield names[names.index(case.action) + 1], status
    else:
        yield from ((envelope, "OK") for envelope in ENVELOPES.intersection(names))


def _loses_gpu(case: Case) -> bool:
    """Whether it asks for more than a refusal once a kernel has faulted."""
    statuses = [step.answer.status for step in case.steps()]
    return "KERNEL_FAULT" in statuses and "OK" in statuses[statuses.index("KERNEL_FAULT") :]


def _shows_state(step: Step) -> bool:
    command = command_of(step.operation)
    return command["op"] in ("READ", "MMIO_READ", "CH_MEASURE") and command["size"] > 0


def _unprobed(case: Case) -> bool:
    refused = case.step.answer.status != "OK" and case.action != "ERROR_REGISTER"
    return refused and not any(map(_shows_state, case.probes))


def _named(problems: dict[str, set[str]]) -> list[str]:
    return [f"{name} {problem}" for problem, names in problems.items() for name in sorted(names)]


def _unsound(cases: list[Case]) -> dict[str, set[str]]:
    return {
        "expects noise": {
            case.name for case in cases if any(_NOISE in s.answer.results for s in case.steps())
        },
        "goes on after a kernel's fault": {case.name for case in cases if _loses_gpu(case)},
        "does not look at the state after a refusal": {c.name for c in cases if _unprobed(c)},
    }


def gaps(cases: list[Case], definition: protocol.Table) -> list[str]:
    seen = {outcome for case in cases for outcome in _outcomes(case)}
    required = set(definition["requirements"]["device"])
    tested = {name for case in cases for name in requirements(case, definition)}
    plain = (case for case in cases if not optional_features(case, case.steps()))
    always = {name for case in plain for name in requirements(case, definition)}
    problems = {
        "is never a case's step": {" > ".join(pair) for pair in expected(definition) - seen},
        "has no case": required - tested,
        "has only cases that a device may skip": (required & tested) - always - _OPTIONAL,
        "is no requirement": tested - required,
    }
    return _named(problems | _unsound(cases))


def walk_gaps(walks: list[Walk]) -> list[str]:
    """A walk must not be mostly refusals, and each of its moves must be as sound as a case."""

    def progress(walk: Walk) -> float:
        return sum(move.step.answer.status == "OK" for move in walk) / len(walk)

    stuck = {walk[0].name for walk in walks if progress(walk) < _LEAST_PROGRESS}
    moves = [move for walk in walks for move in walk]
    return _named({"is refused too often": stuck} | _unsound(moves))
