"""Parlour trains dialogue agents to get things done."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from parlour.errors import InputError

if TYPE_CHECKING:
    from parlour.world.world import World

__all__ = ["InputError", "World", "load"]

gymnasium.register(
    "parlour/Concierge-v0",
    entry_point="parlour.evaluation.env:ConciergeEnv",
    vector_entry_point="parlour.evaluation.env:ConciergeVectorEnv",
)


def load(run: str | PathLike[str]) -> Any:
    """What a run trained: an agent that can `start` a dialogue, or a model that can `predict`."""
    from parlour.recipes import open_generator, plays_guesswhat, writes_sequences

    if writes_sequences(fspath(run)):
        return open_generator(fspath(run))
    from parlour.runs.folder import Run

    if plays_guesswhat(fspath(run)):
        from parlour.tasks.guesswhat.live import GameAgent

        return GameAgent(Run(Path(run)))
    from parlour.agent.agent import Agent

    return Agent.load(Run(Path(run)))


def __getattr__(name: str) -> Any:
    """Import `World` on first use, so that `parlour --help` does not wait for Numba."""
    if name != "World":
        raise AttributeError(f"module 'parlour' has no attribute {name!r}")
    from parlour.world.world import World

    return World
