import shutil

import pytest
from helpers import acts, rows_of
from hypothesis import given
from hypothesis import strategies as st

import parlour
from parlour.agent.kernel_policy import KernelPolicy
from parlour.agent.policies import RULE
from parlour.sim.batch import Batch, LiveBatch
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
    reply = agent.start().act(acts("Inform/Spaceport/Gate/9; Sing/Inn/Name/x"))
    assert [act[0] for act in reply] == ["Unknown", "Unknown"]
    reply = agent.start().act(acts("Inform/Ferry/Departs/morning; Inform/Ferry/Deck/upper"))
    assert {act[3] for act in reply if act[0] == "Unknown"} == {"morning", "Deck"}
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
        told = [act for act in reply if act[0] not in ("Unknown", "Notice", "Cancel")]
        assert len({act[1] for act in told} - {"general", "Booking"}) <= 1
        assert all(len(act) == 4 and all(isinstance(part, str) for part in act) for act in reply)


def test_a_very_long_dialogue_keeps_its_search_and_says_what_it_drops(agent):
    dialogue = agent.start()
    dialogue.act(acts("Inform/Bistro/none/none; Inform/Bistro/Cuisine/Thai"))
    for first in range(0, 1250, 250):
        turn = [["Exclude", "Inn", "Name", f"inn {first + number}"] for number in range(250)]
        reply = dialogue.act(turn)
    assert ["Notice", "Inn", "none", "dropped"] in reply
    assert told(dialogue.act(acts("Request/Bistro/Cuisine/?")), "Cuisine") == "Thai"


def test_a_served_table_needs_no_simulated_user(cellar, monkeypatch):
    """So its first answer waits for only the agent's part of the kernel to compile."""
    batches = set()
    run = Batch.run
    monkeypatch.setattr(
        Batch, "run", lambda own, stages: batches.add(type(own)) or run(own, stages)
    )
    dialogue = parlour.load(cellar.folder).start()
    for text in ("a red wine", "how many are there?", "I'll take two for Friday", "yes"):
        dialogue.say(text)
    assert dialogue.bookings()
    assert batches == {LiveBatch}


def test_a_check_that_is_passed_over_is_not_made_again(cellar):
    dialogue = parlour.load(cellar.folder).start()
    doubted = parlour.Act(parlour.Intent.INFORM, "wines", "Colour", "Red", confidence=0.3)
    assert "Just to check" in dialogue.respond("something ruby", [doubted]).text
    reply = dialogue.say("under 40 dollars")
    assert "Just to check" not in reply
    assert dialogue.matches()["rows"][0]["Name"] in reply


def test_a_function_of_the_world_can_make_the_policy(cellar):
    dialogue = parlour.load(cellar.folder, policy=lambda world: KernelPolicy(world, RULE)).start()
    assert "How about" in dialogue.say("a red wine")
