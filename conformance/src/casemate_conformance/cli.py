"""`casemate-conform`."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from .adapter import Adapter, AdapterError, Hello
from .cases import VECTORS, load_cases, read_cases
from .connection import PROGRAM
from .errors import CannotRunError
from .options import Options, parse_options
from .report import terminal, write_files
from .report.model import Report, make_report
from .results import Status, printable
from .runner import PROFILES, Runner
from .selection import read_known_failures, select

CLEAN, FAILED, COULD_NOT_RUN = 0, 1, 2


def main(arguments: Sequence[str] | None = None, vectors: Path = VECTORS) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    try:
        if arguments[:1] == ["explore"]:
            return int(importlib.import_module(".explore", __package__).main(arguments[1:]))
        options = parse_options(arguments)
        if options.report:
            options.report.mkdir(parents=True, exist_ok=True)
        report = _run(options, vectors)
        if options.report:
            write_files(report, options.report)
            print(f"Report: {options.report / 'index.html'}")
        print(terminal.render(report), flush=True)
        if report.counts[Status.FAILED]:
            return FAILED
        if not report.counts[Status.PASSED] and not report.counts[Status.KNOWN]:
            raise CannotRunError("no case was run")
    except (CannotRunError, AdapterError, OSError) as error:
        print(f"{PROGRAM}: {printable(str(error))}", file=sys.stderr)
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        print(f"{PROGRAM}: interrupted", file=sys.stderr)
        return COULD_NOT_RUN
    return CLEAN


def _run(options: Options, vectors: Path) -> Report:
    known_failures: set[str] = set()
    if options.known_failures:
        # Of every profile, so that one file serves all runs.
        names = {case.name for profile in PROFILES for case in load_cases(profile, vectors)}
        known_failures = read_known_failures(options.known_failures, names)
    with Adapter(options.connection.adapter, options.connection.timeout) as adapter:
        hello = adapter.hello
        suite = {name: load_cases(name, vectors) for name in _profiles(options.profiles, hello)}
        if options.case_files:
            own = read_cases(options.case_files, PROFILES)
            suite = {name: [case for case in own if case.profile == name] for name in suite}
        every_case = [case for cases in suite.values() for case in cases]
        selected = select(every_case, options.filters, options.shard)
        device = printable(f"{hello.name} on {hello.hardware} ({hello.backend})")
        print(f"Running {len(selected)} cases against {device}", flush=True)
        runner = Runner(adapter, options.connection.trust_roots, known_failures)
        results = []
        for case in selected:
            results.append(runner.run(case))
            if options.fail_fast and results[-1].status is Status.FAILED:
                break
    return make_report(hello, options.connection.rerun, suite, results)


def _profiles(asked: Sequence[str], hello: Hello) -> list[str]:
    if missing := [name for name in asked if name not in hello.profiles]:
        raise CannotRunError(f"the adapter does not declare the profile {missing[0]}")
    if chosen := [name for name in PROFILES if name in (asked or hello.profiles)]:
        return chosen
    raise CannotRunError(f"the adapter declares none of the profiles {', '.join(PROFILES)}")
