"""parlour demo"""

from itertools import count
from pathlib import Path

from .train import start


def main(arguments: list[str]) -> None:
    folders = (Path("runs", f"demo-{number}" if number > 1 else "demo") for number in count(1))
    start("dqfd", "demo", arguments, next(folder for folder in folders if not folder.exists()))
