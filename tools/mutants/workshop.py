"""Builds a damaged adapter: patched copies of a few sources, linked with the rest of a build."""

import hashlib
import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

from .catalog import Edit, MutationError, patched

_ADAPTER = "adapter/casemate-adapter"
_PROBE = Path(__file__).with_name("probe.hpp")
# Parsing these again would take a third of each compilation.
_PRECOMPILED = """algorithm array atomic chrono condition_variable deque functional map memory mutex
    optional set shared_mutex sstream string thread unordered_map variant vector"""
_TIMEOUT_SECONDS = 600


def source_root(build: Path) -> Path:
    cache = build / "CMakeCache.txt"
    if not (build / _ADAPTER).is_file():
        raise MutationError(f"there is no {_ADAPTER} in {build}; `make install` builds it")
    return Path(re.findall(r"(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", cache.read_text())[0])


class Workshop:
    """It only reads the build, which must be Ninja's and up to date, and its sources."""

    def __init__(self, build: Path, scratch: Path, objects: Path) -> None:
        """It keeps what it compiles in `objects`, named by all that went into it."""
        self._build = build
        self._root = source_root(build)
        self._objects = objects
        objects.mkdir(parents=True, exist_ok=True)
        edges = json.loads(self._run(["ninja", "-t", "compdb"]))
        self._link = next(edge["command"] for edge in edges if edge["output"] == _ADAPTER)
        self._edges = {
            edge["file"]: edge
            for edge in edges
            if edge["output"].endswith((".cpp.o", ".hip.o", ".cpu.image"))
            and "_lint" not in edge["output"]
        }
        self._header = scratch / "precompiled.hpp"
        includes = "".join(f"#include <{name}>\n" for name in _PRECOMPILED.split())
        self._header.write_text(includes + _PROBE.read_text())
        compiler = self._compiler(next(file for file in self._edges if file.endswith(".cpp")))
        self._run([*compiler, "-x", "c++-header", self._header, "-o", f"{self._header}.gch"])

    def adapter(
        self, folder: Path, edits: Sequence[Edit], also: Sequence[str] = (), jobs: int = 1
    ) -> Path:
        """Compiles the edits' sources, and `also` those, in an empty folder."""
        sources = sorted({*also, *(source for edit in edits for source in edit.sources)})
        texts = {source: (self._root / source).read_text(encoding="utf-8") for source in sources}
        for file, text in (texts | patched(self._root, edits)).items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text, encoding="utf-8")
        with ThreadPoolExecutor(jobs) as threads:
            objects = list(threads.map(lambda source: self._object(folder, source), sources))
        # They come first, so the linker prefers them to the libraries' own.
        linker, *rest = _words(self._link, "-o")
        rest = [word for word in rest if "--dependency-file" not in word]
        self._run([linker, *objects, *rest, "-s", "-o", folder / "adapter"])
        return folder / "adapter"

    def _object(self, folder: Path, source: str) -> Path:
        original, copy = str(self._root / source), folder / source
        if original not in self._edges:
            raise MutationError(f"the build does not compile {source}")
        kept = self._objects / f"{self._digest(folder, original)}.o"
        if not kept.exists():
            if source.startswith("modules/"):
                original, copy = self._module(folder, original, copy)
            draft = kept.with_suffix(f".{os.getpid()}")
            options = ["-iquote", str(folder), "-include", str(self._header), "-x", "c++"]
            self._run([*self._compiler(original), *options, "-c", copy, "-o", draft])
            draft.replace(kept)
        kept.touch()
        return kept

    def _digest(self, folder: Path, original: str) -> str:
        """Of the options, and of each of our files that it reads, patched or not."""
        edge = self._edges[original]
        options = [word for word in _words(edge["command"]) if re.match("-[Dfm]|-std", word)]
        state = hashlib.sha256(repr([options, self._header.read_text()]).encode())
        depfile = self._build / f"{edge['output']}.d"  # Ninja takes in all but a module's
        if depfile.exists():
            listed = shlex.split(depfile.read_text().replace("\\\n", ""))
        else:
            listed = self._run(["ninja", "-t", "deps", edge["output"]]).splitlines()
        paths = {(self._build / name.strip()).resolve() for name in listed}
        if not (ours := {path for path in paths if self._root in path.parents}):
            raise MutationError(f"the build does not know what {original} includes")
        for path in sorted({Path(original), *ours}):
            copy = folder / path.relative_to(self._root)
            state.update(b"\0" + (copy if copy.exists() else path).read_bytes())
        return state.hexdigest()

    def _module(self, folder: Path, original: str, copy: Path) -> tuple[str, Path]:
        """Makes its image. Returns the source that embeds the build's, and a copy for this one."""
        words = _words(self._edges[original]["command"], "-MF", "-MT")
        at = words.index(original)
        image, new_image = Path(words[at + 1]), copy.with_suffix(".image")
        words[at : at + 2] = str(copy), str(new_image)
        self._run([*words, "-O1", "-iquote", folder])
        embedding = image.with_name(f"{copy.stem}_image.cpp")
        new_embedding = copy.with_name(embedding.name)
        new_embedding.write_text(embedding.read_text().replace(str(image), str(new_image)))
        return str(embedding), new_embedding

    def _compiler(self, source: str) -> list[str]:
        command = self._edges[source]["command"]
        return [*_words(command, "-MF", "-MT", "-o", "-c"), "-O0", "-w"]

    def _run(self, command: Sequence[str | Path]) -> str:
        try:
            run = subprocess.run(
                command,
                check=False,
                cwd=self._build,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise MutationError(str(error)) from None
        if run.returncode != 0:
            raise MutationError(f"it does not build:\n{run.stderr[:2000]}")
        return run.stdout


def _words(command: str, *dropped: str) -> list[str]:
    """The main program of one of Ninja's commands, less these options and their values."""
    words = shlex.split(command)
    if words[0] in (":", "cd"):
        del words[: words.index("&&") + 1]
    words = list(takewhile("&&".__ne__, words))
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word not in (*dropped, "-MD") and before not in dropped
    ]
