"""`casemate-conform explore`: random walks that are judged by properties, not by expected answers.

Each profile has a `game`, which plays moves and checks the properties, and a `machine`, which
draws the moves. Only the machines and `search` need Hypothesis, so a case replays without it.
"""

from .cli import main
from .replay import run_case

__all__ = ["main", "run_case"]
