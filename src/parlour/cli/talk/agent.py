"""parlour talk, with a conversational agent."""

import sys
from dataclasses import dataclass

from tyro.conf import Positional

from parlour.agent.pipeline import TooLong
from parlour.cli.common.agents import Setting, open_agent
from parlour.cli.common.terminal import Device, log, parse, say, typed_lines, working


@dataclass(frozen=True)
class Talk:
    """Converse in the terminal. Bookings are a trial, unless you give --store.

    Chat and GuessWhat?! runs have flags of their own: see `parlour talk RUN --help`.
    """

    agent: Positional[str]
    """A table, a world, a run, or rule."""
    explain: bool = False
    """Show the acts that each message was understood as."""
    store: str | None = None
    """A SQLite file or PostgreSQL URL to keep bookings in, which `parlour bookings` reads."""
    device: Device = ""
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(Talk, "talk", arguments)
    with working("Loading"):
        agent = open_agent(args.agent, args.setting)
        dialogue = agent.start(store=args.store)
    prompt = ""
    if sys.stdin.isatty():
        prompt = "bot> "
        log("/new starts again; /quit or Ctrl-D leaves.")
        say(prompt + agent.greeting())
    for line in typed_lines():
        if line == "/new":
            dialogue = agent.start(store=args.store)
            continue
        try:
            reply = dialogue.respond(line)
        except TooLong as refusal:
            log(str(refusal))
            continue
        if args.explain:
            log("; ".join(" ".join(act) for act in reply.understood) or "nothing")
        say(prompt + reply.text)
