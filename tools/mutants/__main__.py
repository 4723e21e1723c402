import argparse
import fcntl
import sys

from ..paths import BUILD, ROOT
from . import __doc__ as description
from .catalog import MutationError, load
from .judge import count_kills
from .workshop import Workshop

parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=description)
parser.add_argument("names", nargs="*", metavar="NAME", help="only these mutants")
names = set(parser.parse_args().names)
mutants = [mutant for mutant in load() if not names or mutant.name in names]
if unknown := names - {mutant.name for mutant in mutants}:
    parser.error(f"there is no mutant {min(unknown)!r}")

folder = BUILD / "mutants"
folder.mkdir(parents=True, exist_ok=True)
with (folder / "lock").open("w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)  # another run's mutants would get mixed with ours
    try:
        kills = count_kills(Workshop(ROOT / "impl", folder), mutants)
    except MutationError as error:
        print(f"No mutant was tried, because {error}")
        kills = 0
print(f"{kills} passed, {len(mutants) - kills} failed")
sys.exit(0 if kills == len(mutants) else 1)
