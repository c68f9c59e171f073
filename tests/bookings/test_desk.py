"""Only a yes to a read-back books, changes or cancels."""

import os
from dataclasses import replace
from random import Random

import pytest
from talking import TEAS, Talk, agent_for, typed

from parlour import Act, Agent, Intent
from parlour.agent.kernel_policy import KernelPolicy
from parlour.agent.policies import BUILT_IN
from parlour.dialogue.acts import REFERENCE

DIALOGUES = 10 * int(os.environ.get("PARLOUR_FUZZ", 4))
HOJICHA = "Book; Inform/name/Hojicha; Inform/quantity/2; Inform/day/Friday"
PINE = "Book; Inform/name/Smoky Pine; Inform/quantity/5; Inform/day/Monday"
ONE = [HOJICHA, "Affirm"]
TWO = [*ONE, PINE, "Affirm"]
FIRST = ("Hojicha", "2", "Friday")
SECOND = ("Smoky Pine", "5", "Monday")


@pytest.fixture(scope="module")
def teas(tmp_path_factory):
    return agent_for(tmp_path_factory.mktemp("teas"), TEAS, book=["quantity", "day"])


@pytest.mark.parametrize(
    ("turns", "booked"),
    [
        ([HOJICHA], []),
        (ONE, [FIRST]),
        ([HOJICHA, "Affirm; Book; thank"], [FIRST]),
        ([HOJICHA, "Deny", "Affirm"], []),
        ([f"Deny; {HOJICHA}", "Affirm"], []),
        ([HOJICHA, "Request/price", "Affirm"], []),
        ([HOJICHA, "Request/price", "Affirm", "Affirm"], [FIRST]),
        ([HOJICHA, "Affirm; Inform/quantity/3"], []),
        ([HOJICHA, "Deny; Inform/quantity/3", "Affirm"], [("Hojicha", "3", "Friday")]),
        (["Book; Inform/day/Friday", "Inform/name/Hojicha", "Inform/quantity/2", "Affirm"], [FIRST]),
        (["Book; Inform/quantity/2; Inform/day/Friday", "Affirm", "Affirm"], []),
        (["Inform/colour/green", HOJICHA.replace("Inform/name/Hojicha", "Unknown/name/x"), "Affirm"], []),
        (["Inform/colour/green", "Book; Unknown//value; Inform/quantity/2; Inform/day/Friday", "Affirm"], []),
        (["Book; Inform/colour/green; Inform/quantity/2; Inform/day/Friday", "Affirm"], []),
        ([f"{HOJICHA}; Inform/name/Smoky Pine", "Affirm"], []),
        ([f"{HOJICHA}; Inform/day/Sunday", "Affirm"], []),
        ([*ONE, "Change; Inform/day/Sunday; Inform/day/Friday", "Affirm"], [("Hojicha", "2", "Sunday")]),
        ([*ONE, *ONE], [FIRST]),
        ([*ONE, "Terms", "Affirm"], [FIRST]),
        ([*ONE, "Deny; Cancel", "Affirm"], [FIRST]),
        ([*ONE, "Cancel", "Chat", "Affirm"], [FIRST]),
        ([*ONE, "Cancel", "Affirm", "Bookings", "Affirm"], []),
        ([*ONE, "Cancel; Inform/name/Smoky Pine", "Affirm"], [FIRST]),
        ([*ONE, "Change; Inform/quantity/6", "Affirm"], [("Hojicha", "6", "Friday")]),
        ([*ONE, "Change; Inform/name/Smoky Pine", "Affirm"], [("Smoky Pine", "2", "Friday")]),
        ([*ONE, "Also; Inform/day/Sunday", "Affirm"], [FIRST, ("Hojicha", "2", "Sunday")]),
        (TWO, [FIRST, SECOND]),
        ([*TWO, "Cancel", "Affirm", "Affirm"], [FIRST, SECOND]),
        ([*TWO, "Cancel", "Inform/name/Hojicha", "Affirm"], [SECOND]),
        ([*TWO, "Cancel; Inform/name/Hojicha", "Affirm"], [SECOND]),
        ([*TWO, "Cancel; Inform/day/Monday", "Affirm; Cancel"], [FIRST]),
        ([*TWO, "Cancel; Refer//1", "Affirm"], [SECOND]),
        ([*TWO, "Cancel; Refer//1", "Affirm; Cancel//all"], [FIRST, SECOND]),
        ([*TWO, "Cancel//all", "Affirm"], []),
        ([*TWO, "Change; Inform/name/Hojicha; Inform/quantity/1", "Affirm"], [("Hojicha", "1", "Friday"), SECOND]),
        ([*TWO, "thank", "Change; Inform/quantity/1", "Refer//2", "Affirm"], [FIRST, ("Smoky Pine", "1", "Monday")]),
    ],
)  # fmt: skip
def test_what_is_booked(teas, turns, booked):
    talk = Talk(teas)
    talk(*turns)
    assert talk.booked == booked


