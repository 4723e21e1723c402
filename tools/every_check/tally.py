"""How many checks a step made, read from its output."""

import re
from dataclasses import dataclass, replace

# Our own tools' closing line, and pytest's.
_CLOSING = re.compile(r"^(?:=+ )?(\d+ [a-z]+(?:, \d+ [a-z]+)*)(?: in [\d.]+s.*)?$", re.MULTILINE)
_CTEST = re.compile(r"^\d+% tests passed(?:, (\d+) tests failed)? out of (\d+)$", re.MULTILINE)
_CTEST_SKIP = re.compile(r"^\s+\d+ - .* \(Skipped\)$", re.MULTILINE)


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        )

    def __str__(self) -> str:
        skipped = f", {self.skipped} skipped" if self.skipped else ""
        return f"{self.passed} passed, {self.failed} failed{skipped}"


def count(output: str, succeeded: bool) -> Tally:
    """A step with no closing line is one check. One that failed, or ran nothing, has a failure."""
    tally = _ctest(output) or _closing_line(output) or Tally(passed=int(succeeded))
    if succeeded and tally.passed:
        return tally
    return replace(tally, failed=max(tally.failed, 1))


def _ctest(output: str) -> Tally | None:
    if not (match := _CTEST.search(output)):
        return None
    failed, skipped = int(match[1] or 0), len(_CTEST_SKIP.findall(output))
    return Tally(int(match[2]) - failed - skipped, failed, skipped)


def _closing_line(output: str) -> Tally | None:
    for line in reversed(_CLOSING.findall(output)):
        said = {word: int(number) for number, word in re.findall(r"(\d+) ([a-z]+)", line)}
        failed = sum(said.get(word, 0) for word in ("failed", "error", "errors"))
        if failed or "passed" in said or "skipped" in said:
            return Tally(said.get("passed", 0), failed, said.get("skipped", 0))
    return None
