"""The steps of `make test`. Each is a target of the Makefile, which has the commands."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    target: str
    # A step that has passed on these files is not run again. With none, it always runs.
    inputs: tuple[str, ...] = ()
    # Those among the inputs that cannot affect it. So a new folder counts until it is listed.
    ignored: tuple[str, ...] = ()
    # Earlier steps that must have passed. Make is told not to repeat them.
    needs: tuple[str, ...] = ()
    # The step is skipped unless this environment variable is set.
    variable: str = ""


def _parts(*names: str) -> tuple[str, ...]:
    return tuple(f"impl/{name}" for name in names)


_PACKAGE = "conformance/src/casemate_conformance"
_DEVICE = ("impl", "spec", "tools", _PACKAGE)
_AUDIT = ("tools/audit", "tools/machine_code")
_SUITE = ("impl", _PACKAGE)
_MUTANTS = (*_SUITE, "spec/errata", "tools/mutants", "tools/paths.py", "tools/toml_file.py")

# The compiler keeps each part to those that it links, and the adapter links none of these.
_NOT_THE_ADAPTER = _parts("api", "daemon", "driver", "examples", "python", "tests")
_NOT_THE_CIPHER = (*_NOT_THE_ADAPTER, *_parts("device", "runtime", "transport", "wire"))
_NOT_EMULATED = tuple(part for part in _NOT_THE_CIPHER if part != "impl/tests")
_NOT_SANITIZED = _parts("adapter", "examples", "lab", "python", "tests/python")

# A step starts when a core is free and what it needs is done, so the long ones come first.
STEPS = (
    Step("install"),
    Step("check", inputs=("spec", "tools", "docs/generated")),
    Step("proofs", inputs=("proofs",)),
    Step("cuda"),
    Step("amd-build"),
    Step("sanitize-thread", inputs=("impl",), ignored=_NOT_SANITIZED, needs=("install",)),
    Step("sanitize-address", inputs=("impl",), ignored=_NOT_SANITIZED, needs=("install",)),
    Step("test-impl", needs=("install",)),
    Step("clang-tidy", needs=("install", "cuda", "amd-build")),
    Step("test-cpp", needs=("install",)),
    Step(
        "emulate",
        inputs=(*_SUITE, "tools"),
        ignored=_NOT_EMULATED,
        needs=("amd-build",),
        variable="CASEMATE_TINYGRAD",
    ),
    Step("audit", inputs=(*_SUITE, *_AUDIT), ignored=_NOT_THE_CIPHER, needs=("cuda", "amd-build")),
    Step("wave-32", inputs=_SUITE, ignored=_NOT_THE_CIPHER, needs=("install",)),
    Step("wave-64", inputs=_SUITE, ignored=_NOT_THE_CIPHER, needs=("install",)),
    Step("drift-device", inputs=("spec", "tools", _PACKAGE)),
    Step("drift-runtime", inputs=("spec", "tools", _PACKAGE)),
    Step("drift-cipher", inputs=("proofs", "tools", _PACKAGE), needs=("proofs",)),
    Step("transitions", inputs=("proofs", "spec", "tools"), needs=("proofs",)),
    Step("traces", inputs=_DEVICE, ignored=_NOT_THE_ADAPTER, needs=("install",)),
    Step("test-traces", inputs=_DEVICE, ignored=_NOT_THE_ADAPTER, needs=("install",)),
    Step("explore", inputs=_SUITE, ignored=_NOT_THE_ADAPTER, needs=("install",)),
    Step(
        "test-explore", inputs=("impl", "conformance"), ignored=_NOT_THE_ADAPTER, needs=("install",)
    ),
    Step("mutants-sample", inputs=_MUTANTS, ignored=_NOT_THE_ADAPTER, needs=("install",)),
    Step("drift-protocol"),
    Step("conformance", inputs=_SUITE, ignored=_NOT_THE_ADAPTER, needs=("install",)),
    Step(
        "test-tools", inputs=("conformance", "proofs", "spec", "tools", "docs"), needs=("proofs",)
    ),
    Step("test-audit", inputs=_AUDIT),
    Step("docs"),
    Step("mypy"),
    Step("ruff"),
    Step("clang-format"),
)
