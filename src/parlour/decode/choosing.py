"""Picking from many tokens quickly: the best few, or at random."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array

BLOCK = 64
STARTS = 2**20  # where in the table of noise a row may begin


def best(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Return what `topk` does along the last dimension, but faster on long rows.

    The winners lie in the `count` blocks with the highest peaks, and peaks are cheap to find.
    """
    width = scores.shape[-1]
    if width < 4 * BLOCK * count:
        return scores.max(-1, keepdim=True) if count == 1 else scores.topk(min(count, width))
    if width % BLOCK:
        scores = torch.nn.functional.pad(scores, (0, -width % BLOCK), value=-torch.inf)
    blocks = scores.unflatten(-1, (-1, BLOCK)).amax(-1).topk(count).indices
    columns = (blocks[..., None] * BLOCK + torch.arange(BLOCK, device=scores.device)).flatten(-2)
    values, chosen = scores.gather(-1, columns).topk(count)
    return values, columns.gather(-1, chosen).clamp_(max=width - 1)


def gumbel(starts: Tensor, width: int) -> Tensor:
    """Return a row of Gumbel noise for each start.

    Added to logits, it makes the best k a draw of k tokens without replacement. The rows are cut
    from one long table, as fresh noise would cost more than the model's step.
    """
    return torch.embedding(_windows(width, starts.device), starts)


@cache
def _windows(width: int, device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        return _table(math.ceil(width / STARTS) + 1, device).unfold(0, width, 1)


@cache
def _table(spans: int, device: torch.device) -> Tensor:
    return torch.from_numpy(np.random.default_rng(0).gumbel(size=spans * STARTS)).float().to(device)


class Streams:
    """A random stream for each input, so that it decodes the same in any batch."""

    def __init__(self, seed: int, keys: Sequence[int]) -> None:
        self.generators = [np.random.default_rng([seed, key]) for key in keys]

    def starts(self, inputs: Array, count: int) -> Array:
        """Draw `count` starts in the table of noise for each of these inputs."""
        uniform = np.array([self.generators[index].random(count) for index in inputs])
        return (uniform * STARTS).astype(np.int64)


class OneStream(Streams):
    """One stream for all inputs. It is cheaper, and training never cuts a batch another way."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def starts(self, inputs: Array, count: int) -> Array:
        return self.rng.integers(STARTS, size=(len(inputs), count))
