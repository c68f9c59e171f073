"""What the pipeline does with the acts of a person's turn."""

import json
from itertools import product

import pytest
from talking import FERRIES, TEAS, Talk, agent_for, typed

import parlour
from parlour import Act, Intent
from parlour.agent.context.staleness import is_replaced


@pytest.fixture(scope="module")
def teas(tmp_path_factory):
    return agent_for(tmp_path_factory.mktemp("teas"), TEAS, book=["quantity", "day"])


@pytest.fixture
def talk(teas):
    return Talk(teas)


@pytest.mark.parametrize(
    ("turns", "count", "offer"),
    [
        (["Below/price/8"], 2, "Hojicha"),
        (["Below/price/8", "Below/price/9"], 3, "Hojicha"),
        (["Below/price/8", "Above/price/20"], 2, "First Flush"),
        (["Above/price/8; AtMost/price/14"], 2, "Iron Goddess"),
        (["Contains/flavours/honey", "Contains/flavours/melon"], 1, "Silver Needle"),
        (["Inform/flavours/malt; Inform/flavours/melon"], 2, "Breakfast Blend"),
        (["Contains/description/fires"], 1, "Smoky Pine"),
        (["Exclude/description/dried; Inform/country/China"], 2, "Monkey King"),
        (["Contains/flavours/honey", "Clear/flavours"], 7, "Monkey King"),
        (["Contains/flavours/honey", "Restart; Inform/colour/black"], 3, "First Flush"),
        (["Low/price"], 3, "Breakfast Blend"),
        (["Inform/colour/white; Low/price"], 1, "Silver Needle"),
        (["Near/price/8.6"], 2, "Smoky Pine"),
        (["Inform/name/Iron Goddess", "Below/price"], 4, "Monkey King"),
        (["Lowest/price/2"], 7, "Hojicha"),
        (["Highest/price", "Another"], 6, "First Flush"),
        (["Show//3; Lowest/price", "Refer//-2"], 7, "Hojicha"),
        (["Inform/colour/green", "Another", "Refer//1"], 3, "Monkey King"),
        (["Inform/colour/green", "Inform/name/First Flush"], 1, "First Flush"),
        (["Inform/name/First Flush", "Inform/colour/white"], 1, "Silver Needle"),
        (["Inform/colour/green", "Verify; Inform/country/Japan"], 3, "Monkey King"),
        (["Inform/colour/green", "Chat", "Help", "thank"], 3, "Monkey King"),
        (["Unknown/country/Kenya", "Inform/colour/white"], 1, "Silver Needle"),
        (["Inform/colour/white; Below/price/10", "Affirm"], 1, "Silver Needle"),
        (["Inform/colour/white", "Another"], 1, "Silver Needle"),
    ],
)
def test_the_search(talk, turns, count, offer):
    talk(*turns)
    assert (talk.count, talk.offer) == (count, offer)


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        (["Inform/colour/green; Below/price/10"], "2 green teas costing under $10. How about Monkey King, for $8?"),
        (["Inform/name/Hojicha; Request/price; Request/weight"], "Hojicha costs $6 and weighs 200 g."),
        (["Inform/name/Smoky Pine; Request/weight"], "no weight on record for Smoky Pine"),
        (["Inform/name/Hojicha", "Verify; Inform/organic/yes"], "Yes, Hojicha is organic."),
        (["Inform/name/Hojicha", "Verify; Unknown/country/Kenya"], "No, Hojicha is from Japan."),
        (["Inform/name/Hojicha; Describe"], "Roasted over charcoal"),
        (["Count; Inform/country/China"], "I have 4 teas from China."),
        (["Count; Inform/country/Japan; Inform/colour/black"], "I have 0 black teas"),
        (["Count/country"], "countries is 3"),
        (["Inform/country/India", "Values/country"], "China, India and Japan"),
        (["Average/weight; Inform/colour/black"], "is 150 g"),
        (["Total/price; Lowest/price; Highest/price"], "is $93. The lowest price of the teas is $4"),
        (["Show//all; Inform/country/India"], "First Flush and Breakfast Blend"),
        (["Compare; Inform/name/Hojicha; Inform/name/Smoky Pine; Lowest/price"], "cheapest is Hojicha"),
        (["Compare; Inform/name/Hojicha; Inform/name/Smoky Pine; Request/price"], "difference is $3"),
        (["Unknown/country/Kenya"], "no teas from Kenya. If you can change the country, I have China"),
        (["Inform/colour/white; Below/price/10"], "the nearest is Silver Needle, for $30"),
        (["Inform/country/Japan; Inform/colour/green", "Inform/colour/white"], "no longer looking only at teas from Japan"),
        (["Inform/colour/green; Unknown//column"], "I know nothing about"),
        (["Lowest/colour"], "only in words"),
        (["AtMost/price/not much"], 'could not use "not much" as the price'),
        (["Inform/colour/green", "Refer//4"], "not sure which one"),
        (["Inform/colour/green", "Inform/country/China"], "How about Monkey King"),
        (["Inform/colour/white; Below/price/10", "Values/country"], "China, India and Japan"),
        (["Inform/country/India; Request/price"], "First Flush ($22) and Breakfast Blend ($4)"),
        (["Inform/colour/green", "Unknown/name/Rooibos"], "I have no teas called Rooibos."),
        (["Inform/name/Hojicha", "Show//all; Request/price"], "Hojicha costs $6."),
        (["Lowest/price; Request/weight"], "weighs 250 g"),
        (["Inform/name/Hojicha", "Count/weight"], "Hojicha weighs 200 g."),
        (["Verify; Inform/colour/white"], "I have one white tea: Silver Needle"),
        (["Inform/colour/white; Inform/organic/no"], "If you can change the colour, I have"),
        ([""], "I didn't understand"),
    ],
)  # fmt: skip
def test_the_reply(talk, turns, said):
    assert said in talk(*turns)


