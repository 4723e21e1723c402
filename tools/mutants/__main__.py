import argparse
import json
import os
import sys
import time
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from ..paths import BUILD
from . import __doc__ as description
from .catalog import Catalog, Mutant, MutationError, load
from .judge import Outcome, Verdict, judge
from .workshop import Workshop, source_root

KILLERS = BUILD / "mutants" / "killers.json"
OBJECTS = BUILD / "mutants" / "objects"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=description)
    parser.add_argument("globs", nargs="*", metavar="GLOB", help="only the mutants that match")
    parser.add_argument("--sample", action="store_true", help="only those of `make test`")
    parser.add_argument("--list", action="store_true", help="name them, and try none")
    parser.add_argument("--verbose", action="store_true", help="show each failed step")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    parser.add_argument("--build", type=Path, default=BUILD / "impl", metavar="DIR")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    build = options.build.resolve()
    catalog = load(source_root(build))
    mutants = _chosen(catalog, options.globs, options.sample)
    if options.list:
        print(*(mutant.name for mutant in mutants), sep="\n")
        return 0
    started = time.time()
    verdicts = _run(build, mutants, options.jobs, options.verbose)
    if mutants == catalog.mutants:
        for unused in (path for path in OBJECTS.iterdir() if path.stat().st_mtime < started - 1):
            unused.unlink()
    _sum_up(verdicts, len(catalog.excused))
    return 0 if all(verdict.passed for verdict in verdicts) else 1


def _chosen(catalog: Catalog, globs: Sequence[str], sample: bool) -> list[Mutant]:
    mutants = [mutant for mutant in catalog.mutants if mutant.in_sample or not sample]
    for glob in globs:
        if not any(fnmatchcase(mutant.name, glob) for mutant in mutants):
            raise MutationError(f"no mutant matches {glob}")
    return [each for each in mutants if any(fnmatchcase(each.name, g) for g in globs or ["*"])]


def _run(build: Path, mutants: Sequence[Mutant], jobs: int, verbose: bool) -> list[Verdict]:
    killers = json.loads(KILLERS.read_bytes()) if KILLERS.exists() else {}
    verdicts = []
    with TemporaryDirectory(prefix="casemate-mutants-") as folder:
        scratch = Path(folder)
        workshop = Workshop(build, scratch, OBJECTS)
        for verdict in judge(workshop, scratch, mutants, dict(killers), jobs):
            verdicts.append(verdict)
            print(_line(verdict, verbose), flush=True)
            if verdict.failures:
                killers[verdict.mutant] = verdict.failures[0].case
                draft = KILLERS.with_name(f"{os.getpid()}.json")
                draft.write_text(json.dumps(killers, indent=0))
                draft.replace(KILLERS)
    return verdicts


def _sum_up(verdicts: Sequence[Verdict], excused: int) -> None:
    failed = [_line(each, verbose=False) for each in verdicts if not each.passed]
    kinds = Counter(each.failures[0].kind for each in verdicts if each.outcome is Outcome.KILLED)
    harmless = sum(each.outcome is Outcome.HARMLESS for each in verdicts)
    print("", *failed, sep="\n")
    print(f"{kinds.total()} killed", *(f"{n} by {how}" for how, n in kinds.most_common()), sep="; ")
    print(f"{harmless} harmless; {excused} excused sites have no mutant")
    print(f"{len(verdicts) - len(failed)} passed, {len(failed)} failed")


def _line(verdict: Verdict, verbose: bool) -> str:
    notes = [
        f"{failure.kind} in {failure.case}" + f"\n    {failure.detail}" * verbose
        for failure in verdict.failures
    ]
    return f"{verdict.outcome:9} {verdict.mutant}: {'; '.join(notes) or verdict.note}"


try:
    sys.exit(main())
except MutationError as error:
    sys.exit(f"tools.mutants: {error}")
