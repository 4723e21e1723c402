"""Every check must have a mutant, and only a failed case may count as a kill."""

import re
import subprocess
import tomllib
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tools.mutants import bench, judge
from tools.mutants.bench import CRASH, WRONG_ANSWER, Failure
from tools.mutants.catalog import ERRATA, FOLDER, Edit, Mutant, MutationError, load, patched
from tools.mutants.checks import find_sites
from tools.mutants.cpp import Span
from tools.mutants.judge import Outcome
from tools.mutants.workshop import Workshop
from tools.paths import ROOT, source_files

IMPL = ROOT / "impl"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


# The real catalog. Loading it fails on a refusal that has neither a mutant nor an excuse.


@pytest.fixture(scope="module")
def catalog():
    return load(IMPL)


def test_every_mutant_applies(catalog):
    for mutant in catalog.mutants:
        changed = patched(IMPL, mutant.edits)
        assert changed, mutant.name
        assert all(text != (IMPL / file).read_text() for file, text in changed.items())


def test_each_erratum_must_be_failed_by_its_own_cases(catalog):
    required = {case for mutant in catalog.mutants for case in mutant.must_fail}
    assert required <= bench.suite().keys()
    for name, erratum in tomllib.loads(ERRATA.read_text()).items():
        for party in {"device", "runtime"} & erratum.keys():
            assert f"{party}/errata/{erratum['finding']}-{name}" in required


def test_the_sample_is_of_every_profile_and_needs_no_survey(catalog):
    sample = [mutant for mutant in catalog.mutants if mutant.in_sample]
    cases = [case for mutant in sample for case in mutant.must_fail or [mutant.cases]]
    assert {case.partition("/")[0] for case in cases} == {"cipher", "device", "runtime"}


def test_the_tests_that_excuses_name_exist():
    sources = "".join(
        path.read_text() for path in source_files("impl/tests") if path.suffix == ".cpp"
    )
    tests = {".".join(parts) for parts in re.findall(r"TEST(?:_[FP])?\((\w+),\s*(\w+)\)", sources)}
    for excuse in tomllib.loads((FOLDER / "excused.toml").read_text()).values():
        assert set(excuse.get("tests", ())) <= tests


# Finding checks.


def removals(body):
    """Each site's text, and what its mutant makes of it."""
    text = f"namespace n {{\nStatus f() {{\n  {body}\n}}\n}}"
    return [(text[slice(*site.span)], site.removal) for site in find_sites(text)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("if (a) return Status::bad;", [("a", False)]),
        ('if (a) { log(); throw Error("if (b) return false;"); }', [("a", False)]),
        ('if (a) tampered("x"); // if (b) reject("y");', [("a", False)]),
        ("if (a) { go(); } else { status = Status::bad; }", [("a", True)]),
        ("if (a) { if (b) return std::nullopt; }", [("b", False)]),
        ("return g(x, y) ? Status::ok : Status::bad;", [("g(x, y)", True)]),
        ("if (a) return x; throw Error();", [("a", True)]),
        ("if (const Status s = g(); s != Status::ok) return s;", [("s != Status::ok", False)]),
        ("if (s == Status::ok) effect();", [("s == Status::ok", True)]),
        ("health_.check(); other();", [("health_.check()", "call")]),
        (
            "switch (x) { case Status::bad: go(); default: return Status::worse; }",
            [("Status::worse", None)],
        ),
        ("if (a) go(); return Status::ok;", []),
        (
            "if (a || !(b && g(c || d))) return false;",
            [
                ("a || !(b && g(c || d))", False),
                ("a", False),
                ("!(b && g(c || d))", False),
                ("b", True),
                ("g(c || d)", True),
            ],
        ),
        (
            "const bool bad = a && b; if (bad) return nullptr;",
            [("a", True), ("b", True), ("bad", False)],
        ),
    ],
)
def test_sites(body, expected):
    assert removals(body) == expected


