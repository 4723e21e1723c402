"""The `runtime` profile: it plays an application, the device and a hostile driver.

`application` performs a step and `replay` compares the outcome with TLC's. Beneath them `driver`
answers the runtime from `device`, `forgery` changes an answer, and `rules` watches what is sent.
"""

from .replay import check_case, run_case

__all__ = ["check_case", "run_case"]
