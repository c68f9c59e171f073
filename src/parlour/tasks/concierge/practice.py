"""The simulator and the rule expert, as a learner sees them."""

import numpy as np

from parlour.compiled import Array
from parlour.learn.practice import Advice, Outcome

from .batch import NEXT_DIALOGUE, TURN, Batch, Stage
from .habits import Habits
from .world.world import World


class Dialogues:
    def __init__(self, world: World, count: int, state_size: int, seed: int, users: Habits) -> None:
        self.batch = Batch(world.rules, count, state_size)
        self.batch.seed(seed, "train", users)
        io = self.batch.run(NEXT_DIALOGUE | Stage.OBSERVE)
        self.states, self.legal = io.states, io.masks
        self.arrays = self.batch.arrays

    def step(self, actions: Array) -> Outcome:
        self.batch.choose(actions)
        io = self.batch.run(TURN | NEXT_DIALOGUE | Stage.AT_ONCE | Stage.OBSERVE)
        return Outcome(io.rewards, io.ended)


class RuleExpert:
    def __init__(self, dialogues: Dialogues) -> None:
        self.batch = dialogues.batch

    def advise(self) -> Advice:
        chosen = self.batch.run(Stage.ADVISE).advice.copy()
        return Advice(np.arange(len(self.batch.rules.actions)) == chosen[:, None], chosen)
