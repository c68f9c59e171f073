"""parlour eval, of a policy or an expert."""

import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from parlour.agent.policies import BUILT_IN, Policy
from parlour.errors import InputError, require_within
from parlour.evaluation import summary
from parlour.evaluation.evaluate import evaluate, require_sample_size
from parlour.evaluation.evaluator import Evaluator
from parlour.evaluation.outside import is_outside, open_outside
from parlour.evaluation.transcripts import Transcript
from parlour.files import require_absent
from parlour.runs import measures
from parlour.runs.folder import Run
from parlour.runs.report import Section, write_report
from parlour.sim.batch import Split
from parlour.sim.users import UserConfig
from parlour.tasks.concierge.recipe import TextExpert
from parlour.tasks.concierge.stored import recipe_of
from parlour.world.importers.town import open_world
from parlour.world.world import World

from .terminal import Device, Json, answer, errors, log, parse, progress_bar, saving, working

CONVLAB_RULE, UNDERSTANDING = "convlab-rule", "understanding"
MAX_REPORTED = 2_000  # failures


@dataclass(frozen=True)
class Eval:
    """Score an agent against simulated users, by the strict judge.

    Runs that write sequences have flags of their own: see `parlour eval RUN --help`.
    """

    agent: Positional[str]
    """A run's folder, module:name or an address; rule, confirm, never-offer, random or
    convlab-rule; or understanding, to score that on the labelled turns of --data."""
    world: Path | None = None
    """A world's folder; the run's own, or the built-in town, if left out."""
    dialogues: Annotated[int | None, arg(aliases=["-n"])] = None
    """How many to play; 5,000, or 500 with an agent from outside."""
    seed: int = 0
    """Agents scored with one seed meet the same goals, none of which training draws from."""
    split: Split = "test"
    """Whose goals and wordings to meet. Use train to --save dialogues that will be learnt from."""
    save: Path | None = None
    """A new JSON Lines file for the dialogues; compressed if it ends in .gz."""
    data: tuple[Path, ...] = ()
    """Score an expert's classifier on this corpus's held-out dialogues instead of its own."""
    report: Path | None = None
    """A new HTML file with the scores, and the reason and transcript of each failure."""
    at_once: int = 8
    """Dialogues that an agent from outside is given at a time."""
    timeout: float = 10.0
    """Seconds that it may take over a turn."""
    convlab: Path | None = None
    """A ConvLab-2 checkout: meet its user and its evaluator instead of ours."""
    device: Device = ""
    json: Json = False
    users: UserConfig = UserConfig()


def main(arguments: list[str]) -> None:
    args = parse(Eval, "eval", arguments)
    require_sample_size(_count(args))
    require_within(args, 0, 2**63 - 1, "seed")
    require_within(args, 1, 256, "at_once")
    require_within(args, 0.001, 3600, "timeout")
    if args.report:
        require_absent(args.report)
    if args.agent == UNDERSTANDING:
        _understanding(args)
        return
    is_run = args.agent not in (*BUILT_IN, CONVLAB_RULE) and not is_outside(args.agent)
    run = Run(Path(args.agent)) if is_run else None
    is_classifier = run is not None and isinstance(recipe_of(run), TextExpert)
    if args.data and not (is_classifier and not args.world):
        raise InputError("--data is for scoring an expert's classifier, without --world")
    if args.convlab or args.agent == CONVLAB_RULE:
        _inside_convlab(args, run)
    elif run and is_classifier and not args.world:
        _classifier(args, run)
    else:
        _play(args, run)


def _count(args: Eval) -> int:
    usual = 500 if is_outside(args.agent) else 5_000
    return usual if args.dialogues is None else args.dialogues


def _play(args: Eval, run: Run | None) -> None:
    failed: list[Transcript] = []
    with working("Playing"), saving(args.save) as save:

        def keep(transcript: Transcript) -> None:
            if save:
                save(transcript | {"split": args.split})
            if not transcript["verdict"]["success"] and len(failed) < MAX_REPORTED:
                failed.append(transcript)

        if is_outside(args.agent):
            world, policy = open_world(args.world), None
            with redirect_stdout(sys.stderr):  # the agent's own printing is not our answer
                start = open_outside(args.agent, args.timeout)
                trial = Evaluator(world, start, args.users, args.seed, args.split, args.timeout)
                scores = trial.run(_count(args), args.at_once, keep) | {"failed": failed}
        else:
            world, policy = _open(args, run)
            kept = keep if save or args.report else None
            scores = evaluate(world, policy, _count(args), args.seed, args.users, args.split, kept)

    def sections(most: int) -> list[Section]:
        failures = (summary.transcript_section(world, transcript) for transcript in failed[:most])
        return [*summary.score_sections(world, scores), *failures]

    if args.report:
        args.report.parent.mkdir(parents=True, exist_ok=True)
        write_report(args.report, f"{args.agent} on {world.spec.name}", sections(MAX_REPORTED))
    answer(
        args.json,
        scores,
        lambda: summary.summarise(world, policy, scores) if policy else sections(2),
    )


# The imports below load torch, which the built-in policies do without.


def _open(args: Eval, run: Run | None) -> tuple[World, Policy]:
    if run is None:
        return open_world(args.world), BUILT_IN[args.agent]
    if isinstance(recipe_of(run), TextExpert):
        from parlour.tasks.concierge.experts.choose import open_teacher

        world = open_world(args.world)
        return world, open_teacher(args.agent, world).policy
    from parlour.agent.agent import Agent

    agent = Agent.load(run, args.world)
    if run.result is None:
        log(f"{run.folder} is unfinished: scoring its best weights so far")
    return agent.world, agent.policy


def _understanding(args: Eval) -> None:
    from parlour.evaluation.nlu_scores import score_understanding

    if not args.data:
        raise InputError("give --data, a corpus whose user turns are labelled with acts")
    with working("Learning and scoring"), saving(args.save) as save:
        scores = score_understanding(open_world(args.world), args.data)
        misses = scores.pop("misses")
        if save:
            for miss in misses:
                save(miss)
    answer(args.json, scores, lambda: measures.summarise(scores, []))


def _classifier(args: Eval, run: Run) -> None:
    from parlour.tasks.concierge.experts import classifier

    if args.save or args.users != UserConfig():
        raise InputError("give --world to let this expert play; without it only pairs are scored")
    with errors.status("Scoring"):
        recipe = recipe_of(run)
        test = classifier.read_examples(recipe, args.data or recipe.data)[1]
        scores = classifier.score(classifier.load(run), test)
    answer(args.json, scores, lambda: summary.summarise_classifier(scores))


def _inside_convlab(args: Eval, run: Run | None) -> None:
    from parlour.agent.agent import Agent
    from parlour.tasks.concierge.convlab import score_in_convlab

    if is_outside(args.agent):
        raise InputError("--convlab is for runs and built-in policies")
    if not args.convlab:
        raise InputError(f"{CONVLAB_RULE} needs --convlab CHECKOUT")
    if args.save or args.users != UserConfig():
        raise InputError("--save and the users' habits do not apply to ConvLab-2's own user")
    agent = None if args.agent == CONVLAB_RULE else Agent(*_open(args, run))
    with progress_bar() as progress:
        scores = score_in_convlab(args.convlab, agent, _count(args), args.seed, progress)
    answer(args.json, scores, lambda: summary.summarise_convlab(scores))
