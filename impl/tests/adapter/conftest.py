import json
import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from casemate_conformance.adapter import Adapter


@pytest.fixture(scope="session")
def adapter_command():
    if command := os.environ.get("CASEMATE_ADAPTER"):
        return shlex.split(command)
    return [str(Path(sysconfig.get_path("scripts"), "casemate-adapter"))]


@pytest.fixture(scope="module")
def adapter(adapter_command):
    with Adapter(adapter_command, timeout=120) as started:
        yield started


@pytest.fixture
def conform(tmp_path):
    """Runs the real command on an adapter, and reads all three of its reports."""

    def conform(adapter, *options):
        command = [sys.executable, "-m", "casemate_conformance", "--report", tmp_path, *options]
        command += ["--adapter", shlex.join(map(str, adapter))]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return SimpleNamespace(
            status=done.returncode,
            out=done.stdout,
            report=json.loads((tmp_path / "report.json").read_text()),
            junit=ElementTree.parse(tmp_path / "junit.xml").getroot(),
            page=(tmp_path / "index.html").read_text(),
        )

    return conform
