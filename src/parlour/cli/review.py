"""parlour review"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.errors import InputError, malformed, require_within
from parlour.evaluation.review.review import DIALOGUES, TURNS, Review
from parlour.runs.report import Section

from .common.agents import Setting, open_agent
from .common.sources import name_and_source
from .common.stores import open_store
from .common.terminal import Json, answer, parse


@dataclass(frozen=True)
class ReviewTurns:
    """List served turns that were not understood, were doubted or were corrected next."""

    agent: Positional[str]
    """The table, world or run that is served, with the flags that it is served with."""
    turn: str = ""
    """The id of a turn to settle, by one of the next four flags."""
    pick: int | None = None
    """The number of its right reading."""
    means: str = ""
    """Other words for it that the agent does understand, such as "the cheapest red"."""
    acts: str = ""
    """Its acts as JSON, such as [["Lowest", "Wine", "Price", "none"]]."""
    dismiss: bool = False
    """There is nothing to learn from it."""
    export: Path | None = None
    """A new folder for all corrections so far, which `test` and `train nlu` take."""
    store: str = ""
    """The store, if `serve` was given one."""
    dialogues: int = DIALOGUES
    """How many of the latest to look through."""
    limit: int = TURNS
    """The most turns to list."""
    json: Json = False
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(ReviewTurns, "review", arguments)
    require_within(args, 1, 10**6, "dialogues", "limit")
    verdicts = [args.pick is not None, bool(args.means), bool(args.acts), args.dismiss]
    if sum(verdicts) != bool(args.turn):
        raise InputError("--turn goes with one of --pick, --means, --acts and --dismiss")
    agent = open_agent(args.agent, args.setting)
    _, source = name_and_source(args.agent, args.setting, agent.world.spec.name)
    with open_store(args.store or str(source)) as store:
        review = Review(agent, store, args.dialogues)
        done = {}
        if args.turn:
            done[args.turn] = _settle(review, args)
        if args.export:
            done[str(args.export)] = f"holds the corrections: {review.export(args.export):,}"
        listing = review.turns(args.limit)
    turns = [] if done else listing["turns"]
    answer(args.json, listing, lambda: [*map(_turn_section, turns), _summary(listing, done)])


def _settle(review: Review, args: ReviewTurns) -> str:
    if args.dismiss:
        review.dismiss(args.turn)
        return "is dismissed"
    if args.means:
        acts = review.read(args.turn, args.means)["acts"]
    elif args.pick is not None:
        readings = review.readings(args.turn)
        require_within(args, 1, len(readings), "pick")
        acts = readings[args.pick - 1]["acts"]
    else:
        with malformed("--acts is not JSON"):
            acts = json.loads(args.acts)
    return f"means: {review.correct(args.turn, acts)['words']}"


def _turn_section(turn: dict[str, Any]) -> Section:
    rows = [
        ("agent", turn["before"]),
        ("customer", turn["text"]),
        ("read as", turn["understood"]),
        ("agent", turn["reply"]),
        ("customer", turn["next"]),
        *((f"--pick {n}", reading["words"]) for n, reading in enumerate(turn["readings"], 1)),
    ]
    times = f", {turn['times']} times" if turn["times"] > 1 else ""
    return Section(f"--turn {turn['id']}: {turn['why']}{times}", (), [r for r in rows if r[1]])


def _summary(listing: dict[str, Any], done: dict[str, str]) -> Section:
    counts = [("to review", f"{listing['count']:,}"), ("corrected", f"{listing['corrections']:,}")]
    return Section("Review", (), [*done.items(), *counts])
