"""Makes a case of each erratum that changes the runtime, which the paper's runtime must fail."""

from collections import defaultdict

from .. import errata, tlc
from . import cases
from .cases import Case


def _run(job: tuple[tuple[str, ...], list[errata.Erratum]]) -> list[Case]:
    overrides, chosen = job
    formulas = (f'Erratum("{e.name}", <<"errata", "{e.finding}-{e.name}">>)' for e in chosen)
    return cases.generate("RuntimeErrata", " /\\ ".join(formulas), overrides)


def generate() -> list[Case]:
    ours = [erratum for erratum in errata.load() if erratum.runtime]
    jobs: dict[tuple[str, ...], list[errata.Erratum]] = defaultdict(list, {(): ours})
    for erratum in ours:
        jobs[tuple(erratum.runtime)].append(erratum)
    repaired, *papers = tlc.in_parallel(_run, jobs.items())
    if same := [case.name for paper in papers for case in paper if case in repaired]:
        raise SystemExit(f"The paper's runtime does as ours in {', '.join(same)}.")
    return repaired
