"""Runs a case's steps on a device, and compares each answer with the model's."""

import functools
from collections.abc import Iterable, Iterator

from .. import jsonlines
from ..cases import Case
from ..geometry import BIG_PAGES
from ..session import Session
from .driver import Driver
from .notation import Step
from .placement import Model

UNNOTED = {"ERROR_REGISTER", "HOST_WRITE", "HOST_READ"}  # they leave the error register alone
_parse = functools.cache(Step.parse)  # cases share most of their steps


def _path(case: Case) -> tuple[str, ...]:
    start = _path(case.after) + _step(case.after) if case.after else ("RESET > OK",)
    return start + jsonlines.strings(case.fields, "path")


def _step(case: Case) -> tuple[str]:
    return (jsonlines.string(case.fields, "step"),)


def _probes(case: Case) -> Iterator[str]:
    """A number stands for one of the lists that the case's scene holds."""
    for probe in case.fields.get("probes", ()):
        if isinstance(probe, int) and case.after:
            yield from case.after.fields["shared_probes"][probe]
        else:
            yield probe


def _model(case: Case) -> Model:
    return _model(case.after) if case.after else Model(*case.fields["geometry"])


class _Replay:
    def __init__(self, case: Case, session: Session) -> None:
        self._session = session
        self._driver = Driver(
            session,
            _model(case),
            case.fields.get("cells", "narrow"),
            images=case.fields.get("images", ()),
            big=BIG_PAGES in case.features,
        )
        self._register = ""

    def run(self, part: str, texts: Iterable[str]) -> None:
        session, perform = self._session, self._driver.perform
        for text in texts:
            session.step(f"{part}: {text}")
            step = _parse(text)
            if (answer := perform(step.operation)) != step.answer:
                session.expect("the answer", str(step.answer), str(answer))
            # Reading the register tells nothing new while the status stays the same.
            if answer.status != self._register and step.operation["op"] not in UNNOTED:
                self._register = answer.status
                if (found := perform({"op": "ERROR_REGISTER"}).status) != answer.status:
                    if session.requirements:
                        session.requirements = ("ERROR-REGISTER",)
                    session.expect("the error register", answer.status, found)


def check_case(case: Case) -> None:
    sizes = case.fields.get("geometry")
    if not case.after and not (isinstance(sizes, list) and len(sizes) == len(Model._fields)):
        raise ValueError(f'it needs "after", or a "geometry" of {len(Model._fields)} sizes')
    if "walk" not in case.fields:
        for text in (*_path(case), *_step(case)):
            _parse(text)


def run_case(case: Case, session: Session) -> None:
    replay = _Replay(case, session)
    if "walk" not in case.fields:
        replay.run("path", _path(case))
        replay.run("step", _step(case))
        replay.run("probe", _probes(case))
        return
    # A walk tests most requirements. A failure breaks only those of its step.
    for tested, step, *probes in case.fields["walk"]:
        session.requirements = tuple(case.requirements[index] for index in tested)
        replay.run("step", [step])
        replay.run("probe", probes)
