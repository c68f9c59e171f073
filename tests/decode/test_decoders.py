from collections import Counter
from pkgutil import resolve_name

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toy import END, Toy, ToyStepper, whole

from parlour import InputError
from parlour.decode.choosing import Streams, best
from parlour.decode.search import Search
from parlour.decode.settings import DECODERS, Decoding

seeds, powers = st.integers(0, 10**6), st.sampled_from([0.0, 0.6, 1.0])
SMALL = {"rival_inputs": [90, 91], "segment": 3, "draws": 3}


@given(seeds, powers)
def test_a_beam_of_one_is_greedy(seed, power):
    toy, inputs = Toy(5, seed), [0, 1, 2]
    beams = toy.decode(inputs, 7, beam=1, length_power=power)
    greedy = toy.decode(inputs, 7, decoder="greedy")
    for number, ((one,), (other,)) in enumerate(zip(beams, greedy, strict=True)):
        assert whole(one) == whole(other)
        assert other.log_probability == pytest.approx(toy.total(number, whole(other)), abs=1e-4)
        assert other.tokens == [
            toy.log_probs(number, other.tokens[:n]).argmax() for n in range(len(other.tokens))
        ]


@given(seeds, powers, st.integers(1, 6))
def test_a_wide_beam_is_exhaustive_search(seed, power, n_best):
    toy = Toy(3, seed)
    found = toy.decode([0, 1], [4, 3], beam=40, n_best=n_best, length_power=power)
    for number, limit in enumerate([4, 3]):
        scores = {s: toy.total(number, s) / len(s) ** power for s in toy.everything(number, limit)}
        wanted = sorted(scores, key=scores.get, reverse=True)[:n_best]
        assert list(map(whole, found[number])) == wanted
        assert [h.score for h in found[number]] == pytest.approx(
            [scores[s] for s in wanted], abs=1e-4
        )


def test_a_beam_wider_than_all_there_is_returns_only_what_is_possible():
    toy = Toy(2)
    (found,) = toy.decode([0], 2, beam=50, n_best=50)
    assert sorted(map(whole, found)) == [(0,), (1, 0), (1, 1)]


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_model_that_never_ends_returns_cut_text(decoder):
    found = Toy(banned=lambda said: [END]).decode([0, 1, 2], [7, 3, 1], decoder=decoder, **SMALL)
    assert [(len(h.tokens), h.ended) for (h,) in found] == [(7, False), (3, False), (1, False)]
    assert all(END not in h.tokens for (h,) in found)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("length", [0, 2, 3, 4])
def test_a_step_with_every_token_banned_cuts_the_text_there(decoder, length):
    toy = Toy(banned=lambda said: range(4) if len(said) == length else [END])
    for number, (found,) in enumerate(toy.decode([0, 1], 9, decoder=decoder, **SMALL)):
        assert (len(found.tokens), found.ended) == (length, False)
        assert found.log_probability == pytest.approx(toy.total(number, found.tokens), abs=1e-4)


@pytest.mark.parametrize("decoder", DECODERS)
@given(seed=seeds)
def test_an_input_decodes_the_same_alone_and_in_a_batch(decoder, seed):
    toy, limits = Toy(5, seed), [8, 2, 6, 7]
    settings = {"decoder": decoder, "beam": 3, "seed": seed, "length_power": 1.0, **SMALL}
    together = toy.decode([0, 1, 2, 3], limits, **settings)
    alone = [toy.decode([number], limit, **settings)[0] for number, limit in enumerate(limits)]
    assert [whole(h) for (h,) in together] == [whole(h) for (h,) in alone]


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({}, 5),
        ({"temperature": 0.5}, 5),
        ({"top_k": 2}, 2),
        ({"top_p": 0.9}, None),
        ({"top_k": 9}, 5),
    ],
)
def test_samples_follow_the_distribution(settings, kept):
    toy = Toy(5, 3, sharpness=1.0)
    toy.log_probs = lambda given, said, fixed=toy.log_probs(0, []): fixed
    odds = np.exp(toy.log_probs(0, []) / settings.get("temperature", 1))
    order = np.argsort(-odds)
    kept = kept or int((np.cumsum(odds[order]) < 0.9).sum()) + 1
    odds[order[kept:]] = 0
    found = toy.decode(list(range(4000)), 1, decoder="sample", **settings)
    counts = Counter(whole(h)[0] for (h,) in found)
    assert set(counts) <= set(order[:kept])
    assert [counts[token] / 4000 for token in range(5)] == pytest.approx(
        odds / odds.sum(), abs=0.025
    )


@given(seeds, st.integers(1, 3000), st.integers(1, 8))
def test_best_is_topk(seed, width, count):
    scores = torch.randn(3, width, generator=torch.Generator().manual_seed(seed))
    values, columns = best(scores, count)
    assert torch.equal(values, scores.topk(min(count, width)).values)
    assert torch.equal(scores.gather(1, columns), values)


@pytest.mark.parametrize(
    "settings", [{"beam": 0}, {"n_best": 6}, {"top_p": 0}, {"decoder": "greedy", "n_best": 2}]
)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(InputError, match=list(settings)[-1].replace("_", "-")):
        Decoding(**settings)


@pytest.mark.parametrize("decoder", DECODERS)
@given(seed=seeds, stride=st.integers(2, 8), power=powers)
def test_looking_less_often_changes_nothing(decoder, seed, stride, power):
    toy = Toy(5, seed, banned=lambda said: range(5) if said[-2:] == (3, 3) else ())
    settings = Decoding(decoder, 3, power, 2 if decoder == "beam" else 1, segment=3, draws=3)
    inputs, function = [0, 1, 2, 3], resolve_name(DECODERS[decoder].entry_point)

    def found(stride):
        given = np.array([11, 2, 6, 7]), settings, Streams(seed, inputs)
        search = Search(*given, lambda: ToyStepper(toy, [90, 91]), stride)
        return [[*map(whole, own)] for own in function(ToyStepper(toy, inputs), search)]

    assert found(stride) == found(1)
