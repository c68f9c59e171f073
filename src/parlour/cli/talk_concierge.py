"""parlour talk, with a concierge."""

import sys
from dataclasses import dataclass

from tyro.conf import Positional

from parlour.errors import InputError

from .agents import Setting, open_agent
from .terminal import LEARNING, Device, errors, log, parse, say, typed_lines


@dataclass(frozen=True)
class Talk:
    """Converse in the terminal. Bookings made here are not kept; `serve` keeps them.

    Chat and GuessWhat?! runs have flags of their own: see `parlour talk RUN --help`.
    """

    run: Positional[str]
    """A run's folder, or rule."""
    explain: bool = False
    """Show the acts that each message was understood as."""
    device: Device = ""
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(Talk, "talk", arguments)
    with errors.status(LEARNING):
        agent = open_agent(args.run, args.setting)
        greeting, dialogue = agent.start().say("hello"), agent.start()
    if is_person := sys.stdin.isatty():
        log("/new starts again; /quit or Ctrl-D leaves.")
        say(f"bot> {greeting}")
    for line in typed_lines():
        if line == "/new":
            dialogue = agent.start()
            continue
        try:
            reply = dialogue.respond(line)
        except InputError as error:
            log(str(error))
            continue
        if args.explain:
            log("; ".join(" ".join(act) for act in reply.understood) or "nothing")
        say("bot> " * is_person + reply.text)
