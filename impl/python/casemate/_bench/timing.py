"""How often a call is timed, and what is kept of the times."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

MIN_SAMPLES = 5
MAX_SAMPLES = 10_000


@dataclass(frozen=True)
class Timing:
    samples: int
    median_seconds: float
    spread: float  # the range between the quartiles, over the median
    gb_per_second: float

    @classmethod
    def of(cls, seconds: Sequence[float], size: int) -> "Timing":
        low, median, high = statistics.quantiles(seconds, n=4, method="inclusive")
        return cls(len(seconds), median, (high - low) / median, size / median / 1e9)


def samples_for(budget: float, seconds_each: float) -> int:
    return max(MIN_SAMPLES, min(MAX_SAMPLES, int(budget / seconds_each)))


def time_call(call: Callable[[], object], size: int, budget: float) -> Timing:
    """Warms up for a fifth of the budget, then times single calls for about the budget."""

    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    warm = time.perf_counter() + budget / 5
    estimate = once()
    while time.perf_counter() < warm:
        estimate = once()
    return Timing.of([once() for _ in range(samples_for(budget, estimate))], size)
