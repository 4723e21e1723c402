"""The mutants: those that follow from the sources' checks, and those of the files in catalog/."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self, TypeVar

from .. import toml_file
from ..paths import ROOT
from .checks import Site, find_sites
from .cpp import Span

FOLDER = Path(__file__).with_name("catalog")
ERRATA = ROOT / "spec" / "errata" / "errata.toml"
_Item = TypeVar("_Item")


class MutationError(Exception):
    """No verdict can be had. It never counts as a kill."""


@dataclass(frozen=True)
class Edit:
    file: str  # under impl/
    span: Span
    text: str
    sources: tuple[str, ...]  # what to compile again

    def around(self, before: str, after: str) -> tuple[Self, Self]:
        start, end = self.span
        return (
            replace(self, span=Span(start, start), text=before),
            replace(self, span=Span(end, end), text=after),
        )


@dataclass(frozen=True)
class Mutant:
    name: str
    edits: tuple[Edit, ...]
    cases: str = ""  # a glob for the cases to try first; the rest of its profile follows
    options: str = ""  # for the adapter, if only they bring the fault into play
    probe: tuple[Edit, ...] = ()  # for a derived one, what shows the cases that reach it
    number: int = 0  # of that probe
    harmless: bool = False
    must_fail: tuple[str, ...] = ()  # for an erratum's, the only cases that count
    in_sample: bool = False


@dataclass(frozen=True)
class Catalog:
    mutants: list[Mutant]
    excused: list[str]  # the checks that have none


def patched(root: Path, edits: Iterable[Edit]) -> dict[str, str]:
    """The new text of each file that they change."""
    texts: dict[str, str] = {}
    done: dict[str, int] = {}
    # From the back, so that an edit moves no other. Insertions at one place keep their order.
    for edit in sorted(edits, key=lambda edit: edit.span)[::-1]:
        start, end = edit.span
        if end > done.get(edit.file, end):
            raise MutationError(f"two edits of {edit.file} overlap")
        text = texts.get(edit.file) or (root / edit.file).read_text(encoding="utf-8")
        texts[edit.file], done[edit.file] = text[:start] + edit.text + text[end:], start
    return texts


def load(root: Path, folder: Path = FOLDER, errata: Path = ERRATA) -> Catalog:
    """Raises MutationError if a check is unaccounted for, or if an entry is out of date."""
    return _Loader(root, folder).load(toml_file.read(errata))


class _Loader:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root = root
        self._folder = folder
        self._scope = toml_file.read(folder / "scope.toml")
        toml_file.check(
            "scope.toml",
            self._scope,
            {"files": list, "predicates": list},
            headers=dict,
            sample=dict,
        )

    def load(self, errata: Mapping[str, Any]) -> Catalog:
        sites = _by_name(self._sites())
        excused = self._listed("excused", sites, {"reason": str}, tests=list)
        mutants = _by_name((mutant.name, mutant) for mutant in self._written())
        replaced = [edit for mutant in mutants.values() for edit in mutant.edits]
        for number, (name, (file, site)) in enumerate(sites.items()):
            if name in excused:
                continue
            if site.removal is not None:
                whole = Edit(file, site.span, "", self._sources(name, file))
                edits, probe = whole.around(*site.removed()), whole.around(*site.probed(number))
                mutants[name] = Mutant(name, edits, probe=probe, number=number)
            elif not any(e.file == file and e.span.holds(site.span.start) for e in replaced):
                raise MutationError(f"the refusal {name} has no mutant, and is not excused")
        for mutant in self._errata(errata, mutants):
            mutants[mutant.name] = mutant  # at once, since the next may be like it
        for name in self._listed("harmless", mutants, {"argument": str}):
            mutants[name] = replace(mutants[name], harmless=True)
        for name, cases in self._scope.get("sample", {}).items():
            mutant = _named(mutants, name, "the sample")
            mutants[name] = replace(mutant, cases=cases or mutant.cases, in_sample=True)
        return Catalog(list(mutants.values()), sorted(excused))

    def _sites(self) -> Iterator[tuple[str, tuple[str, Site]]]:
        for pattern in self._scope["files"]:
            for path in sorted(self._root.glob(pattern)):
                file = str(path.relative_to(self._root))
                text = path.read_text(encoding="utf-8")
                for site in find_sites(text, self._scope["predicates"]):
                    yield f"{file.partition('.')[0]}/{site.name}", (file, site)

    def _listed(
        self, kind: str, names: Iterable[str], required: Mapping[str, type], **optional: type
    ) -> set[str]:
        listed: set[str] = set()
        for title, entry in toml_file.read(self._folder / f"{kind}.toml").items():
            toml_file.check(
                f"{kind}.toml's {title}", entry, {"names": list, **required}, **optional
            )
            for pattern in entry["names"]:
                if not (matches := {name for name in names if fnmatchcase(name, pattern)}):
                    raise MutationError(f"{kind}.toml names {pattern}, which matches nothing")
                listed |= matches
        return listed

    def _written(self) -> Iterator[Mutant]:
        for path in sorted(self._folder.glob("faults/*.toml")):
            for file, entries in toml_file.read(path).items():
                for title, entry in entries.items():
                    name = f"{file.partition('.')[0]}/{title}"
                    fields = {"cases": str, "find": str}
                    toml_file.check(name, entry, fields, replace=str, only_in=list, options=str)
                    edit = self._edit(name, file, entry)
                    yield Mutant(name, (edit,), entry["cases"], entry.get("options", ""))

    def _errata(self, errata: Mapping[str, Any], others: Mapping[str, Mutant]) -> Iterator[Mutant]:
        entries = toml_file.read(self._folder / "errata.toml")
        if odd := entries.keys() ^ errata.keys():
            raise MutationError(f"only one of the two errata.toml has {min(odd)}")
        for title, entry in entries.items():
            name = f"errata/{errata[title]['finding']}-{title}"
            toml_file.check(name, entry, {}, like=list, edits=dict)
            edits = [e for like in entry.get("like", ()) for e in _named(others, like, name).edits]
            for part, fields in entry.get("edits", {}).items():
                toml_file.check(f"{name}'s {part}", fields, {"file": str, "find": str}, replace=str)
                edits.append(self._edit(name, fields["file"], fields))
            parties = {"runtime" if e.file.startswith("runtime/") else "device" for e in edits}
            if spared := ({"device", "runtime"} & errata[title].keys()) - parties:
                raise MutationError(f"{name} must change the {min(spared)}, as its erratum does")
            cases = tuple(f"{party}/{name}" for party in sorted(parties))
            yield Mutant(name, tuple(edits), must_fail=cases)

    def _edit(self, name: str, file: str, entry: Mapping[str, Any]) -> Edit:
        """Any white space matches any other, so that reformatting the source does no harm."""
        if not (self._root / file).is_file():
            raise MutationError(f"{name}: there is no {file}")
        pattern = r"\s*".join(map(re.escape, entry["find"].split()))
        places = list(re.finditer(pattern, (self._root / file).read_text(encoding="utf-8")))
        if len(places) != 1:
            raise MutationError(f"{name}: {len(places)} places match {entry['find']!r}")
        text = entry.get("replace", "").replace("$0", places[0][0])
        if text.split() == places[0][0].split():
            raise MutationError(f"{name} changes nothing")
        sources = tuple(entry.get("only_in", ())) or self._sources(name, file)
        return Edit(file, Span(*places[0].span()), text, sources)

    def _sources(self, name: str, file: str) -> tuple[str, ...]:
        if not file.endswith(".hpp"):
            return (file,)
        for pattern, sources in self._scope.get("headers", {}).items():
            if fnmatchcase(name, pattern):
                return tuple(sources)
        raise MutationError(f"scope.toml does not say which sources to compile for {name}")


def _by_name(pairs: Iterable[tuple[str, _Item]]) -> dict[str, _Item]:
    items: dict[str, _Item] = {}
    for name, item in pairs:
        if items.setdefault(name, item) is not item:
            raise MutationError(f"two mutants have the name {name}")
    return items


def _named(mutants: Mapping[str, Mutant], name: str, user: str) -> Mutant:
    if name not in mutants:
        raise MutationError(f"{user} names {name}, which is no mutant")
    return mutants[name]