def test_a_booking_is_cancelled_by_its_reference(teas):
    talk = Talk(teas)
    talk(*TWO)
    reference = talk.dialogue.bookings()[0]["reference"]
    talk.dialogue.respond(f"cancel {reference.lower()}", understood=typed("Cancel", "teas"))
    talk("Affirm")
    assert talk.booked == [SECOND]


def test_an_unsure_yes_gets_the_read_back_again(teas):
    talk = Talk(teas)
    talk(HOJICHA)
    assert "Shall I order it?" in talk([Act(Intent.AFFIRM, confidence=0.55)])
    assert not talk.booked


def test_what_the_owner_cancelled_stays_cancelled(teas):
    talk = Talk(teas)
    talk(*ONE, "Change; Inform/quantity/6")
    ledger = talk.dialogue.ledger
    ledger.cancel(ledger.standing()[0])
    assert "no such booking" in talk("Affirm")
    assert "nothing booked" in talk("Bookings")
    assert not talk.booked


@pytest.mark.parametrize(
    ("details", "refusal"),
    [
        ("Inform/people/40; Inform/date/2027-01-05; Inform/time/12:00", "can be 1, 2, 3 or 4"),
        ("Inform/people/2; Inform/date/2027-01-03; Inform/time/12:00", "date has already passed"),
        ("Inform/people/2; Inform/date/2027-01-04; Inform/time/08:30", "time has already passed"),
    ],
)
def test_details_that_cannot_be_booked(tmp_path, details, refusal):
    talk = Talk(agent_for(tmp_path, TEAS, book=["people=1,2,3,4", "date", "time"]))
    assert refusal in talk(f"Book; Inform/name/Hojicha; {details}")
    talk("Affirm", "Affirm")
    assert not talk.booked


def test_a_weekly_row_is_booked_only_on_its_day(tmp_path):
    classes = "name,day,price\nPottery,Monday,$20\nWeaving,Friday,$25\n"
    talk = Talk(agent_for(tmp_path, classes, "classes.csv", book=["date"]))
    assert "only on a Friday" in talk("Book; Inform/name/Weaving; Inform/date/2027-01-07")
    talk("Affirm", "Inform/date/2027-01-08", "Affirm")
    assert talk.booked == [("Weaving", "2027-01-08")]


def test_a_booking_is_a_trial_unless_there_is_a_store(teas, tmp_path, parlour_):
    assert "only a trial" in Talk(teas)(*ONE)
    assert "trial" not in Talk(teas, store=tmp_path / "orders.sqlite")(*ONE)
    assert parlour_("bookings", tmp_path / "orders.sqlite")["bookings"][0]["name"] == "Hojicha"


