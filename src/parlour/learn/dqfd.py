"""Deep Q-learning from demonstrations (Hester et al. 2018). Without demonstrations it is DQN.

Departures from the paper:
1. Every maximum over actions runs over the legal ones only.
2. The margin spares a set of allowed actions, of which a single action is the plain case.
3. L2 is Adam's weight decay.
4. Many episodes are played at once, in rounds of frames and then updates.
5. Trust in the expert can fade, so that a weak one is overtaken: the margin loss, the priority
   bonus and the demonstrations' n-step loss fade with it.
"""

import copy
import math
from collections.abc import Iterator

import torch
from torch import Tensor

from parlour.compiled import Array
from parlour.nets.chooser import Chooser

from .learner import Learner, Progress, draw, greedy
from .practice import Expert, Practice
from .replay import Replay, Sample
from .settings import QLearning


def loss(
    online: Chooser, target: Chooser, batch: Sample, s: QLearning, trust: float
) -> tuple[Tensor, Tensor]:
    """The loss, and each transition's 1-step error."""
    with torch.no_grad():
        best = online.best(batch.later_states, batch.later_legal)
        bootstrap = target.q(batch.later_states).gather(1, best[:, None])[:, 0]
        later_values = torch.zeros_like(batch.returns).masked_scatter_(
            batch.discounts > 0, bootstrap
        )
        targets = batch.returns + batch.discounts * later_values

    q = online.q(batch.states)
    taken = q.gather(1, batch.actions[:, None])[:, 0]
    one_step, n_step = targets - taken
    # An n-step return is that of whoever played, so the expert's counts as far as it is trusted.
    losses = (
        one_step.square() + s.n_step_weight * torch.where(batch.shown, trust, 1) * n_step.square()
    )
    if margin_weight := s.margin_weight * trust:
        handicap = torch.where(batch.legal, s.margin * ~batch.allowed, -torch.inf)
        losses = losses + margin_weight * batch.shown * ((q + handicap).max(dim=1).values - taken)
    return (batch.weights * losses).mean(), one_step.detach()


class DQfD(Learner):
    def __init__(
        self, network: Chooser, practice: Practice, expert: Expert, settings: QLearning, seed: int
    ) -> None:
        super().__init__(network, settings, seed)
        self.network, self.practice, self.expert, self.settings = (
            network,
            practice,
            expert,
            settings,
        )
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        episodes, state_size = practice.states.shape
        self.replay = Replay(settings.replay, episodes, state_size, practice.legal.shape[1])

    def train(self) -> Iterator[Progress]:
        s, progress = self.settings, self.progress
        if progress.rounds == 0:
            while progress.shown < s.demonstrations:
                allowed, chosen = self.expert()
                self._play(chosen, allowed)
                progress.shown += s.episodes
            self.replay.protect()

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
        s, states, legal = self.settings, self.practice.states, self.practice.legal
        share = min(1.0, self.progress.frames / s.epsilon_frames)
        exploring = self.rng.random(len(states)) < s.epsilon + share * (s.final_epsilon - s.epsilon)
        actions = greedy(self.network, states, legal)
        actions[exploring] = draw(self.rng, legal[exploring])
        return actions

    def _play(self, actions: Array, allowed: Array | None = None) -> None:
        practice = self.practice
        before = practice.states.copy(), practice.legal.copy()
        rewards, ended = practice.step(actions)
        rewards, after = rewards * self.settings.reward_scale, (practice.states, practice.legal)
        self.replay.add(before, actions, rewards, ended, after, allowed)

    def _learn(self, updates: int) -> None:
        s, progress = self.settings, self.progress
        played = min(1.0, progress.frames / s.steps)
        rate = max(s.rate_floor, s.learning_rate * s.decay ** (progress.frames // s.decay_frames))
        correction = s.correction + (1 - s.correction) * played
        trust = max(0.0, 1 - progress.frames / s.trust_frames) if s.trust_frames else 1.0
        trust *= s.demonstrations > 0
        for _ in range(updates):
            sample = self.replay.sample(self.rng, s.batch, s.n_step, s.gamma, correction)
            batch = Sample(*map(torch.from_numpy, sample))
            value, errors = loss(self.network, self.target, batch, s, trust)
            self.descend(value, rate)
            self.replay.prioritise(
                sample, errors.numpy(), s.priority_exponent, s.demonstration_bonus * trust
            )
        progress.rounds += 1
        all_updates = s.pretrain + s.steps / s.round_frames * s.round_updates
        progress.share = 1.0 if played == 1 else min(progress.updates / all_updates, 0.999)
        if progress.rounds % math.ceil(s.target_frames / s.round_frames) == 0:
            self._copy_target()

    def _copy_target(self) -> None:
        self.target.load_state_dict(self.network.state_dict())

    def arrays(self) -> dict[str, Array]:
        target = {f"target.{name}": part.numpy() for name, part in self.target.state_dict().items()}
        replay = {f"replay.{name}": part for name, part in self.replay.arrays().items()}
        return super().arrays() | target | replay | self.practice.arrays()
