import os
import shlex
import sysconfig
from pathlib import Path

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
