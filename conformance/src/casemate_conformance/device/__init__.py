"""The `device` profile: it replays TLC's behaviours, playing the runtimes and a hostile driver.

It holds no model of the device. `driver` performs an operation, and `replay` compares the answer.
"""

from .replay import check_case, run_case

__all__ = ["check_case", "run_case"]
