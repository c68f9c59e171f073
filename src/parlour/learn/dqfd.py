"""Deep Q-learning from demonstrations (Hester et al. 2018). Without demonstrations it is DQN.

Departures from the paper:
1. Every maximum over actions runs over the legal ones only.
2. The margin spares a set of allowed actions, of which a single action is the plain case.
3. L2 is Adam's weight decay.
4. Many episodes are played at once, in rounds of frames and then updates.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from parlour.compiled import Array
from parlour.errors import InputError
from parlour.nets.dueling import DuelingQ

from .practice import Expert, Practice
from .replay import Replay, Sample
from .settings import QLearning


def loss(online: DuelingQ, target: DuelingQ, batch: Sample, s: QLearning) -> tuple[Tensor, Tensor]:
    """The loss, and each transition's 1-step error."""
    with torch.no_grad():
        later = batch.later_states.flatten(0, 1)
        best = online.best(later, batch.later_legal.flatten(0, 1))
        bootstrap = target(later).gather(1, best[:, None]).view(2, -1)
        targets = batch.returns + batch.discounts * bootstrap

    q = online(batch.states)
    taken = q.gather(1, batch.actions[:, None])[:, 0]
    one_step, n_step = targets - taken
    losses = one_step.square() + s.n_step_weight * n_step.square()
    if s.demonstrations:
        handicap = torch.where(batch.legal, s.margin * ~batch.allowed, -torch.inf)
        losses = losses + s.margin_weight * batch.shown * ((q + handicap).max(dim=1).values - taken)
    return (batch.weights * losses).mean(), one_step.detach()


def greedy(network: DuelingQ, states: Array, legal: Array) -> Array:
    return network.best(torch.from_numpy(states).float(), torch.from_numpy(legal)).numpy()


def random_legal(rng: np.random.Generator, legal: Array) -> Array:
    return (rng.random(legal.shape, np.float32) + legal).argmax(axis=1)


@dataclass
class Progress:
    frames: int = 0
    updates: int = 0
    rounds: int = 0
    loss: float = 0.0  # the last round's mean


class Learner:
    def __init__(self, practice: Practice, expert: Expert, settings: QLearning, seed: int) -> None:
        self.practice, self.expert, self.settings = practice, expert, settings
        (episodes, state_size), actions = practice.states.shape, practice.legal.shape[1]
        self.rng = np.random.default_rng(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.online = DuelingQ(state_size, settings.hidden, actions)
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        self.optimiser = torch.optim.Adam(
            self.online.parameters(), weight_decay=settings.l2, fused=True
        )
        self.replay = Replay(settings.replay, episodes, state_size, actions)
        self.progress = Progress()

    def train(self) -> Iterator[Progress]:
        """Yields after each round, where `snapshot` catches all there is to continue from."""
        s, progress = self.settings, self.progress
        while len(self.replay) < s.demonstrations:
            allowed, chosen = self.expert.advise()
            self._play(chosen, allowed)
        if progress.rounds == 0:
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
        actions = greedy(self.online, states, legal)
        actions[exploring] = random_legal(self.rng, legal[exploring])
        return actions

    def _play(self, actions: Array, allowed: Array | None = None) -> None:
        practice = self.practice
        before = practice.states.copy(), practice.legal.copy()
        rewards, ended = practice.step(actions)
        rewards, after = rewards * self.settings.reward_scale, (practice.states, practice.legal)
        self.replay.add(before, actions, rewards, ended, after, allowed)

    def _learn(self, updates: int) -> None:
        s, progress = self.settings, self.progress
        rate = s.learning_rate * s.decay ** (progress.frames // s.decay_frames)
        self.optimiser.param_groups[0]["lr"] = max(rate, s.rate_floor)
        correction = s.correction + (1 - s.correction) * min(1.0, progress.frames / s.steps)
        total = 0.0
        for _ in range(updates):
            sample = self.replay.sample(self.rng, s.batch, s.n_step, s.gamma, correction)
            value, errors = loss(
                self.online, self.target, Sample(*map(torch.from_numpy, sample)), s
            )
            total += value.item()
            if not math.isfinite(total):
                raise InputError("training diverged; lower --learning-rate or --reward-scale")
            self.optimiser.zero_grad()
            value.backward()
            self.optimiser.step()
            self.replay.prioritise(
                sample, errors.numpy(), s.priority_exponent, s.demonstration_bonus
            )
        progress.updates += updates
        progress.rounds += 1
        progress.loss = total / updates
        if progress.rounds % math.ceil(s.target_frames / s.round_frames) == 0:
            self._copy_target()

    def _copy_target(self) -> None:
        self.target.load_state_dict(self.online.state_dict())

    def snapshot(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """Arrays that share the learner's memory, and the plain values."""
        tensors = {f"online.{name}": part for name, part in self.online.state_dict().items()}
        tensors |= {f"target.{name}": part for name, part in self.target.state_dict().items()}
        for name, parameter in self.online.named_parameters():
            moments = self.optimiser.state[parameter]
            if not moments:  # Adam makes these at its first step; `restore` needs them sooner
                moments["step"] = torch.zeros(())
                moments |= {m: torch.zeros_like(parameter) for m in ("exp_avg", "exp_avg_sq")}
            tensors |= {f"adam.{name}.{kind}": moment for kind, moment in moments.items()}
        arrays = {name: tensor.numpy() for name, tensor in tensors.items()}
        arrays |= {f"replay.{name}": part for name, part in self.replay.arrays().items()}
        arrays |= {f"practice.{name}": part for name, part in self.practice.arrays().items()}
        return arrays, {"progress": asdict(self.progress), "rng": self.rng.bit_generator.state}

    def restore(self, arrays: dict[str, Array], values: dict[str, Any]) -> None:
        for name, array in self.snapshot()[0].items():
            array[...] = arrays[name]
        self.progress = Progress(**values["progress"])
        self.rng.bit_generator.state = values["rng"]
