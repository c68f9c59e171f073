"""parlour demo"""

import shlex
import sys
from itertools import count
from pathlib import Path

import parlour
from parlour.errors import InputError
from parlour.runs.folder import Run

from .common.terminal import log, say, working
from .train import start

STEPS = 100_000  # enough to learn what the expert does; `train dqfd` goes on to beat it
VISITOR = (
    "Hi! Anywhere to eat Italian near the harbour?",
    "What's their number?",
    "Get me a table for two on Friday, half past seven",
    "Actually, we'll be three",
    "Yes please",
)


def main(arguments: list[str]) -> None:
    folders = (Path("runs", f"demo-{number}" if number > 1 else "demo") for number in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    run = start("dqfd", "demo", ["--steps", str(STEPS), *arguments], folder)
    if not any(word.startswith(("--json", "--world")) for word in arguments):
        try:
            _converse(run)
        except InputError as error:  # the encoder cannot be downloaded, but the run is whole
            log(str(error))
    program = sys.argv[0] if Path(sys.argv[0]).stem == "parlour" else "parlour"
    log(f"To talk to it: {shlex.join([program, 'talk', str(run.folder)])}")


def _converse(run: Run) -> None:
    """The visitor's lines are fixed, and the replies are the new agent's."""
    with working("Loading"):
        dialogue = parlour.load(run).start()
        replies = [dialogue.say(line) for line in VISITOR]
    say("In a visitor's own words")
    for line, reply in zip(VISITOR, replies, strict=True):
        say(f"you> {line}")
        say(f"bot> {reply}")
