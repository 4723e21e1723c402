"""`casemate-conform` from end to end, on small vectors and a mock adapter."""

import json
import shlex
import sys
import time
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from casemate_conformance.cli import main

MOCK = Path(__file__).with_name("mock_adapter.py")


def case(name, reply=None, expect=None, op="echo", features=(), **request):
    return {
        "name": f"cipher/{name}",
        "requirements": ["AES-CTR"],
        "features": features,
        "request": {"op": op, "reply": {"data": "00"} if reply is None else reply, **request},
        "expect": expect or {"data": "00"},
    }


WRONG = case("wrong", reply={"data": "01"})


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(cases, *options, hellos=()):
        device = [{"name": "device/unused", "requirements": ["RESET"]}]
        for profile, lines in (("cipher", cases), ("device", device)):
            Path(profile).mkdir(exist_ok=True)
            Path(profile, "a.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines))
        adapter = shlex.join([sys.executable, "-S", str(MOCK), *map(json.dumps, hellos)])
        status = main(["--adapter", adapter, "--report", "out", *options], vectors=tmp_path)
        out, err = capsys.readouterr()
        path = Path("out/report.json")
        report = json.loads(path.read_text()) if path.exists() else None
        results = {r["name"].partition("/")[2]: r for r in report["results"]} if report else {}
        closing = out.splitlines()[-1] if out else None
        return SimpleNamespace(
            status=status, out=out, err=err, closing=closing, report=report, results=results
        )

    return run


def test_a_clean_run_conforms(run):
    done = run([case("a"), case("b", features=["tables:sg4"]), case("c", features=["tables:x"])])
    assert (done.status, done.closing) == (0, "2 passed, 0 failed, 1 skipped")
    assert "cipher: conforms" in done.out
    assert (done.report["hardware"], done.report["backend"]) == ("Abacus", "none")
    assert list(done.report["profiles"]) == ["cipher"]
    requirement = done.report["profiles"]["cipher"]["requirements"]["AES-CTR"]
    assert "SP 800-38A" in requirement["rule"]
    assert requirement["counts"] == {"passed": 2, "failed": 0, "skipped": 1, "known_failure": 0}
    assert done.results["c"]["message"] == "it needs tables:x"


def test_the_adapter_never_sees_the_expected_answer(run):
    run([case("a", expect={"data": "5ec2e7"})])
    requests = Path("requests").read_text()
    assert "echo" in requests
    assert "5ec2e7" not in requests


def test_a_failure_shows_its_steps_both_values_the_rule_and_a_command(run):
    done = run([case("a"), WRONG])
    assert (done.status, done.closing) == (1, "1 passed, 1 failed, 0 skipped")
    for text in ('expected: "00"', 'actual:   "01"', '< {"data":"01"}', "AES-CTR: CTR follows"):
        assert text in done.out
    assert "cipher: does not conform" in done.out
    command = done.out.partition("to run it again: ")[2].splitlines()[0]
    again = run([case("a"), WRONG], *shlex.split(command)[1:])
    assert list(again.results) == ["wrong"]


def test_a_long_value_is_shown_where_it_differs(run):
    done = run([case("a", {"data": "0" * 9000 + "1234"}, {"data": "0" * 9000 + "5678"})])
    assert done.results["a"]["expected"].endswith('5678"')
    assert done.results["a"]["actual"].endswith('1234"')
    assert len(done.out) < 2500


@pytest.mark.parametrize(
    ("reply", "expect"),
    [
        ({}, {"data": ""}),
        ({"data": "", "error": "INVALID_TAG"}, {"data": ""}),
        ({"data": "00"}, {"error": "BAD_KEY_LENGTH"}),
        ({"error": "BAD_IV_LENGTH"}, {"error": "BAD_KEY_LENGTH"}),
        ({"error": "INVALID_TAG", "data": "ab"}, {"error": "INVALID_TAG", "data": "00"}),
        ({"data": True}, {"data": 1}),
    ],
)
def test_a_reply_that_is_nearly_right_fails(run, reply, expect):
    assert run([case("a", reply, expect)]).status == 1


@pytest.mark.parametrize(
    ("trick", "cause"),
    [
        ("exit", "exited with status 1; its standard error ends: out of beads"),
        ("signal", "ended by signal 9"),
        ("garbage", "which is no reply"),
        ("array", "not an object"),
        ("deep", "nested too deeply"),
        ("two lines", "more than one line"),
        ("flood", "a line of more than 67108864 bytes"),
    ],
)
def test_a_broken_adapter_fails_that_case_only(run, trick, cause):
    done = run([case("before"), case("broken", op=trick), case("after")])
    assert (done.status, done.closing) == (1, "2 passed, 1 failed, 0 skipped")
    assert cause in done.results["broken"]["message"]
    assert Path("starts").read_text() == ".."


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_hang_fails_that_case_only_and_leaves_no_process(run):
    done = run([case("broken", op="hang"), case("after")], "--timeout", "2")
    assert done.closing == "1 passed, 1 failed, 0 skipped"
    assert "no answer within 2 s" in done.results["broken"]["message"]
    child, deadline = Path("child").read_text(), time.monotonic() + 20
    while is_running(child) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_running(child)


@pytest.mark.parametrize(
    "cases",
    [
        [case("before"), case("broken", op="flood stderr")],
        [case("before", then="stop reading"), case("broken", padding="0" * 2**20)],
    ],
    ids=["writes errors for ever", "does not read"],
)
def test_no_pipe_outlasts_the_timeout(run, cases):
    done = run([*cases, case("after")], "--timeout", "2")
    assert done.closing == "2 passed, 1 failed, 0 skipped"
    assert "no answer within 2 s" in done.results["broken"]["message"]


def test_an_adapter_that_does_not_come_back_the_same_is_given_up(run):
    cases = [case("broken", op="exit"), *(case(str(n)) for n in range(6))]
    done = run(cases, hellos=[{}, {"hardware": "Slide rule"}])
    assert done.closing == "0 passed, 7 failed, 0 skipped"
    assert "other hardware: Slide rule" in done.results["0"]["message"]
    assert Path("starts").read_text() == "...."


def test_a_profile_that_raises_fails_that_case_only(run):
    done = run([{"name": "cipher/bare", "requirements": ["AES-CTR"]}, case("after")])
    assert done.closing == "1 passed, 1 failed, 0 skipped"
    assert "KeyError('expect')" in done.results["bare"]["message"]


def test_a_filtered_run_is_partial(run):
    done = run([case("x/a"), case("x/b"), WRONG], "--filter", "cipher/x/*")
    assert (done.status, done.closing) == (0, "2 passed, 0 failed, 0 skipped")
    assert "cipher: partial" in done.out
    assert "conforms" not in done.out


def test_shards_are_partial_and_cover_each_case_once(run):
    cases = [case(str(n)) for n in range(7)]
    shards = [run(cases, "--shard", f"{index}/3") for index in (1, 2, 3)]
    assert sorted(name for done in shards for name in done.results) == list("0123456")
    profiles = [done.report["profiles"]["cipher"] for done in shards]
    assert {profile["verdict"] for profile in profiles} == {"partial"}
    assert len({profile["vectors_sha256"] for profile in profiles}) == 1


def test_fail_fast_stops(run):
    assert list(run([case("a"), WRONG, case("b")], "--fail-fast").results) == ["a", "wrong"]


def test_a_known_failure_is_clean_but_does_not_conform(run):
    Path("known").write_text("cipher/wrong\ndevice/unused\n")
    done = run([case("a"), WRONG], "--known-failures", "known")
    assert (done.status, done.closing) == (0, "1 passed, 0 failed, 1 skipped")
    assert done.results["wrong"]["status"] == "known_failure"
    assert "cipher: does not conform" in done.out


def test_a_known_failure_that_passes_fails_the_run(run):
    Path("known").write_text("cipher/*\n")
    done = run([case("a"), WRONG], "--known-failures", "known")
    assert done.status == 1
    assert done.results["a"]["message"] == "it passes, but is a known failure"


@pytest.mark.parametrize(
    ("options", "hello", "cause"),
    [
        (["--adapter", "./absent"], {}, "could not be started"),
        (["--adapter", "true"], {}, "exited with status 0"),
        (["--adapter", "'"], {}, "not a command"),
        (["--adapter", ""], {}, "--adapter is empty"),
        (["--filter", "nothing*"], {}, "matches no case"),
        (["--shard", "0/2"], {}, "I from 1 to N"),
        (["--shard", "2/2"], {}, "no case was run"),
        (["--timeout", "nan"], {}, "--timeout must be above 0"),
        (["--profile", "device"], {}, "does not declare the profile device"),
        (["--known-failures", "absent"], {}, "cannot read absent"),
        (["--trust-root", "absent"], {}, "cannot read absent"),
        (["--trust-root", "cipher/a.jsonl"], {}, "no PEM certificate"),
        (["--report", "cipher/a.jsonl"], {}, "File exists"),
        ([], {"version": 2}, "version 2"),
        ([], {"hardware": None}, '"hardware" must be a string'),
        ([], {"profiles": []}, "declares none of the profiles"),
        ([], {"features": []}, "no case was run"),
    ],
)
def test_a_run_without_a_verdict_exits_2_and_says_why(run, options, hello, cause):
    done = run([case("a", features=["tables:sg4"])], *options, hellos=[hello])
    assert done.status == 2
    assert cause in done.err
    assert "conforms" not in done.out


def test_junit_agrees_with_the_closing_line(run):
    run([case("a"), WRONG, case("c", features=["x"])])
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    marks = [[mark.tag for mark in each] for each in suite.iter("testcase")]
    assert marks == [[], ["failure"], ["skipped"]]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_text_from_an_adapter_stays_text(run):
    markup = '</title></pre><script src="x">]]>&amp;'
    text = markup + "\x1b[2J\0\ud800\n9 passed, 0 failed"
    hello = {"name": text, "backend": text, "hardware": text, "features": [text]}
    done = run([case("a", reply={"data": text, text: [text]})], hellos=[hello])
    assert all(line.isprintable() for line in done.out.split("\n"))
    assert "\n9 passed" not in done.out
    page = Page("out/index.html")
    assert markup in page.text
    assert not page.tags & {"script", "link", "img"}
    hardware = ElementTree.parse("out/junit.xml").find(".//property[@name='hardware']")
    assert hardware.get("value").startswith(markup)