def test_a_program_books_and_cancels_with_no_read_back(teas):
    dialogue = teas.start()
    dialogue.act([["Inform", "Tea", "Name", "Hojicha"], ["Inform", "Tea", "Day", "Friday"]])
    for wrong in ("-2", "1.5", "some"):
        assert "NoBook" in [act[0] for act in dialogue.act([["Inform", "Tea", "Quantity", wrong]])]
    reply = dialogue.act([["Inform", "Tea", "Quantity", "2"]])
    assert ["Book", "Booking", "Ref", dialogue.bookings()[0]["reference"]] in reply
    dialogue.act([["Inform", "Tea", "NotBook", "none"]])
    assert not dialogue.bookings()


class EagerBooker:
    def act(self, state):
        return [
            Act(Intent.BOOK, "teas", REFERENCE, "X", row=0),
            Act(Intent.READ_BACK, "teas", value="book"),
        ]


USER_INTENTS = [*Intent][: [*Intent].index(Intent.RECOMMEND)]
VALUES = {
    "": ["", "1", "-1", "all", "column", "value"],
    "name": ["Hojicha", "Smoky Pine", "Nonesuch", ""],
    "colour": ["green", "dontcare", ""],
    "price": ["8", "2", "cheap", ""],
    "flavours": ["honey"],
    "description": ["pine", "("],
    "quantity": ["2", "3", "0"],
    "day": ["Friday", "Monday", "Someday"],
}
# Most turns are likely ones, so that bookings are made, changed and cancelled along the way.
LIKELY = [HOJICHA, PINE, "Change; Inform/quantity/3", "Cancel", "Cancel//all", "", ""]
LIKELY += ["Affirm"] * 4


def any_act(rng, may_doubt=True):
    slot = rng.choice(list(VALUES))
    value = rng.choice(VALUES[slot])
    domain = "teas" if slot else rng.choice(["teas", ""])
    act = Act(rng.choice(USER_INTENTS), domain, slot, value, rng.choice([1.0, 0.5]), value)
    is_doubtful = may_doubt and rng.random() < 0.1
    return replace(act, alternatives=(any_act(rng, False),)) if is_doubtful else act


@pytest.mark.parametrize("policy", ["rule", "random", "eager"])
@pytest.mark.parametrize("careful", [True, False])
def test_bookings_change_only_at_a_yes_to_their_own_read_back(teas, policy, careful):
    own = EagerBooker() if policy == "eager" else KernelPolicy(teas.world, BUILT_IN[policy])
    agent = Agent(teas.world, policy=own)
    rng = Random(f"{policy} {careful}")
    changes = set()
    for _ in range(DIALOGUES):
        talk = Talk(agent, careful=careful)
        for _ in range(20):
            turn = typed(rng.choice(LIKELY), "teas")
            turn += [any_act(rng) for _ in range(rng.choice([0, 0, 1, 2, 3]))]
            before = {b["reference"]: b for b in talk.dialogue.bookings()}
            read_back = talk.dialogue.state.system_text
            assert talk(turn).strip()
            after = {b["reference"]: b for b in talk.dialogue.bookings()}
            if before != after:
                intents = {act.intent for act in turn}
                assert Intent.AFFIRM in intents and Intent.DENY not in intents
                made = [after[reference] for reference in after.keys() - before.keys()]
                ended = [before[reference] for reference in before.keys() - after.keys()]
                assert_read_back(read_back, made, ended)
                changes.add((bool(made), bool(ended)))
    assert {(True, False), (False, True)} <= changes


def assert_read_back(words, made, ended):
    def spoken(booking):
        return "{} × {} on {}".format(
            booking["details"]["quantity"], booking["name"], booking["details"]["day"]
        )

    if made and ended:
        assert f"I would change {spoken(*ended)} to {spoken(*made)}. Shall I?" in words
    elif made:
        assert f"That is {spoken(*made)}. Shall I order it?" in words
    else:
        assert all(
            booking["reference"] in words.partition("Shall I cancel")[2] for booking in ended
        )
