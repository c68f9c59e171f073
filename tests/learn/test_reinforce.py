import numpy as np
import pytest
import torch

from parlour.learn.rl.reinforce import Episodes, Reinforce, _advantage
from parlour.learn.settings import Reinforcement


def test_an_advantage_is_the_reward_to_come_less_the_baseline():
    rewards = np.array([-0.1, 0, 1, 0.5, -0.2, 1], "f")
    baselines = torch.rand(6)
    played = Episodes(None, None, baselines, rewards, np.array([3, 1, 2]))
    to_come = torch.tensor([0.9, 1, 1, 0.5, 0.8, 1])
    assert _advantage(played, 1.0) == pytest.approx(to_come - baselines, abs=1e-6)


def test_it_learns_a_combination_that_only_the_end_rewards():
    lock = torch.nn.Linear(3, 5, bias=False)
    combination = torch.tensor([2, 0, 3])
    torch.nn.init.zeros_(lock.weight)

    def play(rng):
        outputs = lock(torch.eye(3).repeat(64, 1))
        log_policy = outputs[:, :4].log_softmax(1)
        actions = (log_policy + torch.from_numpy(rng.gumbel(size=(192, 4)))).argmax(1)
        rewards = np.zeros((64, 3), "f")
        rewards[:, 2] = (actions.view(64, 3) == combination).all(1)
        return Episodes(log_policy, actions, outputs[:, 4], rewards.flatten(), np.full(64, 3))

    list(Reinforce(lock, play, Reinforcement(150, 64, 0.15), 0).train())
    policy = lock.weight.detach()[:4].softmax(0)
    baselines = lock.weight.detach()[4]
    assert policy[combination, [0, 1, 2]].prod() > 0.9
    assert baselines[0] > 0.8
