"""Searches that prefer what suits this prompt to what suits any (Shao et al., 2017).

Text scores log P(text | prompt) - log sum P(text | rival), over some rival prompts. All inputs
share the rivals: they are the inputs of a second stepper, whose beams are every input's candidates.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from parlour.compiled import Array

from .beam import beam_search
from .choosing import Streams, best, gumbel
from .sampling import is_end
from .settings import Decoding
from .stepper import Hypothesis, Stepper


class Rivals:
    """Follows what each input has said, as the reply to each rival prompt."""

    def __init__(self, stepper: Stepper, inputs: int) -> None:
        self.stepper, self.prompts = stepper, torch.arange(len(stepper.first))
        self.next = stepper.step(stepper.first[:, None])  # [rivals, beams, vocabulary]
        self.beam_of = np.zeros(inputs, np.int64)  # before anything is said, all share one

    def log_total(self, candidates: Array, lengths: Array) -> Array:
        """Of each candidate in [inputs, candidates, tokens], as the next thing said."""
        inputs, each, _ = candidates.shape
        tokens, lengths = torch.from_numpy(candidates).flatten(0, 1), lengths.flatten()
        totals = torch.zeros(len(self.prompts), inputs * each)
        live, beams = np.arange(inputs * each), self.beam_of.repeat(each)
        for step in range(lengths.max()):
            goes_on = lengths[live] > step
            live, beams = live[goes_on], beams[goes_on]
            totals[:, live] += self.next[:, beams, tokens[live, step]]
            if not np.array_equal(beams, np.arange(self.next.shape[1])):
                self.stepper.reorder(self.prompts, self._for_all(torch.from_numpy(beams)))
            self.next = self.stepper.step(self._for_all(tokens[live, step]))
            beams = np.arange(len(live))
        self._longest, self._each = live, each
        return totals.logsumexp(0).view(inputs, each).numpy()

    def keep(self, inputs: Array, winners: Array) -> None:
        """These inputs go on, each from one of the longest candidates just scored."""
        self.beam_of = np.searchsorted(self._longest, inputs * self._each + winners)

    def _for_all(self, row: Tensor) -> Tensor:
        return row.expand(len(self.prompts), -1)


def reranked_beam(
    stepper: Stepper, limits: Array, s: Decoding, rivals: Rivals | None
) -> list[list[Hypothesis]]:
    """Beam search's whole replies, ranked again."""
    found = beam_search(stepper, limits, replace(s, n_best=s.beam))
    candidates = np.full((len(found), s.beam, limits.max()), stepper.ends[0])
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


def stochastic_beam(
    stepper: Stepper, limits: Array, s: Decoding, streams: Streams, rivals: Rivals | None
) -> list[Hypothesis]:
    replies = [Hypothesis([], 0.0, False, 0.0) for _ in limits]
    live, last = np.arange(len(limits)), stepper.first
    while True:
        room = limits[live] - [len(replies[index].tokens) for index in live]
        segments, lengths, totals, ended = _draw_segments(stepper, last, room, s, streams, live)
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
            return replies
        live, last = live[kept], torch.from_numpy(segments[kept, winners[kept], -1])
        stepper.reorder(torch.from_numpy(kept), torch.from_numpy(winners[kept, None]))
        if rivals:
            rivals.keep(kept, winners[kept])


def _draw_segments(
    stepper: Stepper, last: Tensor, room: Array, s: Decoding, streams: Streams, live: Array
) -> tuple[Array, Array, Array, Array]:
    """Each beam's tokens, their number, their log-probability, and whether it ended."""
    rows, tokens = np.arange(len(last))[:, None], last[:, None]
    segments = np.zeros((len(last), 1, s.segment), np.int64)
    lengths, totals = np.zeros((len(last), 1), np.int64), np.zeros((len(last), 1), "f")
    ended, stopped = np.zeros((2, len(last), 1), bool)
    for step in range(s.segment):
        log_probs, starts = stepper.step(tokens), streams.starts(live, s.sampled_beams + 1)
        # First, each beam draws tokens. One that has stopped is its own only candidate.
        noise = gumbel(starts[:, 1 : 1 + tokens.shape[1]], log_probs.shape[2])
        noisy, drawn = best(noise.add_(log_probs, alpha=1 / s.temperature), s.draws)
        gains = log_probs.gather(2, drawn).masked_fill_(noisy == -torch.inf, -torch.inf).numpy()
        stopped = stopped | (gains[..., 0] == -np.inf) | (step >= room[:, None])
        gains[stopped] = [0] + [-np.inf] * (gains.shape[2] - 1)
        candidates = torch.from_numpy(totals[..., None] + gains).flatten(1)

        # Second, beams are drawn from the candidates, by their probability so far.
        noisy = candidates / s.temperature + gumbel(starts[:, 0], candidates.shape[1])
        chosen = best(noisy, s.sampled_beams)[1]
        tokens = drawn.flatten(1).gather(1, chosen)
        parents = chosen.numpy() // drawn.shape[2]
        totals = candidates.gather(1, chosen).numpy()
        segments, lengths, ended, stopped = (
            state[rows, parents] for state in (segments, lengths, ended, stopped)
        )
        segments[..., step], lengths = tokens.numpy(), lengths + ~stopped
        ended |= ~stopped & is_end(stepper, tokens.numpy())
        stopped |= ended | (totals == -np.inf)
        stepper.reorder(torch.arange(len(last)), torch.from_numpy(parents))
        if stopped.all():
            break
    return segments, lengths, totals, ended
