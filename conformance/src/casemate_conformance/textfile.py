"""Text files that people may have edited, or that may have been cut short."""

from pathlib import Path

from . import jsonlines
from .errors import CannotRunError

MAX_FILE_BYTES = 16 << 20
MAX_LINE_CHARS = 1 << 20


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Without a byte-order mark, and with every line ending in LF."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise CannotRunError(f"{path} is larger than the limit of {limit >> 20} MiB")
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise CannotRunError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise CannotRunError(f"{path} is not UTF-8 text: {error}") from None
    if "\0" in text:
        raise CannotRunError(f"{path} is not UTF-8 text: it has NUL bytes, as UTF-16 does")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    lines = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if len(line) > MAX_LINE_CHARS:
            raise CannotRunError(
                f"{path}, line {number}, is longer than the limit of {MAX_LINE_CHARS} characters"
            )
        if stripped := line.strip():
            lines.append((number, stripped))
    return lines


def whole_object(place: Path | str, text: str) -> jsonlines.Object:
    try:
        return jsonlines.decode(text)
    except ValueError as error:
        raise CannotRunError(f"{place} is truncated or damaged: {error}") from None


def require_version(path: Path, fields: jsonlines.Object, known: int) -> None:
    if (version := jsonlines.encode(fields.get("version"))) != str(known):
        raise CannotRunError(
            f"{path} has the unknown version {version[:40]}; this runner reads version {known}"
        )
