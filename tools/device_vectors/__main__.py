from pathlib import Path

from casemate_conformance.cases import vector_files

from .. import generated, protocol, tlc
from ..paths import ROOT
from . import __doc__ as description
from . import cases, counterexamples, coverage

VECTORS = ROOT / "conformance/src/casemate_conformance/vectors/device"
MODULES = {
    "pmm": "PmmCases",
    "big-pages": "BigPageCases",
    "engine": "EngineCases",
    "format": "FormatCases",
    "channel": "ChannelCases",
}


def generate(group: str) -> list[cases.Case]:
    return cases.read(group, cases.rows(group, tlc.run(MODULES[group], tlc.configuration("Cases"))))


def vectors() -> dict[Path, str]:
    definition = protocol.load()
    groups = dict(zip(MODULES, tlc.in_parallel(generate, MODULES), strict=True))
    if problems := coverage.gaps([case for group in groups.values() for case in group], definition):
        raise SystemExit("The device vectors fall short:\n  " + "\n  ".join(problems))
    groups[counterexamples.GROUP] = counterexamples.generate()
    files = {f"{name}.jsonl": cases.lines(group, definition) for name, group in groups.items()}
    return vector_files(VECTORS, files)


if __name__ == "__main__":
    generated.main(description, vectors)
