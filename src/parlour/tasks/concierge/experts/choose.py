"""Open whoever demonstrates: a built-in policy, a trained policy or a text expert."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from parlour.agent.masks import candid_actions
from parlour.agent.policies import BUILT_IN, Policy, any_of
from parlour.errors import InputError, unknown
from parlour.runs.folder import Run
from parlour.tasks.concierge.recipe import CONTROL, TextExpert
from parlour.tasks.concierge.stored import recipe_of
from parlour.tasks.concierge.trained import open_policy
from parlour.world.world import World

from . import classifier
from .text_expert import ActingExpert


@dataclass(frozen=True)
class Demonstrator:
    """An expert, as a policy."""

    policy: Policy
    tunable: ActingExpert | None = None  # a no-label expert, which RoFL can fine-tune
    learning_rate: float = 0.0


def open_expert(name: str, world: World, plays_moves: bool, rofl: bool = False) -> Demonstrator:
    """The expert of `--expert NAME`. With `rofl`, it must be one that can be fine-tuned."""
    expert = _open(name, world, plays_moves)
    if expert.policy.plays_moves not in (None, plays_moves):
        own = "moves" if expert.policy.plays_moves else "acts"
        raise InputError(f"{name} plays {own}, so it can only teach with --actions {own}")
    if rofl and not expert.tunable:
        raise InputError(f"--rofl fine-tunes a no-label expert, and {name} is not one")
    return expert


def _open(name: str, world: World, plays_moves: bool) -> Demonstrator:
    if name in BUILT_IN:
        return Demonstrator(BUILT_IN[name])
    if name == CONTROL:
        return Demonstrator(Policy(any_of(candid_actions(world)).act, plays_moves=plays_moves))
    if not Path(name).exists():
        raise InputError(
            f"{unknown('expert', name, [*BUILT_IN, CONTROL])} (or name a run's folder)"
        )
    run = Run(Path(name))
    recipe = recipe_of(run)
    if isinstance(recipe, TextExpert):
        expert = ActingExpert(world, classifier.load(run), plays_moves)
        tunable = expert if recipe.labels == "none" else None
        return Demonstrator(expert.policy, tunable, recipe.learning.learning_rate)
    own_world, policy = open_policy(run, world.folder)
    if not policy.plays_moves and not np.array_equal(own_world.parts, world.parts):
        raise InputError(f"{run.folder} was built for another world: its actions differ")
    return Demonstrator(policy)
