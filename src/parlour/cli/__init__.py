"""The `parlour` command. Each command is a module here, imported only when it is called."""

import gc
import re
import sys
from importlib import import_module
from io import TextIOWrapper

from parlour.errors import InputError, printable, unknown, worded

COMMANDS = {
    "demo": "train and show an agent on the built-in town",
    "world": "build a world from your tables (new) or describe one (show)",
    "train": "train a policy, an expert, GuessWhat?! players, or a model that writes sequences",
    "resume": "continue an interrupted run",
    "eval": "score a run, a built-in policy, or your own agent",
    "test": "play conversation cases against an agent, and show each miss",
    "predict": "caption, parse, transcribe or reply",
    "talk": "converse, or play GuessWhat?!, in the terminal",
    "serve": "serve runs through an HTTP API and a web page",
    "mcp": "serve an agent's tools to any assistant, over the Model Context Protocol",
    "bookings": "list, cancel or export what a server has booked",
    "review": "list live turns that went badly, and correct them",
    "forget": "delete a customer's data, or all past an age, for good",
    "rate": "write a blind sheet for people to compare two systems (new), or count it (tally)",
    "judge": "judge saved dialogues",
    "compare": "set runs side by side, with intervals and learning curves",
    "study": "run recipes x settings x seeds, then compare them",
    "data": "summarise a corpus (show), download one (get), or script games on COCO boxes (script)",
}
BAD_INPUT = 2
INTERRUPTED = 130
# Torch raises a RuntimeError, worded by its own allocators, by CUDA, or by cuBLAS and cuDNN.
_OUT_OF_MEMORY = re.compile(r"out of memory|can't allocate memory|not enough memory|_ALLOC_FAILED")


def run() -> int:
    """Run the command as a process of its own, with fewer garbage collections while it imports."""
    gc.set_threshold(100_000)
    try:
        return main(sys.argv[1:])
    finally:
        gc.freeze()


def main(arguments: list[str]) -> int:
    """Run a command and return its exit status. Bad input gets one line and no traceback."""
    command, *rest = arguments or ["--help"]
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a table may hold what the terminal cannot show
    if command in ("-h", "--help"):
        print("usage: parlour COMMAND [--help]\n\nTrain dialogue agents to get things done.\n")
        print("\n".join(f"  {name:9}{purpose}" for name, purpose in COMMANDS.items()))
        return 0
    try:
        if command not in COMMANDS:
            raise InputError(unknown("command", command, COMMANDS))
        import_module(f"{__name__}.{command}").main(rest)
    except BrokenPipeError:  # the reader has seen enough
        return 1
    except (InputError, OSError, MemoryError) as error:
        _complain(worded(error) or "out of memory")
        return BAD_INPUT
    except RuntimeError as error:
        if not _OUT_OF_MEMORY.search(str(error)):
            raise
        cause = ". ".join(str(error).splitlines()[0].split(". ")[:2])
        _complain(f"out of memory ({cause}); try a smaller batch or model, or another --device")
        return BAD_INPUT
    except KeyboardInterrupt as interrupt:
        _complain(str(interrupt) or "interrupted")
        return INTERRUPTED
    return 0


def _complain(message: str) -> None:
    print(f"parlour: {printable(message)}", file=sys.stderr)
