import pytest
from helpers import Played, acts, first_user, transcripts

BYE, MORE = acts("bye/general/none/none"), acts("reqmore/general/none/none")


def only(domain, *has, lacks=("fail_info", "fail_book")):
    def fits(goal):
        if list(goal) != [domain] or "name" in goal[domain].info:
            return False
        return all(getattr(goal[domain], p) for p in has) and not any(
            getattr(goal[domain], p) for p in lacks
        )

    return fits


def until(played, wanted):
    while not any(act[2] == wanted or act[0] == wanted for act in played.user):
        played.say(played.advice())


@pytest.mark.parametrize("users", [{}, {"variety": 1, "noise": 0.3}], ids=str)
def test_the_user_never_falls_silent_and_leaves_within_the_limit(world, users):
    for transcript in transcripts(world, "random", 400, **users):
        turns = transcript["turns"]
        assert all(turn["user"] for turn in turns)
        assert len(turns) <= 21
        assert [turn["user"] == BYE for turn in turns] == [False] * (len(turns) - 1) + [True]


@pytest.mark.parametrize(("patience", "turns"), [(20, range(20, 21)), (2, range(3, 8))])
def test_patience(town, patience, turns):
    played = Played(town, 0, patience=patience)
    assert not played.finish(lambda *_: MORE)["success"]
    assert len(played.replies) in turns


def test_acts_per_turn(town):
    for most in (1, 3):
        played = transcripts(town, acts_per_turn=most)
        assert max(len(turn["user"]) for t in played for turn in t["turns"]) == most


def test_the_user_corrects_a_wrong_value(town):
    played = first_user(
        town, lambda goal: only("bistro")(goal) and "cuisine" in goal["bistro"].info
    )
    wanted = played.goal["bistro"].info["cuisine"]
    assert played.say(acts("Inform/Bistro/Cuisine/martian")) == [
        ["Inform", "Bistro", "Cuisine", wanted]
    ]
    assert played.say(acts("NoOffer/Bistro/Cuisine/martian")) == [
        ["Inform", "Bistro", "Cuisine", wanted]
    ]
    assert played.finish()["reason"] == "false statement"  # no bistro is martian


def test_the_user_hangs_up_on_a_false_refusal(town):
    assert first_user(town, only("bistro", "reqt")).say(acts("NoOffer/Bistro/none/none")) == BYE
    assert first_user(town, only("bistro", "book")).say(acts("NoBook/Booking/none/none")) == BYE


def test_a_user_with_nothing_to_ask_repeats_its_constraints_instead(town):
    played = first_user(town, only("bistro", "book", lacks=("reqt", "fail_info")))
    again = played.say(acts("NoOffer/Bistro/none/none"))
    assert {act[3] for act in again} == {"none", *played.goal["bistro"].info.values()}


def test_the_user_waits_for_a_reference(town):
    played = first_user(town, only("bistro", "book"))
    until(played, "Guests")
    for no_booking in ("Book/Booking/none/none", "Inform/Bistro/Ref/ABC", "Book/Booking/Ref/none"):
        assert {act[2] for act in played.say(acts(no_booking))} == {"Guests", "Day", "Time"}
    assert played.finish()["success"]


def test_a_blank_is_no_answer(town):
    played = first_user(town, only("sight", "reqt"))
    until(played, "Request")
    asked = played.user
    assert sorted(played.say([["Inform", *act[1:3], "none"] for act in asked])) == sorted(asked)


def test_an_unwanted_booking_is_cancelled_before_leaving(town):
    played = first_user(town, only("bistro", "reqt", lacks=("book", "fail_info")))
    until(played, "Request")
    assert played.say(played.advice() + acts("Book/Booking/Ref/ABC")) == acts(
        "Inform/Bistro/NotBook/none"
    )
    assert played.finish()["success"]


def test_endless_counts_do_not_stall_the_user(town):
    played = first_user(town, only("ferry", "reqt"))
    said = [played.say(acts("Inform/Ferry/Choice/7")) for _ in range(6)]
    assert said.count(acts("Inform/Ferry/Choice/any")) == 1
    assert said[-1][0][0] == "Request"


def test_a_full_booking_is_refused_and_the_second_choice_taken(world):
    refused = 0
    for transcript in transcripts(world, n=400):
        wanted = sum("fail_book" in goal for goal in transcript["goal"]["domains"].values())
        replies = [act for turn in transcript["turns"] for act in turn["system"] or []]
        assert sum(act[0] == "NoBook" for act in replies) == wanted
        assert transcript["verdict"]["success"]
        refused += wanted
    assert refused > 10


@pytest.mark.parametrize(("habit", "intent"), [("another", "Another"), ("start_over", "Restart")])
def test_switches_show_in_what_is_said(town, habit, intent):
    def count(**users):
        played = transcripts(town, n=50, **users)
        return sum(act[0] == intent for t in played for turn in t["turns"] for act in turn["user"])

    assert count() == 0
    assert count(**{habit: 1}) > 15


def test_the_same_day_is_said_and_understood(world):
    played = [t for t in transcripts(world, n=1500) if "the same day" in str(t["turns"])]
    assert len(played) > 5
    assert all(transcript["verdict"]["success"] for transcript in played)


def test_noise_disturbs_its_share_of_acts(town):
    turns = [turn for t in transcripts(town, n=1000, noise=0.2) for turn in t["turns"][:-1]]
    said = sum(len(turn["user"]) for turn in turns)
    disturbed = sum(act not in turn["heard"] for turn in turns for act in turn["user"])
    changed = sum(act not in turn["user"] for turn in turns for act in turn["heard"])
    assert disturbed / said == pytest.approx(0.2, abs=0.015)
    assert 0.2 < changed / disturbed < 0.5
