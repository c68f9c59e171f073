"""The simulator and its experts, as a learner sees them."""

import numpy as np

from parlour.agent.policies import Policy, any_of
from parlour.arrays import Array
from parlour.evaluation.users import batch_of
from parlour.learn.rl.vector_env import Advice, StepResult
from parlour.sim.batch import NEXT_DIALOGUE, TURN, Stage
from parlour.sim.users import UserConfig
from parlour.world.world import World


class DialogueEnv:
    """Dialogues with simulated users on training goals, as a vector environment."""

    def __init__(
        self, world: World, count: int, state_size: int, seed: int, users: UserConfig
    ) -> None:
        # An expert may see the whole state.
        self.batch = batch_of(world, count, len(world.positions.names), users, "train")
        self.batch.seed(seed, "train", users)
        io = self.batch.run(NEXT_DIALOGUE | Stage.OBSERVE)
        self.states = io.states[:, :state_size]
        self.legal = io.masks
        self.snapshot = self.batch.snapshot
        self.restore = self.batch.restore

    def step(self, actions: Array) -> StepResult:
        """Play a turn of each. One that ends is replaced by the next at once."""
        self.batch.choose(actions)
        io = self.batch.run(TURN | NEXT_DIALOGUE | Stage.AT_ONCE | Stage.OBSERVE)
        return StepResult(io.rewards, io.ended)

    def advice(self, expert: Policy) -> Advice:
        """What the expert allows in each dialogue, and what it would play."""
        if expert.allow:
            allowed = expert.allow(self.batch)
            return Advice(allowed, any_of(lambda batch: allowed).act(self.batch))
        chosen = expert.act(self.batch).copy()
        return Advice(np.arange(self.legal.shape[1]) == chosen[:, None], chosen)
