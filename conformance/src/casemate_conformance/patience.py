"""When to stop restarting an adapter that keeps hanging or crashing.

It sees results in the order of the cases, so what it decides does not depend on `--jobs`.
"""

from collections import Counter

from .cases import Case
from .results import Cause, Result

# Faults in a row add up to these limits: 5 stalls or 100 crashes in a group, 12 or 240 in all.
_COST = {Cause.STALL: 20, Cause.CRASH: 1}
_GROUP_LIMIT = 100
_RUN_LIMIT = 240


def _group(name: str) -> str:
    """Such as `cipher/ecb-decrypt`."""
    return "/".join(name.split("/", 2)[:2])


class Patience:
    def __init__(self) -> None:
        self._in_group: Counter[str] = Counter()
        self._in_run = 0
        self._given_up: dict[str, str] = {}  # groups and profiles, with the last case tried

    def note(self, result: Result) -> None:
        group = _group(result.name)
        if result.cause not in _COST:
            self._in_group[group] = self._in_run = 0
            return
        self._in_group[group] += _COST[result.cause]
        self._in_run += _COST[result.cause]
        if self._in_group[group] >= _GROUP_LIMIT:
            self._given_up[group] = result.name
        # The count goes on, so that one more fault ends the next profile.
        if self._in_run >= _RUN_LIMIT:
            self._given_up[result.profile] = result.name

    def refusal(self, case: Case) -> str | None:
        """Why the case is not worth trying, if it is not. That never changes back."""
        for scope in (_group(case.name), case.profile):
            if last := self._given_up.get(scope):
                return f"not tried: the adapter kept hanging or crashing, up to {last}"
        return None
