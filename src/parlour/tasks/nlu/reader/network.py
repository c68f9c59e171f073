"""The reader's network: a BiLSTM over the encoder's word vectors, which scores each token by slot.

It is a fortieth of the encoder's own work, which is what lets a tool environment read every reply.
Shapes: B sentences, T tokens, S slots.
"""

import warnings
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from parlour.nlu.replies.features import PAIRS, SHAPES, TRAITS
from parlour.nlu.replies.labels import Move, Role, SlotMove

WIDTH = 96
PAIRED = 64
NEARNESS = (0.5, 0.85)  # how much of a slot's name is still felt one token further on
IMPOSSIBLE = -1e4
_CELL = PAIRS.index("cell")
_NAME = PAIRS.index("word of the name")
_POINTERS = len(PAIRS) - _NAME + 2
_RARE = -4.0  # the logit that a move starts at


class ReaderLogits(NamedTuple):
    """The network's outputs."""

    owners: Tensor  # [B, T, S + 1]: whose value a token is; the last is nobody's
    roles: Tensor  # [B, T, Role]
    moves: Tensor  # [B, Move]
    slot_moves: Tensor  # [B, S, SlotMove]


class ReaderNetwork(nn.Module):
    """Reads the inputs of `SentenceEncoder`, stacked and padded with zeros."""

    def __init__(self, vector_size: int) -> None:
        super().__init__()
        self.gain = vector_size**0.5  # the vectors have length one
        self.word = nn.Linear(vector_size, WIDTH)
        self.name = nn.Linear(vector_size, PAIRED)
        self.cells = nn.Linear(vector_size, PAIRED)
        self.traits = nn.Linear(len(TRAITS), PAIRED)
        self.slot = nn.Linear(PAIRED, 3 * PAIRED)
        self.cue = nn.Linear(WIDTH, PAIRED)
        self.evidence = nn.Linear(len(SHAPES) + len(PAIRS) + PAIRED, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, 2, batch_first=True, bidirectional=True)
        self.token = nn.Linear(2 * WIDTH, PAIRED)
        self.pair = nn.Linear(len(PAIRS) + 1 + _POINTERS * (1 + 2 * len(NEARNESS)), PAIRED)
        self.by_slot = nn.Linear(PAIRED, 1 + len(SlotMove))
        self.by_token = nn.Sequential(
            nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1 + len(Role) + len(Move))
        )
        self.dropout = nn.Dropout(0.1)

    def forward(
        self,
        words: Tensor,
        shapes: Tensor,
        pairs: Tensor,
        names: Tensor,
        cells: Tensor,
        traits: Tensor,
    ) -> ReaderLogits:
        is_token = (shapes.sum(-1) + words.abs().sum(-1) > 0).float()
        is_slot = (traits.sum(-1) > 0).float()
        slots = self.name(names * self.gain) + self.cells(cells * self.gain / 2)
        slots = torch.relu(self.dropout(slots) + self.traits(traits * 3))
        key, gate, bias = self.slot(slots).chunk(3, -1)

        embedded = self.dropout(self.word(words * self.gain))
        held = pairs[..., _CELL] @ slots  # what kind of column has this token as a cell
        evidence = self.evidence(torch.cat([shapes * 3, pairs.amax(2) * 3, held], -1))
        states, _ = self.lstm((embedded + evidence) * is_token[..., None])
        states = self.dropout(states)

        # A cue is a word such as "costs", which points at a slot without naming it.
        cues = torch.sigmoid(self.cue(embedded) @ key.transpose(1, 2) / PAIRED**0.5 - 2)
        cues = (cues * is_token[..., None])[..., None]
        pointers = torch.cat([pairs[..., _NAME:], pairs[..., _CELL, None], cues], -1)
        pointers = pointers * is_slot[:, None, :, None]
        behind = pointers - pointers.amax(2, keepdim=True)  # how much better another slot fits
        paired = self.pair(
            torch.cat([pairs, cues, behind, *_nearby(pointers + behind / 2)], -1) * 3
        )
        hidden = self.token(states)[:, :, None] * (1 + gate[:, None]) + bias[:, None] + paired
        by_slot = self.by_slot(torch.relu(hidden))
        nobody, roles, moves = self.by_token(states).split([1, len(Role), len(Move)], -1)

        padding = IMPOSSIBLE * (1 - is_token)[..., None]
        owners = by_slot[..., 0] + IMPOSSIBLE * (1 - is_slot)[:, None]
        return ReaderLogits(
            owners=torch.cat([owners, nobody - _RARE], -1),
            roles=roles,
            moves=(moves + padding).amax(1) + _RARE,
            slot_moves=(by_slot[..., 1:] + padding[..., None]).amax(1) + _RARE,
        )


def _nearby(pointers: Tensor) -> list[Tensor]:
    """For each token, the pointers of those before it and of those after, fading with distance."""
    places = torch.ones_like(pointers[0, :, 0, 0]).cumsum(0)
    distances = places[:, None] - places[None]
    sums = []
    for rate in NEARNESS:
        weights = (distances > 0).float() * rate ** (distances - 1).clamp(0, 60) * (1.5 - rate)
        for side in (weights, weights.transpose(0, 1)):
            sums.append((side @ pointers.flatten(2)).reshape_as(pointers))
    return sums


def export(network: ReaderNetwork, inputs: dict[str, Tensor], path: Path) -> None:
    """Write the graph with its weights. `inputs` are those of any one sentence."""
    axes = {name: [1, 2] if name == "pairs" else [1] for name in inputs}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=list(ReaderLogits._fields),
            dynamic_axes=axes,
            opset_version=20,
            dynamo=False,
        )
