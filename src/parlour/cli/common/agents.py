"""Open the conversational agent that a command names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parlour.agent.pipeline import Agent
from parlour.tasks.concierge.loading import load_agent
from parlour.world.importers.choices import Choices

from .terminal import log


@dataclass(frozen=True)
class Setting:
    """For a conversational agent. A stage of your own is given as file.py:name or module:name."""

    world: Path | None = None
    """A world's folder; the run's own, or the built-in town, if left out."""
    rows: tuple[str, ...] = ()
    """Newer tables with the world's columns, or a database's URL, in place of its own rows."""
    nlu: str = ""
    """What understands text: a run of `train nlu`, openai:MODEL, or a stage of your own."""
    base_url: str = ""
    """The address of the server of openai:MODEL, such as http://127.0.0.1:8080/v1."""
    tracker: str = ""
    """A dialogue state tracker of your own."""
    policy: str = ""
    """A policy of your own."""
    checks: str = ""
    """Guardrails of your own."""
    nlg: str = ""
    """Your own wording of the agent's acts."""
    tables: Choices = Choices()

    def keywords(self) -> dict[str, Any]:
        """The same, as `parlour.load` takes them."""
        keywords = vars(self) | vars(self.tables) | {"guardrails": self.checks}
        return {name: value for name, value in keywords.items() if name not in ("tables", "checks")}


def open_agent(name: str, setting: Setting) -> Agent:
    """Say, too, which of a table's columns were left out."""
    agent = load_agent(name, **setting.keywords())
    for note in agent.world.notes:
        log(note)
    return agent
