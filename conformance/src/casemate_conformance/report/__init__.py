"""The report of a run, and its files."""

from pathlib import Path

from . import junit, page, stored
from .model import Report


def write_files(report: Report, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    forms = {stored.NAME: stored.render, "junit.xml": junit.render, "index.html": page.render}
    for name, render in forms.items():
        # Whole or not at all, since it may replace a report that was merged into it.
        draft = folder / f"{name}.part"
        draft.write_text(render(report), encoding="utf-8")
        draft.replace(folder / name)
