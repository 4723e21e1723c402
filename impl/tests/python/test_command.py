"""The `casemate` command."""

import importlib.metadata
import json
import os
import subprocess

import pytest

import casemate
from casemate import cli
from casemate._bench import table, works
from casemate._bench.measure import Row
from casemate._bench.timing import Timing

QUICK = ["bench", "--seconds", "0", "--size"]


def run_json(capsys, *arguments, status=0):
    assert cli.main([*arguments, "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_info(capsys, gpu):
    info = run_json(capsys, "info")
    assert (info["backend"], info["name"]) == (gpu.backend, gpu.name)
    assert info["version"] == importlib.metadata.version("casemate")
    assert info["tables"] == ["banked", "sg4"]
    assert cli.main(["info"]) == 0
    assert gpu.architecture in capsys.readouterr().out


def test_the_installed_command_names_a_bad_back_end():
    done = subprocess.run(
        ["casemate", "info"],
        env=os.environ | {"CASEMATE_BACKEND": "metal"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("casemate: ")
    assert "metal" in done.stderr


def test_bench_checks_every_row(capsys):
    rows = run_json(capsys, *QUICK, "1001")["rows"]
    assert [row["name"] for row in rows] == [work.name for work in works.WORKS]
    for row in rows:
        assert row["correct"]
        assert row["size"] == (992 if "ecb" in row["name"] else 1001)
        assert row["casemate"]["samples"] == 5
        assert (row["openssl"] is not None) == ("aes" in row["name"])
        assert row["target"] is None


def test_bench_shares_openssl_among_threads(capsys, monkeypatch):
    monkeypatch.setattr("casemate._bench.peer.threads_for", lambda size: 3)
    report = run_json(capsys, *QUICK, "1001", "--filter", "GPU/aes*")
    assert report["openssl_threads"] == 3
    assert [row["correct"] for row in report["rows"]] == [True] * 7


@pytest.mark.parametrize("memory", ["gpu", "host"])
@pytest.mark.parametrize("fault", ["last byte", "first call only"])
def test_bench_fails_a_wrong_output(capsys, monkeypatch, memory, fault):
    class Faulty(casemate.AES):
        called = False

        def encrypt(self, data, mode, iv, out):
            if fault == "first call only" and self.called:
                return
            self.called = True
            result = super().encrypt(data, mode, iv, bytearray(len(out)))
            result[-1] ^= fault == "last byte"
            if memory == "gpu":
                out.copy_from(result)
            else:
                out[:] = result

    monkeypatch.setattr(casemate, "AES", Faulty)
    assert cli.main([*QUICK, "1KiB", "--filter", f"{memory}/aes-128-ctr"]) == 1
    assert capsys.readouterr().out.endswith("WRONG\n")


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--size", "1GB", "not a whole number of B, KiB"),
        ("--size", "15", "one block"),
        ("--filter", "des*", "matches none of gpu/copy"),
        ("--seconds", "nan", "not a number from 0"),
    ],
)
def test_bad_options(capsys, option, value, message):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["bench", option, value])
    assert message in capsys.readouterr().err


def test_a_size_beyond_the_machine(capsys):
    assert cli.main(["bench", "--size", "1000000GiB"]) == 2
    assert "give a smaller --size" in capsys.readouterr().err


def test_targets_are_for_one_size_on_two_gpus():
    assert works.targets_apply("NVIDIA H100 80GB HBM3", 1 << 30)
    assert works.targets_apply("NVIDIA H200", 1 << 30)
    assert not works.targets_apply("NVIDIA H100 80GB HBM3", 1 << 20)
    assert not works.targets_apply("NVIDIA A100-SXM4-80GB", 1 << 30)


@pytest.mark.parametrize(
    ("seconds", "verdict"), [(1.1, "below the floor"), (1, "the floor"), (0.5, "the goal")]
)
def test_a_row_is_judged_by_its_median(seconds, verdict):
    timing = Timing.of([0.1, seconds, seconds, seconds, 9], size=100 * 10**9)
    line = table.line(Row("row", 1, True, timing, None, works.Target(100, 200)))
    assert line.endswith(verdict if "below" in verdict else f"meets {verdict}")
