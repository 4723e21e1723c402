"""The package as a vendor gets it: from a wheel, far from the checkout, with no compiler."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent
PACKAGE = SOURCE / "src/casemate_conformance"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendor")
    source, prefix = folder / "source", folder / "venv"
    shutil.copytree(SOURCE, source, ignore=shutil.ignore_patterns("build", "*.egg-info", "__py*"))
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-index", "--no-deps"]
    build = ["wheel", *offline, "--no-build-isolation", "--wheel-dir", folder, source]
    subprocess.run([*pip, *build], env=os.environ | {"PATH": ""}, check=True)
    shutil.rmtree(source)
    (wheel,) = folder.glob("*-py3-none-any.whl")
    venv.create(prefix, symlinks=True)
    install = ["--python", prefix / "bin/python", "install", *offline, "--no-compile", wheel]
    subprocess.run([*pip, *install], check=True)
    # It borrows the dependencies. Such a line does not pass on an editable installation.
    borrowed = {path for path in [*site.getsitepackages(), *sys.path] if "-packages" in path}
    (packages(prefix) / "borrowed.pth").write_text("\n".join(borrowed))
    return prefix


def packages(prefix):
    return Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))


def conform(prefix, *arguments):
    command = [prefix / "bin/casemate-conform", *arguments]
    return subprocess.run(command, cwd=prefix, env={}, capture_output=True, text=True, check=False)


def files(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths}


def test_the_wheel_has_every_file_of_the_package(prefix):
    assert files(packages(prefix) / PACKAGE.name) == files(PACKAGE)


def test_the_command_runs_the_vectors_and_writes_a_report(prefix):
    adapter = f"{sys.executable} {Path(__file__).with_name('mock_adapter.py')}"
    done = conform(prefix, "--adapter", adapter, "--fail-fast", "--report", "report")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "0 passed, 1 failed, 0 skipped")
    assert f"to run it again: {prefix}/bin/casemate-conform " in done.stdout
    assert "as released" in (prefix / "report/index.html").read_text()


def test_the_command_gives_the_skeleton_and_the_schema_and_replaces_nothing(prefix):
    assert conform(prefix, "skeleton", "mine").returncode == 0
    assert {Path("adapter.c"), Path("schema/protocol.json")} <= files(prefix / "mine")
    (prefix / "mine/hooks.c").write_text("my work")
    again = conform(prefix, "skeleton", "mine")
    assert (again.returncode, "exists already" in again.stderr) == (2, True)
    assert (prefix / "mine/hooks.c").read_text() == "my work"