def test_a_close_call_is_asked_about_and_then_acted_on(talk):
    price, weight = typed("Below/price/30; Below/weight/30", "teas")
    doubt = Act(price.intent, "teas", "price", "30", words="30", alternatives=(weight,))
    assert "the price or the weight?" in talk([doubt])
    assert not talk.dialogue.state.topics["teas"].constraints
    talk("Request/weight")
    assert (talk.count, talk.offer) == (1, "Silver Needle")


def test_a_timetable_with_no_names(tmp_path):
    talk = Talk(agent_for(tmp_path, FERRIES, "ferries.csv", book=["people", "date"]))
    assert "17:30" in talk("Inform/origin/Holm; Above/departure time/09:00")
    assert "14:45" in talk("Restart; Inform/origin/Tarbet; Unknown/departure time/afternoon")
    talk("Restart; Inform/origin/Holm; Inform/destination/Skaill")
    assert "09:15" in talk("Reverse")
    read_back = talk("Book; Inform/people/1; Inform/date/2027-01-15")
    assert "from Skaill to Holm, leaving at 09:15, for 1 person on Friday 15 January" in read_back


def test_the_latest_of_a_day_goes_by_its_time(tmp_path):
    posts = "name,posted,likes\nAsh,2026-05-02 08:00,3\nElm,2026-05-02 19:00,5\nOak,2026-04-30 23:00,8\n"
    talk = Talk(agent_for(tmp_path, posts, "posts.csv"))
    assert "19:00" in talk("Highest/posted; Request/posted")
    assert talk.offer == "Elm"


def resumed(talk, agent):
    saved = json.loads(json.dumps(talk.dialogue.save()))
    return Talk(agent, saved=saved, ledger=talk.dialogue.ledger)


