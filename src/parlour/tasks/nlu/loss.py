"""Batches of encoded turns, and the loss on them."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parlour.arrays import Array

from .network import IMPOSSIBLE, Logits
from .targets import IGNORED

_IGNORED_IF_PADDED = ("slots", "accept", "operators", "tags", "links")
TOKEN_WEIGHT = 0.4  # a value has several tokens, and should count about once


def stacked(rows: Sequence[Mapping[str, Array]]) -> dict[str, Tensor]:
    """Stack the inputs, or the targets, of some turns, padding each axis to the longest."""
    batch = {}
    for name in rows[0]:
        arrays = [row[name] for row in rows]
        shape = np.max([array.shape for array in arrays], axis=0)
        padding = IGNORED if name in _IGNORED_IF_PADDED else 0
        padded = np.full((len(rows), *shape), padding, arrays[0].dtype)
        for number, array in enumerate(arrays):
            padded[number][tuple(map(slice, array.shape))] = array
        batch[name] = torch.from_numpy(padded)
    return batch


def losses(logits: Logits, targets: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Each head's negative log likelihood, summed over a turn and averaged over the batch."""
    domains = targets["domains"]
    domains[:, 0] = 0
    summed = {
        "turn": _binary(logits.turn, targets["turn"]),
        "slots": _binary(logits.slots, targets["slots"]),
        "domains": -(logits.domains * domains).sum(),
        "accept": _acceptance(logits.accept, targets["accept"], targets["rivals"]),
        "operators": _categorical(logits.operators, targets["operators"]),
        "tags": TOKEN_WEIGHT * _categorical(logits.tags, targets["tags"]),
        "links": TOKEN_WEIGHT * _categorical(logits.links, targets["links"]),
    }
    return {name: loss / len(domains) for name, loss in summed.items()}


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    known = targets != IGNORED
    return functional.binary_cross_entropy_with_logits(
        logits[known], targets[known], reduction="sum"
    )


def _categorical(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(
        logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORED, reduction="sum"
    )


def _acceptance(scores: Tensor, targets: Tensor, rivals: Tensor) -> Tensor:
    """Rival readings of some words share one softmax, with "none of them" at a score of zero."""
    right = (targets == 1).float()
    among_rivals = scores[:, None] + IMPOSSIBLE * (1 - rivals)
    everything = functional.softplus(among_rivals.logsumexp(-1))
    meant = (among_rivals + IMPOSSIBLE * (1 - right[:, None])).logsumexp(-1)
    right_rivals = (rivals * right[:, None]).sum(-1)
    chosen = (everything - meant) / right_rivals.clamp(min=1)
    unmeant = (targets == 0) & (right_rivals == 0)
    return chosen[targets == 1].sum() + functional.softplus(scores[unmeant]).sum()
