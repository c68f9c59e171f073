"""The owner's sets of cases: corrections to learn from, and old cases that must still pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from parlour.agent.pipeline import Agent
from parlour.errors import InputError
from parlour.evaluation.cases.meanings import context_of, meant_acts
from parlour.evaluation.cases.playing import play_case
from parlour.evaluation.cases.reading import CASES_FILE, WORLD_FOLDER, Case, CaseSet, open_cases
from parlour.nlu.example import Example
from parlour.nlu.neural import NeuralNLU
from parlour.nlu.schema import schema_of
from parlour.world.importers import open_tables
from parlour.world.world import SPEC_FILE, World


@dataclass(frozen=True)
class WorldCases:
    """Cases, with the world that they are played in."""

    world: World
    cases: list[Case]

    def passing(self, run: Path | None) -> "WorldCases":
        """Those that pass with a run's NLU as it is served; with None, the shipped one."""
        agent = Agent(self.world, nlu=NeuralNLU(self.world, run))
        return replace(self, cases=[case for case in self.cases if not play_case(agent, case)])

    def examples(self, run: Path | None) -> Iterator[Example]:
        """Each turn with what it `means`, if it says, after the replies that this NLU leads to."""
        agent = Agent(self.world, nlu=NeuralNLU(self.world, run))
        domains = schema_of(self.world)
        for case in self.cases:
            dialogue = agent.start(case.now, seed=0)
            for turn in case.turns:
                state = context_of(self.world, turn, dialogue.state)
                acts = meant_acts(self.world, turn.means or [])
                before = list(state.system_acts)
                yield Example(domains, turn.say, acts, "", before, case.now, state.domain)
                dialogue.say(turn.say)


def holds_corrections(path: Path) -> bool:
    """Whether this is a folder that `parlour review --export` wrote."""
    return (path / CASES_FILE).is_file() and (path / WORLD_FOLDER / SPEC_FILE).is_file()


def read_corrections(folder: Path) -> WorldCases:
    """Open such a folder, and refuse a correction that does not fit its world."""
    if not holds_corrections(folder):
        cause = "corrections cannot be mixed with corpora"
        raise InputError(f"{folder} is not a folder of `parlour review --export`; {cause}")
    world = World.open(folder / WORLD_FOLDER)
    with open_cases(folder, with_tables=False) as opened:
        for case in opened.cases:
            for turn in case.turns:
                try:
                    meant_acts(world, turn.means or [])
                except InputError as error:
                    raise InputError(f"{folder / CASES_FILE}: case {case.id}: {error}") from None
        return WorldCases(world, opened.cases)


def read_old_cases(path: Path, world: World) -> list[WorldCases]:
    """If every case of the set names its table, each is played on that; otherwise in `world`."""
    with open_cases(path, with_tables=False) as opened:
        if not all(case.table for case in opened.cases):
            return [WorldCases(world, opened.cases)]
    with open_cases(path, with_tables=True) as opened:
        return [_on_own_table(opened, cases) for cases in opened.by_agent()]


def _on_own_table(opened: CaseSet, cases: list[Case]) -> WorldCases:
    table = opened.tables[cases[0].table]
    return WorldCases(open_tables([table], cases[0].choices()), cases)
