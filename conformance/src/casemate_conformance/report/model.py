"""The report: what ran on what, with counts and a verdict for each profile."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from .. import __version__, jsonlines
from ..adapter import Hello
from ..cases import Vectors
from ..connection import option
from ..results import Cause, Result, Status, printable
from ..runner import PROFILES
from .verdicts import Counts, ProfileReport, count, judge_profile

VERSION = 1
_BRIEF_STEPS = 30
_BRIEF_STEPS_WITH_EXCHANGES = 3


@dataclass(frozen=True)
class Device:
    """What the adapter says that it is."""

    adapter: str = "unknown"
    backend: str = "unknown"
    hardware: str = "unknown"
    features: tuple[str, ...] = ()
    declared_profiles: tuple[str, ...] = ()
    parameters: str = "{}"  # as JSON text: the geometry, for one

    @staticmethod
    def of(hello: Hello | None) -> "Device":
        if hello is None:
            return Device()
        return Device(
            adapter=printable(hello.name),
            backend=printable(hello.backend),
            hardware=printable(hello.hardware),
            features=tuple(map(printable, hello.features)),
            declared_profiles=tuple(name for name in PROFILES if name in hello.profiles),
            parameters=printable(jsonlines.encode(hello.parameters)),
        )


@dataclass(frozen=True)
class Setting:
    """How the runner was used."""

    command: tuple[str, ...]  # runs one case again, if `--filter NAME` is added
    selection: tuple[str, ...]  # the options that narrowed the run
    case_files: tuple[str, ...]
    known_failures: str | None
    trust_roots: tuple[str, ...]
    merged: int = 0  # from so many reports


@dataclass(frozen=True)
class Report:
    version: int
    runner: str
    finished: str
    error: str | None  # why the run ended early, or ran nothing
    device: Device
    setting: Setting
    counts: Counts
    profiles: dict[str, ProfileReport]
    results: Sequence[Result]

    def facts(self) -> dict[str, str]:
        """What a reader must know to weigh the verdicts."""
        device, setting = self.device, self.setting
        facts = {
            "Adapter": device.adapter,
            "Back end": device.backend,
            "Hardware": device.hardware,
            "Parameters": device.parameters.replace(',"', ', "')
            if device.parameters != "{}"
            else "",
            "Trust roots": "; ".join(setting.trust_roots)
            or "none given, so any endorsement key was accepted",
            "Selection": " ".join(setting.selection),
            "Case files": ", ".join(setting.case_files),
            "Known-failures file": printable(setting.known_failures or ""),
            "Merged from": f"{setting.merged} reports" if setting.merged else "",
            "Runner": self.runner,
            "Finished": self.finished,
        }
        return {term: value for term, value in facts.items() if value}

    def explain(self, result: Result, *, brief: bool = False) -> str:
        """Everything about a failure but its name. A brief one fits on a screen."""
        lines = [result.message]
        if result.expected is not None:
            lines += [f"expected: {result.expected}", f"actual:   {result.actual}"]
        shown = _last_steps(result.steps) if brief else result.steps
        if omitted := result.omitted_steps + len(result.steps) - len(shown):
            lines.append(f"({omitted} earlier steps, which a report of this case alone shows)")
        for number, step in enumerate(shown, start=omitted + 1):
            lines.append(f"step {number}: " + "\n  ".join(step))
        rules = self.profiles[result.profile].requirements
        lines += [f"{name}: {rules[name].rule}" for name in result.requirements if name in rules]
        again = [*self.setting.command, "--filter", result.name]
        if result.cause is Cause.UNEXPECTED_PASS and self.setting.known_failures:
            again += option("--known-failures", self.setting.known_failures)
        return "\n".join([*lines, f"to run it again: {shell_command(again)}"])


def _last_steps(steps: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    titles = [step[:1] for step in steps[-_BRIEF_STEPS:-_BRIEF_STEPS_WITH_EXCHANGES]]
    return [*titles, *steps[-_BRIEF_STEPS_WITH_EXCHANGES:]]


def shell_command(words: Sequence[str]) -> str:
    """Printable text on one line, from which a shell gets exactly these words."""

    def quoted(word: str) -> str:
        if word.isprintable():
            return shlex.quote(word)
        data = os.fsencode(word)
        plain = (chr(b) if 32 <= b < 127 and b not in b"\\'" else f"\\{b:03o}" for b in data)
        return f"$'{''.join(plain)}'"

    return " ".join(map(quoted, words))


def make_report(
    device: Device,
    setting: Setting,
    suite: Mapping[str, Vectors],
    results: Sequence[Result],
    error: str | None,
) -> Report:
    counts = count(results)
    if error is None and counts[Status.SKIPPED] == len(results):
        error = "no case was run"

    def gaps(vectors: Vectors) -> list[str]:
        found = []
        if setting.selection:
            found.append(printable(f"the run was narrowed by {' '.join(setting.selection)}", 200))
        if setting.case_files:
            found.append("these are case files, and not the vectors")
        elif not vectors.released:
            found.append("the vectors differ from the released ones")
        return found

    features = set(device.features)
    return Report(
        version=VERSION,
        runner=__version__,
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        error=error,
        device=device,
        setting=setting,
        counts=counts,
        profiles={
            name: judge_profile(
                name, vectors, [r for r in results if r.profile == name], features, gaps(vectors)
            )
            for name, vectors in suite.items()
        },
        results=results,
    )
