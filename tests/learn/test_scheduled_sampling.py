import copy
import math
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from parlour import InputError
from parlour.decode.choosing import STARTS, gumbel
from parlour.learn.sequences.batches import (
    PADDING,
    Buckets,
    SequenceBatch,
    SequenceExample,
    shuffled,
)
from parlour.learn.sequences.schedule import Schedule
from parlour.learn.sequences.scheduled_sampling import sequence_loss
from parlour.learn.settings import Descent
from parlour.learn.supervised import Supervised
from parlour.nets.decoder import Decoder, EncoderDecoder
from parlour.nets.encoders import TokenEncoder

DECAYS = ["linear", "exponential", "inverse-sigmoid", "uniform"]


def network_of(attention="none", advances=None, width=10, vocabulary=6):
    torch.manual_seed(0)
    encoder = TokenEncoder(torch.nn.Embedding(5, width), "both", 0.0)
    return EncoderDecoder(encoder, Decoder(vocabulary, width, 1, 0.0, attention, advances))


@pytest.mark.parametrize("name", DECAYS)
@given(updates=st.integers(200, 10**7), last=st.sampled_from([0.0, 0.25, 0.75]))
def test_a_decay_falls_from_first_to_last_over_any_run(name, updates, last):
    epsilon = Schedule(name, first_epsilon=0.9, last_epsilon=last).over(updates)
    values = [epsilon(updates * tenth // 10) for tenth in range(11)]
    assert values == sorted(values, reverse=True)
    assert (values[0], values[-1]) == pytest.approx((0.9, last), abs=0.04)
    assert 0 <= epsilon(10**12) <= values[-1]


def test_given_constants_are_the_papers():
    def at_100(name, constant):
        return Schedule(name, last_epsilon=0.1, decay_constant=constant).over(5)(100)

    assert (at_100("linear", 0.002), at_100("linear", 0.5)) == pytest.approx((0.8, 0.1))
    assert at_100("exponential", 0.99) == pytest.approx(0.99**100)
    assert at_100("inverse-sigmoid", 30) == pytest.approx(30 / (30 + math.exp(100 / 30)))
    assert [Schedule(n).over(9)(4) for n in ("teacher-forcing", "always-sampling")] == [1, 0]
    with pytest.raises(InputError, match="--decay-constant"):
        Schedule("exponential", decay_constant=2)


def loss_by_steps(network, batch, schedule, epsilon, rng):
    """The plain definition: choose each token from the step before it, while learning."""
    coins = rng.random(batch.fed.shape)
    starts = rng.integers(STARTS, size=batch.fed.shape)
    encoded = network.encoder(*batch.sources)
    fed = batch.fed[:, :1]
    losses = []
    for step, target in enumerate(batch.targets.T):
        logits = network.decoder(encoded, fed)[:, -1]
        losses += [-logits[r].log_softmax(0)[t] for r, t in enumerate(target) if t != PADDING]
        if step + 1 < batch.fed.shape[1]:
            noise = gumbel(torch.from_numpy(starts[:, step]), logits.shape[1])
            own = (logits + noise * (schedule.own_token == "sampled")).argmax(1)
            is_true = torch.from_numpy(coins[:, step + 1] < epsilon)
            fed = torch.cat([fed, torch.where(is_true, batch.fed[:, step + 1], own)[:, None]], 1)
    return torch.stack(losses).mean()


@pytest.mark.parametrize("attention", ["none", "source", "source and target"])
@pytest.mark.parametrize("own_token", ["sampled", "argmax"])
@pytest.mark.parametrize("epsilon", [0.0, 0.6, 1.0])
def test_rolling_out_first_gives_the_plain_loss_and_gradients(attention, own_token, epsilon):
    rng = np.random.default_rng(1)
    schedule = Schedule("linear", own_token)
    examples = [
        SequenceExample(rng.integers(5, size=(n, 1)), rng.integers(6, size=9 - n))
        for n in range(1, 7)
    ]
    fused = network_of(attention, torch.tensor([0, 0, 1, 0, 1, 1]))
    results = []
    for network, loss_of in ((copy.deepcopy(fused), loss_by_steps), (fused, sequence_loss)):
        loss = loss_of(
            network, SequenceBatch.of(examples), schedule, epsilon, np.random.default_rng(2)
        )
        loss.backward()
        results.append(torch.cat([loss[None], *(p.grad.flatten() for p in network.parameters())]))
    assert torch.allclose(*results, atol=1e-5)


def test_uniform_feeds_any_token_by_a_coin_for_each():
    network = network_of()
    fed = []
    network.decoder.register_forward_pre_hook(lambda decoder, given: fed.append(given[1]))
    batch = SequenceBatch.of([SequenceExample(np.zeros((1, 1), int), [5] * 21)] * 300)
    sequence_loss(network, batch, Schedule("uniform"), 0.4, np.random.default_rng(0))
    assert torch.equal(fed[0][:, 0], batch.fed[:, 0])
    shares = fed[0][:, 1:].flatten().bincount() / 6000
    assert shares.tolist() == pytest.approx([0.1] * 5 + [0.5], abs=0.02)
    assert (fed[0][:, 1:] != 5).any(1).all()  # one coin for a sequence would spare 40% of them


@pytest.mark.parametrize("epsilon", [1.0, 0.5, 0.0])
def test_it_learns_aa_and_bb_with_huszars_bias(epsilon):
    a = 3
    b = 4
    source = np.zeros((1, 1), int)
    network = network_of(width=16)
    batch = SequenceBatch.of(
        [SequenceExample(source, [a, a]), SequenceExample(source, [b, b])] * 256
    )
    rng = np.random.default_rng(0)

    def loss(update):
        return sequence_loss(network, batch, Schedule("linear"), epsilon, rng)

    list(Supervised(network, loss, 512, Descent(200, learning_rate=0.03, l2=0), 0).train())
    odds = network.decoder(network.encoder(*batch.sources), batch.fed)[:2, 1].softmax(-1)
    assert [odds[0, a].item(), odds[1, b].item()] == pytest.approx(
        [(1 + epsilon) / 2] * 2, abs=0.04
    )


@given(st.integers(1, 500), st.integers(0, 99))
def test_each_epoch_takes_each_record_once(records, seed):
    order = shuffled(records, seed, 0, 3 * records)
    assert (np.sort(order.reshape(3, -1)) == np.arange(records)).all()
    assert (
        shuffled(records, seed, records // 2, 2 * records) == order[records // 2 : 2 * records]
    ).all()


def test_buckets_pad_little_and_lose_nothing():
    def examples(rows, rng):
        return [SequenceExample(np.array([[row]]), [3] * (1 + row % 37)) for row in rows]

    batches = list(map(Buckets(examples, np.arange(800), 16, 0), range(50)))
    met = Counter(row for batch in batches for row in batch.sources[0].flatten().tolist())
    assert met == Counter(range(800))
    assert torch.cat([(b.targets == PADDING).flatten() for b in batches]).float().mean() < 0.05
