"""parlour eval, of a conversational agent, an expert or the NLU."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from parlour.cli.common.agents import Setting, open_agent
from parlour.cli.common.terminal import (
    Device,
    Json,
    answer,
    errors,
    log,
    parse,
    progress_bar,
    saving,
    working,
)
from parlour.errors import InputError
from parlour.evaluation import summary
from parlour.evaluation.evaluate import require_sample_size
from parlour.evaluation.nlu_scores import score_understanding
from parlour.evaluation.outside import is_outside
from parlour.evaluation.readable import TranscriptWriter
from parlour.evaluation.transcripts import Transcript
from parlour.files import require_absent
from parlour.runs import measures
from parlour.runs.folder import Run
from parlour.runs.report import Section, write_report
from parlour.sim.users import COOPERATIVE, UserConfig
from parlour.tasks.concierge.recipe import TextExpert
from parlour.tasks.concierge.scoring import (
    BATCH_DIALOGUES,
    BatchPlayer,
    DialoguePlayer,
    Scoring,
    note_failure,
    open_player,
    run_named,
)
from parlour.tasks.concierge.stored import recipe_of, usual_users

CONVLAB_RULE = "convlab-rule"
UNDERSTANDING = "understanding"
SHOWN_FAILURES = 2  # in the terminal


@dataclass(frozen=True)
class Eval:
    """Score an agent against simulated users, by the strict judge.

    Runs that write sequences have flags of their own: see `parlour eval RUN --help`. So have
    openai:MODEL, hf:MODEL and other agents with tools: see `parlour eval --tools --help`.
    """

    agent: Positional[str]
    """A table, a world or a run; an address; file.py:name or module:name of an agent, or of a
    function of state and mask; rule, confirm, oracle, random, random-candid, never-offer,
    offer-only, never-ask, recite-all, liar, eager-booker or convlab-rule; or understanding, to
    score the NLU on the labelled turns of --data."""
    dialogues: Annotated[int | None, arg(aliases=["-n"])] = None
    """How many to play; 5,000, or 500 with --text or an agent from outside."""
    save: Path | None = None
    """A new JSON Lines file for the dialogues; compressed if it ends in .gz."""
    data: tuple[Path, ...] = ()
    """A corpus to score understanding on, or an expert's classifier instead of its own."""
    report: Path | None = None
    """A new HTML file with the scores, and the reason and transcript of each failure."""
    convlab: Path | None = None
    """A ConvLab-2 checkout: meet its user and its evaluator instead of ours."""
    device: Device = ""
    json: Json = False
    scoring: Scoring = Scoring()
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(Eval, "eval", arguments)
    if not any(word.partition("=")[0] == "--users" for word in arguments):
        users = replace(args.scoring.users, users=usual_users(args.agent))
        args = replace(args, scoring=replace(args.scoring, users=users))
    if args.dialogues is not None:
        require_sample_size(args.dialogues)
    if args.report:
        require_absent(args.report)
    if args.agent == UNDERSTANDING:
        _understanding(args)
        return
    run = run_named(args.agent)
    is_expert = run is not None and isinstance(recipe_of(run), TextExpert)
    if args.data and (args.setting.world or not is_expert):
        raise InputError("--data is for scoring an expert's classifier, without --world")
    if run and run.result is None:
        log(f"{run.folder} is unfinished: scoring its best weights so far")
    if args.convlab or args.agent == CONVLAB_RULE:
        _inside_convlab(args)
    elif run and is_expert and not args.setting.world:
        _classifier(args, run)
    else:
        _play(args)


def _has_user_settings(args: Eval) -> bool:
    """Beyond the choice of one of our kinds of user."""
    return args.scoring.users not in (UserConfig(), UserConfig(users=COOPERATIVE))


def _play(args: Eval) -> None:
    failed: list[Transcript] = []
    first: list[Transcript] = []
    with working("Playing"), saving(args.save) as save:
        player = open_player(args.agent, args.scoring, **args.setting.keywords())
        for note in player.world.notes:
            log(note)
        writer = TranscriptWriter(player.world)

        def keep(transcript: Transcript) -> None:
            if save:
                save(transcript | {"split": args.scoring.split})
            if len(first) < summary.SAMPLES:
                first.append(transcript)
            note_failure(failed, transcript)

        is_kept = save or args.report or isinstance(player, DialoguePlayer)
        scores = player.score(args.dialogues or player.usual_n, keep if is_kept else None)

    def sections() -> list[Section]:
        if isinstance(player, BatchPlayer):
            return summary.summarise(player.world, player.policy, scores)
        dialogues = [writer.section(transcript) for transcript in failed[:SHOWN_FAILURES]]
        dialogues = dialogues or [summary.sample_of(player.world, first)]
        return summary.score_sections(player.world, scores) + dialogues

    if args.report:
        args.report.parent.mkdir(parents=True, exist_ok=True)
        page = [*summary.score_sections(player.world, scores), *map(writer.section, failed)]
        write_report(args.report, f"{args.agent} on {player.world.spec.name}", page)
    answer(args.json, scores, sections)


def _understanding(args: Eval) -> None:
    if not args.data:
        raise InputError("give --data, a corpus whose user turns are labelled with acts")
    with working("Scoring"), saving(args.save) as save:
        agent = open_agent("rule", args.setting)
        split = args.scoring.split
        scores = score_understanding(agent.world, agent.nlu, args.data, split, args.dialogues)
        misses: list[dict[str, Any]] = scores.pop("misses")
        if save:
            for miss in misses:
                save(miss)
    answer(args.json, scores, lambda: measures.summarise(scores, []))


def _classifier(args: Eval, run: Run) -> None:
    from parlour.tasks.concierge.experts import classifier  # it loads torch

    if args.save or _has_user_settings(args):
        raise InputError("give --world to let this expert play; without it only pairs are scored")
    with errors.status("Scoring"):
        scores = classifier.evaluate(run, args.data)
    answer(args.json, scores, lambda: summary.summarise_classifier(scores))


def _inside_convlab(args: Eval) -> None:
    from parlour.agent.kernel_policy import KernelPolicy
    from parlour.agent.pipeline import Agent
    from parlour.tasks.concierge.convlab import score_in_convlab

    if is_outside(args.agent):
        raise InputError("--convlab is for runs and built-in policies")
    if not args.convlab:
        raise InputError(f"{CONVLAB_RULE} needs --convlab CHECKOUT")
    if args.save or _has_user_settings(args):
        raise InputError("--save and the users' settings do not apply to ConvLab-2's own user")
    agent = None
    if args.agent != CONVLAB_RULE:
        bare = Scoring(no_guardrails=True, users=UserConfig(users=COOPERATIVE))
        player = open_player(args.agent, bare, **args.setting.keywords())
        if not isinstance(player, BatchPlayer):
            raise InputError("--convlab is for runs and built-in policies, with our own stages")
        agent = Agent(player.world, policy=KernelPolicy(player.world, player.policy))
    n = args.dialogues or BATCH_DIALOGUES
    with progress_bar() as progress:
        scores = score_in_convlab(args.convlab, agent, n, args.scoring.seed, progress)
    answer(args.json, scores, lambda: summary.summarise_convlab(scores))
