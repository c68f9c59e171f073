import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import Played, transcripts

from parlour import InputError
from parlour.sim.batch import Stage
from parlour.world.vocabulary import delexicalise

ID = "parlour/Concierge-v0"
REALISTIC = "parlour/Concierge-v1"
pytestmark = pytest.mark.filterwarnings("ignore:.*Concierge-v0 is out of date")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("users", ["realistic", "cooperative"])
def test_gymnasium_accepts_it(world, users):
    check_env(gymnasium.make(REALISTIC, world=str(world.folder), users=users, noise=0.1).unwrapped)


def test_each_version_has_its_users(town):
    assert gymnasium.make(ID, world=town).unwrapped.users.users == "cooperative"
    env = gymnasium.make(REALISTIC, world=town).unwrapped
    assert env.users.users == "realistic"
    assert env.observation_space.n == len(env.space.state)
    assert ("read back",) in env.space.actions


def test_the_rewards_parts_add_up(town):
    vector = gymnasium.make_vec(REALISTIC, num_envs=20, world=town, turn_cost=3)
    vector.reset(seed=0)
    for _ in range(8):
        _, rewards, _, _, info = vector.step(vector.unwrapped.expert_action())
        parts = [info[f"reward_{part}"] for part in ("success", "turns", "acts", "off_topic")]
        np.testing.assert_allclose(sum(parts), rewards)
        assert set(info["reward_turns"]) <= {0, -3}
        assert (info["reward_success"] == 80 * info["success"]).all()


def test_a_group_meets_one_user_however_its_rows_play(town):
    vector = gymnasium.make_vec(REALISTIC, num_envs=6, world=town, group=3)
    _, info = vector.reset(seed=0)
    dialogues = vector.unwrapped.batch.dialogues
    rng = np.random.default_rng(0)
    goals = [{} for _ in range(6)]
    for _ in range(60):
        for row, number in enumerate(dialogues.now["index"].tolist()):
            goals[row][number] = dialogues.values["want"][row].tolist()
        *_, info = vector.step(
            (rng.random(info["action_mask"].shape) * info["action_mask"]).argmax(1)
        )
    met = [list(row.values())[:3] for row in goals]
    assert met[0] == met[1] == met[2] != met[3] == met[4] == met[5]


def test_sizes(multiwoz):
    for preset, size in ((None, multiwoz.state_size()), ("paper", 340)):
        env = gymnasium.make(ID, world=multiwoz, preset=preset)
        assert (env.observation_space.shape, env.action_space.n) == ((size,), 500)
    assert [len(action) for action in multiwoz.actions[:209]] == [1] * 209
    assert len(set(multiwoz.actions[209:])) == 291


def test_each_row_of_the_vector_plays_as_the_single_one_does(town):
    vector = gymnasium.make_vec(ID, num_envs=3, world=town, noise=0.2)
    states, info = vector.reset(seed=5)
    episodes, ongoing = {}, {row: (row, [states[row]]) for row in range(3)}
    ended = np.zeros(3, bool)
    while len(episodes) < 12 or not set(range(6)) <= set(episodes):
        restarted = ended
        states, rewards, ended, cut, info = vector.step(vector.unwrapped.expert_action())
        assert states in vector.observation_space
        assert not cut.any()
        assert not rewards[restarted].any()
        assert (info["success"] == (rewards > 0)).all()
        for row, (number, seen) in ongoing.items():
            seen.append(states[row])
            if ended[row]:
                episodes[number], ongoing[row] = seen, (number + 3, [])

    single = gymnasium.make(ID, world=town, noise=0.2)
    for number in range(6):
        seen, over = [single.reset(seed=None if number else 5)[0]], False
        while not over:
            state, _, over, _, _ = single.step(single.unwrapped.expert_action())
            seen.append(state)
        assert np.array_equal(seen, episodes[number])


def test_the_mask_rules_out_exactly_what_cannot_be_filled_in(world):
    spec, seen = world.spec, set()
    for number in range(25):
        played = Played(world, number, noise=0.2)
        while not played.talk.over:
            dialogues = played.talk.batch.dialogues
            mask = played.talk.batch.run(Stage.OBSERVE).masks[0].copy()
            counts = dict(zip(spec.domains, dialogues.topics["count"][0], strict=True))
            focus = [*spec.domains, None][dialogues.now["focus"][0]]

            def possible(atom, counts=counts, focus=focus):
                label, intent, slot, tag = atom.split("-")
                name = focus if label == "Booking" else label.lower()
                if label == "general" or name is None:
                    return label == "general"
                domain = spec.domains[name]
                slots = {s.act: n for n, s in domain.slots.items()}
                if label == "Booking" and not (domain.details and slot in (*slots, "none", "Ref")):
                    return False
                if intent in ("Request", "NoOffer", "NoBook"):
                    return True
                if slots.get(slot) in domain.columns:
                    return int(tag) <= counts[name]
                return counts[name] > 0 or intent not in ("Book", "OfferBooked")

            assert mask.tolist() == [all(map(possible, action)) for action in world.actions]
            seen.add(mask.tobytes())
            played.say(played.advice())
    assert len(seen) > 4


