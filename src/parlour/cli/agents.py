"""Open the concierge agent that `talk` or `serve` names."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import finalize

from parlour.agent.agent import Agent
from parlour.agent.policies import BUILT_IN
from parlour.errors import InputError
from parlour.runs.folder import Run
from parlour.tasks.concierge.stored import WORLD
from parlour.world.importers import write_world
from parlour.world.importers.choices import Choices
from parlour.world.importers.town import open_world


@dataclass(frozen=True)
class Setting:
    """For a concierge."""

    world: Path | None = None
    """A world's folder; the run's own, or the built-in town, if left out."""
    rows: tuple[Path, ...] = ()
    """Newer tables with the world's columns, in place of its own."""


def open_agent(name: str, setting: Setting) -> Agent:
    run, world = None if name in BUILT_IN else Run(Path(name)), setting.world
    scratch = TemporaryDirectory(prefix="parlour-rows-")
    if setting.rows:
        if not (like := world or (run and run.folder / WORLD)):
            raise InputError("--rows needs a run, or --world")
        write_world([*setting.rows], world := Path(scratch.name), False, Choices(like=like))
    agent = Agent.load(run, world) if run else Agent(open_world(world), BUILT_IN[name])
    finalize(agent, scratch.cleanup)
    return agent
