"""Cases, and the files that hold them.

A file of cases begins with a line that gives its format, its version and the number of its cases,
so a file that was cut anywhere is noticed. A profile's vectors are such files, and an index that
lists them with the digest of their cases.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import jsonlines
from .errors import CannotRunError
from .jsonlines import Object
from .textfile import numbered_lines, read_text, require_version, whole_object

VECTORS = Path(__file__).parent / "vectors"
INDEX = "index.json"
VERSION = 1
MAX_NAME_CHARS = 300
_CASES_FORMAT = "casemate-cases"
_INDEX_FORMAT = "casemate-vectors"


@dataclass(frozen=True)
class Case:
    name: str  # like a path; its first part is the profile
    requirements: tuple[str, ...]
    features: tuple[str, ...]  # optional features that the adapter must have declared
    fields: Object  # the whole line, for the profile to interpret
    after: "Case | None" = None  # an earlier case whose steps lead up to this one's

    @property
    def profile(self) -> str:
        return self.name.partition("/")[0]


@dataclass(frozen=True)
class Vectors:
    """The cases of one profile."""

    cases: list[Case]
    sha256: str
    released: bool  # they are those that the index promises, so they can show conformance


def every_case(profiles: Iterable[Vectors]) -> list[Case]:
    return [case for vectors in profiles for case in vectors.cases]


def parse_case(line: str, earlier: Mapping[str, Case] | None = None) -> Case:
    fields = jsonlines.decode(line)
    after = None
    if "after" in fields and not (after := (earlier or {}).get(jsonlines.string(fields, "after"))):
        raise ValueError(f"it comes after {fields['after']}, which is no earlier case")
    case = Case(
        name=jsonlines.string(fields, "name"),
        requirements=jsonlines.strings(fields, "requirements"),
        features=jsonlines.strings(fields, "features"),
        fields=fields,
        after=after,
    )
    if len(case.name) > MAX_NAME_CHARS:
        raise ValueError(f"its name has more than {MAX_NAME_CHARS} characters")
    if not "".join((case.name, *case.requirements, *case.features)).isprintable():
        raise ValueError("its name, a requirement or a feature has a control character")
    if not case.requirements:
        raise ValueError(f"{case.name} names no requirement")
    return case


def digest(cases: Iterable[Object]) -> str:
    """SHA-256 of the canonical lines, so it does not depend on how a file was saved."""
    state = hashlib.sha256()
    for fields in cases:
        state.update(jsonlines.encode(fields).encode() + b"\n")
    return state.hexdigest()


def case_file(cases: Sequence[Object]) -> str:
    """The text of a file of these cases. Their keys keep their order."""
    header = {"format": _CASES_FORMAT, "version": VERSION, "cases": len(cases)}
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in (header, *cases))


def vector_files(folder: Path, files: Mapping[str, Sequence[Object]]) -> dict[Path, str]:
    """The texts of a profile's files, given by names such as `gcm.jsonl`, and of their index."""
    names = sorted(files)
    index = {
        "format": _INDEX_FORMAT,
        "version": VERSION,
        "files": names,
        "sha256": digest(fields for name in names for fields in files[name]),
    }
    texts = {folder / name: case_file(files[name]) for name in names}
    return texts | {folder / INDEX: json.dumps(index, indent=1) + "\n"}


def read_cases(
    paths: Iterable[Path], profiles: Sequence[str], check: Callable[[Case], None] = lambda _: None
) -> list[Case]:
    """The cases of these files, in order. Each must be of one of the profiles."""
    cases: dict[str, Case] = {}
    for path in paths:
        for number, line in _case_lines(path):
            try:
                case = parse_case(line, cases)
                if case.profile not in profiles:
                    raise ValueError(f"{case.name} does not begin with {'/ or '.join(profiles)}/")
                if case.name in cases:
                    raise ValueError(f"{case.name} is there twice")
                check(case)
            except ValueError as error:
                raise CannotRunError(f"{path}, line {number}, is no case: {error}") from None
            cases[case.name] = case
    return list(cases.values())


def load_vectors(profile: str, vectors: Path = VECTORS) -> Vectors:
    """A profile's cases, in the order of its files' names and their lines."""
    folder = vectors / profile
    index = _envelope(folder / INDEX, read_text(folder / INDEX), _INDEX_FORMAT)
    try:
        listed, promised = jsonlines.strings(index, "files"), jsonlines.string(index, "sha256")
    except ValueError as error:
        raise CannotRunError(f"{folder / INDEX} is damaged: {error}") from None
    paths = sorted(folder.glob("*.jsonl"))
    if missing := sorted(set(listed) - {path.name for path in paths}):
        raise CannotRunError(f"the vector file {folder / missing[0]} is missing")
    if not (cases := read_cases(paths, [profile])):
        raise CannotRunError(f"there are no vectors in {folder}")
    sha256 = digest(case.fields for case in cases)
    return Vectors(cases, sha256, released=sha256 == promised)


def load_cases(profile: str, vectors: Path = VECTORS) -> list[Case]:
    return load_vectors(profile, vectors).cases


def _case_lines(path: Path) -> list[tuple[int, str]]:
    if not (lines := numbered_lines(path)):
        raise CannotRunError(f"{path} is truncated: it is empty")
    (_, first), *lines = lines
    promised = _envelope(path, first, _CASES_FORMAT).get("cases")
    if type(promised) is not int:
        raise CannotRunError(f'the first line of {path} has no number of "cases"')
    if len(lines) != promised:
        what = "is truncated" if len(lines) < promised else "has too many lines"
        raise CannotRunError(f"{path} {what}: it has {len(lines)} of its {promised} cases")
    if lines:
        number, last = lines[-1]
        whole_object(f"{path}, line {number},", last)
    return lines


def _envelope(path: Path, text: str, name: str) -> Object:
    fields = whole_object(path, text)
    if fields.get("format") != name:
        raise CannotRunError(f'{path} does not begin with {{"format":"{name}",...}}')
    require_version(path, fields, VERSION)
    return fields
