import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks

import parlour
from parlour.evaluation.env import PART_KEYS, ConciergeEnv
from parlour.evaluation.sb3 import ConciergeVecEnv


def test_it_plays_the_dialogues_of_the_single_environment(town):
    single = ConciergeEnv(town)
    vector = ConciergeVecEnv(1, world=town)
    vector.seed(5)
    states = vector.reset()
    state, _ = single.reset(seed=5)
    ends = 0
    for _ in range(60):
        assert np.array_equal(states[0], state)
        assert np.array_equal(get_action_masks(vector)[0], single.action_masks())
        [action] = vector.env_method("expert_action")
        state, reward, is_over, _, info = single.step(action)
        states, rewards, dones, [told] = vector.step(np.array([action]))
        assert (rewards[0], dones[0]) == (pytest.approx(reward), is_over)
        assert [told[key] for key in PART_KEYS] == [info[key] for key in PART_KEYS]
        assert not told["TimeLimit.truncated"]
        assert ("terminal_observation" in told) == is_over
        if is_over:
            assert (told["is_success"], told["dialogue"]) == (info["success"], ends)
            assert told["terminal_observation"] in vector.observation_space
            state, _ = single.reset()
            ends += 1
    assert ends > 3


def test_a_group_of_rows_meets_the_same_users_whatever_each_row_plays(town):
    env = ConciergeVecEnv(4, world=town, group=2)
    env.seed(0)
    openings = [[state] for state in env.reset()]
    numbers = [[], [], [], []]
    for _ in range(70):
        actions = np.array(env.env_method("expert_action"))
        actions[1] = 0  # so that its dialogues end at other times
        states, _, dones, infos = env.step(actions)
        for row in np.flatnonzero(dones):
            openings[row].append(states[row])
            numbers[row].append(infos[row]["dialogue"])
    assert [own[:3] for own in numbers] == [[0, 2, 4], [0, 2, 4], [1, 3, 5], [1, 3, 5]]
    assert np.array_equal(openings[0][:4], openings[1][:4])
    assert not np.array_equal(openings[0][:4], openings[2][:4])


def test_rows_are_picked_by_their_indices(town):
    env = ConciergeVecEnv(4, world=town)
    env.reset()
    assert np.array_equal(
        env.env_method("action_masks", indices=[3, 1]), env.action_masks()[[3, 1]]
    )
    assert env.get_attr("split", 2) == ["train"]
    assert not env.has_attr("gravity")
    with pytest.raises(AttributeError, match="action_masks"):
        env.env_method("render")


def test_a_learner_of_stable_baselines_learns_on_it(cellar):
    def score(model):
        def act(states, masks):
            return model.predict(states, action_masks=masks)[0]

        return parlour.evaluate(act, world=cellar, batched=True, n=300, users="cooperative")

    env = ConciergeVecEnv(128, world=cellar, users="cooperative")
    settings = {"n_steps": 16, "batch_size": 512, "n_epochs": 4, "learning_rate": 0.005}
    model = MaskablePPO("MlpPolicy", env, seed=0, device="cpu", **settings)
    before = score(model)
    after = score(model.learn(20_000))
    assert after["success"] > before["success"] + 0.4
