"""Parlour trains dialogue agents to get things done.

`load` gives an agent for a table, a world or a run; `train` makes a run; `evaluate` scores any of
them; `ToolEnv` tests and trains a language model with tools. Each name is imported when it is first
used, so that `parlour --help` waits for nothing.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from parlour.errors import InputError

if TYPE_CHECKING:
    from parlour.agent.pipeline import Agent, Dialogue, Reply
    from parlour.dialogue.acts import Act, Intent
    from parlour.dialogue.state import DialogueState
    from parlour.evaluation.tools.env import ToolEnv
    from parlour.recipes import evaluate, load, train
    from parlour.world.world import World

__all__ = [
    "Act",
    "Agent",
    "Dialogue",
    "DialogueState",
    "InputError",
    "Intent",
    "Reply",
    "ToolEnv",
    "World",
    "evaluate",
    "load",
    "train",
]
_MODULES = {
    "agent.pipeline": ("Agent", "Dialogue", "Reply"),
    "dialogue.acts": ("Act", "Intent"),
    "dialogue.state": ("DialogueState",),
    "evaluation.tools.env": ("ToolEnv",),
    "recipes": ("evaluate", "load", "train"),
    "world.world": ("World",),
}

# Torch reads this as it loads. Threads that spin as they wait make training several times slower
# beside any other busy process.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

for _version, _users in enumerate(("cooperative", "realistic")):
    gymnasium.register(
        f"parlour/Concierge-v{_version}",
        entry_point="parlour.evaluation.env:ConciergeEnv",
        vector_entry_point="parlour.evaluation.env:ConciergeVectorEnv",
        kwargs={"users": _users},
    )
gymnasium.register("parlour/Tools-v0", entry_point="parlour.evaluation.tools.env:ToolEnv")


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module 'parlour' has no attribute {name!r}")
