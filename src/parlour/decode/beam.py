"""Beam search, over all inputs and beams at once.

Each step keeps the `beam` likeliest continuations. Those that end are set aside, scored by
log-probability / length ** `length_power`, where the length counts the end token.
"""

from bisect import insort
from typing import NamedTuple

import numpy as np
import torch

from parlour.arrays import Array
from parlour.nets.device import to_device

from .choosing import best
from .search import Found, Search
from .stepper import Hypothesis, Stepper, is_end


def beam_search(stepper: Stepper, search: Search) -> Found:
    """Return up to `n_best` hypotheses for each input."""
    scorer = _BeamScorer(stepper, search)
    device = stepper.first.device
    longest = search.limits.max()
    tokens = stepper.first[:, None]
    totals = torch.zeros(len(tokens), 1, device=device)
    inputs = torch.arange(len(tokens), device=device)
    unread = []  # steps that are still on the device
    for length in range(1, longest + 1):
        log_probs = stepper.step(tokens)
        vocabulary = log_probs.shape[2]
        totals, chosen = best((log_probs + totals[..., None]).flatten(1), search.settings.beam)
        parents = chosen // vocabulary
        tokens = chosen.sub_(parents, alpha=vocabulary)
        unread.append((totals, parents, tokens))
        totals = totals.masked_fill(is_end(stepper, tokens), -torch.inf)
        if len(unread) == search.stride or length == longest:
            for step in unread:
                scorer.add_step(*(part.numpy(force=True) for part in step))
            unread.clear()
            if not scorer.is_open.all():
                kept = to_device(scorer.drop_closed(), device)
                if not len(kept):
                    break
                stepper.reorder(kept, parents[kept])
                inputs = inputs[: len(kept)]
                totals = totals[kept]
                tokens = tokens[kept]
                continue
        stepper.reorder(inputs, parents)
    return scorer.hypotheses()


class _Finished(NamedTuple):
    """Where a hypothesis stopped. It sorts best first."""

    cost: float
    length: int
    beam: int
    log_probability: float
    ended: bool


class _BeamScorer:
    """The host's record of a search: what has ended, and which inputs could still do better."""

    def __init__(self, stepper: Stepper, search: Search) -> None:
        self.stepper = stepper
        self.limits = search.limits
        self.settings = search.settings
        count = len(self.limits)
        self.length = 0
        shape = (self.limits.max(), count, self.settings.beam)
        self.tokens = np.zeros(shape, np.int32)
        self.backpointers = np.zeros(shape, np.int32)
        self.finished: list[list[_Finished]] = [[] for _ in range(count)]
        self.finished_counts = np.zeros(count, np.int64)
        self.to_beat = np.full(count, -np.inf)
        # These three have a row for each input that is still in the batch.
        self.live = np.arange(count)
        self.is_open = np.ones(count, bool)
        self.totals = np.zeros((count, 1), np.float32)
        # Until something stops there is nothing to set aside, and a small model's step costs less.
        self.quiet_until = self.limits.min()

    def add_step(self, totals: Array, parents: Array, tokens: Array) -> None:
        """Record a step, set aside what stopped in it, and close the inputs that cannot improve."""
        live = self.live
        beams = tokens.shape[1]
        self.tokens[self.length, live, :beams] = tokens
        self.backpointers[self.length, live, :beams] = parents
        self.length += 1
        before = self.totals
        self.totals = totals
        ends = is_end(self.stepper, tokens)
        if self.length < self.quiet_until and totals[:, 0].min() > -np.inf and not ends.any():
            return
        self.quiet_until = 0

        is_all_banned = (totals[:, 0] == -np.inf) & self.is_open
        for row in is_all_banned.nonzero()[0]:
            if not self.finished[live[row]]:
                beam = before[row].argmax()
                self._set_aside(row, self.length - 1, beam, before[row, beam], ended=False)
        stops = (ends | (self.length == self.limits[live, None])) & (totals > -np.inf)
        for row, beam in zip(*(stops & self.is_open[:, None]).nonzero(), strict=True):
            self._set_aside(row, self.length, beam, totals[row, beam], ends[row, beam])
        self.totals = np.where(stops, -np.inf, totals)

        # Until a beam's worth has ended, a live one may hope to reach its limit at no more cost.
        has_few = self.finished_counts[live] < self.settings.beam
        hoped_length = np.where(has_few, self.limits[live], self.length)
        best_hope = self.totals.max(1) / hoped_length**self.settings.length_power
        self.is_open &= best_hope > self.to_beat[live]

    def _set_aside(self, row: int, length: int, beam: int, total: float, ended: bool) -> None:
        index = self.live[row]
        cost = -total / max(1, length) ** self.settings.length_power
        insort(self.finished[index], _Finished(cost, length, beam, total, ended))
        self.finished_counts[index] += 1
        if self.finished_counts[index] >= self.settings.n_best:
            self.to_beat[index] = -self.finished[index][self.settings.n_best - 1].cost

    def drop_closed(self) -> Array:
        """Forget the rows of closed inputs, and return the rows that are kept."""
        kept = self.is_open.nonzero()[0]
        self.live = self.live[kept]
        self.totals = self.totals[kept]
        self.is_open = self.is_open[kept]
        return kept

    def hypotheses(self) -> Found:
        """Return each input's best hypotheses."""
        return [
            [self._backtrack(index, finished) for finished in found[: self.settings.n_best]]
            for index, found in enumerate(self.finished)
        ]

    def _backtrack(self, index: int, finished: _Finished) -> Hypothesis:
        tokens = []
        beam = finished.beam
        for step in reversed(range(finished.length)):
            tokens.append(self.tokens.item(step, index, beam))
            beam = self.backpointers.item(step, index, beam)
        tokens.reverse()
        if finished.ended:
            tokens.pop()
        total = float(finished.log_probability)
        return Hypothesis(tokens, total, bool(finished.ended), -float(finished.cost))
