import sys
from pathlib import Path

import pytest

from casemate_conformance.adapter import Adapter
from casemate_conformance.session import Session

ADAPTER = str(Path(sys.executable).with_name("casemate-adapter"))


@pytest.fixture(scope="session")
def adapter():
    with Adapter([ADAPTER], 60) as started:
        yield started


@pytest.fixture
def session(adapter):
    return Session(adapter)


@pytest.fixture
def right():
    """The command of an adapter that conforms."""
    return ADAPTER
