"""Reinforced fine-tune learning: a no-label expert learns from its own dialogues as it plays them.

Turns of dialogues that earned the reward are true pairs, and as many from the rest are false ones.
"""

import math

import numpy as np

from parlour.learn.rl.vector_env import Advice
from parlour.learn.settings import Descent
from parlour.tasks.concierge.recipe import Dqfd
from parlour.tasks.concierge.vector_env import Dialogues

from .classifier import learner_for
from .examples import Examples
from .text_expert import ActingExpert, UserTurn
from .wording import word_user_turn

EPOCHS, BATCH = 2, 64

Pair = tuple[UserTurn, int]


class Rofl:
    def __init__(
        self, expert: ActingExpert, dialogues: Dialogues, recipe: Dqfd, rate: float
    ) -> None:
        self.expert, self.dialogues, self.recipe, self.rate = expert, dialogues, recipe, rate
        self.rng = np.random.default_rng(recipe.seed)
        self.ongoing: list[list[Pair]] = [[] for _ in dialogues.states]
        self.rewarded: list[Pair] = []
        self.unrewarded: list[Pair] = []
        self.frames = self.times = 0

    def __call__(self) -> Advice:
        batch, recipe = self.dialogues.batch, self.recipe
        for row in np.flatnonzero(batch.io.ended).tolist():  # by the step since the last advice
            (self.rewarded if batch.io.succeeded[row] else self.unrewarded).extend(
                self.ongoing[row]
            )
            self.ongoing[row] = []
        if (
            self.frames * (recipe.rofl_times + 1)
            >= (self.times + 1) * recipe.learning.demonstrations
        ):
            self.times += 1
            self._fine_tune()

        advice = self.dialogues.advice(self.expert.policy)
        for row, turn in enumerate(self.expert.turns(batch)):
            self.ongoing[row].append((turn, advice.chosen[row]))
        self.frames += batch.count
        return advice

    def _sample(self, pairs: list[Pair], most: int) -> list[Pair]:
        return [pairs[row] for row in self.rng.permutation(len(pairs))[:most]]

    def _fine_tune(self) -> None:
        true = self._sample(self.rewarded, max(1, self.recipe.rofl_pairs // 2))
        false = self._sample(self.unrewarded, len(true))
        if not true:
            return
        shown = Examples(
            [word_user_turn(self.expert.world, turn) for turn, _ in true + false],
            [self.expert.replies[action] for _, action in true + false],
            np.repeat(np.array([1, 0], np.float32), [len(true), len(false)]),
        )
        settings = Descent(math.ceil(EPOCHS * len(shown.labels) / BATCH), BATCH, self.rate, l2=0)
        for _ in learner_for(self.expert.model, shown, settings, self.times).train():
            pass
        self.expert.refresh()
