"""parlour eval, of a policy or an expert."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from parlour.errors import InputError, require_within
from parlour.runs.folder import Run
from parlour.tasks.concierge import summary
from parlour.tasks.concierge.evaluate import evaluate, require_sample_size
from parlour.tasks.concierge.habits import Habits
from parlour.tasks.concierge.policies import BUILT_IN, Policy
from parlour.tasks.concierge.recipe import TextExpert
from parlour.tasks.concierge.sources.town import open_world
from parlour.tasks.concierge.stored import recipe_of
from parlour.tasks.concierge.world.world import World

from .terminal import Json, answer, errors, log, parse, progress_bar, saving, working

CONVLAB_RULE = "convlab-rule"


@dataclass(frozen=True)
class Eval:
    """Score an agent against simulated users, by the strict judge.

    Runs that write sequences have flags of their own: see `parlour eval RUN --help`.
    """

    agent: Positional[str]
    """A run's folder, or rule, confirm, never-offer, random or convlab-rule."""
    world: Path | None = None
    """A world's folder; the run's own, or the built-in town, if left out."""
    dialogues: Annotated[int, arg(aliases=["-n"])] = 5_000
    """How many to play."""
    seed: int = 0
    """Agents scored with one seed meet the same goals, none of which training draws from."""
    save: Path | None = None
    """A new JSON Lines file for the dialogues; compressed if it ends in .gz."""
    data: tuple[Path, ...] = ()
    """Score an expert's classifier on this corpus's held-out dialogues instead of its own."""
    convlab: Path | None = None
    """A ConvLab-2 checkout: meet its user and its evaluator instead of ours."""
    json: Json = False
    users: Habits = Habits()


def main(arguments: list[str]) -> None:
    args = parse(Eval, "eval", arguments)
    require_sample_size(args.dialogues)
    require_within(args, 0, 2**63 - 1, "seed")
    run = None if args.agent in (*BUILT_IN, CONVLAB_RULE) else Run(Path(args.agent))
    is_classifier = run is not None and isinstance(recipe_of(run), TextExpert)
    if args.data and not (is_classifier and not args.world):
        raise InputError("--data is for scoring an expert's classifier, without --world")
    if args.convlab or args.agent == CONVLAB_RULE:
        _inside_convlab(args, run)
    elif run and is_classifier and not args.world:
        _classifier(args, run)
    else:
        with working("Playing"):
            world, policy = _open(args, run)
            with saving(args.save) as keep:
                scores = evaluate(world, policy, args.dialogues, args.seed, args.users, keep=keep)
        answer(args.json, scores, lambda: summary.summarise(world, policy, scores))


# The imports below load torch, which the built-in policies do without.


def _open(args: Eval, run: Run | None) -> tuple[World, Policy]:
    if run is None:
        return open_world(args.world), BUILT_IN[args.agent]
    if isinstance(recipe_of(run), TextExpert):
        from parlour.tasks.concierge.experts.choose import open_teacher

        world = open_world(args.world)
        return world, open_teacher(args.agent, world).policy
    from parlour.tasks.concierge.agent import Agent

    agent = Agent.load(run, args.world)
    if run.result is None:
        log(f"{run.folder} is unfinished: scoring its best weights so far")
    return agent.world, agent.policy


def _classifier(args: Eval, run: Run) -> None:
    from parlour.tasks.concierge.experts import classifier

    if args.save or args.users != Habits():
        raise InputError("give --world to let this expert play; without it only pairs are scored")
    with errors.status("Scoring"):
        recipe = recipe_of(run)
        test = classifier.read_examples(recipe, args.data or recipe.data)[1]
        scores = classifier.score(classifier.load(run), test)
    answer(args.json, scores, lambda: summary.summarise_classifier(scores))


def _inside_convlab(args: Eval, run: Run | None) -> None:
    from parlour.tasks.concierge.agent import Agent
    from parlour.tasks.concierge.convlab import score_in_convlab

    if not args.convlab:
        raise InputError(f"{CONVLAB_RULE} needs --convlab CHECKOUT")
    if args.save or args.users != Habits():
        raise InputError("--save and the users' habits do not apply to ConvLab-2's own user")
    agent = None if args.agent == CONVLAB_RULE else Agent(*_open(args, run))
    with progress_bar() as progress:
        scores = score_in_convlab(args.convlab, agent, args.dialogues, args.seed, progress)
    answer(args.json, scores, lambda: summary.summarise_convlab(scores))
