from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch

import parlour
from parlour import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"


def by_the_state(state, mask):
    """Its choice turns on every position of both."""
    return np.flatnonzero(mask)[np.flatnonzero(state).sum() % mask.sum()]


@pytest.mark.parametrize("users", ["cooperative", "realistic"])
def test_a_function_earns_what_it_earns_in_the_environment(town, users):
    scores = parlour.evaluate(by_the_state, world=town, n=20, seed=3, users=users)
    env = gymnasium.make("parlour/Concierge-v1", users=users, world=town, split="test")
    total = 0.0
    for number in range(20):
        state, info = env.reset(seed=3 if number == 0 else None)
        is_over = False
        while not is_over:
            state, reward, is_over, _, info = env.step(by_the_state(state, info["action_mask"]))
            total += reward
    assert scores["reward"] == pytest.approx(total / 20)


def test_a_batched_function_scores_the_same_and_may_return_a_tensor(town):
    def batched(states, masks):
        return torch.tensor([*map(by_the_state, states, masks)])

    alone = parlour.evaluate(by_the_state, world=town, n=50)
    assert parlour.evaluate(batched, world=town, n=50, batched=True) == alone


def test_the_command_takes_a_function_by_its_name(parlour_):
    scores = parlour_("eval", f"{EXAMPLES}/own_policy.py:any_allowed", "--batched", "-n", 30)
    assert scores["n"] == 30
    assert scores["success"] < 0.5


@pytest.mark.parametrize(
    ("function", "batched", "complaint"),
    [
        (lambda state, mask: 0.5, False, "a whole number"),
        (lambda state, mask: mask, False, "a whole number"),
        (lambda state, mask: len(mask), False, "between 0 and"),
        (lambda state, mask: 2**70, False, "between 0 and"),
        (lambda states, masks: 0, True, "each of the 4 states"),
        (lambda state, mask: 1 / 0, False, r"test_function_policy.py, line \d+: ZeroDivision"),
    ],
)
def test_a_faulty_function_is_told_what_is_wrong(town, function, batched, complaint):
    with pytest.raises(InputError, match=complaint):
        parlour.evaluate(function, world=town, n=4, batched=batched)
