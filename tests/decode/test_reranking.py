from collections import Counter
from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toy import END, Toy, whole

from parlour.decode.choosing import Streams, gumbel

RIVALS = [90, 91, 92]


def specificity(toy, given, tokens, before=(), rivals=RIVALS):
    common = [toy.total(rival, tokens, before) for rival in rivals]
    return toy.total(given, tokens, before) - (np.logaddexp.reduce(common) if rivals else 0)


def plain_stochastic_beam(toy, given, limit, seed, beams, draws, segment, rivals):
    """One prompt, one beam and one rival at a time, with the decoder's own noise."""
    stream, reply = Streams(seed, [given]), []

    def drawn(log_weights, count, start):
        noisy = log_weights + gumbel(torch.tensor(start), len(log_weights)).numpy()
        return [i for i in np.argsort(-noisy)[:count].tolist() if noisy[i] > -np.inf]

    def has_stopped(tokens):
        return tokens[-1:] == [END] or len(reply) + len(tokens) == limit

    while not (reply[-1:] == [END] or len(reply) == limit):
        kept = [[]]
        for _ in range(segment):
            starts, candidates = stream.starts([0], beams + 1)[0], []
            for number, tokens in enumerate(kept):
                odds = toy.log_probs(given, reply + tokens)
                longer = [[*tokens, token] for token in drawn(odds, draws, starts[1 + number])]
                candidates += [tokens] + [None] * (draws - 1) if has_stopped(tokens) else longer
            totals = [-np.inf if c is None else toy.total(given, c, reply) for c in candidates]
            kept = [candidates[i] for i in drawn(np.array(totals), beams, starts[0])]
            if all(map(has_stopped, kept)):
                break
        reply += max(kept, key=lambda tokens: specificity(toy, given, tokens, reply, rivals))
    return tuple(reply)


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 4), st.sampled_from([RIVALS, []]))
def test_stochastic_beam_is_its_plain_definition(seed, beams, segment, rivals):
    toy, limits = Toy(6, seed, sharpness=1.0), [9, 12, 4]
    settings = {"sampled_beams": beams, "draws": 3, "segment": segment, "rivals": len(rivals)}
    found = toy.decode([0, 1, 2], limits, seed, rivals, decoder="stochastic-beam", **settings)
    for number, (reply,) in enumerate(found):
        plain = plain_stochastic_beam(toy, number, limits[number], seed, beams, 3, segment, rivals)
        assert whole(reply) == plain
        assert reply.log_probability == pytest.approx(toy.total(number, plain), abs=1e-3)


def test_the_two_steps_draw_as_the_paper_says():
    toy, odds = Toy(4), np.array([0.1, 0.5, 0.25, 0.15])
    toy.log_probs = lambda given, said: np.log(odds)
    wanted = np.zeros(4)
    for a, b in permutations(range(4), 2):  # two tokens without replacement, then one of them
        wanted[[a, b]] += odds[a] * odds[b] / (1 - odds[a]) * odds[[a, b]] / odds[[a, b]].sum()
    settings = {"decoder": "stochastic-beam", "sampled_beams": 1, "draws": 2, "rivals": 0}
    counts = Counter(whole(h)[0] for (h,) in toy.decode(list(range(5000)), 1, **settings))
    assert [counts[token] / 5000 for token in range(4)] == pytest.approx(wanted, abs=0.02)


def test_a_seed_repeats_a_reply_and_another_does_not():
    toy = Toy(8, banned=lambda said: [END])
    replies = [toy.decode([0], 15, s, RIVALS, decoder="stochastic-beam") for s in (1, 1, 2)]
    assert replies[0] == replies[1] != replies[2]


@given(st.integers(0, 10**6))
def test_reranking_orders_the_beam_by_specificity(seed):
    toy, settings = Toy(4, seed), {"beam": 5, "n_best": 5}
    found = toy.decode([0, 1], 6, 0, RIVALS, decoder="reranked-beam", **settings)
    for number, plain in enumerate(toy.decode([0, 1], 6, **settings)):
        wanted = sorted(map(whole, plain), key=lambda tokens: -specificity(toy, number, tokens))
        assert list(map(whole, found[number])) == wanted
