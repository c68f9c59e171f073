"""Searches that prefer what suits this prompt to what suits any (Shao et al., 2017).

Text scores log P(text | prompt) - log sum P(text | rival), over some rival prompts. All inputs
share the rivals: they are the inputs of a second stepper, whose beams are every input's candidates.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.nets.device import to_device

from .beam import beam_search
from .choosing import best, gumbel
from .search import Found, Search
from .stepper import Hypothesis, Stepper, is_end

NOTHING = -1  # in a segment, after its beam has stopped


class Rivals:
    """Scores what each input has said so far as the reply to each rival prompt."""

    def __init__(self, stepper: Stepper, inputs: int) -> None:
        self.stepper = stepper
        self.device = stepper.first.device
        self.prompts = torch.arange(len(stepper.first), device=self.device)
        self.log_probs = stepper.step(stepper.first[:, None])  # [rivals, beams, vocabulary]
        self.beam_of = np.zeros(inputs, np.int64)  # before anything is said, all share one

    @classmethod
    def of(cls, search: Search) -> "Rivals | None":
        """Start a search's rivals, if it has any."""
        if search.start_rivals is None or not search.settings.rivals:
            return None
        return cls(search.start_rivals(), len(search.limits))

    def log_total(self, candidates: Array, lengths: Array) -> Array:
        """Return log sum P(candidate | rival) for candidates of [inputs, candidates, tokens]."""
        inputs, per_input, _ = candidates.shape
        tokens = candidates.reshape(inputs * per_input, -1)
        lengths = lengths.flatten()
        totals = self.log_probs.new_zeros(len(self.prompts), len(tokens))
        live = np.arange(len(tokens))
        beams = self.beam_of.repeat(per_input)
        for step in range(lengths.max()):
            goes_on = lengths[live] > step
            live = live[goes_on]
            beams = beams[goes_on]
            rows, parents, fed = to_device(np.stack([live, beams, tokens[live, step]]), self.device)
            totals.index_add_(1, rows, self.log_probs[:, parents, fed])
            if not np.array_equal(beams, np.arange(self.log_probs.shape[1])):
                self.stepper.reorder(self.prompts, self._for_all(parents))
            self.log_probs = self.stepper.step(self._for_all(fed))
            beams = np.arange(len(live))
        self._longest = live
        self._per_input = per_input
        return totals.logsumexp(0).view(inputs, per_input).numpy(force=True)

    def keep(self, inputs: Array, winners: Array) -> None:
        """Go on with these inputs, each from one of the longest candidates just scored."""
        self.beam_of = np.searchsorted(self._longest, inputs * self._per_input + winners)

    def _for_all(self, row: Tensor) -> Tensor:
        return row.expand(len(self.prompts), -1)


def reranked_beam(stepper: Stepper, search: Search) -> Found:
    """Run beam search, and rank its whole replies against the rivals."""
    settings = search.settings
    rivals = Rivals.of(search)
    found = beam_search(stepper, replace(search, settings=replace(settings, n_best=settings.beam)))
    candidates = np.full((len(found), settings.beam, search.limits.max()), stepper.ends[0])
    lengths = np.zeros((len(found), settings.beam), np.int64)
    for index, hypotheses in enumerate(found):
        for rank, hypothesis in enumerate(hypotheses):
            candidates[index, rank, : len(hypothesis.tokens)] = hypothesis.tokens
            lengths[index, rank] = len(hypothesis.tokens) + hypothesis.ended
    penalties = rivals.log_total(candidates, lengths) if rivals else np.zeros(lengths.shape)
    reranked = []
    for hypotheses, own_penalties in zip(found, penalties.tolist(), strict=True):
        rescored = [
            replace(hypothesis, score=hypothesis.log_probability - penalty)
            for hypothesis, penalty in zip(hypotheses, own_penalties, strict=False)
        ]
        rescored.sort(key=lambda hypothesis: -hypothesis.score)
        reranked.append(rescored[: settings.n_best])
    return reranked


