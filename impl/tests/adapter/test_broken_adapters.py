"""The real command and the real vectors, against adapters that are broken in each way."""

import json
import sys
from pathlib import Path

import pytest

from casemate_conformance.runner import PROFILES

BROKEN = Path(__file__).with_name("broken_adapter.py")
FILTERS = ["cipher/xor/refused/*", "cipher/gcm-*/tiny/*", "*/errata/[12]*"]
SAMPLE = [f"--filter={pattern}" for pattern in FILTERS]


@pytest.fixture
def after_hello(adapter, tmp_path):
    """An adapter that says the real one's hello, and runs a script at the next request."""

    def after_hello(script, **changes):
        (tmp_path / "hello").write_text(json.dumps(adapter.hello.fields | changes) + "\n")
        return ["sh", "-c", f'read line; cat "$0"; read line; {script}', tmp_path / "hello"]

    return after_hello


def assert_a_full_report(done, status, verdict):
    counts, profiles = done.report["counts"], done.report["profiles"]
    assert done.status == status
    closing = "{passed} passed, {failed} failed, {skipped} skipped".format(**counts)
    assert done.out.splitlines()[-1] == closing
    assert {name: each["verdict"] for name, each in profiles.items()} == dict.fromkeys(
        PROFILES, verdict
    )
    assert done.out.startswith(f"Running {len(done.report['results'])} cases") or status == 2
    assert len(done.junit.findall(".//failure")) == counts["failed"]
    assert done.page.count(f'"verdict">{verdict}<') == len(PROFILES)
    for profile in profiles.values():
        assert profile["vectors_sha256"] in done.page
        assert all(f">{name}<" in done.page for name in profile["requirements"])
    assert "conforms" not in done.out


def failures(done):
    return [result for result in done.report["results"] if result["status"] == "failed"]


def test_with_no_fault_the_sample_passes(conform, adapter_command):
    done = conform([sys.executable, "-S", BROKEN, "none", *adapter_command], *SAMPLE)
    assert_a_full_report(done, 0, "partial")


@pytest.mark.parametrize(
    "fault", ["refuses everything", "accepts everything", "gives the wrong code", "flips a bit"]
)
def test_wrong_answers_fail_each_profile(conform, adapter_command, fault):
    done = conform([sys.executable, "-S", BROKEN, fault, *adapter_command], *SAMPLE)
    assert_a_full_report(done, 1, "does not conform")
    assert {result["cause"] for result in failures(done)} == {"wrong_answer"}
    assert all(result["steps"] and result["requirements"] for result in failures(done))


def test_an_adapter_that_exits_is_started_again_for_each_case(conform, after_hello):
    done = conform(after_hello("echo fuse blown >&2; exit 3"), *SAMPLE)
    assert_a_full_report(done, 1, "does not conform")
    messages = {result["message"] for result in done.report["results"]}
    assert messages == {"the adapter exited with status 3; its standard error ends: fuse blown"}


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        ("exec sleep 600", ["--timeout=1", "--jobs=4"], "no answer within 1 s"),
        ("exec cat /dev/zero", ["--jobs=1"], "a line of more than 67108864 bytes"),
    ],
    ids=["hangs", "floods its output"],
)
def test_an_adapter_that_always_stalls_costs_a_few_timeouts_for_the_whole_suite(
    conform, after_hello, script, options, message
):
    done = conform(after_hello(script), *options)
    assert_a_full_report(done, 1, "does not conform")
    tried = [result for result in failures(done) if result["cause"] != "not_tried"]
    assert len(tried) == 11 + len(PROFILES)
    assert {result["profile"] for result in tried} == set(PROFILES)
    assert all(message in result["message"] for result in tried)
    assert len(done.report["results"]) == sum(p["cases"] for p in done.report["profiles"].values())


def test_a_flood_of_lines_fails_each_case(conform, after_hello):
    done = conform(after_hello("exec yes '{}'"), *SAMPLE)
    assert_a_full_report(done, 1, "does not conform")
    assert all("more than one line" in result["message"] for result in done.report["results"])


def test_a_flood_of_standard_error_is_drained(conform, after_hello):
    done = conform(after_hello("head -c 1000000 /dev/zero >&2; echo last words >&2"), *SAMPLE)
    assert_a_full_report(done, 1, "does not conform")
    assert all(result["message"].endswith("last words") for result in done.report["results"])


@pytest.mark.parametrize(
    ("hello", "cause"),
    [({"profiles": [], "features": []}, "declares none"), ({"version": None}, "bad hello")],
)
def test_an_adapter_that_declares_nothing_has_run_nothing(conform, after_hello, hello, cause):
    done = conform(after_hello("exit", **hello))
    assert_a_full_report(done, 2, "not run")
    assert cause in done.junit.find(".//error").get("message")
    assert cause in done.page
