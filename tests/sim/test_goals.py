from statistics import fmean

import pytest
from helpers import recorded, transcripts

from parlour.agent.policies import BUILT_IN, RULE
from parlour.evaluation.evaluate import evaluate
from parlour.sim.users import UserConfig

DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


@pytest.fixture(scope="module")
def goals(multiwoz):
    return [transcript["goal"] for transcript in transcripts(multiwoz, n=6000)]


def in_domain(goals, name):
    return [goal["domains"][name] for goal in goals if name in goal["domains"]]


def test_every_goal_can_be_met_and_every_failing_first_choice_cannot(world):
    failing = 0
    for transcript in transcripts(world, n=500):
        for name, goal in transcript["goal"]["domains"].items():
            assert goal.get("reqt") or goal.get("book")
            assert not set(goal.get("reqt", [])) & set(goal["info"])
            if world.spec.domains[name].table:
                assert world.find(name, goal["info"])
            if first := goal.get("fail_info"):
                assert not world.find(name, first)
                assert sum(first[slot] != goal["info"][slot] for slot in first) == 1
                failing += 1
    assert failing > 30


@pytest.mark.parametrize(
    "users",
    [{}, {"change_of_mind": 1}, {"another": 1}, {"start_over": 0.3}, {"interrupts": 0.7},
     {"order": "listed"}, {"order": "booking-first"}, {"acts_per_turn": 2}],
    ids=str,
)  # fmt: skip
@pytest.mark.parametrize("expert", [BUILT_IN["rule"], RULE], ids=["acts", "moves"])
def test_the_expert_meets_every_goal(world, expert, users):
    config = UserConfig(users="cooperative", **users)
    assert evaluate(world, expert, 3000, users=config)["success"] >= 0.995


def test_confirming_pays_under_noise_and_costs_without(world):
    def scores(name, noise):
        return evaluate(
            world, BUILT_IN[name], 2000, users=UserConfig(users="cooperative", noise=noise)
        )

    assert scores("confirm", 0.2)["success"] > scores("rule", 0.2)["success"] + 0.25
    assert scores("confirm", 0)["reward"] < scores("rule", 0)["reward"]


def test_all_agents_and_habits_meet_the_same_goals(town):
    def final(**options):
        played = transcripts(town, n=100, **options)
        return [[(g["info"], g.get("book")) for g in t["goal"]["domains"].values()] for t in played]

    assert final() == final(policy="random", noise=0.3, variety=1)
    assert final() != final(seed=1)


def test_a_dialogue_does_not_depend_on_its_batch(town):
    assert transcripts(town, "random", 1100, noise=0.2)[:7] == transcripts(
        town, "random", 7, noise=0.2
    )


def test_training_validation_and_test_goals_are_apart(town):
    def first_goals(split):
        kept = []
        evaluate(town, RULE, 20, split=split, keep=lambda t: kept.append(str(t["goal"])))
        return tuple(kept)

    assert len({first_goals(split) for split in ("train", "validation", "test")}) == 3


@pytest.mark.parametrize("name", ["restaurant", "hotel", "train", "attraction", "taxi", "police"])
def test_goal_statistics_agree_with_convlab(goals, data, name):
    theirs = recorded(data, "goals")
    assert len(in_domain(goals, name)) / len(goals) == pytest.approx(
        len(in_domain(theirs, name)) / len(theirs), abs=0.03
    )
    for measure, tolerance in [
        (lambda part: fmean(len(goal["info"]) for goal in part), 0.15),
        (lambda part: fmean("fail_info" in goal for goal in part), 0.05),
        # Bookings are commoner here, and a goal that books need not ask anything.
        (lambda part: fmean(len(goal["reqt"]) for goal in part if "book" not in goal), 0.2),
    ]:
        assert measure(in_domain(goals, name)) == pytest.approx(
            measure(in_domain(theirs, name)), abs=tolerance
        )


@pytest.mark.parametrize(
    ("name", "share"), [("hotel", 0.651), ("restaurant", 0.555), ("train", 0.501)]
)
def test_bookings_are_as_common_as_in_the_corpus(goals, name, share):
    assert fmean("book" in goal for goal in in_domain(goals, name)) == pytest.approx(
        share, abs=0.03
    )


def test_links_between_domains(goals):
    checked = set()
    for goal in goals:
        parts, order = goal["domains"], goal["domain_order"]
        stay = parts.get("hotel", {}).get("book")
        if stay and "train" in parts:
            info = parts["train"]["info"]
            nights = int(stay["stay"]) if info["departure"] == "cambridge" else 0
            assert info["day"] == DAYS[(DAYS.index(stay["day"]) + nights) % 7]
            checked.add("train")
        table = parts.get("restaurant", {}).get("book")
        if order[-2:] == ["restaurant", "taxi"] and table:
            assert parts["taxi"]["info"] == {"arriveBy": table["time"]}
            checked.add("taxi")
        if order == ["taxi"]:
            assert parts["taxi"]["info"]["departure"] != parts["taxi"]["info"]["destination"]
    assert checked == {"train", "taxi"}
