"""A run: it chooses the cases, has each one judged, and reports however far it came."""

import gc
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cryptography.hazmat.primitives.hashes import SHA256

from .adapter import Adapter, AdapterError
from .cases import Case, Vectors, digest, every_case, load_vectors, read_cases
from .connection import PROGRAM, option
from .errors import CannotRunError
from .features import lacking
from .options import Options
from .patience import Patience
from .progress import Progress
from .report.model import Device, Report, Setting, make_report
from .results import Abridger, Cause, Result, Status, blameless_failure, printable, result
from .runner import PROFILES, Runner, check_case
from .selection import read_known_failures, select
from .workers import Workers

_CASES_WORTH_A_JOB = 100
_NAMED_PROFILES = 3


def run(options: Options, vectors: Path) -> Report:
    """A bad file or filter raises CannotRunError. A bad adapter still gets a report."""
    suite = _load(options, vectors)
    select(every_case(suite.values()), options.filters, options.shard)  # to refuse a bad filter now
    known_failures = _known_failures(options, vectors, suite)
    gc.freeze()  # the cases stay to the end, so the collector need not visit them again
    connection = options.connection
    hello, error = None, None
    results: list[Result] = []
    try:
        with Adapter(connection.adapter, connection.timeout) as adapter:
            hello = adapter.hello
            asked = bool(options.profiles or options.case_files)
            suite = {name: suite[name] for name in hello.declared(list(suite), all_needed=asked)}
            selected = select(every_case(suite.values()), options.filters, options.shard)
            device = printable(f"{hello.name} on {hello.hardware} ({hello.backend})")
            for name in sorted(set(hello.profiles) - set(PROFILES))[:_NAMED_PROFILES]:
                warning = f"the hello's profile {printable(name, 80)} is unknown, and is not run"
                print(f"{PROGRAM}: {warning}", file=sys.stderr)
            print(f"Running {len(selected)} cases against {device}", flush=True)
            _collect(options, adapter, selected, known_failures, results)
    except (AdapterError, CannotRunError, OSError) as cause:
        error = printable(str(cause))
    except KeyboardInterrupt:
        error = "interrupted"
    return make_report(Device.of(hello), _setting(options), suite, results, error)


def _load(options: Options, vectors: Path) -> dict[str, Vectors]:
    """Before any adapter starts, so that a bad file is named at once."""
    names = [name for name in PROFILES if name in (options.profiles or PROFILES)]
    if not options.case_files:
        suite = {name: load_vectors(name, vectors) for name in names}
    else:
        cases = read_cases(options.case_files, PROFILES, check_case)
        suite = {
            name: Vectors(own, digest(case.fields for case in own), released=False)
            for name in names
            if (own := [case for case in cases if case.profile == name])
        }
        if not suite:
            raise CannotRunError(f"{options.case_files[0]} has no case to run")
    return suite


def _known_failures(options: Options, vectors: Path, suite: dict[str, Vectors]) -> set[str]:
    if options.known_failures is None:
        return set()
    # Those of every profile, so that one file serves all runs.
    others = [name for name in PROFILES if options.case_files or name not in suite]
    every = [*suite.values(), *(load_vectors(name, vectors) for name in others)]
    names = {case.name for case in every_case(every)}
    return read_known_failures(options.known_failures, names)


def _collect(
    options: Options,
    adapter: Adapter,
    cases: Sequence[Case],
    known_failures: Collection[str],
    results: list[Result],
) -> None:
    """Adds to the results one by one, so that they outlast an interruption."""
    features = set(adapter.hello.features)
    patience, abridged = Patience(), Abridger()

    def untried(case: Case) -> Result | None:
        if missing := lacking(case, features):
            return result(case, Status.SKIPPED, message=f"it needs {', '.join(missing)}")
        if reason := patience.refusal(case):
            return blameless_failure(case, Cause.NOT_TRIED, reason)
        return None

    with (
        _judging(options, adapter, cases, lambda case: untried(case) is None) as run_case,
        Progress(len(cases)) as progress,
    ):
        for case in cases:
            if (outcome := untried(case)) is None:
                outcome = run_case(case)
                patience.note(outcome)
            if case.name in known_failures:
                outcome = _as_known_failure(case, outcome)
            results.append(abridged(outcome))
            progress.advance(failed=outcome.status is Status.FAILED)
            if options.fail_fast and outcome.status is Status.FAILED:
                break


def _as_known_failure(case: Case, outcome: Result) -> Result:
    if outcome.status is Status.PASSED:
        return blameless_failure(case, Cause.UNEXPECTED_PASS, "it passes, but is a known failure")
    return replace(outcome, status=Status.KNOWN) if outcome.status is Status.FAILED else outcome


@contextmanager
def _judging(
    options: Options, adapter: Adapter, cases: Sequence[Case], is_wanted: Callable[[Case], bool]
) -> Iterator[Callable[[Case], Result]]:
    by_default = min(adapter.hello.instances, _cores(), len(cases) // _CASES_WORTH_A_JOB)
    jobs = min(options.jobs or by_default, len(cases))
    if jobs <= 1:
        yield Runner(adapter, options.connection.trust_roots).run
        return
    adapter.stop(gently=True)
    with Workers(options.connection, adapter.hello, cases, is_wanted) as workers:
        workers.start(jobs)
        yield workers.run
    if failed := workers.failed_starts:
        warning = f"{len(failed)} of {jobs} jobs did not start: {printable(failed[0])}"
        print(f"{PROGRAM}: {warning}", file=sys.stderr)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _setting(options: Options) -> Setting:
    files = [word for path in options.case_files for word in option("--cases", str(path))]
    if files:  # they may also hold cases of a profile that the adapter does not declare
        files += [f"--profile={name}" for name in options.profiles]
    narrowed = [f"--filter {pattern}" for pattern in options.filters]
    if options.shard.count > 1:
        narrowed.append(f"--shard {options.shard}")
    return Setting(
        command=(*options.connection.rerun, *files),
        selection=tuple(map(printable, narrowed)),
        case_files=tuple(printable(str(path)) for path in options.case_files),
        known_failures=None if options.known_failures is None else str(options.known_failures),
        trust_roots=tuple(
            printable(
                f"{root.subject.rfc4514_string()}, SHA-256 {root.fingerprint(SHA256()).hex()}"
            )
            for root in options.connection.trust_roots
        ),
    )
