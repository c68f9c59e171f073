"""REINFORCE (Williams 1992) with a learnt baseline, on whole episodes and with no discount."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from parlour.arrays import Array
from parlour.learn.learner import Learner, Progress
from parlour.learn.settings import Reinforcement
from parlour.nets.device import to_device

from .policy_gradient import advantages, objective


class Episodes(NamedTuple):
    """A row for each action, one episode after another."""

    log_policy: Tensor
    actions: Tensor
    baselines: Tensor
    rewards: Array
    lengths: Array  # of each episode


class Reinforce(Learner):
    """Makes one update from each batch of episodes that `play` gives."""

    def __init__(
        self,
        network: nn.Module,
        play: Callable[[np.random.Generator], Episodes],
        settings: Reinforcement,
        seed: int,
    ) -> None:
        super().__init__(network, settings, seed)
        self.play = play
        self.settings = settings

    def train(self) -> Iterator[Progress]:
        s = self.settings
        progress = self.progress
        while progress.updates < s.steps:
            left = 1 - progress.updates / s.steps
            played = self.play(self.rng)
            advantage = _advantage(played, s.trace)
            returns = advantage + played.baselines.detach()
            gain = played.log_policy.gather(1, played.actions[:, None])[:, 0] * advantage
            bonus = s.entropy_weight * left + s.final_entropy_weight * (1 - left)
            loss = objective(gain, played.log_policy, bonus, played.baselines, returns)
            self.optimise(loss, s.learning_rate * left, clip=1.0)
            progress.frames += len(played.lengths)
            progress.share = progress.updates / s.steps
            yield progress


def _advantage(played: Episodes, trace: float) -> Tensor:
    """With a trace of 1, all rewards from an action on, less the baseline."""
    acted = np.arange(played.lengths.max() + 1) < played.lengths[:, None]
    rewards, values = np.zeros((2, *acted.shape), np.float32)
    rewards[acted] = played.rewards
    values[acted] = played.baselines.numpy(force=True)
    estimates = advantages(rewards.T[:-1], values.T, ~acted.T[1:], 1.0, trace)
    return to_device(estimates.T[acted[:, :-1]], played.baselines.device)
