"""Runs the examples in the manual."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[3] / "docs"


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language} example"
    return [pytest.param(code, id=str(number)) for number, code in enumerate(found, 1)]


@pytest.mark.parametrize("code", blocks("python.md", "python"))
def test_python(gpu, code):
    if "import torch" in code:
        if gpu.backend == "cpu":
            pytest.skip("needs a GPU")
        pytest.importorskip("torch")
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("code", blocks("command-line.md", "sh"))
def test_command_line(code):
    for line in code.splitlines():
        assert subprocess.check_output(shlex.split(line, comments=True))