def test_a_name_outlasts_edits_around_it():
    check = "if (size == 0 || size > most) return Status::bad;"
    names = [site.name for site in find_sites(f"Status f() {{ {check} }}")]
    moved = f"void g() {{}}\nStatus f() {{\n if (x) return Status::other;\n {check}\n}}"
    assert names == ["f/size-0-or-size-most", "f/size-0", "f/size-most"]
    assert [site.name for site in find_sites(moved)] == ["f/x", *names]


SMALL = {
    "impl/device/a.cpp": "Status f() { if (a) return Status::bad; effect(); return Status::ok; }",
    "catalog/scope.toml": 'files = ["device/*.cpp"]\npredicates = []',
    "catalog/excused.toml": "",
    "catalog/harmless.toml": "",
    "catalog/errata.toml": "",
    "errata.toml": "",
}
UNGUARDED = {"impl/device/b.cpp": "Status g() { return Status::bad; }"}
FAULT = '["device/{}.cpp".fault]\ncases = "device/*"\nfind = "{}"\nreplace = "{}"'


def load_small(folder, changes):
    write(folder, SMALL | changes)
    return load(folder / "impl", folder / "catalog", folder / "errata.toml")


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        (UNGUARDED, "device/b/g/bad has no mutant"),
        ({"catalog/faults/f.toml": FAULT.format("a", "gone", "")}, "0 places"),
        ({"catalog/faults/f.toml": FAULT.format("a", "return", "")}, "2 places"),
        ({"catalog/faults/f.toml": FAULT.format("a", "effect();", "$0")}, "changes nothing"),
        ({"catalog/excused.toml": '[x]\nnames = ["gone"]\nreason = "."'}, "matches nothing"),
        ({"catalog/harmless.toml": '[x]\nnames = ["gone"]\nargument = "."'}, "matches nothing"),
        ({"errata.toml": "[attack]\nfinding = 1"}, "only one of the two errata.toml has attack"),
        (
            {
                "errata.toml": "[attack]\nfinding = 1\nruntime = []",
                "catalog/errata.toml": '[attack]\nlike = ["device/a/f/a"]',
            },
            "must change the runtime",
        ),
    ],
)
def test_a_gap_or_a_stale_entry_is_an_error(tmp_path, changes, complaint):
    with pytest.raises(MutationError, match=complaint):
        load_small(tmp_path, changes)


def test_a_fault_or_an_excuse_accounts_for_a_refusal(tmp_path):
    fault = {"catalog/faults/f.toml": FAULT.format("b", "Status::bad", "Status::ok")}
    mutants = load_small(tmp_path / "1", UNGUARDED | fault).mutants
    assert [mutant.name for mutant in mutants] == ["device/b/fault", "device/a/f/a"]
    excuse = {"catalog/excused.toml": '[x]\nnames = ["device/b/*"]\nreason = "."'}
    assert load_small(tmp_path / "2", UNGUARDED | excuse).excused == ["device/b/g/bad"]


# Verdicts. A program is here a list of words: each names a case that it fails.

CASES = ["device/errata/1-a", "device/near", "device/far", "device/crash"]


class Wordsmith:
    def __init__(self, always=""):
        self.always = always

    def adapter(self, folder, edits, also=(), jobs=1):
        words = [self.always, *(edit.text for edit in edits)]
        if "typo" in words:
            raise MutationError("it does not build")
        return words


@contextmanager
def scripted(words, folder, options=""):
    def first_failure(cases):
        failed = (case for case in cases if case in words)
        return next((Failure(c, CRASH if "crash" in c else WRONG_ANSWER, "") for c in failed), None)

    yield SimpleNamespace(first_failure=first_failure, reached=list)


