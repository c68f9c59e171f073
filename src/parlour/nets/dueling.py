"""A dueling Q-network."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn


class DuelingQ(nn.Module):
    def __init__(self, state_size: int, hidden: Sequence[int], actions: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise([state_size, *hidden]))
        self.head = nn.Linear(hidden[-1], 1 + actions)  # the value, then the advantages

    def forward(self, states: Tensor) -> Tensor:
        for layer in self.layers:
            states = layer(states).relu_()
        value, advantage = self.head(states).split([1, self.head.out_features - 1], dim=1)
        return advantage + (value - advantage.mean(dim=1, keepdim=True))

    @torch.no_grad()
    def best(self, states: Tensor, legal: Tensor) -> Tensor:
        """The legal action with the highest value in each state."""
        return torch.where(legal, self(states), -torch.inf).argmax(dim=1)
