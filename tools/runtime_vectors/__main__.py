from pathlib import Path

from casemate_conformance.cases import VECTORS, vector_files

from .. import generated, tlc
from . import __doc__ as description
from . import cases, coverage, errata

# The files are read in the order of their names, and the first has the scenes.
FILES = {
    "1-programs.jsonl": "ProgramCases",
    "2-evidence.jsonl": "EvidenceCases",
    "3-answers.jsonl": "AnswerCases",
}


def vectors() -> dict[Path, str]:
    made = tlc.in_parallel(cases.generate, FILES.values())
    files = dict(zip(FILES, made, strict=True)) | {"4-errata.jsonl": errata.generate()}
    if problems := coverage.gaps([case for group in files.values() for case in group]):
        raise SystemExit("The runtime vectors fall short:\n  " + "\n  ".join(problems))
    lines = {name: [case.fields() for case in group] for name, group in files.items()}
    return vector_files(VECTORS / "runtime", lines)


if __name__ == "__main__":
    generated.main(description, vectors)
