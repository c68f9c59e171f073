"""The policy that a run has trained."""

from pathlib import Path

import numpy as np

from parlour.agent.policies import Policy
from parlour.arrays import Array
from parlour.errors import InputError
from parlour.learn.learner import greedy, new_network, set_weights
from parlour.nets.policy_network import PolicyNetwork
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors
from parlour.sim.batch import Batch
from parlour.world.spaces import Space
from parlour.world.world import World

from .recipe import PolicyRecipe
from .stored import recipe_of, world_of


def network_policy(network: PolicyNetwork, space: Space) -> Policy:
    """Plays the possible action that the network scores highest."""
    state_size = len(space.state)

    def act(batch: Batch) -> Array:
        live = ~batch.over
        actions = np.zeros(batch.count, np.int64)
        actions[live] = greedy(network, batch.io.states[live, :state_size], batch.io.masks[live])
        return actions

    return Policy(act, state_size, plays_moves=space.plays_moves)


def open_policy(
    run: Run, world: World | Path | None = None, most_rows: int | None = None
) -> tuple[World, Policy]:
    """The run's world, or another that its network fits, and its policy without guardrails."""
    recipe = recipe_of(run)
    if not isinstance(recipe, PolicyRecipe):
        raise InputError(f"{run.folder} is an expert, not a policy; use it as --expert of dqfd")
    run.require_weights()
    opened, space = world_of(run, world, most_rows)
    network = new_network(len(space.state), space.parts, recipe.learning)
    set_weights(network, read_tensors(run.weights)[0], run.weights)
    return opened, network_policy(network, space)
