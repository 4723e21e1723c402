"""The set-up script, on a PATH that holds only stand-ins."""

import subprocess

import pytest

from tools.paths import ROOT

APT = 'echo "apt-get $*"  >> "$HOME/calls"'


@pytest.fixture
def set_up(tmp_path):
    def set_up(programs, user=0):
        for name, script in {"id": f"echo {user}", "env": 'shift; "$@"', **programs}.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        (tmp_path / "calls").touch()
        done = subprocess.run(
            [ROOT / "tools/system-packages.sh", "coq", "java"],
            env={"PATH": str(tmp_path), "HOME": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )
        return done, (tmp_path / "calls").read_text().splitlines()

    return set_up


def test_nothing_is_called_when_nothing_is_missing(set_up):
    done, calls = set_up({"apt-get": APT, "coqc": "", "ocamlopt": "", "java": ""})
    assert (done.returncode, done.stdout, calls) == (0, "", [])


@pytest.mark.parametrize("user", [0, 1000])
def test_it_says_what_it_installs_and_uses_sudo_only_if_it_must(set_up, user):
    sudo = 'echo sudo >> "$HOME/calls"; "$@"'
    done, calls = set_up({"apt-get": APT, "sudo": sudo, "java": ""}, user)
    assert done.stdout.endswith("apt-get: coq ocaml-nox\n")
    assert calls[-1].endswith("--no-install-recommends coq ocaml-nox")
    assert ("sudo" in calls) == (user != 0)


@pytest.mark.parametrize("programs", [{}, {"apt-get": APT}], ids=["no apt", "no sudo"])
def test_it_lists_what_it_cannot_install(set_up, programs):
    done, calls = set_up(programs, user=1000)
    assert (done.returncode, calls) == (1, [])
    assert "coq ocaml-nox default-jre-headless" in done.stderr
