import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parlour.learn.rl.replay import Replay

EPISODES = 3
WIDTH = 13


def as_bits(numbers):
    return (np.asarray(numbers)[:, None] >> np.arange(WIDTH) & 1).astype(bool)


def from_bits(bits):
    return (bits.astype(int) << np.arange(WIDTH)).sum(axis=-1)


def fill(replay, rng, first, steps):
    """Step t of episode e is number 3 t + e, and that is its state too."""
    rewards = rng.normal(size=(steps, EPISODES))
    ended = rng.random((steps, EPISODES)) < 0.25
    for t in range(steps):
        numbers = EPISODES * (first + t) + np.arange(EPISODES)
        before = as_bits(numbers)
        after = as_bits(numbers + EPISODES)
        replay.add((before, before), numbers % WIDTH, rewards[t], ended[t], (after, after), before)
    return rewards, ended


@given(
    seed=st.integers(0, 99),
    n=st.integers(1, 6),
    steps=st.integers(1, 60),
    capacity=st.integers(40, 70),
)
def test_samples_agree_with_the_plain_definition(seed, n, steps, capacity):
    rng = np.random.default_rng(seed)
    replay = Replay(capacity, EPISODES, WIDTH, WIDTH)
    shown = 10
    early = fill(replay, rng, 0, shown)
    replay.protect()
    rewards, ended = map(np.concatenate, zip(early, fill(replay, rng, shown, steps), strict=True))
    sample = replay.sample(rng, 4 * capacity, n, 0.9, 1.0)

    numbers = from_bits(sample.states)
    total = EPISODES * (shown + steps)
    kept = min(capacity, total) - EPISODES * shown
    assert set(numbers) == {*range(EPISODES * shown), *range(total - kept, total)}
    later = [], []
    for i, number in enumerate(numbers):
        start, episode = divmod(number, EPISODES)
        assert sample.shown[i] == (start < shown)
        for row, horizon in enumerate((1, n)):
            end = min(start + horizon, shown if start < shown else shown + steps)
            end = next((t + 1 for t in range(start, end) if ended[t, episode]), end)
            expected = sum(0.9**k * r for k, r in enumerate(rewards[start:end, episode]))
            assert sample.returns[row, i] == pytest.approx(expected, abs=1e-5)
            discount = 0 if ended[end - 1, episode] else 0.9 ** (end - start)
            assert sample.discounts[row, i] == pytest.approx(discount)
            if discount:
                later[row].append(EPISODES * end + episode)
    assert from_bits(sample.later_states).tolist() == later[0] + later[1]


def test_draws_follow_priorities_and_weights_undo_them():
    rng = np.random.default_rng(0)
    replay = Replay(12, EPISODES, WIDTH, WIDTH)
    fill(replay, rng, 0, 1)
    replay.protect()
    fill(replay, rng, 1, 3)
    everything = replay.sample(rng, 12, 1, 0.9, 1.0)
    replay.prioritise(everything, everything.places.astype(float), exponent=0.5, bonus=1.0)
    priorities = np.sqrt(np.arange(12) + np.where(np.arange(12) < 3, 1, 0.001))

    sample = replay.sample(rng, 20_000, 1, 0.9, correction=0.6)
    assert np.bincount(sample.places) / 20_000 == pytest.approx(
        priorities / priorities.sum(), abs=1e-3
    )
    assert sample.weights == pytest.approx(
        (priorities[sample.places] / priorities.min()) ** -0.6, rel=1e-5
    )
