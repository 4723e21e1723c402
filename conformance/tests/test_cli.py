"""`casemate-conform` from end to end, on small vectors and a mock adapter."""

import functools
import json
import os
import pty
import shlex
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from casemate_conformance import progress
from casemate_conformance.cases import case_file, vector_files
from casemate_conformance.cli import main
from casemate_conformance.runner import PROFILES

MOCK = Path(__file__).with_name("mock_adapter.py")
COMMAND = [sys.executable, "-m", "casemate_conformance"]


def case(name, reply=None, expect=None, op="echo", features=(), rule="AES-CTR", **request):
    return {
        "name": f"cipher/{name}",
        "requirements": [rule],
        "features": features,
        "request": {"op": op, "reply": {"data": "00"} if reply is None else reply, **request},
        "expect": expect or {"data": "00"},
    }


WRONG = case("wrong", reply={"data": "01"})
SEVEN = [case(str(n)) for n in range(7)]


def mock(*hellos):
    return shlex.join([sys.executable, "-S", str(MOCK), *map(json.dumps, hellos)])


def write_vectors(cases):
    for profile in PROFILES:
        step = {"geometry": [2] * 10, "step": "RESET > OK"}
        unused = [{"name": f"{profile}/unused", "requirements": ["RESET"], **step}]
        Path(profile).mkdir(exist_ok=True)
        files = {"a.jsonl": cases if profile == "cipher" else unused}
        for path, text in vector_files(Path(profile), files).items():
            path.write_text(text)


@pytest.fixture
def conform(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def conform(*arguments, report="out"):
        path = Path(report, "report.json")
        status = main([*arguments[:2], "--report", report, *arguments[2:]], vectors=tmp_path)
        out, err = capsys.readouterr()
        report = json.loads(path.read_text()) if path.exists() else {"results": [], "profiles": {}}
        return SimpleNamespace(
            status=status,
            out=out,
            err=err,
            closing=out.splitlines()[-1] if out else None,
            report=report,
            results={r["name"].partition("/")[2]: r for r in report["results"]},
            cipher=report["profiles"].get("cipher"),
        )

    return conform


@pytest.fixture
def run(conform):
    def run(cases, *options, hellos=(), report="out"):
        write_vectors(cases)
        return conform("--adapter", mock(*hellos), *options, report=report)

    return run


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def marked(kind):
    """The processes that the mock has noted."""
    return [int(path.suffix[1:]) for path in Path().glob(f"{kind}.*")]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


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
        ("nested", "nested too deeply"),
        ("many values", "more than 1000000 values"),
        ("two lines", "more than one line"),
        ("flood", "a line of more than 67108864 bytes"),
    ],
)
def test_a_broken_adapter_fails_that_case_only(run, trick, cause):
    done = run([case("before"), case("broken", op=trick), case("after")])
    assert (done.status, done.closing) == (1, "2 passed, 1 failed, 0 skipped")
    assert cause in done.results["broken"]["message"]
    assert Path("starts").read_text() == ".."


def test_a_hang_fails_that_case_only_and_leaves_no_process(run):
    done = run([case("broken", op="hang"), case("after")], "--timeout", "2")
    assert done.closing == "1 passed, 1 failed, 0 skipped"
    assert "no answer within 2 s" in done.results["broken"]["message"]
    (child,) = marked("child")
    wait_until(lambda: not is_running(child))


