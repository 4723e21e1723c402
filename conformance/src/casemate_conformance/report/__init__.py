"""The report of a run, and its files."""

import json
from dataclasses import asdict
from pathlib import Path

from . import junit, page
from .model import Report


def write_files(report: Report, folder: Path) -> None:
    files = {
        "report.json": json.dumps(asdict(report), indent=1) + "\n",
        "junit.xml": junit.render(report),
        "index.html": page.render(report),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
