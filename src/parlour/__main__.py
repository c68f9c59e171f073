import sys

from parlour.cli import run

sys.exit(run())
