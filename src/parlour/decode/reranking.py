"""Searches that prefer what suits this prompt to what suits any (Shao et al., 2017).

Text scores log P(text | prompt) - log sum P(text | rival), over some rival prompts. All inputs
share the rivals: they are the inputs of a second stepper, whose beams are every input's candidates.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.nets.device import sent

from .beam import beam_search
from .choosing import best, gumbel
from .search import Found, Search
from .stepper import Hypothesis, Stepper, is_end

NOTHING = -1  # in a segment, after its beam has stopped


class Rivals:
    """Follows what each input has said, as the reply to each rival prompt."""

    def __init__(self, stepper: Stepper, inputs: int) -> None:
        self.stepper, self.device = stepper, stepper.first.device
        self.prompts = torch.arange(len(stepper.first), device=self.device)
        self.next = stepper.step(stepper.first[:, None])  # [rivals, beams, vocabulary]
        self.beam_of = np.zeros(inputs, np.int64)  # before anything is said, all share one

    @classmethod
    def of(cls, search: Search) -> "Rivals | None":
        start = search.start_rivals
        return cls(start(), len(search.limits)) if start and search.settings.rivals else None

    def log_total(self, candidates: Array, lengths: Array) -> Array:
        """Of each candidate in [inputs, candidates, tokens], as the next thing said."""
        inputs, each, _ = candidates.shape
        tokens, lengths = candidates.reshape(inputs * each, -1), lengths.flatten()
        totals = self.next.new_zeros(len(self.prompts), inputs * each)
        live, beams = np.arange(inputs * each), self.beam_of.repeat(each)
        for step in range(lengths.max()):
            goes_on = lengths[live] > step
            live, beams = live[goes_on], beams[goes_on]
            rows, parents, said = sent(np.stack([live, beams, tokens[live, step]]), self.device)
            totals.index_add_(1, rows, self.next[:, parents, said])
            if not np.array_equal(beams, np.arange(self.next.shape[1])):
                self.stepper.reorder(self.prompts, self._for_all(parents))
            self.next = self.stepper.step(self._for_all(said))
            beams = np.arange(len(live))
        self._longest, self._each = live, each
        return totals.logsumexp(0).view(inputs, each).numpy(force=True)

    def keep(self, inputs: Array, winners: Array) -> None:
        """These inputs go on, each from one of the longest candidates just scored."""
        self.beam_of = np.searchsorted(self._longest, inputs * self._each + winners)

    def _for_all(self, row: Tensor) -> Tensor:
        return row.expand(len(self.prompts), -1)


def reranked_beam(stepper: Stepper, search: Search) -> Found:
    """Beam search's whole replies, ranked again."""
    s, rivals = search.settings, Rivals.of(search)
    found = beam_search(stepper, replace(search, settings=replace(s, n_best=s.beam)))
    candidates = np.full((len(found), s.beam, search.limits.max()), stepper.ends[0])
    lengths = np.zeros((len(found), s.beam), np.int64)
    for index, hypotheses in enumerate(found):
        for rank, hypothesis in enumerate(hypotheses):
            candidates[index, rank, : len(hypothesis.tokens)] = hypothesis.tokens
            lengths[index, rank] = len(hypothesis.tokens) + hypothesis.ended
    common = rivals.log_total(candidates, lengths) if rivals else np.zeros(lengths.shape)
    rescored = [
        [replace(h, score=h.log_probability - total) for h, total in zip(hs, row, strict=False)]
        for hs, row in zip(found, common.tolist(), strict=True)
    ]
    return [sorted(hs, key=lambda h: -h.score)[: s.n_best] for hs in rescored]


def stochastic_beam(stepper: Stepper, search: Search) -> Found:
    s, limits, rivals = search.settings, search.limits, Rivals.of(search)
    replies = [Hypothesis([], 0.0, False, 0.0) for _ in limits]
    live, last, device = np.arange(len(limits)), stepper.first, stepper.first.device
    while True:
        room = limits[live] - [len(replies[index].tokens) for index in live]
        segments, totals = _draw_segments(stepper, search, live, last, sent(room, device))
        lengths, ended = (segments != NOTHING).sum(2), is_end(stepper, segments).any(2)
        scores = totals - rivals.log_total(segments, lengths) if rivals else totals
        winners = np.where(totals > -np.inf, scores, -np.inf).argmax(1)
        for row, index in enumerate(live):
            won, reply = (row, winners[row]), replies[index]
            replies[index] = Hypothesis(
                reply.tokens + segments[won][: lengths[won] - ended[won]].tolist(),
                reply.log_probability + float(totals[won]),
                bool(ended[won]),
                reply.score + float(scores[won]),
            )
        rows = np.arange(len(live))
        is_whole = (lengths[rows, winners] == s.segment) & ~ended[rows, winners]
        if not len(kept := rows[is_whole & (room > s.segment)]):
            return [[reply] for reply in replies]
        live, last = live[kept], sent(segments[kept, winners[kept], -1], device)
        stepper.reorder(sent(kept, device), sent(winners[kept, None], device))
        if rivals:
            rivals.keep(kept, winners[kept])


def _draw_segments(
    stepper: Stepper, search: Search, live: Array, last: Tensor, room: Tensor
) -> tuple[Array, Array]:
    """Each beam's tokens, and their log-probability."""
    s, device, tokens = search.settings, last.device, last[:, None]
    inputs, temperature = torch.arange(len(last), device=device), s.temperature * s.boldness
    segments, totals = tokens.new_empty(len(last), 1, 0), torch.zeros(tokens.shape, device=device)
    stopped = torch.zeros_like(tokens, dtype=torch.bool)
    standing_still = torch.where(torch.arange(s.draws, device=device) > 0, -torch.inf, 0.0)
    for step in range(s.segment):
        log_probs = stepper.step(tokens)
        starts = sent(search.streams.starts(live, s.sampled_beams + 1), device)
        # First, each beam draws tokens. One that has stopped is its own only candidate.
        noise = gumbel(starts[:, 1 : 1 + tokens.shape[1]], log_probs.shape[2])
        noisy, drawn = best(noise.add_(log_probs, alpha=1 / temperature), s.draws)
        gains = log_probs.gather(2, drawn).masked_fill_(noisy == -torch.inf, -torch.inf)
        stopped = stopped | (gains[..., 0] == -torch.inf) | (room[:, None] <= step)
        gains = torch.where(stopped[..., None], standing_still[: gains.shape[2]], gains)
        candidates = (totals[..., None] + gains).flatten(1)
        # Second, beams are drawn from the candidates, by their probability so far.
        noisy = candidates / temperature + gumbel(starts[:, 0], candidates.shape[1])
        chosen = best(noisy, s.sampled_beams)[1]
        parents, totals = chosen // drawn.shape[2], candidates.gather(1, chosen)
        so_far, stopped = segments[inputs[:, None], parents], stopped.gather(1, parents)
        tokens = drawn.flatten(1).gather(1, chosen)
        segments = torch.cat([so_far, tokens.masked_fill(stopped, NOTHING)[..., None]], 2)
        stopped |= is_end(stepper, tokens) | (totals == -torch.inf)
        stepper.reorder(inputs, parents)
        if (step + 1) % search.stride == 0 and stopped.all():
            break
    return segments.numpy(force=True), totals.numpy(force=True)