@pytest.mark.parametrize(
    "cases",
    [
        [case("before"), case("broken", op="flood stderr")],
        [case("before", then="stop reading"), case("broken", padding="0" * 2**19)],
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
    assert done.results["bare"]["cause"] == "runner"


def test_a_case_that_expects_nothing_is_no_pass(run):
    assert run([case("a") | {"expect": {}}]).results["a"]["message"] == "the case expects nothing"


def test_a_misspelt_profile_is_named(run):
    done = run([case("a")], hellos=[{"profiles": ["cipher", "devise"]}])
    assert (done.status, "profile devise is unknown" in done.err) == (0, True)


def test_a_filter_that_is_part_of_a_name_gets_a_hint(run):
    done = run([case("xor/1")], "--profile", "cipher", "--filter", "xor")
    assert "--filter 'xor' matches no case of cipher; '*xor*' does" in done.err


def test_a_list_of_failures_shows_both_values(run):
    done = run([WRONG | {"name": f"cipher/{n}"} for n in range(6)])
    assert 'FAILED cipher/5: "data" differs (expected "00", actual "01")' in done.out


def test_the_verdicts_come_before_any_word_of_the_adapter(run):
    run([WRONG], hellos=[{"hardware": "It passed"}])
    body = Path("out/index.html").read_text().partition("<body>")[2]
    assert body.index("does not conform") < body.index("It passed")


def test_a_long_case_keeps_only_its_last_exchanges(run, monkeypatch):
    def run_case(case, session):
        for step in range(3):
            session.step(f"step {step}")
            for _ in range(10):
                session.call(case.fields["request"])
        assert sum(len(step.exchanges) for step in session.steps) < 10
        session.expect("it", 1, 2)

    monkeypatch.setattr("casemate_conformance.session._KEPT_BYTES", 100)
    monkeypatch.setattr("casemate_conformance.cipher.run_case", run_case)
    first, _, last = run([case("a")]).results["a"]["steps"]
    assert first == ["step 0", "(10 earlier requests)"]
    assert (last[1], len(last)) == ("(4 earlier requests)", 2 + 2 * 6)


def test_a_filtered_run_is_partial(run):
    done = run([case("x/a"), case("x/b"), WRONG], "--filter", "cipher/x/*")
    assert (done.status, done.closing) == (0, "2 passed, 0 failed, 0 skipped")
    assert "cipher: partial" in done.out
    assert "conforms" not in done.out


def test_shards_are_partial_and_cover_each_case_once(run):
    shards = [run(SEVEN, "--shard", f"{index}/3") for index in (1, 2, 3)]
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
    assert "1 known to fail" in Page("out/index.html").text


def test_a_known_failure_that_passes_fails_the_run(run):
    Path("known").write_text("cipher/*\n")
    done = run([case("a"), WRONG], "--known-failures", "known")
    assert done.status == 1
    assert done.results["a"]["message"] == "it passes, but is a known failure"
    assert "--filter cipher/a --known-failures known\n" in done.out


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
        (["--jobs", "0"], {}, "--jobs must be from 1"),
        (["--cases", "cipher/index.json"], {}, "index.json is truncated or damaged"),
        (["--cases", "device/a.jsonl"], {}, "does not declare the profile device"),
        (["--timeout", "nan"], {}, "--timeout must be above 0"),
        (["--profile", "device"], {}, "does not declare the profile device"),
        (["--known-failures", "absent"], {}, "cannot read absent"),
        (["--trust-root", "absent"], {}, "cannot read absent"),
        (["--trust-root", "cipher/a.jsonl"], {}, "no PEM certificate"),
        (["--report", "cipher/a.jsonl"], {}, "File exists"),
        ([], {"version": 2}, "version 2"),
        ([], {"hardware": None}, '"hardware" must be a string'),
        ([], {"instances": 0}, '"instances" must be an integer'),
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


def test_the_command_of_a_failure_runs_it_again_whatever_it_holds(conform):
    name = "-[a]* '$(false)' \\ é"
    Path("-a b").write_text(case_file([case(name, reply={"data": "01"}), case("-a")]))
    adapter = f"env 'A=\n\t\udcff$(false)' {mock({'hardware': 'x' * 4000})}"
    output = functools.partial(subprocess.run, capture_output=True, text=True, check=False)
    first = output([*COMMAND, "--adapter", adapter, "--cases=./-a b"]).stdout
    again = output(["bash", "-c", first.partition("to run it again: ")[2].splitlines()[0]]).stdout
    assert f"FAILED cipher/{name}" in again
    assert again.endswith("\n0 passed, 1 failed, 0 skipped\n")


# What keeps a run from showing conformance.


@pytest.mark.parametrize(
    ("cases", "options", "gap"),
    [
        ([case("a")], ["--filter", "*"], "narrowed by --filter *"),
        ([case("a")], ["--shard", "1/2"], "narrowed by --shard 1/2"),
        ([case("a")], ["--cases", "cipher/a.jsonl"], "case files"),
        ([case("a"), case("b", features=["gcm"])], [], "lacks gcm, which is required"),
    ],
)
def test_a_clean_run_with_a_gap_is_partial_and_says_why(run, cases, options, gap):
    done = run(cases, *options)
    assert (done.status, done.cipher["verdict"]) == (0, "partial")
    assert "conforms" not in done.out
    for text in (done.out, Page("out/index.html").text, Path("out/junit.xml").read_text()):
        assert gap in text


def test_vectors_without_a_hard_case_show_nothing(conform):
    write_vectors([case("a"), WRONG])
    Path("cipher/a.jsonl").write_text(case_file([case("a")]))
    done = conform("--adapter", mock())
    assert (done.cipher["verdict"], done.cipher["vectors_released"]) == ("partial", False)
    assert done.cipher["requirements"]["AES-CTR"]["result"] == "partial"
    assert "NOT the released ones" in Page("out/index.html").text


def test_each_requirement_has_a_result(run):
    cases = [
        *(case("a"), case("a-sg1", features=["tables:sg1"])),
        *(case("b", rule="AES-OFB"), case("b-out", rule="AES-OFB")),
        case("c", reply={}, rule="GCM-SEAL"),
        case("d", features=["tables:sg1"], rule="TABLE-IMAGE"),
        case("e-out", rule="GCM-OPEN"),
    ]
    done = run(cases, "--filter", "*[!t]")
    expected = {
        "AES-CTR": "passed",
        "AES-OFB": "partial",
        "GCM-SEAL": "failed",
        "TABLE-IMAGE": "optional, absent",
        "GCM-OPEN": "not run",
        "BATCH": "not run",
    }
    page, junit = Page("out/index.html").text, ElementTree.parse("out/junit.xml")
    for name, result in expected.items():
        assert done.cipher["requirements"][name]["result"] == result
        assert name + result in page
        assert junit.find(f".//property[@name='requirement.{name}']").get("value") == result
    assert done.cipher["absent_features"] == {"tables:sg1": 2}
    for fact in ("tables:sg1 (2 cases)", "any endorsement key", "adapter did not declare it"):
        assert fact in page


def test_a_requirement_that_cannot_be_tested_is_shown_with_its_reason(run, monkeypatch):
    protocol = {"requirements": {"cipher": {"QUIET": "It is."}}, "untestable": {"QUIET": "Ears."}}
    monkeypatch.setattr("casemate_conformance.report.verdicts._protocol", lambda: protocol)
    done = run([case("a")])
    assert done.cipher["requirements"]["QUIET"]["result"] == "not testable"
    assert "Not testable from outside: Ears." in Page("out/index.html").text


def test_a_long_case_blames_only_the_requirements_of_its_last_move(run, monkeypatch):
    def run_case(_, session):
        session.requirements = ("BATCH",)
        session.expect("it", 1, 2)

    monkeypatch.setattr("casemate_conformance.cipher.run_case", run_case)
    found = run([case("a") | {"requirements": ["AES-CTR", "BATCH"]}]).cipher["requirements"]
    assert (found["BATCH"]["result"], found["AES-CTR"]["result"]) == ("failed", "not run")


def test_an_adapter_that_never_starts_replaces_a_green_report(run):
    run([case("a")])
    done = run([case("a")], "--adapter", "false")
    assert (done.status, done.closing) == (2, "0 passed, 0 failed, 0 skipped")
    assert {profile["verdict"] for profile in done.report["profiles"].values()} == {"not run"}
    assert "exited with status 1" in Page("out/index.html").text
    assert ElementTree.parse("out/junit.xml").getroot().get("errors") == "1"


# Several adapters at once.


def outcomes(done):
    return [result | {"seconds": 0} for result in done.report["results"]], done.report["profiles"]


@pytest.mark.parametrize("options", [[], ["--fail-fast"]])
def test_the_report_does_not_depend_on_the_jobs(run, options):
    cases = [*SEVEN, WRONG, case("x", op="exit"), case("y", features=["tables:x"]), case("z")]
    assert outcomes(run(cases, "--jobs=1", *options)) == outcomes(run(cases, "--jobs=3", *options))


@pytest.mark.parametrize(("hello", "judges"), [({}, 1), ({"instances": 2}, 3)])
def test_by_default_only_the_hello_allows_several_jobs(run, monkeypatch, hello, judges):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    monkeypatch.setattr("casemate_conformance.workers._QUEUED", 1)
    done = run([case(str(n)) for n in range(400)], hellos=[hello])
    assert done.cipher["verdict"] == "conforms"
    assert min(judges, 2) <= len(marked("parent")) <= judges


def test_a_job_that_finds_other_hardware_runs_no_case(run):
    done = run(SEVEN, "--jobs=2", hellos=[{}, {"hardware": "Slide rule"}, {}])
    assert done.cipher["verdict"] == "conforms"
    Path("starts").unlink()
    done = run(SEVEN, "--jobs=2", hellos=[{}, {"hardware": "Slide rule"}])
    assert (done.status, done.results) == (2, {})
    assert "other hardware: Slide rule" in done.err


@pytest.mark.parametrize(
    ("jobs", "victim", "number", "error"),
    [
        (1, "runner", signal.SIGINT, "interrupted"),
        (2, "runner", signal.SIGTERM, "interrupted"),
        (1, "runner", signal.SIGKILL, None),
        (2, "runner", signal.SIGKILL, None),
        (2, "worker", signal.SIGKILL, "a worker was ended by signal 9 (Killed)"),
    ],
)
def test_a_run_that_is_ended_leaves_no_process(conform, jobs, victim, number, error):
    Path("cases").write_text(case_file([case("a"), *(case(str(n), op="hang") for n in range(9))]))
    options = ["--adapter", mock(), "--cases=cases", f"--jobs={jobs}", "--report=out"]
    # A shell makes its background jobs ignore SIGINT.
    with subprocess.Popen(["env", "--default-signal", *COMMAND, *options]) as runner:
        wait_until(lambda: len(marked("child")) == jobs)
        workers = set(marked("parent")) - {runner.pid}
        os.kill(runner.pid if victim == "runner" else min(workers), number)
    wait_until(lambda: not any(map(is_running, [*marked("child"), *workers])))
    if error:
        report = json.loads(Path("out/report.json").read_text())
        assert (runner.returncode, report["error"]) == (2, error)
        assert report["profiles"]["cipher"]["verdict"] in ("partial", "not run")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_group_that_keeps_crashing_is_given_up_and_the_run_goes_on(run, monkeypatch, jobs):
    monkeypatch.setattr("casemate_conformance.patience._GROUP_LIMIT", 2)
    ops = ["exit", "echo", "exit", "exit", "echo"]
    done = run([*(case(f"x/{n}", op=op) for n, op in enumerate(ops)), case("y")], f"--jobs={jobs}")
    causes = [result["cause"] for result in done.results.values()]
    assert causes == ["crash", None, "crash", "crash", "not_tried", None]


def test_thousands_of_failures_make_a_small_report(run):
    reply = {"data": "01", **{f"log{n}": "x" * 200 for n in range(4)}}
    done = run([case(str(n), reply=reply) for n in range(2000)])
    assert len(done.out) < 20_000
    assert all(path.stat().st_size < 2000 * 1300 for path in Path("out").iterdir())
    last = done.results["1999"]
    assert (last["expected"], last["actual"], len(last["steps"])) == ('"00"', '"01"', 1)
    assert "cipher/1999" in Page("out/index.html").text


# Progress.


def test_a_terminal_gets_a_bar_that_is_wiped_at_the_end(run, monkeypatch):
    screen, terminal = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_BAR_SECONDS", 0)
    with os.fdopen(terminal, "w") as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        run([WRONG, case("a")])
        print("end", file=stderr, flush=True)
        shown = b""
        while b"end" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"[###############---------------] 1 of 2 cases, 1 failed" in shown
    assert b"\r\x1b[Kend" in shown


def test_a_log_gets_plain_lines(run, monkeypatch):
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    done = run([case("a"), case("b")])
    assert "\n1 of 2 cases, 0 failed, " in done.out
    assert (done.err, "\r" in done.out) == ("", False)


# Merging.


def shards(run, cases, count=2):
    return [run(cases, f"--shard={n}/{count}", report=str(n)) for n in range(1, count + 1)]


@pytest.mark.parametrize(("more", "status"), [([], 0), ([WRONG], 1)])
def test_merged_shards_give_the_report_of_a_whole_run(run, conform, more, status):
    cases = [*SEVEN, case("x", features=["tables:x"]), *more]
    shards(run, cases, 3)
    merged, whole = conform("merge", "3", "1/report.json", "2", report="all"), run(cases)
    assert (merged.status, merged.closing) == (status, whole.closing)
    assert outcomes(merged) == outcomes(whole)
    assert (merged.cipher["verdict"] == "conforms") == (status == 0)


def test_a_merge_that_lacks_a_shard_is_partial(run, conform):
    shards(run, SEVEN, 3)
    done = conform("merge", "1", "3")
    assert (done.status, done.cipher["verdict"]) == (0, "partial")
    assert done.cipher["gaps"] == ["2 cases were left out"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Abacus"', '"Slide rule"', 'different devices: "hardware"'),
        ('"tables:sg4"', '"tables:sg2"', 'different devices: "features"'),
        ('"trust_roots": []', '"trust_roots": ["CN=a"]', "different trust roots"),
        ('"vectors_sha256": "', '"vectors_sha256": "0', "other cipher vectors"),
        ('"case_files": []', '"case_files": ["a"]', "case files"),
        ('"cipher/1"', '"cipher/0"', "both have cipher/0"),
        ('"cipher/1"', '"cipher/9"', "none of its cases"),
        ('"status": "passed"', '"status": "skipped"', "does not fit the device's features"),
        ('"status": "passed"', '"status": "fine"', "is no report"),
        ('"message": ""', r'"message": "\u001b"', "control character"),
        ('"version": 1', '"version": 2', "unknown version 2"),
        ('"runner": "', '"runner": "9', "not written by this runner"),
        ("\n ]\n}", "", "truncated"),
    ],
)
def test_merge_refuses_a_report_that_does_not_belong(run, conform, old, new, cause):
    shards(run, SEVEN)
    path = Path("2/report.json")
    path.write_text(path.read_text().replace(old, new))
    done = conform("merge", "1", "2")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


def test_merge_does_not_believe_a_verdict(run, conform):
    shards(run, SEVEN)
    path = Path("1/report.json")
    path.write_text(path.read_text().replace('"partial"', '"conforms"'))
    assert conform("merge", "1").cipher["verdict"] == "partial"


def test_fuzz_merge(run, conform):
    report = run([case("a"), WRONG], report="1").report
    places = [(report, key) for key in report]
    places += [(part, key) for part in report["results"] for key in part]
    places += [(report["profiles"], "cipher"), (report["profiles"], "\x1b")]
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text("a\x1b\ud800<")

    @settings(derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
    @given(st.sampled_from(places), st.recursive(leaves, st.lists, max_leaves=3))
    def check(place, value):
        part, key = place
        before = dict(part)
        part[key] = value
        Path("fuzzed").write_text(json.dumps(report))
        part.clear()
        part.update(before)
        done = conform("merge", "fuzzed")
        assert all(line.isprintable() for line in (done.out + done.err).split("\n"))
        assert "conforms" not in done.out

    check()
