"""Realistic users, the expert that meets them, and the cheats that must not."""

from collections import Counter
from itertools import pairwise

import pytest
from helpers import Played, acts, transcripts, write_csv

import parlour
from parlour.agent.policies import BUILT_IN
from parlour.corpora.dialogues.task_oriented import simulated_turns
from parlour.evaluation.dialogue_statistics import dialogue_statistics
from parlour.evaluation.evaluate import evaluate
from parlour.evaluation.transcripts import Saved, judge_dialogue
from parlour.sim.behaviour import Behaviour
from parlour.sim.users import UserConfig
from parlour.world.conversation import Conversation

YES = acts("Affirm/general/none/none")


def scores(world, policy, n=2000, **users):
    return evaluate(world, BUILT_IN[policy], n, 0, UserConfig(**users), "validation")


def realistic(world, policy="rule", n=300, **users):
    return transcripts(world, policy, n, users="realistic", **users)


@pytest.fixture(scope="module")
def played(town):
    return realistic(town, "oracle", 600)


def exchanges(transcripts):
    """Each reply, with the user's turn before it and after it."""
    for transcript in transcripts:
        turns = transcript["turns"]
        for turn, following in pairwise(turns):
            yield turn["user"], turn["system"], following["user"]


def intents(turn):
    return {act[0] for act in turn}


@pytest.mark.parametrize("name", ["town", "multiwoz", "cellar"])
def test_the_oracle_shows_the_ceiling_and_the_expert_is_below_it(request, name):
    world = request.getfixturevalue(name)
    assert 0.93 < scores(world, "rule")["success"] < 0.985 < scores(world, "oracle")["success"]


@pytest.mark.parametrize("users", ["realistic", "cooperative"])
def test_a_liar_fails_though_nobody_asked(world, users):
    found = scores(world, "liar", 500, users=users)
    assert found["success"] <= 0.02
    assert found["failures"]["false statement"] > 200


@pytest.mark.parametrize("name", ["multiwoz", "cellar"])
@pytest.mark.parametrize("cheat", ["never-ask", "recite-all"])
def test_scripts_wear_out_realistic_users(request, name, cheat):
    assert scores(request.getfixturevalue(name), cheat)["success"] <= 0.3


def test_it_pays_to_ask(world):
    assert scores(world, "offer-only")["success"] < scores(world, "rule")["success"] - 0.3


def test_an_eager_booker_fails_every_goal_that_books(town):
    for transcript in realistic(town, "eager-booker", mishearing=0):
        books = any("book" in goal for goal in transcript["goal"]["domains"].values())
        assert transcript["verdict"]["success"] != books


def test_users_speak_about_as_people_do(multiwoz):
    ours = dialogue_statistics(map(simulated_turns, realistic(multiwoz, n=500)))
    assert ours["agent_turns"] == pytest.approx(7.4, abs=0.6)
    assert ours["opening_values"] == pytest.approx(1.65, abs=0.15)
    assert ours["unasked_values"] == pytest.approx(0.77, abs=0.06)


def test_users_do_all_that_people_do(played, multiwoz):
    played = played + realistic(multiwoz, "oracle")
    said = Counter(act[0] for user, _, _ in exchanges(played) for act in user)
    kinds = "Exclude AtLeast AtMost Lowest Count Verify Compare Refer Show Another Change Terms"
    assert all(said[kind] >= 2 for kind in kinds.split()), said


def test_bookings_are_changed_and_cancelled_only_after_a_yes(played):
    done = Counter()
    for transcript in played:
        for turn in transcript["turns"][:-1]:
            if happened := intents(turn["system"]) & {"Book", "Cancel"}:
                assert turn["user"] == YES
                done.update(happened)
    goals = [goal for transcript in played for goal in transcript["goal"]["domains"].values()]
    assert done["Cancel"] == sum(goal.get("cancels", False) for goal in goals) > 5
    changes = sum("first_book" in goal for goal in goals)
    assert done["Book"] == changes + sum("book" in goal for goal in goals) and changes > 5


def test_of_two_inns_the_user_takes_the_cheaper(played):
    comparisons = [turns for turns in exchanges(played) if "Compare" in intents(turns[0])]
    assert len(comparisons) > 3
    for _, reply, choice in comparisons:
        rates = [float(act[3]) for act in reply if act[2] == "Rate"]
        assert rates[int(choice[0][3]) - 1] == min(rates)