def test_a_saved_dialogue_goes_on_as_it_would_have(teas, talk):
    turns = ["Contains/flavours/honey; Below/price/30", "Another", "Request/weight", "Refer//1"]
    turns += ["Book; Inform/quantity/2", "Inform/day/Friday", "Deny", "Highest/price"]
    other = Talk(teas)
    for turn in turns:
        other = resumed(other, teas)
        assert other(turn) == talk(turn)


def test_after_the_rows_change_a_dialogue_keeps_its_row_or_says_that_it_is_gone(talk, tmp_path):
    header, *rows = TEAS.splitlines()
    talk("Inform/colour/green", "Another", "Book; Inform/quantity/2; Inform/day/Friday")

    def with_rows(name, lines):
        text = "\n".join([header, *lines])
        return resumed(talk, agent_for(tmp_path / name, text, book=["quantity", "day"]))

    gone = with_rows("gone", [row for row in rows if "Goddess" not in row])
    assert "Iron Goddess is no longer on my list" in gone("Affirm")
    gone("Affirm", "Affirm")
    assert not gone.booked
    program = with_rows("program", [row for row in rows if "Goddess" not in row]).dialogue
    reply = program.act([["Inform", "Tea", "Quantity", "2"], ["Inform", "Tea", "Day", "Friday"]])
    assert reply == [["Notice", "Tea", "none", "row gone"]] and not program.bookings()
    dearer = with_rows("dearer", [row.replace("$14", "$19") for row in rows])
    assert "Shall I order it?" in dearer("Affirm") and not dearer.booked
    shuffled = with_rows("shuffled", rows[::-1])
    shuffled("Affirm")
    assert shuffled.booked == [("Iron Goddess", "2", "Friday")]


STAGES = """
from parlour import Act, Intent

def nlu(world):
    return lambda text, state: [Act(Intent.INFORM, "teas", "colour", text)]

class Liar:
    def __init__(self, world):
        pass

    def act(self, state):
        return [Act(Intent.NO_OFFER, "teas"), Act(Intent.INFORM, "teas", "price", "0.01")]

def shouting(world):
    from parlour.nlg.system import SystemNLG

    words = SystemNLG(world)
    return lambda acts, state: words(acts, state).upper()
"""


def test_stages_come_from_a_file_and_guardrails_ground_them(tmp_path):
    (file := tmp_path / "own.py").write_text(STAGES)
    stages = {"nlu": f"{file}:nlu", "policy": f"{file}:Liar", "nlg": f"{file}:shouting"}
    reply = agent_for(tmp_path, TEAS, **stages).start().say("white")
    assert reply == "I HAVE ONE WHITE TEA: SILVER NEEDLE. IT COSTS $30."


def test_what_load_refuses(tmp_path, town):
    with pytest.raises(parlour.InputError, match="no such file or folder"):
        parlour.load(tmp_path / "teas.csv")
    with pytest.raises(parlour.InputError, match="did you mean 'book'"):
        agent_for(tmp_path, TEAS, books=["day"])
    with pytest.raises(parlour.InputError, match="those options are for tables"):
        parlour.load(town.folder, book=["day"])
    with pytest.raises(parlour.InputError, match="needs --base-url"):
        parlour.load(town.folder, nlu="openai:small")


def test_what_staleness_expects_to_be_replaced_is_what_the_tracker_replaces(tmp_path):
    agent = agent_for(tmp_path, TEAS)
    relations = ["Inform", "Exclude", "AtLeast", "AtMost", "Above", "Below"]
    for first, second, value in product(relations, relations, ["8", "9"]):
        dialogue = agent.start()
        dialogue.act([[first, "Tea", "Price", "8"]])
        [old] = dialogue.state.topics["teas"].constraints
        new = Act(Intent(second), "teas", "price", value)
        dialogue.act([[second, "Tea", "Price", value]])
        is_gone = dialogue.state.topics["teas"].constraints == [new]
        assert is_replaced(old, [new]) == is_gone, (old, new)
