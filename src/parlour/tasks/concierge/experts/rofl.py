"""Reinforced fine-tune learning: a no-label expert learns from its own dialogues as it plays them.

Turns of dialogues that earned the reward are true pairs, and as many from the rest are false ones.
"""

import math

import numpy as np

from parlour.learn.rl.vector_env import Advice
from parlour.learn.settings import Descent
from parlour.tasks.concierge.recipe import Dqfd
from parlour.tasks.concierge.vector_env import DialogueEnv

from .classifier import learner_for
from .examples import Examples
from .text_expert import ActingExpert, UserTurn
from .wording import word_user_turn

EPOCHS = 2
BATCH = 64

Pair = tuple[UserTurn, int]


class Rofl:
    """An expert's advice, with the expert fine-tuned at even intervals while it gives it."""

    def __init__(
        self, expert: ActingExpert, dialogues: DialogueEnv, recipe: Dqfd, rate: float
    ) -> None:
        self.expert = expert
        self.dialogues = dialogues
        self.recipe = recipe
        self.rate = rate
        self.rng = np.random.default_rng(recipe.seed)
        self.ongoing: list[list[Pair]] = [[] for _ in dialogues.states]
        self.rewarded: list[Pair] = []
        self.unrewarded: list[Pair] = []
        self.frames = self.times = 0

    def __call__(self) -> Advice:
        batch = self.dialogues.batch
        recipe = self.recipe
        for row in np.flatnonzero(batch.io.ended).tolist():  # by the step since the last advice
            turns = self.rewarded if batch.io.succeeded[row] else self.unrewarded
            turns.extend(self.ongoing[row])
            self.ongoing[row] = []
        due_at = (self.times + 1) * recipe.learning.demonstrations / (recipe.rofl_times + 1)
        if self.frames >= due_at:
            self.times += 1
            self._fine_tune()

        advice = self.dialogues.advice(self.expert.policy)
        replies = self.expert.reply_numbers(batch)
        for row, turn in enumerate(self.expert.turns(batch)):
            self.ongoing[row].append((turn, replies[row, advice.chosen[row]]))
        self.frames += batch.count
        return advice

    def _sample(self, pairs: list[Pair], limit: int) -> list[Pair]:
        return [pairs[row] for row in self.rng.permutation(len(pairs))[:limit]]

    def _fine_tune(self) -> None:
        true = self._sample(self.rewarded, max(1, self.recipe.rofl_pairs // 2))
        false = self._sample(self.unrewarded, len(true))
        if not true:
            return
        shown = Examples(
            [word_user_turn(self.expert.world, turn) for turn, _ in true + false],
            [self.expert.replies[reply] for _, reply in true + false],
            np.repeat(np.array([1, 0], np.float32), [len(true), len(false)]),
        )
        settings = Descent(math.ceil(EPOCHS * len(shown.labels) / BATCH), BATCH, self.rate, l2=0)
        for _ in learner_for(self.expert.model, shown, settings, self.times).train():
            pass
        self.expert.refresh()
