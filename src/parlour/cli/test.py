"""parlour test"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from parlour.agent.pipeline import Agent
from parlour.errors import InputError
from parlour.evaluation.cases import playing
from parlour.evaluation.cases.reading import open_cases
from parlour.tasks.concierge.loading import load_agent

from .common.agents import Setting, open_agent
from .common.terminal import Json, answer, parse, progress_bar

SOME_MISSED = 1  # the exit status


@dataclass(frozen=True)
class TestCases:
    """Play conversation cases and show each miss. The exit status is 1 if any case misses."""

    names: Annotated[Positional[tuple[str, ...]], arg(metavar="[AGENT] CASES")]
    """A table, world or run, and the cases: a folder, a .jsonl file or an archive. With no agent,
    each case is played on its own table."""
    json: Json = False
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(TestCases, "test", arguments)
    if len(args.names) not in (1, 2):
        raise InputError("give the cases, or an agent and the cases: parlour test [AGENT] CASES")
    *agent, path = args.names
    with open_cases(Path(path), with_tables=not agent) as cases, progress_bar() as progress:
        if agent:
            played = playing.play_on_agent(open_agent(agent[0], args.setting), cases)
        else:
            played = playing.play_on_tables(_loader(args.setting), cases)
        outcomes = []
        for outcome in played:
            outcomes.append(outcome)
            progress(len(outcomes) / len(cases.cases), f"{len(outcomes):,} cases played")
    scores = playing.score_cases(outcomes)
    answer(args.json, scores, lambda: playing.summarise_cases(scores))
    if scores["misses"]:
        raise SystemExit(SOME_MISSED)


def _loader(setting: Setting) -> Callable[..., Agent]:
    """What opens a case's table. The case's own options win over the flags."""
    if setting.world or setting.rows:
        raise InputError("--world and --rows need an agent: parlour test AGENT CASES")
    return lambda table, **options: load_agent(table, **setting.keywords() | options)
