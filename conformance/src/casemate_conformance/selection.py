"""Which cases run, and which are known to fail."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import translate
from pathlib import Path

from .cases import MAX_NAME_CHARS, Case
from .errors import CannotRunError
from .textfile import numbered_lines

_MAX_GLOBS = 2000  # each is tried on every case


def matching(pattern: str, names: Collection[str]) -> set[str]:
    """The case of that very name, or else those that match it as a glob."""
    if pattern in names:
        return {pattern}
    if len(pattern) > MAX_NAME_CHARS:
        return set()
    return set(filter(re.compile(translate(pattern)).match, names))


@dataclass(frozen=True)
class Shard:
    index: int = 1
    count: int = 1

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


def parse_shard(text: str) -> Shard:
    if match := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text):
        shard = Shard(int(match[1]), int(match[2]))
        if 1 <= shard.index <= shard.count:
            return shard
    raise CannotRunError(f"--shard takes I/N with I from 1 to N, such as 1/4, not {text!r}")


def select(cases: Sequence[Case], filters: Sequence[str], shard: Shard) -> list[Case]:
    if filters:
        names = {case.name for case in cases}
        wanted: set[str] = set()
        for pattern in filters:
            if not (found := matching(pattern, names)):
                profiles = " or ".join(dict.fromkeys(case.profile for case in cases))
                wider = f"*{pattern}*"
                hint = f"; {wider!r} does" if matching(wider, names) else ""
                raise CannotRunError(f"--filter {pattern!r} matches no case of {profiles}{hint}")
            wanted |= found
        cases = [case for case in cases if case.name in wanted]
    return list(cases[shard.index - 1 :: shard.count])


def read_known_failures(path: Path, names: Collection[str]) -> set[str]:
    """One name or glob on each line. A `#` that begins a word begins a comment."""
    known: set[str] = set()
    globs = 0
    for number, line in numbered_lines(path):
        if pattern := re.split(r"(?:^|\s)#", line)[0].strip():
            if (globs := globs + (pattern not in names)) > _MAX_GLOBS:
                raise CannotRunError(f"{path} has more than the limit of {_MAX_GLOBS} globs")
            if not (found := matching(pattern, names)):
                raise CannotRunError(f"{path}, line {number}: {pattern[:200]!r} matches no case")
            known |= found
    return known
