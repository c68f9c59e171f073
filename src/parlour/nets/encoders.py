"""Encoders of the three kinds of source: tokens, frames, and one fixed vector."""

from typing import Literal

import torch
from torch import Tensor, nn

from .arithmetic import without_tf32
from .decoder import Encoded
from .layers import LSTM, LockedDropout

Direction = Literal["backward", "both"]


class TokenEncoder(nn.Module):
    """LSTMs over [inputs, places, features], where a place embeds as the sum of its features."""

    def __init__(self, embedding: nn.Embedding, direction: Direction, dropout: float) -> None:
        super().__init__()
        self.embedding = embedding
        self.dropout = LockedDropout(dropout)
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
        states = []
        finals = []
        for way, reader in zip(self.ways, self.readers, strict=True):
            outputs, _ = reader(embedded if way == "forward" else _gather(embedded, mirror))
            finals.append(_gather(outputs, last[:, None])[:, 0])
            states.append(outputs if way == "forward" else _gather(outputs, mirror))
        return Encoded(torch.cat(finals, -1), self.dropout(torch.cat(states, -1)), lengths)


def _gather(steps: Tensor, places: Tensor) -> Tensor:
    return steps.gather(1, places[..., None].expand(-1, -1, steps.shape[2]))


class FrameEncoder(nn.Module):
    """A convolution over [inputs, frames, features], with `context` frames on either side."""

    def __init__(self, features: int, width: int, context: int) -> None:
        super().__init__()
        self.window = nn.Conv1d(features, width, 2 * context + 1, padding=context)

    def forward(self, sources: Tensor, lengths: Tensor) -> Encoded:
        with without_tf32(sources.device):
            states = self.window(sources.mT).mT
        return Encoded(None, states.relu().contiguous(), lengths)


class VectorEncoder(nn.Module):
    """One layer over a fixed vector, such as an image's features: [inputs, 1, features]."""

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(features, elementwise_affine=False),
            nn.Linear(features, width),
            nn.ReLU(),
            LockedDropout(dropout),
        )

    def forward(self, sources: Tensor, lengths: Tensor) -> Encoded:
        states = self.layers(sources)
        return Encoded(states[:, 0], states, lengths)
