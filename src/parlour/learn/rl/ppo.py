"""Proximal policy optimisation (Schulman et al. 2017), from scratch, over legal actions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from parlour.learn.learner import Progress, draw
from parlour.learn.settings import PolicyGradient
from parlour.nets.device import to_device
from parlour.nets.policy_network import PolicyNetwork

from .policy_gradient import advantages, objective
from .vector_env import EnvLearner, VectorEnv


class Rollout(NamedTuple):
    """A row for each frame that the policy played in a round."""

    states: Tensor
    legal: Tensor
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


def loss(
    network: PolicyNetwork, batch: Rollout, s: PolicyGradient, entropy_weight: float
) -> Tensor:
    """The clipped surrogate objective, with the critic's loss and the entropy bonus."""
    log_policy, values = network.policy(batch.states.float(), batch.legal)
    ratio = (log_policy.gather(1, batch.actions[:, None])[:, 0] - batch.log_probabilities).exp()
    clipped = ratio.clamp(1 - s.clip, 1 + s.clip)
    gain = torch.minimum(ratio * batch.advantages, clipped * batch.advantages)
    return objective(gain, log_policy, entropy_weight, values, batch.returns, s.value_weight)


class PPO(EnvLearner):
    """Plays a round, then makes several passes over its frames."""

    def __init__(
        self, network: PolicyNetwork, env: VectorEnv, settings: PolicyGradient, seed: int
    ) -> None:
        super().__init__(network, env, settings, seed)
        self.settings = settings

    def train(self) -> Iterator[Progress]:
        s = self.settings
        progress = self.progress
        while progress.frames < s.steps:
            left = 1 - progress.frames / s.steps
            rollout = self._roll_out()
            frames = len(rollout.actions)
            for _ in range(s.epochs):
                for rows in to_device(self.rng.permutation(frames), self.network.device).split(
                    s.batch
                ):
                    batch = Rollout(*(part[rows] for part in rollout))
                    value = loss(self.network, batch, s, s.entropy_weight * left)
                    self.optimise(value, s.learning_rate * left, clip=1.0)
            progress.frames += frames
            progress.rounds += 1
            progress.share = min(1.0, progress.frames / s.steps)
            yield progress

    @torch.no_grad()
    def _roll_out(self) -> Rollout:
        s = self.settings
        env = self.env
        device = self.network.device
        steps = []
        values = []
        for t in range(s.horizon + 1):
            states = env.states.copy()
            legal = env.legal.copy()
            log_policy, value = self.network.policy(
                to_device(states, device).float(), to_device(legal, device)
            )
            values.append(value.numpy(force=True))
            if t < s.horizon:
                actions = draw(self.rng, log_policy.exp().numpy(force=True))
                taken = log_policy.numpy(force=True)[np.arange(len(actions)), actions]
                rewards, ended = env.step(actions)
                rewards = rewards * s.reward_scale
                ended = ended.copy()
                steps.append((states, legal, actions, taken, rewards, ended))
        *played, rewards, ended = map(np.stack, zip(*steps, strict=True))
        estimates = advantages(rewards, np.stack(values), ended, s.gamma, s.trace).astype("f")
        returns = estimates + np.stack(values[:-1])
        estimates = (estimates - estimates.mean()) / (estimates.std() + 1e-8)
        return Rollout(*(to_device(p, device).flatten(0, 1) for p in (*played, estimates, returns)))