@pytest.fixture
def verdict(tmp_path, monkeypatch):
    monkeypatch.setattr(judge, "started", scripted)
    cases = {name: SimpleNamespace(profile="device") for name in CASES}
    monkeypatch.setattr(judge, "suite", lambda: cases)

    def of(text, always="", **fields):
        mutant = Mutant("device/m", (Edit("a.cpp", Span(0, 0), text, ()),), **fields)
        (only,) = judge.judge(Wordsmith(always), tmp_path, [mutant], {}, jobs=1)
        return only

    return of


NEAR = {"cases": "device/near"}


@pytest.mark.parametrize(
    ("text", "fields", "outcome"),
    [
        ("device/near", NEAR, Outcome.KILLED),
        ("device/far", NEAR, Outcome.KILLED),
        ("nothing", NEAR, Outcome.SURVIVED),
        ("typo", NEAR, Outcome.ERROR),
        ("device/far", NEAR | {"always": "device/far"}, Outcome.ERROR),
        ("nothing", NEAR | {"harmless": True}, Outcome.HARMLESS),
        ("device/far", NEAR | {"harmless": True}, Outcome.NOT_HARMLESS),
        ("device/errata/1-a", {"must_fail": ("device/errata/1-a",)}, Outcome.KILLED),
        ("device/far", {"must_fail": ("device/errata/1-a",)}, Outcome.SURVIVED),
        ("device/far", {"must_fail": ("device/far", "device/near")}, Outcome.SURVIVED),
        ("device/crash", {"must_fail": ("device/crash",)}, Outcome.ERROR),
        ("device/far", {"must_fail": ("device/absent",)}, Outcome.ERROR),
    ],
)
def test_verdicts(verdict, text, fields, outcome):
    found = verdict(text, **fields)
    assert found.outcome is outcome
    assert found.passed == (outcome in (Outcome.KILLED, Outcome.HARMLESS))


def test_an_adapter_that_does_not_start_kills_nothing(tmp_path):
    with pytest.raises(MutationError, match="could not run"), bench.started("false", tmp_path):
        pass


# Building.

NINJA = """rule cxx
  command = c++ -I{root} -MD -MT $out -MF $out.d -o $out -c $in
  deps = gcc
  depfile = $out.d
rule ar
  command = ar rcs $out $in
rule link
  command = : && c++ $in -o $out && :
build a.cpp.o: cxx {root}/device/a.cpp
build main.cpp.o: cxx {root}/main.cpp
build liba.a: ar a.cpp.o
build adapter/casemate-adapter: link main.cpp.o liba.a
"""


def test_a_mutant_is_built_from_copies_and_never_from_a_stale_object(tmp_path):
    root, build = tmp_path / "impl", tmp_path / "build"
    sources = {
        "device/a.hpp": "constexpr int base = 10;",
        "device/a.cpp": '#include "device/a.hpp"\nint f() { return base + 1; }',
        "main.cpp": "int f();\nint main() { return f(); }",
    }
    write(root, sources)
    cache = f"CMAKE_HOME_DIRECTORY:INTERNAL={root}"
    write(build, {"build.ninja": NINJA.format(root=root), "CMakeCache.txt": cache})
    subprocess.run(["ninja"], cwd=build, check=True, capture_output=True)
    workshop = Workshop(build, tmp_path, tmp_path / "objects")

    def result(folder, file, old, new):
        start = (root / file).read_text().index(old)
        edit = Edit(file, Span(start, start + len(old)), new, ("device/a.cpp",))
        return subprocess.run([workshop.adapter(tmp_path / folder, [edit])], check=False).returncode

    assert result("1", "device/a.cpp", "+ 1", "+ 2") == 12
    assert result("2", "device/a.hpp", "10", "20") == 21
    with pytest.raises(MutationError, match="does not build"):
        result("3", "device/a.cpp", "+ 1", "+")
    assert {name: (root / name).read_text() for name in sources} == sources
    write(root, {"device/a.hpp": "constexpr int base = 30;"})
    assert result("4", "device/a.cpp", "+ 1", "+ 2") == 32
