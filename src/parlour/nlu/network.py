"""Convolutions over a turn's tokens, which score each move of each reading, and each remark."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from parlour.arrays import Array

from .moves import Move

WIDTH = 80
WINDOWS = ((-2, -1, 0, 1, 2), (-2, -1, 0, 1, 2), (-6, -3, 0, 3, 6))


class Coding(NamedTuple):
    """One turn, or many end to end. A bag is its features' numbers in a row, and their count."""

    tokens: Array  # [turns]: how many each has
    token_features: Array
    token_sizes: Array
    mentions: Array  # [turns]
    spans: Array  # [mentions, 2]: its first and last token within its turn
    readings: Array  # [mentions]
    reading_features: Array
    reading_sizes: Array

    @classmethod
    def together(cls, codings: Sequence["Coding"]) -> "Coding":
        return (
            codings[0]
            if len(codings) == 1
            else cls(*map(np.concatenate, zip(*codings, strict=True)))
        )


def bags(rows: Sequence[Sequence[str]], numbers: Mapping[str, int]) -> tuple[Array, Array]:
    """A feature that training never met counts as feature 0."""
    features = np.array([numbers.get(name, 0) for name in chain.from_iterable(rows)], np.int64)
    return features, np.array([*map(len, rows)], np.int64)


def _owners(counts: Array) -> Tensor:
    return torch.from_numpy(np.repeat(np.arange(len(counts)), counts))


class Network(nn.Module):
    def __init__(self, features: int, remarks: int) -> None:
        super().__init__()
        self.features = nn.EmbeddingBag(features, WIDTH, mode="sum")
        nn.init.normal_(self.features.weight, std=0.2)
        self.layers = nn.ModuleList(nn.Linear(len(window) * WIDTH, WIDTH) for window in WINDOWS)
        self.of_mention, self.of_remark = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.moves = nn.Sequential(
            nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(Move))
        )
        self.remarks = nn.Linear(WIDTH, remarks)

    def _summed(self, features: Array, sizes: Array) -> Tensor:
        return self.features(torch.from_numpy(features), torch.from_numpy(sizes.cumsum() - sizes))

    def forward(self, coding: Coding) -> tuple[Tensor, Tensor]:
        """Logits: [readings, moves], against 0 for meaning nothing; and [turns, remarks]."""
        states, turn_of = (
            self._summed(coding.token_features, coding.token_sizes),
            _owners(coding.tokens),
        )
        firsts = coding.tokens.cumsum() - coding.tokens
        # With a gap after each turn, no window reaches into another.
        gap = max(map(max, WINDOWS))
        places = np.arange(len(states)) + gap * (1 + turn_of.numpy())
        token_at = np.full(places[-1] + gap + 1, len(states))
        token_at[places] = np.arange(len(states))
        for layer, window in zip(self.layers, WINDOWS, strict=True):
            seen = torch.from_numpy(token_at[places[:, None] + window])
            around = nn.functional.embedding(seen, nn.functional.pad(states, (0, 0, 0, 1)))
            states = states + layer(around.flatten(1)).relu()
        whole = torch.segment_reduce(
            self.of_remark(states), "max", lengths=torch.from_numpy(coding.tokens)
        )
        whole = whole.relu()

        in_turn = _owners(coding.mentions)
        ends = nn.functional.embedding(
            torch.from_numpy(coding.spans + firsts[in_turn.numpy(), None]), states
        )
        mentions = self.of_mention(torch.cat([ends.flatten(1), whole.index_select(0, in_turn)], 1))
        readings = self._summed(coding.reading_features, coding.reading_sizes)
        return self.moves(
            readings + mentions.index_select(0, _owners(coding.readings))
        ), self.remarks(whole)
