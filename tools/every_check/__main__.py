import os
import subprocess

from ..paths import ROOT
from .driver import run_steps
from .steps import STEPS
from .tally import Tally

# First and alone, since installers cannot share, and in sight, since sudo may ask for a password.
set_up = subprocess.call(["make", "--keep-going", "setup"], cwd=ROOT) == 0
total = run_steps(STEPS, ROOT, workers=len(os.sched_getaffinity(0)))
if not set_up:
    print("`make setup` failed.")
    total += Tally(failed=1)
print(total)
raise SystemExit(1 if total.failed else 0)
