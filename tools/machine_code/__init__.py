"""Reads the machine code that `make cuda` and `make amd` have built."""

from pathlib import Path


def shipped_files(build: Path) -> list[Path]:
    """The objects and code objects that hold the library's kernels."""
    listing = build / "machine-code.txt"
    return [Path(line) for line in listing.read_text(encoding="utf-8").splitlines()]
