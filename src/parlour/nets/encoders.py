"""Encoders of the three kinds of source: tokens, frames, and one fixed vector."""

from typing import Literal

import torch
from torch import Tensor, nn

from .decoder import Encoded
from .layers import LSTM, SteadyDropout

Direction = Literal["backward", "both"]


class TokenEncoder(nn.Module):
    """Sources are [inputs, places, facets]: a place's embedding is the sum of its facets'."""

    def __init__(self, embedding: nn.Embedding, direction: Direction, dropout: float) -> None:
        super().__init__()
        self.embedding, self.dropout = embedding, SteadyDropout(dropout)
        ways = ["forward", "backward"] if direction == "both" else [direction]
        width = embedding.embedding_dim
        # Two LSTMs, as a bidirectional one needs packed input, which is slow on a CPU.
        self.readers = nn.ModuleList(LSTM(width, width // len(ways)) for _ in ways)
        self.ways = ways

    def forward(self, sources: Tensor, lengths: Tensor) -> Encoded:
        embedded = self.dropout(self.embedding(sources).sum(2))
        last = lengths - 1
        places = torch.arange(sources.shape[1], device=sources.device)
        mirror = (last[:, None] - places) % len(places)
        states, finals = [], []
        for way, reader in zip(self.ways, self.readers, strict=True):
            read = reader(embedded if way == "forward" else _at(embedded, mirror))[0]
            finals.append(_at(read, last[:, None])[:, 0])
            states.append(read if way == "forward" else _at(read, mirror))
        return Encoded(torch.cat(finals, -1), self.dropout(torch.cat(states, -1)), lengths)


def _at(steps: Tensor, places: Tensor) -> Tensor:
    return steps.gather(1, places[..., None].expand(-1, -1, steps.shape[2]))


class FrameEncoder(nn.Module):
    """Sources are [inputs, frames, features]. Each frame is seen with `context` on either side."""

    def __init__(self, features: int, width: int, context: int) -> None:
        super().__init__()
        self.window = nn.Conv1d(features, width, 2 * context + 1, padding=context)

    def forward(self, sources: Tensor, lengths: Tensor) -> Encoded:
        return Encoded(None, self.window(sources.mT).mT.relu().contiguous(), lengths)


class VectorEncoder(nn.Module):
    """Sources are [inputs, 1, features]."""

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(features, elementwise_affine=False),
            nn.Linear(features, width),
            nn.ReLU(),
            SteadyDropout(dropout),
        )

    def forward(self, sources: Tensor, lengths: Tensor) -> Encoded:
        states = self.layers(sources)
        return Encoded(states[:, 0], states, lengths)
