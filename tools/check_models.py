"""Run the checks of spec/checks.toml with TLC."""

import argparse
import fnmatch
import re
import tomllib
from dataclasses import dataclass

from tools import tlc

PROPERTY_LINE = re.compile(r"^(INVARIANTS|PROPERTIES)\b.*\n", re.MULTILINE)
VIOLATION = re.compile(r"^Error: (?:Invariant|Action property) (\w+) is violated", re.MULTILINE)
TOTALS = re.compile(
    r"^(\d+) states generated, (\d+) distinct states found, 0 states left on queue\.\n"
    r"The depth of the complete state graph search is (\d+)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Check:
    """With no invariant or property to violate, all those of the module must hold."""

    name: str
    module: str
    invariant: str = ""
    property: str = ""
    skip: str = ""
    override: str = ""


def load() -> list[Check]:
    tables = tomllib.loads((tlc.SPEC / "checks.toml").read_text(encoding="utf-8"))
    return [
        Check(f"{module}/{name}", module, **fields)
        for module, checks in tables.items()
        for name, fields in checks.items()
    ]


def configuration(check: Check) -> str:
    config = tlc.configuration(check.module)
    if check.invariant or check.property:
        only = f"INVARIANT {check.invariant}" if check.invariant else f"PROPERTY {check.property}"
        config = PROPERTY_LINE.sub("", config) + only + "\n"
    if check.skip:
        config = config.replace('Skipped = "nothing"', f'Skipped = "{check.skip}"')
        config += "CONSTANT Refuse <- RefuseUnlessSkipped\n"
    if check.override:
        config += f"CONSTANT {check.override}\n"
    return config


def judge(check: Check, output: str) -> tuple[bool, str]:
    """Whether TLC's output is what the check expects, and what TLC found."""
    expected = check.invariant or check.property
    if violation := VIOLATION.search(output):
        steps = len(re.findall(r"^State \d+:", output, re.MULTILINE)) - 1
        return violation[1] == expected, f"{violation[1]} is violated after {steps} steps"
    if tlc.NO_ERROR in output and (totals := TOTALS.search(output)):
        found = f"no violation: {totals[2]} states, {totals[1]} transitions, depth {totals[3]}"
        return not expected, found
    return False, "TLC did not finish"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="a glob on the checks' names")
    parser.add_argument("--verbose", action="store_true", help="show all counterexamples")
    arguments = parser.parse_args()
    checks = [check for check in load() if fnmatch.fnmatchcase(check.name, arguments.pattern)]
    if not checks:
        parser.error(f"no check matches {arguments.pattern}")
    outputs = tlc.in_parallel(lambda check: tlc.run(check.module, configuration(check)), checks)
    failed = 0
    for check, output in zip(checks, outputs, strict=True):
        passed, found = judge(check, output)
        if arguments.verbose or not passed:
            print(output)
        print(f"{'ok  ' if passed else 'FAIL'} {check.name}: {found}", flush=True)
        failed += not passed
    print(f"{len(checks) - failed} passed, {failed} failed")
    raise SystemExit(1 if failed else 0)


if __name__ == "__main__":
    main()
