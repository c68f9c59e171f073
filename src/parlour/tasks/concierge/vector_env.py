"""The simulator and its experts, as a learner sees them."""

import numpy as np

from parlour.agent.masks import guard_moves
from parlour.agent.policies import Policy, any_of
from parlour.arrays import Array
from parlour.evaluation.users import batch_of
from parlour.learn.rl.vector_env import Advice, StepResult
from parlour.sim.batch import NEXT_DIALOGUE, TURN, Stage
from parlour.sim.kernel.engine import Exchange
from parlour.sim.users import UserConfig
from parlour.world.spaces import Space
from parlour.world.world import World


class DialogueEnv:
    """Dialogues with simulated users on training goals, as a vector environment."""

    def __init__(
        self,
        world: World,
        space: Space,
        count: int,
        seed: int,
        users: UserConfig,
        is_guarded: bool = False,
    ) -> None:
        """With `is_guarded`, only the moves that the guardrails let through are legal."""
        whole_state = len(world.positions.names)  # which an expert may see
        self.batch = batch_of(world, count, whole_state, users, "train", space.plays_moves)
        self.batch.seed(seed, "train", users)
        self._is_guarded = is_guarded and space.plays_moves
        io = self._run(NEXT_DIALOGUE)
        self.states = io.states[:, : len(space.state)]
        self.legal = io.masks
        self.snapshot = self.batch.snapshot
        self.restore = self.batch.restore

    def step(self, actions: Array) -> StepResult:
        """Play a turn of each. One that ends is replaced by the next at once."""
        self.batch.choose(actions)
        io = self._run(TURN | NEXT_DIALOGUE | Stage.AT_ONCE)
        return StepResult(io.rewards, io.ended)

    def _run(self, stages: int) -> Exchange:
        io = self.batch.run(stages | Stage.OBSERVE)
        if self._is_guarded:
            guard_moves(self.batch)
        return io

    def advice(self, expert: Policy) -> Advice:
        """What the expert allows in each dialogue, and what it would play."""
        if expert.allow:
            allowed = expert.allow(self.batch)
            return Advice(allowed, any_of(lambda batch: allowed).act(self.batch))
        chosen = expert.act(self.batch).copy()
        return Advice(np.arange(self.legal.shape[1]) == chosen[:, None], chosen)
