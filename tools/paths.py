"""Where the repository is, and which files are its own."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def source_files(*places: str, root: Path = ROOT) -> list[Path]:
    """The files at or under these paths, less what tools wrote. A copy may have no git."""
    files = [root / place for place in places if (root / place).is_file()]
    for place in places:
        for folder, folders, names in os.walk(root / place):
            folders[:] = [name for name in folders if not _is_made_by_a_tool(name)]
            files += [Path(folder, name) for name in names]
    return sorted(path for path in files if path.is_file())


def _is_made_by_a_tool(folder: str) -> bool:
    return folder in ("build", "__pycache__") or folder[0] == "." or folder.endswith(".egg-info")


def fingerprint(files: Iterable[Path], *settings: str) -> str:
    """Changes with a file's name or contents, or with a setting; not with a file's date."""
    state = hashlib.sha256(repr(settings).encode())
    for path in files:
        state.update(os.fsencode(path) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return state.hexdigest()
