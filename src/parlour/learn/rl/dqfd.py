"""Deep Q-learning from demonstrations (Hester et al. 2018). Without demonstrations it is DQN.

Departures from the paper:
1. Every maximum over actions runs over the legal ones only.
2. The margin loss does not penalise any action that the expert allows, which may be several.
3. L2 is Adam's weight decay.
4. Many episodes are played at once, in rounds of frames and then updates.
5. Trust in the expert can fade, so that a weak one is overtaken: the margin loss, the priority
   bonus and the demonstrations' n-step loss fade with it.
"""

import copy
import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.learn.learner import Progress, draw, greedy, legal_argmax
from parlour.learn.settings import QLearning
from parlour.nets.device import to_device
from parlour.nets.policy_network import PolicyNetwork

from .replay import Replay, Transitions
from .vector_env import EnvLearner, Expert, VectorEnv


def loss(
    online: PolicyNetwork, target: PolicyNetwork, batch: Transitions, s: QLearning, trust: float
) -> tuple[Tensor, Array]:
    """The loss, and each transition's 1-step error.

    Whatever needs no gradient is done in NumPy, whose calls cost less on arrays this small.
    """
    tensor = partial(to_device, device=online.device)
    rows = np.arange(len(batch.actions))
    with torch.inference_mode():
        best = greedy(online, batch.later_states, batch.later_legal)
        later_q = target.q(tensor(batch.later_states)).numpy(force=True)
    later_values = np.zeros_like(batch.returns)
    later_values[batch.discounts > 0] = later_q[np.arange(len(best)), best]
    targets = batch.returns + batch.discounts * later_values

    q = online.q(tensor(batch.states))
    taken = q.gather(1, tensor(batch.actions[:, None]))[:, 0]
    errors = tensor(targets) - taken
    one_step, n_step = errors.square()

    # An n-step return is that of whoever played, so the expert's counts as far as it is trusted.
    n_step_weight = s.n_step_weight * np.where(batch.shown, trust, 1).astype(np.float32)
    losses = one_step + tensor(n_step_weight) * n_step
    if trust and batch.shown.any():
        handicap = np.where(batch.allowed, np.float32(0), np.float32(s.margin))
        rival = legal_argmax(q.numpy(force=True) + handicap, batch.legal)
        rivalled = q.gather(1, tensor(rival[:, None]))[:, 0]
        margin = rivalled + tensor(handicap[rows, rival]) - taken
        margin_weight = np.where(batch.shown, np.float32(s.margin_weight * trust), np.float32(0))
        losses = losses + tensor(margin_weight) * margin
    return (tensor(batch.weights) * losses).mean(), errors.numpy(force=True)[0]


class DQfD(EnvLearner):
    """Call `demonstrate` before `train`, unless a checkpoint already holds the demonstrations."""

    def __init__(
        self, network: PolicyNetwork, env: VectorEnv, settings: QLearning, seed: int
    ) -> None:
        super().__init__(network, env, settings, seed)
        self.settings = settings
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        episodes, state_size = env.states.shape
        self.replay = Replay(settings.replay, episodes, state_size, env.legal.shape[1])

    def demonstrate(self, expert: Expert) -> None:
        """Let the expert play, and keep its transitions for good."""
        while self.progress.shown < self.settings.demonstrations:
            allowed, chosen = expert()
            self._play(chosen, allowed)
            self.progress.shown += self.settings.episodes
        self.replay.protect()

    def train(self) -> Iterator[Progress]:
        s = self.settings
        progress = self.progress
        while progress.updates < s.pretrain:
            self._learn(min(s.round_updates, s.pretrain - progress.updates))
            if progress.updates == s.pretrain:
                self._copy_target()
            yield progress

        while progress.frames < s.steps:
            round_end = min(progress.frames + s.round_frames, s.steps)
            while progress.frames < round_end:
                self._play(self._explore())
                progress.frames += s.episodes
            self._learn(s.round_updates)
            yield progress

    def _explore(self) -> Array:
        s = self.settings
        states = self.env.states
        legal = self.env.legal
        share = min(1.0, self.progress.frames / s.epsilon_frames)
        exploring = self.rng.random(len(states)) < s.epsilon + share * (s.final_epsilon - s.epsilon)
        actions = greedy(self.network, states, legal)
        actions[exploring] = draw(self.rng, legal[exploring])
        return actions

    def _play(self, actions: Array, allowed: Array | None = None) -> None:
        env = self.env
        before = env.states.copy(), env.legal.copy()
        rewards, ended = env.step(actions)
        rewards = rewards * self.settings.reward_scale
        after = (env.states, env.legal)
        self.replay.add(before, actions, rewards, ended, after, allowed)

    def _learn(self, updates: int) -> None:
        s = self.settings
        progress = self.progress
        played = min(1.0, progress.frames / s.steps)
        rate = max(s.rate_floor, s.learning_rate * s.decay ** (progress.frames // s.decay_frames))
        correction = s.correction + (1 - s.correction) * played
        trust = max(0.0, 1 - progress.frames / s.trust_frames) if s.trust_frames else 1.0
        for _ in range(updates):
            sample = self.replay.sample(self.rng, s.batch, s.n_step, s.gamma, correction)
            value, errors = loss(self.network, self.target, sample, s, trust)
            self.optimise(value, rate)
            self.replay.prioritise(
                sample, errors, s.priority_exponent, s.demonstration_bonus * trust
            )
        progress.rounds += 1
        all_updates = s.pretrain + s.steps / s.round_frames * s.round_updates
        progress.share = 1.0 if played == 1 else min(progress.updates / all_updates, 0.999)
        if progress.rounds % math.ceil(s.target_frames / s.round_frames) == 0:
            self._copy_target()

    def _copy_target(self) -> None:
        self.target.load_state_dict(self.network.state_dict())

    def state(self) -> dict[str, Tensor | Array]:
        target = {f"target.{name}": part for name, part in self.target.state_dict().items()}
        return {**super().state(), **target, **self.replay.state()}
