"""Decoders that follow one path: the likeliest token at each step, or a drawn one."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from parlour.compiled import Array

from .choosing import Streams, best, gumbel
from .settings import Decoding
from .stepper import Hypothesis, Stepper


def greedy(stepper: Stepper, limits: Array) -> list[Hypothesis]:
    return _follow(stepper, limits, lambda log_probs, live: best(log_probs, 1)[1])


def sample(stepper: Stepper, limits: Array, s: Decoding, streams: Streams) -> list[Hypothesis]:
    def draw(log_probs: Tensor, live: Array) -> Tensor:
        logits, tokens = log_probs / s.temperature, None
        if s.top_k or s.top_p < 1:
            logits, tokens = best(logits, s.top_k or logits.shape[1])
            shares = logits.softmax(-1)
            logits = logits.masked_fill(shares.cumsum(-1) - shares >= s.top_p, -torch.inf)
        chosen = best(logits + gumbel(streams.starts(live, 1)[:, 0], logits.shape[1]), 1)[1]
        return chosen if tokens is None else tokens.gather(1, chosen)

    return _follow(stepper, limits, draw)


def _follow(
    stepper: Stepper, limits: Array, choose: Callable[[Tensor, Array], Tensor]
) -> list[Hypothesis]:
    count = len(limits)
    said, lengths = np.zeros((count, limits.max()), np.int64), np.zeros(count, np.int64)
    totals, ended = np.zeros(count), np.zeros(count, bool)
    live, tokens = np.arange(count), stepper.first[:, None]
    for step in range(limits.max()):
        log_probs = stepper.step(tokens)[:, 0]
        tokens = choose(log_probs, live)
        chosen, gain = tokens.numpy()[:, 0], log_probs.gather(1, tokens).numpy()[:, 0]
        possible = gain > -np.inf
        ended[live] = possible & is_end(stepper, chosen)
        totals[live] += np.where(possible, gain, 0)
        goes_on = possible & ~ended[live]
        said[live, step], lengths[live] = chosen, step + goes_on
        if not (goes_on := goes_on & (step + 1 < limits[live])).all():
            if not goes_on.any():
                break
            kept = torch.from_numpy(goes_on.nonzero()[0])
            stepper.reorder(kept, torch.zeros(len(kept), 1, dtype=torch.long))
            live, tokens = live[goes_on], tokens[kept]
    return [
        Hypothesis(row[:length].tolist(), total, has_ended, total)
        for row, length, total, has_ended in zip(
            said, lengths, totals.tolist(), ended.tolist(), strict=True
        )
    ]


def is_end(stepper: Stepper, tokens: Array) -> Array:
    return (tokens[..., None] == stepper.ends).any(-1)
