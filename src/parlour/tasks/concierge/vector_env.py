"""The simulator and its experts, as a learner sees them."""

import numpy as np

from parlour.agent.policies import Policy
from parlour.arrays import Array
from parlour.evaluation.users import batch_of
from parlour.learn.rl.vector_env import Advice, Outcome
from parlour.sim.batch import NEXT_DIALOGUE, TURN, Stage
from parlour.sim.users import UserConfig
from parlour.world.world import World


class Dialogues:
    def __init__(
        self, world: World, count: int, state_size: int, seed: int, users: UserConfig
    ) -> None:
        # An expert may see the whole state.
        self.batch = batch_of(world, count, len(world.positions.names), users, "train")
        self.batch.seed(seed, "train", users)
        io = self.batch.run(NEXT_DIALOGUE | Stage.OBSERVE)
        self.states, self.legal = io.states[:, :state_size], io.masks
        self.snapshot = self.batch.snapshot
        self.restore = self.batch.restore

    def step(self, actions: Array) -> Outcome:
        self.batch.choose(actions)
        io = self.batch.run(TURN | NEXT_DIALOGUE | Stage.AT_ONCE | Stage.OBSERVE)
        return Outcome(io.rewards, io.ended)

    def advice(self, expert: Policy) -> Advice:
        chosen = expert.act(self.batch).copy()
        if expert.allow:
            return Advice(expert.allow(self.batch), chosen)
        return Advice(np.arange(self.legal.shape[1]) == chosen[:, None], chosen)
