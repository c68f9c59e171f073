"""Supervised learning: shuffled batches under a rate that warms up and then falls to 0."""

from collections.abc import Callable, Iterator

import numpy as np
from torch import Tensor, nn

from parlour.compiled import Array

from .learner import Learner, Progress
from .settings import Descent

WARM_UP = 0.06


class Supervised(Learner):
    def __init__(
        self,
        network: nn.Module,
        loss: Callable[[Array], Tensor],
        examples: int,
        settings: Descent,
        seed: int,
    ) -> None:
        """`loss` is given the numbers of a batch's examples."""
        super().__init__(network, settings, seed)
        self.loss, self.settings, self.seed = loss, settings, seed
        self.progress.shown = examples

    def train(self) -> Iterator[Progress]:
        s, progress, examples = self.settings, self.progress, self.progress.shown
        batches = max(1, examples // s.batch)
        while progress.updates < s.steps:
            epoch, done = divmod(progress.updates, batches)
            order = np.random.default_rng([self.seed, epoch]).permutation(examples)
            for batch in range(done, min(batches, done + s.steps - progress.updates)):
                share = (progress.updates + 0.5) / s.steps
                rate = s.learning_rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
                self.descend(self.loss(order[batch * s.batch :][: s.batch]), rate, clip=1.0)
                progress.share = progress.updates / s.steps
                yield progress
