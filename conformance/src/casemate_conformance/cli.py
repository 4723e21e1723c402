"""`casemate-conform`."""

import importlib
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from . import merge, skeleton, suite
from .adapter import AdapterError
from .cases import VECTORS
from .connection import PROGRAM
from .errors import CannotRunError
from .options import parse_options
from .report import terminal, write_files
from .report.model import Report
from .results import Status, printable

CLEAN, FAILED, COULD_NOT_RUN = 0, 1, 2


def program() -> int:
    """The entry point. Unlike `main`, it changes the whole process."""
    for number in (signal.SIGTERM, signal.SIGHUP):  # as Ctrl-C does, these leave a report
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return main()


def main(arguments: Sequence[str] | None = None, vectors: Path = VECTORS) -> int:
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments), vectors)
    except (CannotRunError, AdapterError, OSError) as error:
        print(f"{PROGRAM}: {printable(str(error))}", file=sys.stderr)
    except KeyboardInterrupt:
        print(f"{PROGRAM}: interrupted", file=sys.stderr)
    return COULD_NOT_RUN


def _dispatch(arguments: list[str], vectors: Path) -> int:
    match arguments:
        case ["explore", *rest]:
            # Only it needs Hypothesis, which is slow to import.
            return int(importlib.import_module(".explore", __package__).main(rest))
        case ["skeleton", *rest]:
            skeleton.main(rest)
            return CLEAN
        case ["merge", *rest]:
            paths, folder = merge.parse_options(rest)
            return _finish(merge.merge(paths, vectors), folder)
    options = parse_options(arguments)
    if options.report:
        options.report.mkdir(parents=True, exist_ok=True)  # a bad place must not cost a whole run
    return _finish(suite.run(options, vectors), options.report)


def _finish(report: Report, folder: Path | None) -> int:
    if folder:
        write_files(report, folder)
        print(f"Report: {printable(str(folder / 'index.html'))}")
    print(terminal.render(report), flush=True)
    if report.error:
        raise CannotRunError(report.error)
    return FAILED if report.counts[Status.FAILED] else CLEAN
