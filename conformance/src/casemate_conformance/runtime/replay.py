"""Runs a case's steps on a runtime, and compares each outcome with the model's."""

import functools

from .. import jsonlines
from ..cases import Case
from ..errors import CaseError, Difference
from ..session import Session
from .application import Application, Outcome
from .notation import Step
from .rules import RuleError

_OPTIONAL_TARGETS = {"LOAN"}  # a runtime may share out host memory by itself
_parse = functools.cache(Step.parse)  # cases share most of their steps


def steps_of(case: Case) -> tuple[str, ...]:
    return (steps_of(case.after) if case.after else ()) + jsonlines.strings(case.fields, "steps")


class Replay:
    """A call that has only begun, or a queued read, is judged once the application has waited."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._begun: list[tuple[Step, Outcome]] = []
        self._queued: list[tuple[Step, Outcome]] = []
        self.application = Application(session)

    def run(self, step: Step) -> Outcome:
        call = step.call
        if call.name == "search":
            self.application.search_host_memory()
            return Outcome(0, call, None, "OK")
        outcome = self.application.perform(call)
        if call.begins:
            self._begun.append((step, outcome))
            return outcome
        if (unmet := outcome.unmet) and unmet.target not in _OPTIONAL_TARGETS:
            raise CaseError(
                f"the call gave {outcome.status} without asking for the {unmet.target}"
                f"{unmet.of and ' of a '}{unmet.of} that this case changes. {outcome.message}"
            )
        self._judge(step, outcome)
        if call.name in ("sync", "destroy", "close"):
            self._collect(int(call.words[0]) if call.words else None, outcome.status)
        return outcome

    def _judge(self, step: Step, outcome: Outcome) -> None:
        if not step.allows(outcome.status):
            said = f": {outcome.message}" if outcome.message else ""
            difference = Difference("|".join(step.statuses), outcome.status)
            raise CaseError(f"the status of {step.call.name} differs{said}", difference)
        if step.call.stream is not None and step.call.name == "read" and outcome.status == "OK":
            self._queued.append((step, outcome))
        else:
            self._judge_bytes(step, outcome, outcome.status)

    def _judge_bytes(self, step: Step, outcome: Outcome, status: str) -> None:
        if status == "OK" and step.value is not None:
            what = f"the SHA-256 of what `{step.call.name} {step.call.words[0]}` found"
            self._session.expect(what, *self.application.holds(outcome, step.value))
        elif step.call.name == "read":
            self.application.check_unreleased(outcome)

    def _collect(self, stream: int | None, status: str) -> None:
        while self._begun:
            step, begun = self._begun.pop()
            self._judge(step, self.application.finish(begun))
        for step, outcome in list(self._queued):
            if stream in (None, step.call.stream):
                self._queued.remove((step, outcome))
                self._judge_bytes(step, outcome, status)


def check_case(case: Case) -> None:
    for text in steps_of(case):
        _parse(text)


def run_case(case: Case, session: Session) -> None:
    if not (texts := steps_of(case)):
        raise CaseError('the case has no "steps"')
    session.step("reset")
    replay = Replay(session)
    try:
        for text in texts:
            session.step(text)
            step = _parse(text)
            for _ in range(int(step.call.options.get("repeat", "1"))):
                replay.run(step)
    except RuleError as error:
        # The rules hold in every case, whichever requirements it was written for.
        session.requirements = (error.requirement,)
        raise
