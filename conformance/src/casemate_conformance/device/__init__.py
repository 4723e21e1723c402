"""The `device` profile: it replays TLC's behaviours, playing the runtimes and a hostile driver.

It holds no model of the device. It only encodes and seals steps, and compares the answers.
"""

from .replay import run_case

__all__ = ["run_case"]
