"""Decoders that follow one path: the likeliest token at each step, or a drawn one."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.nets.device import sent

from .choosing import best, gumbel
from .search import Found, Search
from .stepper import Hypothesis, Stepper, is_end


def greedy(stepper: Stepper, search: Search) -> Found:
    return follow(stepper, search, lambda log_probs, live: best(log_probs, 1)[1])


def sample(stepper: Stepper, search: Search) -> Found:
    s = search.settings

    def choose(log_probs: Tensor, live: Array) -> Tensor:
        logits = log_probs / s.temperature
        if not s.top_k and s.top_p == 1:
            return draw(logits, search, live)
        logits, tokens = best(logits, s.top_k or logits.shape[1])
        shares = logits.softmax(-1)
        logits = logits.masked_fill(shares.cumsum(-1) - shares >= s.top_p, -torch.inf)
        return tokens.gather(1, draw(logits, search, live))

    return follow(stepper, search, choose)


def draw(logits: Tensor, search: Search, live: Array) -> Tensor:
    """A column for each of these inputs, from its own random stream."""
    starts = sent(search.streams.starts(live, 1)[:, 0], logits.device)
    return best(logits + gumbel(starts, logits.shape[1]), 1)[1]


def follow(stepper: Stepper, search: Search, choose: Callable[[Tensor, Array], Tensor]) -> Found:
    """`choose` gives [inputs, 1] tokens, from their log-probabilities and the inputs' numbers."""
    limits, count, longest = search.limits, len(search.limits), search.limits.max()
    said, gains = np.zeros((count, longest), np.int64), np.zeros((count, longest))
    live, tokens, unread = np.arange(count), stepper.first[:, None], []
    for length in range(1, longest + 1):
        log_probs = stepper.step(tokens)[:, 0]
        tokens = choose(log_probs, live)
        unread.append((tokens, log_probs.gather(1, tokens)))
        if len(unread) < search.stride and length < longest:
            continue
        new, new_gains = (np.hstack([step[n].numpy(force=True) for step in unread]) for n in (0, 1))
        steps, unread = slice(length - len(unread), length), []
        said[live, steps], gains[live, steps] = new, new_gains
        goes_on = ~(is_end(stepper, new) | (new_gains == -np.inf)).any(1) & (length < limits[live])
        if not goes_on.any():
            break
        if not goes_on.all():
            kept = sent(goes_on.nonzero()[0], tokens.device)
            stepper.reorder(kept, kept.new_zeros(len(kept), 1))
            live, tokens = live[goes_on], tokens[kept]

    # What a row said after its end, its limit or a step with every token banned does not count.
    is_cut = (gains == -np.inf) | (np.arange(longest) >= limits[:, None])
    lengths = ((is_cut | is_end(stepper, said)).cumsum(1) == 0).sum(1)
    at_stop = np.arange(longest) == lengths[:, None]
    ended = (at_stop & ~is_cut).any(1)
    totals = np.where(np.arange(longest) < (lengths + ended)[:, None], gains, 0).cumsum(1)[:, -1]
    outcomes = zip(said.tolist(), lengths.tolist(), totals.tolist(), ended.tolist(), strict=True)
    return [[Hypothesis(row[:length], total, end, total)] for row, length, total, end in outcomes]
