"""Line-based files that people may have edited."""

from collections.abc import Iterator
from pathlib import Path

from .errors import CannotRunError


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CannotRunError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise CannotRunError(f"{path} is not UTF-8 text: {error}") from None
    for number, line in enumerate(text.split("\n"), start=1):
        if stripped := line.strip():
            yield number, stripped
