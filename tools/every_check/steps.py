"""The steps of `make test`. Each is a target of the Makefile, which has the commands."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    target: str
    # A step that has passed on these files is not run again. With none, it always runs.
    inputs: tuple[str, ...] = ()
    # Earlier steps that must have passed. Make is told not to repeat them.
    needs: tuple[str, ...] = ()


_PACKAGE = "conformance/src/casemate_conformance"

# A step starts when a core is free and what it needs is done, so the long ones come first.
STEPS = (
    Step("install"),
    Step("check", inputs=("spec", "tools/check_models.py", "tools/tlc.py")),
    Step("proofs", inputs=("proofs",)),
    Step("cuda"),
    Step("amd"),
    Step("mutants", inputs=("impl", "conformance", "tools")),
    Step("test-impl", needs=("install",)),
    Step("clang-tidy", needs=("install", "cuda", "amd")),
    Step("drift-device", inputs=("spec", "tools", _PACKAGE)),
    Step("drift-cipher", inputs=("proofs", "tools", _PACKAGE), needs=("proofs",)),
    Step("drift-protocol"),
    Step("test-cpp", needs=("install",)),
    Step("conformance", needs=("install",)),
    Step("test-tools", inputs=("conformance", "proofs", "spec", "tools")),
    Step("docs"),
    Step("mypy"),
    Step("ruff"),
    Step("clang-format"),
)
