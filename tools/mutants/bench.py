"""Runs the suite's cases on an adapter, in this process, so that the vectors are read once."""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from casemate_conformance.adapter import Adapter, AdapterError
from casemate_conformance.cases import Case, load_cases
from casemate_conformance.features import lacking
from casemate_conformance.results import Cause, Status
from casemate_conformance.runner import PROFILES, Runner

from .catalog import MutationError

WRONG_ANSWER, CRASH, HANG = "a wrong answer", "a crash", "a hang"
_KINDS = {Cause.WRONG_ANSWER: WRONG_ANSWER, Cause.CRASH: CRASH, Cause.STALL: HANG}
_TIMEOUT_SECONDS = 10
# Without its check on a size, an adapter may ask for any amount of memory. Threads' stacks count.
_START = """ulimit -c 0; ulimit -s 2048; ulimit -d 3145728
    export CASEMATE_BACKEND=cpu CASEMATE_HOME="$1/home" CASEMATE_PROBES="$1/probes"
    shift; exec "$0" "$@" 2>/dev/null"""
# By default it has one for each core, and which loops go round twice would depend on the machine.
_OPTIONS = ["--multiprocessors", "2"]


@dataclass(frozen=True)
class Failure:
    case: str
    kind: str
    detail: str


@functools.cache
def suite() -> dict[str, Case]:
    return {case.name: case for profile in PROFILES for case in load_cases(profile)}


class Bench:
    def __init__(self, adapter: Adapter, probes: Path) -> None:
        self._runner = Runner(adapter, ())
        self._probes = probes

    def first_failure(self, names: Iterable[str]) -> Failure | None:
        for name in names:
            if lacking(case := suite()[name], self._runner.adapter.hello.features):
                continue
            result = self._runner.run(case)
            if result.status is not Status.FAILED:
                continue
            step = result.steps[-1][0] if result.steps else ""
            detail = f"{step}: {result.message}"
            if result.expected:
                detail += f": {result.actual}, not {result.expected}"
            if result.cause not in _KINDS:
                raise MutationError(f"{name}: {detail}")
            # Our adapter turns an exception that nothing expects into this refusal.
            threw = result.message.startswith("the adapter answered INTERNAL")
            return Failure(name, CRASH if threw else _KINDS[result.cause], detail)
        return None

    def reached(self) -> list[int]:
        """The probes that have gone off since the last call."""
        notes = self._probes.read_bytes()
        self._probes.write_bytes(b"")
        return [number for number, note in enumerate(notes) if note]


@contextmanager
def started(program: Path, folder: Path, options: str = "") -> Iterator[Bench]:
    (folder / "probes").touch()
    command = ["sh", "-c", _START, str(program), str(folder), *_OPTIONS, *options.split()]
    try:
        adapter = Adapter(command, _TIMEOUT_SECONDS)
    except AdapterError as error:
        raise MutationError(f"the suite could not run: {error}") from None
    try:
        yield Bench(adapter, folder / "probes")
    finally:
        adapter.stop()
