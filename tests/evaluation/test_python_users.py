import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import parlour
from parlour import Act, InputError, Intent
from parlour.agent.policies import BUILT_IN
from parlour.evaluation.episode import Simulation
from parlour.evaluation.evaluate import evaluate
from parlour.evaluation.evaluator import Evaluator, OwnAgent
from parlour.evaluation.sb3 import ConciergeVecEnv
from parlour.plugins import object_named
from parlour.sim.users import UserConfig
from parlour.tasks.concierge.vector_env import DialogueEnv
from parlour.world.spaces import space_of

RULE = BUILT_IN["rule"]
TERSE = f"{Path(__file__).parents[2]}/examples/own_user.py:Terse"


def played(world, users, n):
    transcripts = []
    evaluate(world, RULE, n, users=UserConfig(users=users), keep=transcripts.append)
    return transcripts


def scripted(goal, *turns):
    class Scripted:
        def __init__(self, world, dealt, rng):
            self.goal = goal or dealt
            self.turns = iter(turns)

        def respond(self, reply):
            return next(self.turns, [Act(Intent.BYE)])

    return Scripted


def test_the_command_scores_it_and_the_judge_agrees_with_the_saved_dialogues(parlour_, tmp_path):
    saved = tmp_path / "terse.jsonl"
    scores = parlour_("eval", "rule", "--users", TERSE, "-n", 100, "--save", saved)
    assert scores["success"] > 0.9
    turns = [turn for line in saved.read_text().splitlines() for turn in json.loads(line)["turns"]]
    assert np.mean([len(turn["user"]) == 1 for turn in turns]) > 0.9
    assert parlour_("judge", saved)["success"] == scores["success"]


def test_it_is_dealt_the_goals_of_the_cooperative_users(town):
    def wanted(transcript):
        domains = transcript["goal"]["domains"]
        return [
            (name, own["info"], own.get("reqt"), own.get("book")) for name, own in domains.items()
        ]

    compiled = played(town, "cooperative", 30)
    assert [*map(wanted, played(town, TERSE, 30))] == [*map(wanted, compiled)]


@pytest.mark.parametrize(("said", "success"), [("Red", 1), ("White", 0)])
def test_a_goal_of_its_own_is_what_the_judge_checks(cellar, said, success):
    goal = {"domains": {"wines": {"info": {"Colour": "Red"}, "reqt": ["Price"]}}}
    turn = [Act(Intent.INFORM, "wines", "Colour", said), Act(Intent.REQUEST, "wines", "Price")]
    scores = parlour.evaluate(cellar.folder, users=scripted(goal, turn), n=3)
    assert (scores["success"], scores["turns"]) == (success, 1)


def test_a_user_who_never_leaves_meets_the_limit_of_turns(town):
    scores = parlour.evaluate("rule", users=scripted(None, *[[]] * 99), n=2)
    assert (scores["success"], scores["complete"], scores["turns"]) == (0, 0, 20)


def test_every_environment_pays_what_eval_reports(town):
    n = 12
    reward = evaluate(town, RULE, n, seed=4, users=UserConfig(users=TERSE))["reward"]
    options = {"world": town, "split": "test", "users": object_named(TERSE)}

    envs = gymnasium.make_vec("parlour/Concierge-v1", num_envs=n, **options).unwrapped
    envs.reset(seed=4)
    returns = np.zeros(n)
    is_first = np.ones(n, bool)
    while is_first.any():
        _, rewards, ended, _, _ = envs.step(envs.expert_action())
        returns += np.where(is_first, rewards, 0)
        is_first &= ~ended
    assert returns.mean() == pytest.approx(reward)

    env = ConciergeVecEnv(1, **options)
    env.seed(4)
    env.reset()
    total = 0.0
    ends = 0
    while ends < n:
        _, rewards, dones, _ = env.step(np.array(env.env_method("expert_action")))
        total += rewards[0]
        ends += dones[0]
    assert total / n == pytest.approx(reward)


def test_a_whole_agent_meets_it_as_its_policy_does_in_a_batch():
    in_a_batch = parlour.evaluate("rule", users=TERSE, n=15)
    agent = parlour.load("rule")
    simulation = Simulation(agent.world, UserConfig(users=TERSE), seed=0, split="test")
    whole = Evaluator(simulation, OwnAgent(agent)).run(15)
    assert whole["success"] == in_a_batch["success"]
    assert whole["reward"] > 50


def test_one_row_can_be_reset_alone(town):
    envs = gymnasium.make_vec("parlour/Concierge-v1", num_envs=2, world=town, users=TERSE).unwrapped
    envs.reset(seed=0)
    envs.reset(options={"reset_mask": np.array([False, True])})
    ended = [False, False]
    while not ended[1]:
        _, _, ended, _, info = envs.step(envs.expert_action())
    assert info["success"][1]


def test_a_restored_batch_goes_on_with_its_next_users(town):
    def new_env():
        return DialogueEnv(town, space_of(town, False), 4, 0, UserConfig(users=TERSE))

    env = new_env()
    env.restore(new_env().snapshot())
    assert env.batch.dialogues.now["index"].tolist() == [4, 5, 6, 7]
    rewards = [env.step(RULE.act(env.batch)).rewards.sum() for _ in range(20)]
    assert sum(rewards) > 4 * 50


def test_a_policy_trains_with_it(tmp_path):
    tiny = {"steps": 2000, "validations": 1, "validation_dialogues": 5, "test_dialogues": 5}
    run = parlour.train("dqfd", users=TERSE, out=tmp_path / "run", **tiny)
    assert run.result["eval"]["users"]["users"] == TERSE
    assert run.result["expert"]["before"]["success"] == 1


@pytest.mark.parametrize(
    ("user", "complaint"),
    [
        (scripted(None, "hello"), "Scripted.respond: expected a list of Act"),
        (scripted(None, [Act(Intent.INFORM, "zoo")]), "domain 'zoo'"),
        (scripted(None, [Act(Intent.INFORM, "inn", "moat", "yes")]), "slot 'moat'"),
        (scripted({"domains": {"zoo": {}}}), "Scripted.goal: .*domain 'zoo'"),
        (scripted({"domains": {"inn": {"info": {"name": "Nowhere"}}}}), "no value 'Nowhere'"),
        (lambda world, goal, rng: 1 / 0, r"line \d+: ZeroDivision"),
        (lambda world, goal, rng: None, "needs a goal"),
    ],
)
def test_a_faulty_user_is_told_what_is_wrong(user, complaint):
    with pytest.raises(InputError, match=complaint):
        parlour.evaluate("rule", users=user, n=2)
