"""parlour demo"""

import shlex
import sys
from itertools import count
from pathlib import Path

from .common.terminal import log
from .train import start

STEPS = 100_000  # enough to learn what the expert does; `train dqfd` goes on to beat it


def main(arguments: list[str]) -> None:
    folders = (Path("runs", f"demo-{number}" if number > 1 else "demo") for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    run = start("dqfd", "demo", ["--steps", str(STEPS), *arguments], folder)
    program = sys.argv[0] if Path(sys.argv[0]).stem == "parlour" else "parlour"
    log(f"To talk to it: {shlex.join([program, 'talk', str(run.folder)])}")
