"""Beam search, over all inputs and beams at once.

Each step keeps the `beam` likeliest continuations. Those that end are set aside, scored by
log-probability / length ** `length_power`, where the length counts the end token.
"""

from bisect import insort
from typing import NamedTuple

import numpy as np
import torch

from parlour.arrays import Array
from parlour.nets.device import sent

from .choosing import best
from .search import Found, Search
from .stepper import Hypothesis, Stepper, is_end


def beam_search(stepper: Stepper, search: Search) -> Found:
    """Up to `n_best` hypotheses for each input."""
    ledger, device, longest = _Ledger(stepper, search), stepper.first.device, search.limits.max()
    tokens, totals = stepper.first[:, None], torch.zeros(len(search.limits), 1, device=device)
    inputs, unread = torch.arange(len(tokens), device=device), []
    for length in range(1, longest + 1):
        log_probs = stepper.step(tokens)
        totals, chosen = best((log_probs + totals[..., None]).flatten(1), search.settings.beam)
        parents = chosen // log_probs.shape[2]
        tokens = chosen.sub_(parents, alpha=log_probs.shape[2])
        unread.append((totals, parents, tokens))
        totals = totals.masked_fill(is_end(stepper, tokens), -torch.inf)
        if len(unread) == search.stride or length == longest:
            for step in unread:
                ledger.enter(*(part.numpy(force=True) for part in step))
            unread.clear()
            if not ledger.is_open.all():
                if not len(kept := sent(ledger.drop_closed(), device)):
                    break
                stepper.reorder(kept, parents[kept])
                inputs, totals, tokens = inputs[: len(kept)], totals[kept], tokens[kept]
                continue
        stepper.reorder(inputs, parents)
    return ledger.hypotheses()


class Finish(NamedTuple):
    """Sorts best first."""

    cost: float
    length: int
    slot: int
    log_probability: float
    ended: bool


class _Ledger:
    """The host's account of a search: what has ended, and which inputs could still do better."""

    def __init__(self, stepper: Stepper, search: Search) -> None:
        self.stepper, self.limits, self.settings = stepper, search.limits, search.settings
        count, self.length = len(self.limits), 0
        # What each slot said at each step, and which slot of the step before it continued.
        shape = (2, self.limits.max(), count, self.settings.beam)
        self.said, self.came_from = np.zeros(shape, np.int32)
        self.finished: list[list[Finish]] = [[] for _ in range(count)]
        self.to_beat, self.finishes = np.full(count, -np.inf), np.zeros(count, np.int64)
        self.live, self.is_open = np.arange(count), np.ones(count, bool)
        self.totals = np.zeros((count, 1), np.float32)
        # Until something stops there is nothing to set aside, and a small model's step costs less.
        self.quiet_until = self.limits.min()

    def enter(self, totals: Array, parents: Array, words: Array) -> None:
        live, s, before, slots = self.live, self.settings, self.totals, words.shape[1]
        self.said[self.length, live, :slots] = words
        self.came_from[self.length, live, :slots] = parents
        self.length, self.totals = (length := self.length + 1), totals
        ends = is_end(self.stepper, words)
        if length < self.quiet_until and totals[:, 0].min() > -np.inf and not ends.any():
            return
        self.quiet_until = 0
        for row in ((totals[:, 0] == -np.inf) & self.is_open).nonzero()[0]:
            if not self.finished[live[row]]:  # every token was banned
                self._set_aside(row, length - 1, before[row].argmax(), before[row].max(), False)
        stops = (ends | (length == self.limits[live, None])) & (totals > -np.inf)
        for row, slot in zip(*(stops & self.is_open[:, None]).nonzero(), strict=True):
            self._set_aside(row, length, slot, totals[row, slot], ends[row, slot])
        self.totals = np.where(stops, -np.inf, totals)
        # Until a beam's worth has ended, a live one may hope to reach its limit at no more cost.
        hoped_length = np.where(self.finishes[live] < s.beam, self.limits[live], length)
        self.is_open &= self.totals.max(1) / hoped_length**s.length_power > self.to_beat[live]

    def _set_aside(self, row: int, length: int, slot: int, total: float, ended: bool) -> None:
        index, s = self.live[row], self.settings
        cost = -total / max(1, length) ** s.length_power
        insort(self.finished[index], Finish(cost, length, slot, total, ended))
        self.finishes[index] += 1
        if self.finishes[index] >= s.n_best:
            self.to_beat[index] = -self.finished[index][s.n_best - 1].cost

    def drop_closed(self) -> Array:
        """Returns the rows that are kept."""
        kept = self.is_open.nonzero()[0]
        self.live, self.totals, self.is_open = (
            self.live[kept],
            self.totals[kept],
            self.is_open[kept],
        )
        return kept

    def hypotheses(self) -> Found:
        return [
            [self._traced(index, finish) for finish in found[: self.settings.n_best]]
            for index, found in enumerate(self.finished)
        ]

    def _traced(self, index: int, finish: Finish) -> Hypothesis:
        tokens, slot = [], finish.slot
        for step in reversed(range(finish.length)):
            tokens.append(self.said.item(step, index, slot))
            slot = self.came_from.item(step, index, slot)
        ended, total = bool(finish.ended), float(finish.log_probability)
        return Hypothesis(tokens[ended:][::-1], total, ended, -float(finish.cost))
