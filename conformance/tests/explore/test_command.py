"""`casemate-conform explore`, on the real adapter and on ones with a planted fault."""

import json
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from casemate_conformance import cli
from casemate_conformance.explore.device import properties

FAULTY = Path(__file__).with_name("faulty_adapter.py")
OUT = Path("explore-1.jsonl")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def faulty(right):
    return lambda fault: shlex.join([sys.executable, "-S", str(FAULTY), fault, right])


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = cli.main(arguments)
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def explore(run):
    def explore(adapter, profile, *more):
        return run("explore", "--adapter", adapter, "--profile", profile, "--seed", "1", *more)

    return explore


def saved():
    return json.loads(OUT.read_text().splitlines()[1])


def in_a_process(*arguments, first=""):
    script = f"{first}\nfrom casemate_conformance import cli\nraise SystemExit(cli.program())"
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments], stdout=pipe, stderr=pipe, text=True
    )


def test_a_right_device_is_clean_and_gets_far(explore, right):
    status, output = explore(right, "device", "--steps", "1500")
    assert status == 0
    assert re.search(r"\n[1-9]\d* passed, 0 failed, 0 skipped\n$", output)
    steps, accepted = map(int, re.search(r"steps (\d+), accepted (\d+)", output).groups())
    assert steps / 2 < accepted < steps - 100
    for wanted in vars(properties).values():
        if isinstance(wanted, properties.Property) and wanted.name not in (
            "TrueAnswers",  # the driver checks it as it reads a reply
            "FaultStops",  # too rare for so short a run
        ):
            assert re.search(rf"\b{wanted.name} [1-9]", output)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("profile", ["cipher", "runtime"])
def test_a_right_adapter_is_clean_and_refuses_forgeries(explore, right, profile):
    status, output = explore(right, profile, "--steps", "250")
    assert status == 0
    assert re.search(r"refused .*(INVALID_TAG|TAMPERED) [1-9]", output)


def test_a_profile_must_be_declared(explore, faulty):
    status, output = explore(faulty("modest"), "device")
    assert status == 2
    assert "does not declare the profile device" in output


def test_the_seed_fixes_the_run(run, right):
    options = ("explore", "--adapter", right, "--profile", "device", "--steps", "200")
    _, first = run(*options)
    seed = int(re.search(r"--seed (\d+)", first)[1])
    assert run(*options, "--seed", str(seed)) == (0, first)
    assert run(*options, "--seed", str(seed + 1))[1].splitlines()[1:] != first.splitlines()[1:]


@pytest.mark.parametrize(
    ("profile", "fault", "broken", "most_moves"),
    [
        ("device", "unlocked", "authorised-unmap", 6),
        ("device", "unscrubbed", "cleared", 4),
        ("device", "refusing", "progress", 1),
        ("device", "crashing", "answers", 6),
        ("runtime", "credulous", "forgery-noticed", 3),
        ("runtime", "stale", "true-reads", 8),
        ("cipher", "in_place", "same-every-way|splits|batch-as-alone|no-forgery", 1),
        ("cipher", "releasing", "no-forgery", 1),
    ],
)
def test_a_fault_is_found_shrunk_and_replayed(
    explore, run, right, faulty, profile, fault, broken, most_moves
):
    status, output = explore(faulty(fault), profile, "--shrink-seconds=600")
    assert status == 1
    assert output.endswith(" passed, 1 failed, 0 skipped\n")
    assert re.fullmatch(f"{profile}/explore/({broken})/seed-1", saved()["name"])
    assert len(saved()["moves"]) <= most_moves
    assert list(Path().iterdir()) == [OUT]
    if fault == "crashing":
        assert saved()["requirements"] == ["CH-PDE"]

    words = shlex.split(re.search("Replay: (.*)", output)[1])
    status, output = run(*words[words.index("--adapter") :], "--report", "report")
    assert status == 1
    assert saved()["name"] in Path("report/junit.xml").read_text()
    assert run("--adapter", right, "--cases", str(OUT))[0] == 0


def test_a_hang_is_a_failure_and_shrinking_has_a_deadline(explore, run, right, faulty):
    status, output = explore(faulty("hanging"), "device", "--timeout=5", "--shrink-seconds=1")
    assert status == 1
    assert "no answer within" in output
    assert run("--adapter", right, "--cases", str(OUT))[0] == 0


def test_a_failure_that_does_not_come_again_is_still_one(explore, faulty):
    status, output = explore(faulty("failing_once"), "device")
    assert status == 1
    assert "did not fail again" in output
    assert saved()["name"] == "device/explore/no-mmio/seed-1"


def test_an_interrupt_ends_the_run_cleanly(faulty):
    # A shell makes its background jobs ignore SIGINT.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    options = ("--profile=device", "--seed=1", "--adapter", faulty("hanging"))
    run = in_a_process("explore", *options, first=heed)
    while not Path("hung").exists() and run.poll() is None:
        time.sleep(0.02)
    run.send_signal(signal.SIGINT)
    assert run.communicate()[1] == "casemate-conform: interrupted\n"
    assert run.returncode == 2
    assert list(Path().iterdir()) == [Path("hung")]


def test_only_exploring_needs_hypothesis(explore, faulty):
    explore(faulty("refusing"), "device")
    hide = "import sys; sys.modules['hypothesis'] = None"
    replay = in_a_process("--cases", str(OUT), first=hide)
    assert replay.communicate()[0].endswith("1 passed, 0 failed, 0 skipped\n")
    run = in_a_process("explore", first=hide)
    assert run.communicate() == (
        "",
        "casemate-conform: explore needs Hypothesis: pip install hypothesis\n",
    )
    assert run.returncode == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--adapter", "./none"], "could not be started"),
        (["--out", "none/case.jsonl"], "cannot write the case file"),
        (["--out", "."], "cannot write the case file"),
    ],
)
def test_a_run_that_cannot_start_says_why(run, options, message):
    status, output = run("explore", *options)
    assert status == 2
    assert message in output
