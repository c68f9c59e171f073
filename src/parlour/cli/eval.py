"""parlour eval"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from parlour.errors import InputError
from parlour.files import replacing
from parlour.runs.folder import Run
from parlour.tasks.concierge.evaluate import evaluate, require_sample_size
from parlour.tasks.concierge.habits import Habits
from parlour.tasks.concierge.policies import BUILT_IN, Policy
from parlour.tasks.concierge.sources.town import open_world
from parlour.tasks.concierge.summary import summarise
from parlour.tasks.concierge.transcripts import Transcript, open_lines
from parlour.tasks.concierge.world.world import World

from .terminal import Json, answer, errors, parse, working


@dataclass(frozen=True)
class Eval:
    """Score an agent against simulated users, by the strict judge."""

    agent: Positional[str]
    """A run's folder, or rule, never-offer or random."""
    world: Path | None = None
    """A world's folder; the run's own, or the built-in town, if left out."""
    dialogues: Annotated[int, arg(aliases=["-n"])] = 5_000
    """How many to play."""
    seed: int = 0
    """Agents scored with one seed meet the same goals, none of which training draws from."""
    save: Path | None = None
    """A new JSON Lines file for the dialogues; compressed if it ends in .gz."""
    json: Json = False
    users: Habits = Habits()  # noqa: RUF009


def main(arguments: list[str]) -> None:
    args = parse(Eval, "eval", arguments)
    require_sample_size(args.dialogues)
    if args.save and args.save.exists():
        raise InputError(f"{args.save} already exists and is never overwritten")
    with working("Playing"):
        world, policy = _open(args.agent, args.world)
        with _saving(args.save) as keep:
            scores = evaluate(world, policy, args.dialogues, args.seed, args.users, keep=keep)
    answer(args.json, scores, lambda: summarise(world, policy, scores))


def _open(name: str, world: Path | None) -> tuple[World, Policy]:
    if name in BUILT_IN:
        return open_world(world), BUILT_IN[name]
    run = Run(Path(name))
    from parlour.tasks.concierge.agent import Agent  # the built-in policies need no torch

    agent = Agent.load(run, world)
    if run.result is None:
        errors.print(f"{run.folder} is unfinished: scoring its best weights so far")
    return agent.world, agent.policy


@contextmanager
def _saving(path: Path | None) -> Iterator[Callable[[Transcript], object] | None]:
    if path is None:
        yield None
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, open_lines(draft, "w", path.suffix.lower() == ".gz") as file:
        yield lambda transcript: file.write(json.dumps(transcript) + "\n")
