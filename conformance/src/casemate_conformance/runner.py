"""Runs cases against an adapter and judges each one."""

import importlib
import time
import traceback
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.x509 import Certificate

from .adapter import Adapter, AdapterError
from .cases import Case
from .errors import CaseError, UnforeseenError
from .results import Result, Status, failure, result
from .session import RunCase, Session

# Each is a module of this package with `run_case` and `check_case`, vectors and a schema.
PROFILES = ("cipher", "device", "runtime")


def judge(case: Case) -> RunCase:
    """That of its profile, unless `explore` wrote the case."""
    module = "explore" if case.fields.get("judge") == "explore" else case.profile
    run_case: RunCase = importlib.import_module(f".{module}", __package__).run_case
    return run_case


def check_case(case: Case) -> None:
    """Raises ValueError for a mistake in writing it, which is not the adapter's fault."""
    if case.fields.get("judge") != "explore":
        importlib.import_module(f".{case.profile}", __package__).check_case(case)


@dataclass(frozen=True)
class Runner:
    adapter: Adapter
    trust_roots: tuple[Certificate, ...]
    memory: dict[str, bytes] = field(default_factory=dict)

    def run(self, case: Case) -> Result:
        run_case = judge(case)
        session = Session(self.adapter, self.trust_roots, self.memory)
        started = time.monotonic()
        error = attempt(run_case, case, session)
        seconds = time.monotonic() - started
        if error is None:
            return result(case, Status.PASSED, seconds)
        failed = failure(case, seconds, error, session)
        if isinstance(error, AdapterError):  # a profile too can find that it floods
            self.adapter.stop()
        self.adapter.regain_step()
        self.memory.clear()  # a wrong answer that it holds must not fail the cases to come
        return failed


def attempt(run_case: RunCase, case: Case, session: Session) -> CaseError | None:
    try:
        run_case(case, session)
    except CaseError as error:
        return error
    except Exception as error:
        # Most likely a reply of a shape that the profile did not foresee. It must not end the run.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return UnforeseenError(f"the runner could not go on: {error!r} at {place}")
    return None
