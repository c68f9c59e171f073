import shutil

import pytest
from helpers import acts, rows_of, transcripts
from hypothesis import given
from hypothesis import strategies as st

import parlour
from parlour.nlg.language import Narrator, describe_goal
from parlour.world.schema import INTENT_NAMES


@pytest.fixture(scope="module")
def agent(town_run, tmp_path_factory):
    return parlour.load(shutil.copytree(town_run, tmp_path_factory.mktemp("elsewhere") / "moved"))


def told(turn, slot):
    return next(act[3] for act in turn if act[2] == slot)


def test_a_whole_dialogue(agent):
    bistros = {row["name"]: row for row in rows_of(agent.world, "bistro")}
    dialogue = agent.start()
    first = told(dialogue.act(acts("Inform/Bistro/none/none; inform/bistro/cuisine/THAI")), "Name")
    second = told(dialogue.act(acts("Another/Bistro/none/none")), "Name")
    assert first != second
    assert bistros[first]["cuisine"] == bistros[second]["cuisine"] == "Thai"
    assert (
        told(dialogue.act(acts("Request/Bistro/Address/?")), "Address")
        == bistros[second]["address"]
    )
    booked = dialogue.act(
        acts("Inform/Bistro/Guests/2; Inform/Bistro/Day/friday; Inform/Bistro/Time/7pm")
    )
    assert len(told(booked, "Ref")) == 8
    assert not dialogue.done
    assert dialogue.act(acts("bye/general/none/none")) == acts("bye/general/none/none")
    assert dialogue.done


def test_what_it_does_not_know(agent):
    assert agent.start().act(acts("Inform/Spaceport/Gate/9; Sing/Inn/Name/x")) == acts(
        "reqmore/general/none/none"
    )
    reply = agent.start().act(acts("Inform/Bistro/none/none; Inform/Bistro/Cuisine/Martian"))
    assert reply[0][0] == "NoOffer"
    with pytest.raises(parlour.InputError, match="an act is"):
        agent.start().act(["Inform", "Inn", "Stars", "3"])
    with pytest.raises(parlour.InputError, match="at most 256 acts"):
        agent.start().act(acts("Inform/Inn/Stars/3") * 300)


ACT = st.tuples(
    st.sampled_from([*INTENT_NAMES.values(), "Inform", "Request", "?"]),
    st.sampled_from(["Inn", "Cab", "Ferry", "general", "Booking", ""]),
    st.sampled_from(
        [
            "Name",
            "Stars",
            "Day",
            "Dropoff",
            "Arrives",
            "Car",
            "Badge",
            "Ref",
            "Choice",
            "none",
            "NotBook",
        ]
    ),
    st.sampled_from(
        ["the same day", "the inn", "dontcare", "?", "3", "25:61", "1e99", "-0.5", None, 7]
    )
    | st.text(),
)


@given(st.lists(st.lists(ACT, max_size=12), max_size=30))
def test_any_acts_get_a_well_formed_reply(agent, turns):
    dialogue = agent.start()
    for turn in turns:
        reply = dialogue.act(turn)
        assert reply
        assert len({act[1] for act in reply} - {"general", "Booking"}) <= 1
        assert all(len(act) == 4 and all(isinstance(part, str) for part in act) for act in reply)


def test_a_very_long_dialogue_keeps_its_constraints(agent):
    dialogue = agent.start()
    dialogue.act(acts("Inform/Bistro/none/none; Inform/Bistro/Cuisine/Thai"))
    for number in range(700):
        dialogue.act(acts(f"Exclude/Inn/Name/inn {number}"))
    assert told(dialogue.act(acts("Request/Bistro/Cuisine/?")), "Cuisine") == "Thai"


def test_every_turn_has_english_that_carries_its_values(world):
    for transcript in transcripts(world, "random", 60, variety=1):
        narrator = Narrator(world.schema)
        assert describe_goal(world.schema, transcript["goal"]).startswith("Find a")
        for turn in transcript["turns"][:-1]:
            assert narrator.user(turn["user"])[-1] in ".?"
            words = narrator.agent(turn["system"])
            assert all(
                act[3] in words for act in turn["system"] if act[0] == "Inform" and act[3] != "none"
            )
