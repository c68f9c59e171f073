"""parlour talk, with a chat model."""

import sys
from dataclasses import dataclass

from tyro.conf import Positional

from parlour.cli.common.models import open_model
from parlour.cli.common.terminal import Device, log, say, typed_lines
from parlour.decode.settings import Decoding
from parlour.errors import require_within
from parlour.tasks.chat.recipe import MAX_TURNS


@dataclass(frozen=True)
class TalkChat:
    """Converse in the terminal."""

    run: Positional[str]
    """A chat run's folder, or hf:NAME for a Hugging Face causal model."""
    seed: int = 0
    """With one seed, the same conversation gets the same replies."""
    device: Device = ""
    decoding: Decoding = Decoding()


def main(arguments: list[str]) -> None:
    args, model = open_model(TalkChat, "talk", arguments)
    require_within(args, 0, 2**62, "seed")
    is_person = sys.stdin.isatty()
    if is_person:
        log("/new starts again, /history shows the conversation, /quit or Ctrl-D leaves.")
    history: list[str] = []
    for line in typed_lines():
        if line == "/new":
            history.clear()
        elif line == "/history":
            for number, turn in enumerate(history):
                say(f"{'bot' if number % 2 else 'you'}> {turn}")
        else:
            history.append(line)
            turns = [(history[-MAX_TURNS:], "the conversation")]
            found = model.n_best(turns, args.decoding, args.seed + len(history) // 2)
            reply = found[0][0]
            history.append(reply["output"])
            say(("bot> " if is_person else "") + reply["output"])
            if reply["cut"]:
                log("That reply was cut at the length limit; --most-tokens raises it.")
