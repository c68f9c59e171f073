"""Parlour trains dialogue agents to get things done."""

import os
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from parlour.errors import InputError

if TYPE_CHECKING:
    from parlour.world.world import World

__all__ = ["InputError", "World", "load"]

# Torch reads this as it loads. Threads that spin as they wait make training several times slower
# beside any other busy process.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

gymnasium.register(
    "parlour/Concierge-v0",
    entry_point="parlour.evaluation.env:ConciergeEnv",
    vector_entry_point="parlour.evaluation.env:ConciergeVectorEnv",
)


def load(run: str | PathLike[str]) -> Any:
    """What a run trained: an agent that can `start` a dialogue, or a model that can `predict`."""
    from parlour.recipes import kind_of

    kind = kind_of(run, "load")
    if kind.interface != "dialogue":
        return kind.load(fspath(run))
    from parlour.runs.folder import Run

    from parlour.agent.agent import Agent

    return Agent.load(Run(Path(run)))


def __getattr__(name: str) -> Any:
    """Import `World` on first use, so that `parlour --help` does not wait for Numba."""
    if name != "World":
        raise AttributeError(f"module 'parlour' has no attribute {name!r}")
    from parlour.world.world import World

    return World
