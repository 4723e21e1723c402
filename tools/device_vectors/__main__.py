from pathlib import Path

from casemate_conformance.cases import vector_files

from .. import generated, protocol
from ..paths import ROOT
from . import __doc__ as description
from . import cases, counterexamples, coverage, runs

VECTORS = ROOT / "conformance/src/casemate_conformance/vectors/device"


def vectors() -> dict[Path, str]:
    definition = protocol.load()
    groups, walks = runs.generate()
    made = [case for group in groups.values() for case in group]
    if problems := coverage.gaps(made, definition) + coverage.walk_gaps(walks):
        raise SystemExit("The device vectors fall short:\n  " + "\n  ".join(problems))
    groups[counterexamples.GROUP] = counterexamples.generate()
    files = {f"{name}.jsonl": cases.lines(group, definition) for name, group in groups.items()}
    walks.sort(key=lambda walk: walk[0].name)
    files[f"{runs.WALKS}.jsonl"] = [cases.walk_line(walk, definition) for walk in walks]
    return vector_files(VECTORS, files)


if __name__ == "__main__":
    generated.main(description, vectors)
