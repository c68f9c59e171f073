"""The network behind every policy: a state's value and a score for each action."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from .device import device_of


class PolicyNetwork(nn.Module):
    """A multilayer perceptron with a value head and an action head.

    Given `parts`, [action, part] of 0 and 1, an action scores the sum of its parts' scores.
    What is learnt about "give the phone number" then holds for every action that includes it.
    """

    parts: Tensor | None
    layers: Any

    def __init__(
        self, state_size: int, hidden: Sequence[int], actions: int, parts: Tensor | None = None
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise([state_size, *hidden]))
        self.head = nn.Linear(hidden[-1], 1 + (actions if parts is None else parts.shape[1]))
        self.register_buffer("parts", parts, persistent=False)

    @property
    def device(self) -> torch.device:
        """Where its weights are."""
        return device_of(self)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Return [states, 1] values and [states, actions] scores."""
        for layer in self.layers:
            states = linear(states, layer.weight, layer.bias).relu_()
        outputs = linear(states, self.head.weight, self.head.bias)
        value, scores = outputs.split_with_sizes([1, outputs.shape[1] - 1], 1)
        if self.parts is not None:
            scores = scores @ self.parts.T
        return value, scores

    def q(self, states: Tensor) -> Tensor:
        """Return Q-values, reading the two heads as a dueling network."""
        value, advantage = self(states)
        return advantage + (value - advantage.mean(dim=1, keepdim=True))

    def policy(self, states: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        """Return log-probabilities and values, reading the heads as actor and critic."""
        value, logits = self(states)
        return torch.where(legal, logits, -1e9).log_softmax(dim=1), value[:, 0]
