"""The tools around spec/ must notice drift, a wrong violation and a gap in the vectors."""

import json

import pytest

from tools import check_models, device_vectors, generated, protocol, tlc
from tools.check_models import Check

CLEAN = f"""{tlc.NO_ERROR}
30 states generated, 12 distinct states found, 0 states left on queue.
The depth of the complete state graph search is 4.
"""
VIOLATED = "Error: Invariant Cleared is violated.\nState 1: <Initial predicate>\nState 2: <Next>\n"


@pytest.mark.parametrize(
    ("invariant", "output", "passes"),
    [
        ("", CLEAN, True),
        ("", VIOLATED, False),
        ("", "Error: Parsing or semantic analysis failed.", False),
        ("Cleared", VIOLATED, True),
        ("Clear", VIOLATED, False),
        ("Cleared", CLEAN, False),
        ("Cleared", "Error: Evaluating invariant Cleared failed.", False),
    ],
)
def test_a_check_passes_only_on_its_own_outcome(invariant, output, passes):
    assert check_models.judge(Check("name", "Module", invariant), output)[0] is passes


def test_a_missing_jar_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("TLA_JAR", str(tmp_path / "absent.jar"))
    with pytest.raises(SystemExit, match=r"absent\.jar"):
        tlc.run("MCChannel", "")


def test_check_reports_drift_and_writes_nothing(monkeypatch, tmp_path):
    copy = tmp_path / "copy.txt"
    copy.write_text("old")
    monkeypatch.setattr("sys.argv", ["tool", "--check"])
    with pytest.raises(SystemExit, match=r"copy\.txt"):
        generated.main(None, lambda: {copy: "new"})
    assert copy.read_text() == "old"
    monkeypatch.setattr("sys.argv", ["tool"])
    generated.main(None, lambda: {copy: "new"})
    assert copy.read_text() == "new"


@pytest.mark.parametrize(
    ("types", "cause"), [(["u32", "u64"], "not aligned"), (["u64", "u32"], "padding")]
)
def test_a_layout_that_a_compiler_would_pad_is_refused(monkeypatch, tmp_path, types, cause):
    fields = [[f"field{i}", kind, ""] for i, kind in enumerate(types)]
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec/protocol.toml").write_text(f"[layouts.Bad]\nfields = {json.dumps(fields)}")
    monkeypatch.setattr(protocol, "ROOT", tmp_path)
    with pytest.raises(ValueError, match=cause):
        protocol.load()


@pytest.fixture(scope="module")
def cases():
    files = sorted(device_vectors.VECTORS.glob("*.jsonl"))
    return [json.loads(line) for path in files for line in path.read_text().splitlines()]


def test_the_vectors_have_no_gap(cases):
    assert len(cases) >= 1200
    assert device_vectors.gaps(cases, protocol.load()) == []


@pytest.mark.parametrize(
    ("dropped", "gap"),
    [
        ("/wrong-kind/", "WRONG_KIND is never the status"),
        ("/wrong-kind/", "PMM-KIND has no case"),
        ("/ch-pde/ok/", "CH_PDE never succeeds"),
    ],
)
def test_a_gap_is_named(cases, dropped, gap):
    rest = [case for case in cases if dropped not in case["name"]]
    assert gap in device_vectors.gaps(rest, protocol.load())


def test_an_unfinished_run_gives_no_vectors():
    with pytest.raises(SystemExit, match="out of memory"):
        device_vectors.parse("pmm", '"geometry;1"\nError: out of memory', {})
