"""What is sold out is not offered or booked, and what is said to be left is left."""

import os
from datetime import date
from random import Random

import pytest
from talking import NOW, Talk, agent_for

import parlour
from parlour import InputError, Intent
from parlour.bookings.ledger import TrialLedger, units_in

JAMS = """\
name,fruit,size,price,stock
Bramble,blackberry,small,$4,3
Bramble,blackberry,large,$7,0
Hedgerow,blackberry,small,$5,10
Sunrise,orange,small,$4,0
Seville,orange,small,$9,1
Orchard,plum,large,$6,
"""
ROOMS = "name,view,rooms\nGull,sea,1\nHeron,river,2\nTern,sea,1\n"
SEVILLE = "Book; Inform/name/Seville; Inform/quantity/1"


class SharedLedger(TrialLedger):
    """One of several customers of one shop."""

    def __init__(self, others):
        super().__init__()
        self.everyone = others
        others.append(self)

    def taken(self, domain):
        return units_in([own for ledger in self.everyone for own in ledger.standing()], domain)


def customers(agent, count=2):
    everyone = []
    return [Talk(agent, ledger=SharedLedger(everyone)) for _ in range(count)]


@pytest.fixture(scope="module")
def jams(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jams")
    return agent_for(folder, JAMS, "jams.csv", book=["quantity"], stock="stock")


def test_a_search_passes_over_what_is_sold_out(jams):
    first, second = customers(jams)
    assert "3 jams" in second("Count")
    assert "Seville" in second("Inform/fruit/orange; Lowest/price")
    first(SEVILLE, "Affirm")
    assert second.count == 0
    assert "2 jams" in second("Restart", "Count")
    first("Cancel", "Affirm")
    assert "3 jams" in second("Count")


def test_the_stock_column_is_what_is_left(jams):
    first, second = customers(jams)
    first("Book; Inform/name/Hedgerow; Inform/quantity/8", "Affirm")
    assert "has 2 left" in second("Inform/name/Hedgerow; Request/stock")
    assert second.dialogue.matches()["rows"][0]["stock"] == "2"
    assert "Bramble" in second("Restart", "Highest/stock")
    assert "is 6" in second("Restart", "Total/stock")
    second("AtLeast/stock/3")
    assert second.count == 1
    second("AtLeast/stock/2")
    assert second.count == 2


def test_an_order_of_too_many_is_told_what_is_left(jams):
    talk = Talk(jams)
    said = talk("Book; Inform/name/Bramble; Inform/quantity/5")
    assert "only 3 of Bramble" in said
    assert "Hedgerow" in said
    assert "3 × Bramble" in talk("Affirm")
    assert talk.booked == []
    talk("Affirm")
    assert talk.booked == [("Bramble", "3")]
    assert "only 3" in talk("Change; Inform/quantity/4")
    talk("Inform/quantity/2", "Affirm")
    assert talk.booked == [("Bramble", "2")]


def test_a_row_that_is_asked_for_by_name_is_said_to_be_sold_out(jams):
    talk = Talk(jams)
    said = talk("Inform/name/Sunrise")
    assert "Sunrise is sold out" in said
    assert talk.count == 0
    assert "Orchard is sold out" in talk("Book; Inform/name/Orchard; Inform/quantity/1")
    assert "large) is sold out" in Talk(jams)("Inform/name/Bramble; Inform/size/large")


@pytest.mark.parametrize("last_turns", [["Affirm"], ["Request/price", "Book"]])
def test_the_last_one_goes_while_a_customer_thinks(jams, last_turns):
    first, second = customers(jams)
    second("Inform/fruit/orange", "Book; Inform/quantity/1")
    first(SEVILLE, "Affirm")
    assert "Seville is sold out" in second(*last_turns)
    assert "1 × Hedgerow" in second("Affirm")
    assert second.booked == []
    second("Affirm")
    assert second.booked == [("Hedgerow", "1")]


def test_a_program_cannot_book_more_than_is_left(jams):
    dialogue = jams.start(now=NOW)
    order = [["Inform", "Jam", "Name", "Seville"], ["Request", "Jam", "Ref", "?"]]
    reply = dialogue.act([*order, ["Inform", "Jam", "Quantity", "2"]])
    assert ["Left", "Jam", "none", "1"] in reply
    assert dialogue.bookings() == []
    dialogue.act([*order, ["Inform", "Jam", "Quantity", "1"]])
    assert [set(own) for own in dialogue.bookings()] == [
        {"domain", "name", "row", "details", "reference"}
    ]


def test_a_stay_takes_a_room_for_each_night(tmp_path):
    inns = agent_for(tmp_path, ROOMS, "inns.csv", book=["guests", "date", "nights"], stock="rooms")
    first, second = customers(inns)
    stay = "Book; Inform/name/Gull; Inform/guests/2; Inform/nights/{}; Inform/date/2027-01-{:02}"
    first(stay.format(3, 4), "Affirm")
    assert "depends on the date" in second("Inform/name/Gull; Request/rooms")
    assert "has 0 left" in second("Inform/date/2027-01-06")
    said = second(stay.format(2, 5))
    assert "Gull on Thursday 7 January" in said
    assert "Tern" in said
    second("Affirm", "Affirm")
    assert second.booked == [("Gull", "2", "2027-01-07", "2")]


def test_a_full_sitting_suggests_the_next_and_a_search_knows_the_day(tmp_path):
    table = ROOMS.replace("rooms", "seats")
    cafes = agent_for(tmp_path, table, book=["people", "day", "time=12:00,14:00"], stock="seats")
    first, second = customers(cafes)
    sitting = "Inform/people/2; Inform/day/Friday; Inform/time/12:00"
    first(f"Book; Inform/name/Heron; {sitting}", "Affirm")
    second("Inform/day/Friday; Inform/time/12:00", "Count")
    assert second.count == 2
    assert "Heron at 14:00" in second(f"Book; Inform/name/Heron; {sitting}")


def test_what_is_booked_stays_booked_when_the_table_is_edited(tmp_path):
    agent = agent_for(tmp_path, JAMS, "jams.csv", book=["quantity"], stock="stock")
    first, second = customers(agent)
    first(SEVILLE, "Affirm")
    second("Book; Inform/name/Hedgerow; Inform/quantity/1")
    edited = JAMS.replace("$9,1", "$8,2").replace("$5,10", "$5,9") + "Seville,orange,large,$12,0\n"
    (tmp_path / "jams.csv").write_text(edited)
    second = Talk(agent.renewed(), saved=second.dialogue.save(), ledger=second.dialogue.ledger)
    second("Affirm")
    assert second.booked == [("Hedgerow", "1")]
    assert "only 1 of Seville" in second(SEVILLE.replace("/1", "/2"))


@pytest.mark.parametrize("per", [[], ["day"]])
def test_random_customers_are_never_sold_offered_or_told_what_is_not_there(tmp_path, per):
    agent = agent_for(tmp_path, JAMS, "jams.csv", book=["quantity", *per], stock="stock")
    capacities = [3, 0, 10, 0, 1, 0]
    acts = ["Affirm", "Affirm", "Book", "Deny", "Cancel", "Change", "Also", "Another", "Restart"]
    acts += ["Refer//1", "Request/stock", "Request/price", "Lowest/price", "Highest/stock", "Show"]
    acts += [f"Inform/name/{name}" for name in ("Bramble", "Sunrise", "Seville")]
    acts += ["Inform/fruit/orange", "Inform/size/large", "AtLeast/stock/2", "Values/stock", "Count"]
    acts += ["Inform/quantity/1", "Inform/quantity/2", *(f"Inform/{own}/Friday" for own in per)]
    rng = Random(0)
    sold = 0
    for _ in range(int(os.environ.get("PARLOUR_FUZZ", 4))):
        talks = customers(agent)
        for _ in range(80):
            talk = rng.choice(talks)
            state = talk.dialogue.state
            is_yes = state.proposal and state.proposal.read_back_in and rng.random() < 0.7
            talk("Affirm" if is_yes else "; ".join(rng.sample(acts, rng.randint(1, 3))))
            day = state.stock["jams"].details.get("day")
            left = capacities.copy()
            for (item, period), units in talk.dialogue.ledger.taken("jams").items():
                row = agent.world.inventories["jams"].row_of(item)
                assert units <= capacities[row]
                if not period or f"{date.fromisoformat(period):%A}" == day:
                    left[row] -= units
            said = state.system_acts
            sold += any(act.intent == Intent.BOOK for act in said)
            is_warned = {act.row for act in said if act.intent == Intent.LEFT}
            for act in said:
                if act.intent == Intent.RECOMMEND:
                    assert left[act.row] or act.row in is_warned
                if (act.intent, act.slot) == (Intent.INFORM, "stock"):
                    assert int(act.value) == left[act.row]
    assert sold


def test_how_many_are_left_in_words(jams):
    dialogue = jams.start(now=NOW)
    dialogue.say("do you have Hedgerow?")
    assert "10 left" in dialogue.say("how many are left?")
    assert "3 jams" in jams.start().say("how many jams are left?")


def test_simulated_users_meet_no_shortage(jams):
    assert parlour.evaluate(jams.world.folder, n=30, text=True)["success"] > 0.8


def test_a_column_of_words_is_no_stock(tmp_path):
    with pytest.raises(InputError, match="--stock needs numbers, and 'fruit' holds none"):
        agent_for(tmp_path, JAMS, stock="fruit")
