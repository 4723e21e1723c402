"""`python -m casemate` is the `casemate` command."""

import sys

from casemate.cli import main

if __name__ == "__main__":
    sys.exit(main())
