"""parlour eval, of an agent with tools."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from parlour.cli.common.agents import Setting, open_agent
from parlour.cli.common.terminal import (
    Device,
    Json,
    answer,
    log,
    parse,
    progress_bar,
    saving,
    working,
)
from parlour.evaluation import summary
from parlour.evaluation.evaluate import require_sample_size
from parlour.evaluation.readable import TranscriptWriter
from parlour.evaluation.tools.journal import Journal
from parlour.evaluation.tools.report import dialogue_section, trials_section
from parlour.evaluation.transcripts import Transcript
from parlour.files import require_absent
from parlour.runs.report import write_report
from parlour.tasks.concierge.scoring import score_with_tools
from parlour.tasks.concierge.tool_agents import USUAL_N, ToolPlayer, ToolScoring
from parlour.world.importers.choices import Choices


@dataclass(frozen=True)
class EvalWithTools:
    """Score an agent that is given a world's tools, against simulated users who speak in words."""

    agent: Positional[str]
    """openai:MODEL, hf:MODEL, tool-expert, or with --tools file.py:name or module:name."""
    world: str = "rule"
    """A table, a world or a run; the built-in town if left out."""
    tools: bool = False
    """The agent is your function of (messages, tools), which returns the next message."""
    dialogues: Annotated[int | None, arg(aliases=["-n"])] = None
    """How many users to meet; 100 if left out."""
    save: Path | None = None
    """A new JSON Lines file for the dialogues, as chat messages. If the command is stopped, the
    same command goes on from where it was."""
    report: Path | None = None
    """A new HTML file with the scores, and the reason and messages of each failure."""
    device: Device = ""
    json: Json = False
    scoring: ToolScoring = ToolScoring()
    tables: Choices = Choices()


def main(arguments: list[str]) -> None:
    args = parse(EvalWithTools, "eval", arguments)
    n = USUAL_N if args.dialogues is None else args.dialogues
    require_sample_size(n)
    for new in filter(None, (args.save, args.report)):
        require_absent(new)
    with working("Loading"):
        world = open_agent(args.world, Setting(tables=args.tables)).world
        player = ToolPlayer(args.agent, world, args.scoring)
    scores, first = _play(args, player, n)

    writer = TranscriptWriter(world)
    overall, *details = summary.score_sections(world, scores)
    sections = [overall, trials_section(scores), *details]
    if args.report:
        args.report.parent.mkdir(parents=True, exist_ok=True)
        failures = [dialogue_section(writer, transcript) for transcript in scores["failed"]]
        write_report(args.report, f"{args.agent} on {world.spec.name}", sections + failures)
    sample = next(iter(scores["failed"]), first)
    answer(args.json, scores, lambda: [*sections, dialogue_section(writer, sample)])


def _play(args: EvalWithTools, player: ToolPlayer, n: int) -> tuple[dict[str, Any], Transcript]:
    """The scores, and the first dialogue."""
    total = n * args.scoring.trials
    first: Transcript = {}
    done = 0
    journal = _journal(player, args.save) if args.save else None
    with progress_bar() as progress, saving(args.save) as save:

        def keep(transcript: Transcript) -> None:
            nonlocal first, done
            first = first or transcript
            done += 1
            progress(done / total, f"{done:,} of {total:,} dialogues")
            if save:
                save(transcript | {"split": args.scoring.split})

        try:
            scores = score_with_tools(player, n, keep, journal)
        except BaseException:
            if journal and journal.path.exists():
                log(f"The finished dialogues are in {journal.path}; the same command goes on")
            raise
    if journal:
        journal.path.unlink(missing_ok=True)
    return scores, first


def _journal(player: ToolPlayer, save: Path) -> Journal:
    journal = player.journal(save.with_name(f"{save.name}.partial"))
    if journal.records:
        log(f"Going on from the {len(journal.records):,} dialogues in {journal.path}")
    return journal