def test_the_expert_plays_only_table_actions(world):
    table = {frozenset(action) for action in world.actions}
    for transcript in transcripts(world, n=200):
        for turn in transcript["turns"][:-1]:
            refused = any(act[0] == "NoBook" for act in turn["system"])
            assert refused or frozenset(delexicalise(turn["system"])) in table


def test_the_state_shows_bookings_and_what_the_paper_state_lacks(multiwoz):
    env = gymnasium.make_vec(ID, num_envs=256, world=multiwoz)
    lit = env.reset(seed=0)[0].any(axis=0)
    for _ in range(40):
        lit |= env.step(env.unwrapped.expert_action())[0].any(axis=0)
    shown = {name for name, on in zip(multiwoz.positions.names, lit, strict=True) if on}
    assert shown >= {
        *("booked hotel", "booked restaurant", "booked train", "terminated", "refused hotel"),
        *("open request hotel-phone", "filled hotel-stay", "current taxi", "on offer attraction"),
    }


def test_any_action_is_safe_to_play_even_if_masked(world):
    env = gymnasium.make_vec(ID, num_envs=256, world=world, noise=0.3, variety=0.5)
    env.reset(seed=0)
    env.action_space.seed(0)
    ends = sum(env.step(env.action_space.sample())[2].sum() for _ in range(200))
    assert ends > 2000


@pytest.mark.parametrize("actions", [[-1, 0], [0, 10**6], [0], [0.5, 1.0]])
def test_bad_actions_never_reach_the_kernel(town, actions):
    env = gymnasium.make_vec(ID, num_envs=2, world=town)
    env.reset(seed=0)
    with pytest.raises(InputError, match="actions"):
        env.step(np.array(actions))


def play(vector, steps):
    return [vector.step(vector.unwrapped.expert_action())[0] for _ in range(steps)]


def test_a_reset_mask_restarts_those_rows_and_leaves_the_others_playing(town):
    masked, plain = (gymnasium.make_vec(ID, num_envs=3, world=town, noise=0.2) for _ in range(2))
    for vector in (masked, plain):
        vector.reset(seed=5)
        before = play(vector, 2)[-1]
    mask = np.array([False, True, False])
    states, _ = masked.reset(options={"reset_mask": mask})
    assert np.array_equal(states[~mask], before[~mask])
    assert np.array_equal(np.array(play(masked, 30))[:, ~mask], np.array(play(plain, 30))[:, ~mask])
    plain.reset(seed=5)
    assert np.array_equal(states[1], plain.reset()[0][1])  # that row's next user


def test_each_row_takes_a_seed_of_its_own(town):
    vector = gymnasium.make_vec(ID, num_envs=3, world=town, noise=0.2)
    seen = np.array([vector.reset(seed=[7, 8, 7])[0], *play(vector, 40)])
    assert np.array_equal(seen[:, 0], seen[:, 2]) and not np.array_equal(seen[:, 0], seen[:, 1])
    single = gymnasium.make(ID, world=town, noise=0.2)
    assert np.array_equal(single.reset(seed=8)[0], seen[0, 1])
    assert np.array_equal(single.step(single.unwrapped.expert_action())[0], seen[1, 1])
    vector.reset(seed=1)
    assert np.array_equal([vector.reset(seed=[7, 8, 7])[0], *play(vector, 40)], seen)
    assert np.array_equal(vector.reset(seed=[None, 7, None])[0][1], seen[0, 0])
    for bad in ({"seed": [1, 2]}, {"options": {"reset_mask": np.array([0, 1, 0])}}):
        with pytest.raises(InputError, match="3"):
            vector.reset(**bad)


def test_no_render_mode_is_the_only_one(town):
    assert gymnasium.make(ID, world=town, render_mode=None).render_mode is None
    assert gymnasium.make_vec(ID, world=town, render_mode=None).render_mode is None
    with pytest.raises(InputError, match="render_mode must be None"):
        gymnasium.make_vec(ID, world=town, render_mode="human")
