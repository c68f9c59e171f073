"""Decoders that follow one path: the likeliest token at each step, or a drawn one."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.nets.device import to_device

from .choosing import best, gumbel
from .search import Found, Search
from .stepper import Hypothesis, Stepper, is_end


def greedy(stepper: Stepper, search: Search) -> Found:
    """Take the likeliest token at each step."""
    return follow(stepper, search, lambda log_probs, live: best(log_probs, 1)[1])


def sample(stepper: Stepper, search: Search) -> Found:
    """Draw each token, at a temperature, from those that top-k and top-p leave."""
    settings = search.settings

    def choose(log_probs: Tensor, live: Array) -> Tensor:
        logits = log_probs / settings.temperature
        if not settings.top_k and settings.top_p == 1:
            return draw(logits, search, live)
        logits, tokens = best(logits, settings.top_k or logits.shape[1])
        probs = logits.softmax(-1)
        logits = logits.masked_fill(probs.cumsum(-1) - probs >= settings.top_p, -torch.inf)
        return tokens.gather(1, draw(logits, search, live))

    return follow(stepper, search, choose)


def draw(logits: Tensor, search: Search, live: Array) -> Tensor:
    """Draw a column of the logits for each of these inputs, from its own random stream."""
    starts = to_device(search.streams.starts(live, 1)[:, 0], logits.device)
    return best(logits + gumbel(starts, logits.shape[1]), 1)[1]


def follow(stepper: Stepper, search: Search, choose: Callable[[Tensor, Array], Tensor]) -> Found:
    """Decode one sequence for each input.

    `choose` is given the log-probabilities and indices of the inputs that have not ended, and
    returns their next tokens: [inputs, 1].
    """
    limits = search.limits
    longest = limits.max()
    sequences = np.zeros((len(limits), longest), np.int64)
    gains = np.zeros(sequences.shape)  # each token's log-probability
    live = np.arange(len(limits))
    tokens = stepper.first[:, None]
    unread = []  # steps that are still on the device
    for length in range(1, longest + 1):
        log_probs = stepper.step(tokens)[:, 0]
        tokens = choose(log_probs, live)
        unread.append((tokens, log_probs.gather(1, tokens)))
        if len(unread) < search.stride and length < longest:
            continue
        new_tokens = np.hstack([chosen.numpy(force=True) for chosen, _ in unread])
        new_gains = np.hstack([gain.numpy(force=True) for _, gain in unread])
        steps = slice(length - len(unread), length)
        sequences[live, steps] = new_tokens
        gains[live, steps] = new_gains
        unread.clear()
        has_stopped = (is_end(stepper, new_tokens) | (new_gains == -np.inf)).any(1)
        goes_on = ~has_stopped & (length < limits[live])
        if not goes_on.any():
            break
        if not goes_on.all():
            kept = to_device(goes_on.nonzero()[0], tokens.device)
            stepper.reorder(kept, kept.new_zeros(len(kept), 1))
            live = live[goes_on]
            tokens = tokens[kept]
    return _hypotheses(stepper, sequences, gains, limits)


def _hypotheses(stepper: Stepper, sequences: Array, gains: Array, limits: Array) -> Found:
    """Cut each sequence at its end token, its limit, or a step where every token was banned."""
    steps = np.arange(sequences.shape[1])
    is_cut = (gains == -np.inf) | (steps >= limits[:, None])
    lengths = ((is_cut | is_end(stepper, sequences)).cumsum(1) == 0).sum(1)
    ended = ((steps == lengths[:, None]) & ~is_cut).any(1)
    is_counted = steps < (lengths + ended)[:, None]
    totals = np.where(is_counted, gains, 0).cumsum(1)[:, -1]  # in order, whatever the padding
    rows = zip(sequences.tolist(), lengths.tolist(), totals.tolist(), ended.tolist(), strict=True)
    return [[Hypothesis(row[:length], total, end, total)] for row, length, total, end in rows]
