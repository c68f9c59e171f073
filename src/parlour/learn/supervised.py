"""Supervised learning, under a rate that warms up and then falls to 0."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from torch import Tensor, nn

from parlour.arrays import Array

from .learner import Learner, Progress
from .settings import Descent

WARM_UP = 0.06


class Supervised(Learner):
    """Takes a step on whatever loss it is given, for a fixed number of updates."""

    def __init__(
        self,
        network: nn.Module,
        loss: Callable[[int], Tensor],
        examples: int,
        settings: Descent,
        seed: int,
    ) -> None:
        """`loss` is given the number of the update."""
        super().__init__(network, settings, seed)
        self.loss = loss
        self.settings = settings
        self.progress.shown = examples

    @classmethod
    def shuffling(
        cls,
        network: nn.Module,
        loss: Callable[[Array], Tensor],
        examples: int,
        settings: Descent,
        seed: int,
    ) -> "Supervised":
        """`loss` is given the numbers of a batch's examples."""

        @lru_cache(1)
        def order(epoch: int) -> Array:
            return np.random.default_rng([seed, epoch]).permutation(examples)

        def loss_at(update: int) -> Tensor:
            epoch, batch = divmod(update, max(1, examples // settings.batch))
            return loss(order(epoch)[batch * settings.batch :][: settings.batch])

        return cls(network, loss_at, examples, settings, seed)

    def train(self) -> Iterator[Progress]:
        s = self.settings
        progress = self.progress
        while progress.updates < s.steps:
            share = (progress.updates + 0.5) / s.steps
            rate = s.learning_rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
            self.optimise(self.loss(progress.updates), rate, clip=1.0)
            progress.share = progress.updates / s.steps
            yield progress