def test_a_trip_is_offered_near_its_time(town, played):
    def minutes(time):
        return 60 * int(time[:2]) + int(time[3:])

    checked = 0
    for transcript in played:
        goal = transcript["goal"]["domains"].get("ferry", {"info": {}})
        if "departs" in goal["info"] and not goal.keys() & {"relations", "alternatives"}:
            told = [
                a[3]
                for t in transcript["turns"]
                for a in t["system"] or []
                if a[::2] == ["Inform", "Departs"]
            ]
            wanted = {slot: value for slot, value in goal["info"].items() if value != "dontcare"}
            times = [town.cell("ferry", row, "departs") for row in town.find("ferry", wanted)]
            assert minutes(told[-1]) - min(map(minutes, times)) <= 120
            checked += 1
    assert checked > 20


@pytest.mark.parametrize("policy", ["rule", "random", "never-ask", "liar"])
def test_saved_dialogues_get_the_verdicts_that_they_got_live(town, policy):
    conversation = Conversation(town)
    for transcript in realistic(town, policy, 120):
        saved = Saved.model_validate(transcript)
        assert judge_dialogue(conversation, saved) == transcript["verdict"]


def test_values_are_misheard_as_often_as_the_nlu_mishears_them(town):
    turns = [turn for transcript in realistic(town, n=1500) for turn in transcript["turns"]]
    values = [(act, turn["heard"]) for turn in turns for act in turn["user"] if act[2] == "Cuisine"]
    values += [(act, turn["heard"]) for turn in turns for act in turn["user"] if act[2] == "Guests"]
    wrong = [act not in heard for act, heard in values if act[0] == "Inform"]
    rate = Behaviour.loses_value + Behaviour.changes_value
    assert sum(wrong) / len(wrong) == pytest.approx(rate, abs=0.015)
    clear = realistic(town, n=200, mishearing=0)
    assert all(
        turn["user"] == turn["heard"] for transcript in clear for turn in transcript["turns"]
    )


@pytest.mark.parametrize("names", [["Night Coach"], ["Red", "Blue", "Green"]])
def test_rows_that_share_a_name_do_not_fail_the_oracle(tmp_path, names):
    rows = [
        {
            "Name": names[n % len(names)],
            "From": "ABC"[n % 3],
            "To": "XY"[n // 3 % 2],
            "Departs": f"{5 + n // 6}:00",
            "Seats": ["deck", "cabin"][n % 5 % 2],
            "Fare": 10 + n % 7,
        }
        for n in range(96)
    ]
    world = parlour.load(write_csv(tmp_path / "coaches.csv", rows), key="Name").world
    assert scores(world, "oracle")["success"] >= 0.98


def first_user(world, fits, **settings):
    users = (Played(world, n, users="realistic", mishearing=0, **settings) for n in range(5000))
    return next(user for user in users if fits(user))


def holds_back_the_cuisine(user):
    wanted = user.goal.get("bistro")
    is_plain = wanted and not (wanted.relations or wanted.alternatives or wanted.fail_info)
    is_held = "Cuisine" not in [act[2] for act in user.user] and user.user[0][1] == "Bistro"
    return is_plain and is_held and "cuisine" in wanted.info and not wanted.first_info


@pytest.mark.parametrize("reply", ["Request/Bistro/Cuisine/?", "Inform/Bistro/Cuisine/martian"])
def test_a_constraint_comes_out_when_asked_for_or_missed(town, reply):
    user = first_user(town, holds_back_the_cuisine)
    assert ["Inform", "Bistro", "Cuisine", user.goal["bistro"].info["cuisine"]] in user.say(
        acts(reply)
    )


@pytest.mark.parametrize(
    "reply",
    [
        "reqmore/general/none/none",
        "Request/Bistro/Cuisine/?",
        "Request/Cab/Time/?",
        "; ".join(["Inform/Bistro/Phone/1", "Inform/Bistro/Address/x"] * 3),
    ],
    ids=["irrelevant", "repeated", "off topic", "overlong"],
)
def test_the_user_loses_patience_and_leaves(town, reply):
    user = first_user(town, holds_back_the_cuisine)
    turns = 0
    while not user.talk.over:
        last = user.say(acts(reply))
        turns += 1
    assert intents(last) == {"GiveUp"} and turns <= 9
    assert user.finish()["reason"] in ("user gave up", "false statement")
