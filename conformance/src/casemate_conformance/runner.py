"""Runs cases against an adapter and judges each one."""

import importlib
import time
import traceback
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.x509 import Certificate

from .adapter import Adapter
from .cases import Case
from .errors import CaseError
from .results import Result, Status, failure, result
from .session import RunCase, Session

# Each is a module of this package with a `run_case`, and a folder of vectors.
PROFILES = ("cipher", "device")


@dataclass(frozen=True)
class Runner:
    adapter: Adapter
    trust_roots: tuple[Certificate, ...]
    known_failures: Collection[str]
    memory: dict[str, bytes] = field(default_factory=dict)

    def run(self, case: Case) -> Result:
        if missing := [name for name in case.features if name not in self.adapter.hello.features]:
            return result(case, Status.SKIPPED, message=f"it needs {', '.join(missing)}")
        judge = "explore" if case.fields.get("judge") == "explore" else case.profile
        run_case: RunCase = importlib.import_module(f".{judge}", __package__).run_case
        session = Session(self.adapter, self.trust_roots, self.memory)
        started = time.monotonic()
        error = _attempt(run_case, case, session)
        seconds = time.monotonic() - started
        known = case.name in self.known_failures
        if error:
            status = Status.KNOWN if known else Status.FAILED
            return failure(case, status, seconds, error, session.steps)
        if known:
            return result(case, Status.FAILED, seconds, "it passes, but is a known failure")
        return result(case, Status.PASSED, seconds)


def _attempt(run_case: RunCase, case: Case, session: Session) -> CaseError | None:
    try:
        run_case(case, session)
    except CaseError as error:
        return error
    except Exception as error:
        # Most likely a reply of a shape that the profile did not foresee. It must not end the run.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return CaseError(f"the runner could not go on: {error!r} at {place}")
    return None
