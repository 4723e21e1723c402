"""How often a call is timed, and what is kept of the times."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_MAX_SAMPLES = 10_000
# OpenSSL is steady over a round this long, and repeating it would be most of a sweep's time.
_LONG_ROUND_SECONDS = 0.1


@dataclass(frozen=True)
class Timing:
    samples: int
    median_seconds: float
    spread: float  # the range between the quartiles, over the median
    gb_per_second: float

    @classmethod
    def of(cls, seconds: Sequence[float], size: int) -> "Timing":
        low = median = high = seconds[0]
        if len(seconds) > 1:
            low, median, high = statistics.quantiles(seconds, n=4, method="inclusive")
        return cls(len(seconds), median, (high - low) / median, size / median / 1e9)


@dataclass(frozen=True)
class Budget:
    """For one figure."""

    seconds: float
    least_samples: int

    def time_call(
        self, call: Callable[[], object], reset: Callable[[], object], size: int
    ) -> Timing:
        """Warms up, resets what that wrote, and then times single calls."""

        def sample(seconds: float, least: int) -> list[float]:
            samples: list[float] = []
            end = time.perf_counter() + seconds
            while len(samples) < least or (
                time.perf_counter() < end and len(samples) < _MAX_SAMPLES
            ):
                start = time.perf_counter()
                call()
                samples.append(time.perf_counter() - start)
            return samples

        sample(self.seconds / 5, 1)
        reset()
        return Timing.of(sample(self.seconds, self.least_samples), size)

    def time_rounds(self, run: Callable[[int], list[float]], size: int) -> Timing:
        """`run` takes a number of rounds, and returns the seconds of each."""
        first = run(1)
        if first[0] >= max(self.seconds, _LONG_ROUND_SECONDS):
            return Timing.of(first, size)
        rounds = max(self.least_samples, min(_MAX_SAMPLES, int(self.seconds / first[0])))
        return Timing.of(run(rounds), size)