def stochastic_beam(stepper: Stepper, search: Search) -> Found:
    """Draw a few segments at a time, and keep the one that ranks best against the rivals."""
    segment = search.settings.segment
    rivals = Rivals.of(search)
    device = stepper.first.device
    replies = [Hypothesis([], 0.0, False, 0.0) for _ in search.limits]
    live = np.arange(len(replies))
    last = stepper.first
    while True:
        room = search.limits[live] - [len(replies[index].tokens) for index in live]
        segments, totals = _draw_segments(stepper, search, live, last, to_device(room, device))
        lengths = (segments != NOTHING).sum(2)
        ended = is_end(stepper, segments).any(2)
        scores = totals - rivals.log_total(segments, lengths) if rivals else totals
        winners = np.where(totals > -np.inf, scores, -np.inf).argmax(1)
        for row, index in enumerate(live):
            winner = (row, winners[row])
            reply = replies[index]
            replies[index] = Hypothesis(
                reply.tokens + segments[winner][: lengths[winner] - ended[winner]].tolist(),
                reply.log_probability + float(totals[winner]),
                bool(ended[winner]),
                reply.score + float(scores[winner]),
            )
        rows = np.arange(len(live))
        is_whole = (lengths[rows, winners] == segment) & ~ended[rows, winners]
        kept = rows[is_whole & (room > segment)]
        if not len(kept):
            return [[reply] for reply in replies]
        live = live[kept]
        last = to_device(segments[kept, winners[kept], -1], device)
        stepper.reorder(to_device(kept, device), to_device(winners[kept, None], device))
        if rivals:
            rivals.keep(kept, winners[kept])


def _draw_segments(
    stepper: Stepper, search: Search, live: Array, last: Tensor, room: Tensor
) -> tuple[Array, Array]:
    """Return each beam's tokens, [inputs, beams, steps], and their log-probability."""
    settings = search.settings
    temperature = settings.temperature * settings.boldness
    device = last.device
    inputs = torch.arange(len(last), device=device)
    tokens = last[:, None]
    segments = tokens.new_empty(len(last), 1, 0)
    totals = torch.zeros(tokens.shape, device=device)
    stopped = torch.zeros_like(tokens, dtype=torch.bool)
    standing_still = torch.where(torch.arange(settings.draws, device=device) > 0, -torch.inf, 0.0)
    for step in range(settings.segment):
        log_probs = stepper.step(tokens)
        starts = to_device(search.streams.starts(live, settings.sampled_beams + 1), device)

        # First, each beam draws tokens. One that has stopped is its own only candidate.
        noise = gumbel(starts[:, 1 : 1 + tokens.shape[1]], log_probs.shape[2])
        noisy, drawn = best(noise.add_(log_probs, alpha=1 / temperature), settings.draws)
        gains = log_probs.gather(2, drawn).masked_fill_(noisy == -torch.inf, -torch.inf)
        stopped = stopped | (gains[..., 0] == -torch.inf) | (room[:, None] <= step)
        gains = torch.where(stopped[..., None], standing_still[: gains.shape[2]], gains)
        candidates = (totals[..., None] + gains).flatten(1)

        # Second, beams are drawn from the candidates, by their probability so far.
        noisy = candidates / temperature + gumbel(starts[:, 0], candidates.shape[1])
        _, chosen = best(noisy, settings.sampled_beams)
        parents = chosen // drawn.shape[2]
        totals = candidates.gather(1, chosen)
        stopped = stopped.gather(1, parents)
        tokens = drawn.flatten(1).gather(1, chosen)
        so_far = segments[inputs[:, None], parents]
        segments = torch.cat([so_far, tokens.masked_fill(stopped, NOTHING)[..., None]], 2)
        stopped |= is_end(stepper, tokens) | (totals == -torch.inf)
        stepper.reorder(inputs, parents)
        if (step + 1) % search.stride == 0 and stopped.all():
            break
    return segments.numpy(force=True), totals.numpy(force=True)
