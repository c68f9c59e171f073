"""Beam search, over all inputs and beams at once.

Each step keeps the `beam` likeliest continuations. Those that end are set aside, scored by
log-probability / length ** `length_power`, where the length counts the end token.
"""

from bisect import insort
from typing import NamedTuple

import numpy as np
import torch

from parlour.compiled import Array

from .choosing import best
from .sampling import is_end
from .settings import Decoding
from .stepper import Hypothesis, Stepper


class Finish(NamedTuple):
    """Sorts best first."""

    cost: float
    length: int
    slot: int
    log_probability: float
    ended: bool


def beam_search(stepper: Stepper, limits: Array, s: Decoding) -> list[list[Hypothesis]]:
    """Up to `n_best` hypotheses for each input, best first."""
    count = len(limits)
    # What each slot said at each step, and which slot of the step before it continued.
    said, came_from = np.zeros((2, limits.max(), count, s.beam), np.int32)
    finished: list[list[Finish]] = [[] for _ in range(count)]
    to_beat, finishes = np.full(count, -np.inf), np.zeros(count, np.int64)

    def set_aside(index: int, length: int, slot: int, total: float, ended: bool) -> None:
        cost = -total / max(1, length) ** s.length_power
        insort(finished[index], Finish(cost, length, slot, total, ended))
        finishes[index] += 1
        if finishes[index] >= s.n_best:
            to_beat[index] = -finished[index][s.n_best - 1].cost

    live, tokens, totals = np.arange(count), stepper.first[:, None], np.zeros((count, 1), "f")
    # Until something stops there is nothing to set aside, and a small model's step costs less.
    quiet_until, every_input = limits.min(), torch.arange(count)
    for length in range(1, limits.max() + 1):
        log_probs = stepper.step(tokens)
        candidates = (log_probs + torch.from_numpy(totals)[..., None]).flatten(1)
        before, (totals, chosen) = totals, (part.numpy() for part in best(candidates, s.beam))
        parents, words = np.divmod(chosen, log_probs.shape[2])
        slots = words.shape[1]
        said[length - 1, live, :slots], came_from[length - 1, live, :slots] = words, parents

        ends = is_end(stepper, words)
        if length < quiet_until and totals[:, 0].min() > -np.inf and not ends.any():
            tokens = torch.from_numpy(words)
            stepper.reorder(every_input, torch.from_numpy(parents))
            continue
        quiet_until = 0
        for row in (totals[:, 0] == -np.inf).nonzero()[0]:
            if not finished[live[row]]:  # every token was banned
                set_aside(live[row], length - 1, before[row].argmax(), before[row].max(), False)
        stops = (ends | (length == limits[live, None])) & (totals > -np.inf)
        for row, slot in zip(*stops.nonzero(), strict=True):
            set_aside(live[row], length, slot, totals[row, slot], ends[row, slot])
        totals[stops] = -np.inf

        # Until a beam's worth has ended, a live one may hope to reach its limit at no more cost.
        hoped_length = np.where(finishes[live] < s.beam, limits[live], length)
        kept = (totals.max(1) / hoped_length**s.length_power > to_beat[live]).nonzero()[0]
        if not len(kept):
            break
        live, totals, tokens = live[kept], totals[kept], torch.from_numpy(words[kept])
        stepper.reorder(torch.from_numpy(kept), torch.from_numpy(parents[kept]))
    return [
        [_traced(finish, said[:, index], came_from[:, index]) for finish in found[: s.n_best]]
        for index, found in enumerate(finished)
    ]


def _traced(finish: Finish, said: Array, came_from: Array) -> Hypothesis:
    tokens, slot = [], finish.slot
    for step in reversed(range(finish.length)):
        tokens.append(said.item(step, slot))
        slot = came_from.item(step, slot)
    ended, total = bool(finish.ended), float(finish.log_probability)
    return Hypothesis(tokens[ended:][::-1], total, ended, -float(finish.cost))
