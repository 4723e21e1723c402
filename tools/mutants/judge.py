"""Tries each mutant. Only a case that it fails, and that the control passes, kills it."""

import multiprocessing
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from .bench import WRONG_ANSWER, Failure, started, suite
from .catalog import Mutant, MutationError
from .workshop import Workshop

_PARTIES = ("device", "runtime")
_TOKEN_CASES = 20


class Outcome(StrEnum):
    KILLED = "killed"
    HARMLESS = "harmless"
    SURVIVED = "SURVIVED"
    NOT_HARMLESS = "NOT HARMLESS"
    ERROR = "ERROR"


@dataclass(frozen=True)
class Verdict:
    mutant: str
    outcome: Outcome
    failures: tuple[Failure, ...] = ()
    note: str = ""

    @property
    def passed(self) -> bool:
        return self.outcome in (Outcome.KILLED, Outcome.HARMLESS)


def judge(
    workshop: Workshop,
    scratch: Path,
    mutants: Sequence[Mutant],
    killers: Mapping[str, str],
    jobs: int,
) -> Iterator[Verdict]:
    """`killers` gives a case to try first. Raises MutationError if the control fails."""
    sources = [source for mutant in mutants for edit in mutant.edits for source in edit.sources]
    probes = [edit for mutant in mutants for edit in mutant.probe]
    trial = _Trial(workshop, scratch, workshop.adapter(scratch / "control", probes, sources, jobs))
    suite()  # before the processes part
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as processes:
        probed = [mutant for mutant in mutants if mutant.probe and not mutant.cases]
        surveyed = _of_profiles({profile for mutant in probed for profile in _profiles(mutant)})
        by_probe = defaultdict(list)
        for share in processes.map(trial.survey, (surveyed[n::jobs] for n in range(jobs))):
            for case, number in share:
                by_probe[number].append(case)
        reaching = {mutant.name: by_probe[mutant.number] for mutant in probed}
        # Those that no case reaches come first: they are the likeliest to need a new one.
        mutants = sorted(mutants, key=lambda mutant: reaching.get(mutant.name) != [])
        reaches = (reaching.get(mutant.name) for mutant in mutants)
        hints = (killers.get(mutant.name, "") for mutant in mutants)
        yield from processes.map(trial.verdict, mutants, hints, reaches)


@dataclass(frozen=True)
class _Trial:
    workshop: Workshop
    scratch: Path
    control: Path  # undamaged, but built as the mutants are, and with their probes

    def survey(self, cases: Sequence[str]) -> list[tuple[str, int]]:
        """Each case with each probe that it sets off."""
        with self._folder() as folder, started(self.control, Path(folder)) as bench:
            found = []
            for case in cases:
                _require_none(bench.first_failure([case]))
                found += [(case, number) for number in bench.reached()]
            return found

    def verdict(self, mutant: Mutant, hint: str, reaching: list[str] | None) -> Verdict:
        try:
            with self._folder() as folder:
                return self._verdict(Path(folder), mutant, _attempts(mutant, hint, reaching))
        except MutationError as error:
            return Verdict(mutant.name, Outcome.ERROR, note=str(error))

    def _verdict(self, folder: Path, mutant: Mutant, attempts: list[list[str]]) -> Verdict:
        program = self.workshop.adapter(folder, mutant.edits)
        failures = []
        for cases in attempts:
            with started(program, folder, mutant.options) as bench:
                failure = bench.first_failure(cases)
            if not failure:
                outcome = Outcome.HARMLESS if mutant.harmless else Outcome.SURVIVED
                tried = cases[0] if len(cases) == 1 else f"{len(cases)} cases"
                return Verdict(mutant.name, outcome, note=f"it passes {tried}")
            with started(self.control, folder, mutant.options) as bench:
                _require_none(bench.first_failure([failure.case]))
            if mutant.must_fail and failure.kind != WRONG_ANSWER:
                raise MutationError(f"{failure.case} ends in {failure.kind}: {failure.detail}")
            failures.append(failure)
        outcome = Outcome.NOT_HARMLESS if mutant.harmless else Outcome.KILLED
        return Verdict(mutant.name, outcome, tuple(failures))

    def _folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(dir=self.scratch)


def _require_none(failure: Failure | None) -> None:
    if failure:
        raise MutationError(f"the undamaged copy fails {failure.case}: {failure.detail}")


def _attempts(mutant: Mutant, hint: str, reaching: list[str] | None) -> list[list[str]]:
    """Lists of cases, the likeliest first. The mutant must fail a case of each list."""
    if mutant.must_fail:
        if missing := set(mutant.must_fail) - suite().keys():
            raise MutationError(f"there is no case {min(missing)}")
        return [[case] for case in mutant.must_fail]
    cases = _of_profiles(_profiles(mutant))
    if reaching is None:
        likely = [case for case in cases if fnmatchcase(case, mutant.cases)]
    else:
        # No other case can tell it from the control. A few run all the same.
        likely, cases = sorted(reaching, key=_scattered), cases[:_TOKEN_CASES]
    first = [hint] if hint in suite() else []
    return [list(dict.fromkeys(first + likely + cases))]


def _profiles(mutant: Mutant) -> tuple[str, ...]:
    part = (mutant.cases or mutant.name).partition("/")[0]
    return (part,) if mutant.cases or part in _PARTIES else _PARTIES


def _of_profiles(profiles: Collection[str]) -> list[str]:
    return sorted((n for n, case in suite().items() if case.profile in profiles), key=_scattered)


def _scattered(case: str) -> int:
    """Cases that are alike lie together, and a search should not meet them all in a row."""
    return zlib.crc32(case.encode())
