import numpy as np
import pytest
import torch

from parlour.learn import settings
from parlour.learn.learner import draw
from parlour.learn.rl import dqfd
from parlour.learn.rl.policy_gradient import advantages
from parlour.learn.rl.replay import Transitions
from parlour.nets.policy_network import PolicyNetwork
from parlour.tasks.concierge import budgets

ROWS = 12
STATE = 7
ACTIONS = 6


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_state_scores_the_same_alone_and_in_a_batch():
    network = PolicyNetwork(STATE, (8,), ACTIONS)
    states = torch.rand(ROWS, STATE)
    torch.testing.assert_close(network.q(states)[:1], network.q(states[:1]))
    torch.testing.assert_close(network.q(states).mean(dim=1), network(states)[0][:, 0])


def test_a_factored_action_scores_the_sum_of_its_parts():
    parts = torch.tensor([[1.0, 0], [0, 1], [1, 1]])
    scores = PolicyNetwork(STATE, (8,), 3, parts)(torch.rand(ROWS, STATE))[1]
    torch.testing.assert_close(scores[:, 2], scores[:, 0] + scores[:, 1])


@pytest.mark.parametrize("trust", [1.0, 0.4, 0.0])
@torch.no_grad()
def test_the_dqfd_loss_agrees_with_its_plain_definition(trust):
    online = PolicyNetwork(STATE, (8,), ACTIONS)
    target = PolicyNetwork(STATE, (8,), ACTIONS)
    actions = torch.randint(ACTIONS, (ROWS,))
    taken = torch.eye(ACTIONS, dtype=torch.bool)[actions]
    b = Transitions(
        places=None, weights=torch.rand(ROWS), states=torch.rand(ROWS, STATE), actions=actions,
        legal=taken | (torch.rand(ROWS, ACTIONS) < 0.6), shown=torch.rand(ROWS) < 0.5,
        allowed=taken | (torch.rand(ROWS, ACTIONS) < 0.3), returns=torch.rand(2, ROWS),
        discounts=torch.rand(2, ROWS).round() * 0.9, later_states=torch.rand(2, ROWS, STATE),
        later_legal=taken.roll(1, 0) | (torch.rand(2, ROWS, ACTIONS) < 0.5),
    )  # fmt: skip
    s = settings.QLearning(n_step_weight=0.7, margin_weight=1.3)
    expected = 0.0
    for i in range(ROWS):
        q = online.q(b.states[i : i + 1])[0]
        errors = []
        for row in range(2):
            later = b.later_states[row, i : i + 1]
            best = max(
                (a for a in range(ACTIONS) if b.later_legal[row, i, a]),
                key=lambda a: online.q(later)[0, a],
            )
            errors.append(
                b.returns[row, i] + b.discounts[row, i] * target.q(later)[0, best] - q[actions[i]]
            )
        rival = max(q[a] + (0 if b.allowed[i, a] else 0.8) for a in range(ACTIONS) if b.legal[i, a])
        n_step = 0.7 * errors[1] ** 2
        margin = 1.3 * (rival - q[actions[i]])
        expected += b.weights[i] * (
            errors[0] ** 2 + (trust * (n_step + margin) if b.shown[i] else n_step)
        )
    going_on = b.discounts > 0
    b = b._replace(later_states=b.later_states[going_on], later_legal=b.later_legal[going_on])
    b = Transitions(None, *(part.numpy() for part in b[1:]))
    torch.testing.assert_close(dqfd.loss(online, target, b, s, trust)[0], expected / ROWS)


def test_advantages_with_a_full_trace_are_returns_less_values():
    rewards = np.array([[1.0], [2], [3]])
    values = np.array([[0.5], [0.25], [1], [10]])
    ended = np.array([[False], [True], [False]])
    expected = [1 + 0.9 * 2 - 0.5, 2 - 0.25, 3 + 0.9 * 10 - 1]
    assert advantages(rewards, values, ended, 0.9, 1.0)[:, 0] == pytest.approx(expected)


def test_draws_follow_their_weights():
    drawn = draw(np.random.default_rng(0), np.tile([0, 1, 0, 3, 0], (20_000, 1)))
    assert np.bincount(drawn, minlength=5) / 20_000 == pytest.approx(
        [0, 0.25, 0, 0.75, 0], abs=0.01
    )


def test_schedules_stretch_with_the_budget():
    short = budgets.PAPER_DQFD.scaled_to(250_000)
    assert (short.epsilon_frames, short.decay_frames, short.demonstrations) == (50_000, 100, 1_500)
    assert budgets.PAPER_DQFD.scaled_to(2_500_000) == budgets.PAPER_DQFD
