"""The shipped NLU, on a table and in sentences that it was not trained on."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest

import parlour
from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.nlu import MAX_CHARACTERS
from parlour.nlu.model import SHIPPED
from parlour.nlu.neural import NeuralNLU

KAYAKS = """name,colour,country,price,weight,foldable,extras
Otter Glide,yellow,Sweden,$640,18 kg,yes,"paddle, skirt"
Marlin Touring,orange,Canada,$1200,24 kg,no,"rudder, paddle"
Pebble Scout,green,Poland,$380,14 kg,yes,"pump, skirt"
Narwhal Expedition,yellow,Canada,$1850,29 kg,no,"rudder, compass"
Minnow Junior,green,Sweden,$290,9 kg,no,"paddle, pump"
Walrus Tandem,orange,Poland,$990,33 kg,yes,"compass, paddle"
"""
OFFERED = [Act(Intent.RECOMMEND, "kayak", "name", "Otter Glide")]
READ_BACK = [Act(Intent.READ_BACK, "kayak", value="book")]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("nlu") / "kayaks.csv"
    path.write_text(KAYAKS)
    return path


@pytest.fixture(scope="module")
def nlu(table):
    return NeuralNLU(parlour.load(table, book=["quantity", "day"]).world)


def after(system_acts):
    return DialogueState(datetime(2027, 1, 4, 9), system_acts=system_acts)


def read(nlu, text, system_acts=OFFERED):
    acts = nlu(text, after(system_acts))
    return {" ".join(filter(None, [act.intent, act.slot, act.value])) for act in acts}


@pytest.mark.parametrize(
    ("text", "acts"),
    [
        ("a Swedish kayak in yellow", {"Inform country Sweden", "Inform colour yellow"}),
        ("any colour except orange", {"Exclude colour orange"}),
        ("I can't pay more than $700", {"AtMost price 700"}),
        ("between 10 and 20 kilos", {"AtLeast weight 10", "AtMost weight 20"}),
        ("it needs a rudder and a compass", {"Contains extras rudder", "Contains extras compass"}),
        ("I want a foldable one", {"Inform foldable yes"}),
        ("how heavy is the narwal?", {"Request weight", "Inform name Narwhal Expedition"}),
        ("which is the lightest?", {"Lowest weight"}),
        ("how many green kayaks are there?", {"Count", "Inform colour green"}),
        ("what is the average price?", {"Average price"}),
        ("the second one", {"Refer 2"}),
        ("the middle one", {"Refer middle"}),
        ("is it orange?", {"Verify", "Inform colour orange"}),
        ("do you have a purple one?", {"Unknown colour purple"}),
        ("what is its warranty?", {"Unknown column"}),
        ("I'll take 3 for tomorrow", {"Book", "Inform quantity 3", "Inform day Tuesday"}),
    ],
)
def test_a_turn_becomes_its_acts(nlu, text, acts):
    assert {act.lower() for act in read(nlu, text)} == {act.lower() for act in acts}


def test_an_amount_that_fits_no_column_is_not_dropped_in_silence(nlu):
    acts = read(nlu, "a green one with 150 litres")
    assert "Inform colour green" in acts
    assert any(act.startswith("Unknown") for act in acts)


def test_a_name_that_the_table_lacks_is_unknown(nlu):
    assert "Unknown name silver comet" in read(nlu, "order 2 of the silver comet for Friday")


@pytest.mark.parametrize(
    "text",
    ["could I cancel it afterwards?", "don't order it yet", "my aunt ordered two last spring"],
)
def test_talk_about_booking_books_nothing(nlu, text):
    assert not read(nlu, text) & {"Book", "Change", "Cancel", "Affirm"}


@pytest.mark.parametrize(
    ("text", "is_yes"),
    [
        *((text, True) for text in ["yes please", "that's correct", "sure, why not"]),
        *((text, False) for text in ["no", "hmm, not sure", "yes but not Monday"]),
        *((text, False) for text in ["yes, if it floats", "ok, not the yellow one"]),
    ],
)
def test_only_a_clear_yes_affirms(nlu, text, is_yes):
    assert ("Affirm" in read(nlu, text, READ_BACK)) == is_yes


def test_the_end_of_a_long_message_is_read(nlu):
    text = "The weather has been lovely around here lately. " * 30 + "I want a green kayak."
    assert "Inform colour green" in read(nlu, text)


def test_a_message_over_the_limit_is_refused(nlu):
    with pytest.raises(InputError, match="at most 2,000 characters"):
        nlu("a" * (MAX_CHARACTERS + 1), after([]))


@pytest.mark.parametrize("text", ["", "  ", "?", "\0", "👎", "\ud800", "9" * 500, "-" * 2_000])
def test_odd_text_books_nothing(nlu, text):
    assert "Affirm" not in read(nlu, text, READ_BACK)


def test_threads_and_batches_read_a_turn_as_it_is_read_alone(nlu):
    turns = [(text, after([])) for text in ["a green one", "under $500", "thanks"] * 4]
    alone = [nlu(*turn) for turn in turns]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda turn: nlu(*turn), turns)) == alone
    assert nlu.batch(turns) == alone


def test_an_owners_synonyms_and_aliases_are_understood(table):
    world = parlour.load(table).world
    [domain] = world.spec.domains.values()
    domain.slots["weight"].synonyms = ["displacement"]
    domain.slots["colour"].aliases = {"sunburst": "yellow"}
    acts = read(NeuralNLU(world), "what is the displacement of the sunburst kayak?")
    assert acts == {"Request weight", "Inform colour yellow"}


def test_a_turn_goes_to_the_domain_that_it_names(town):
    acts = NeuralNLU(town)("I need an inn in the old town", after([]))
    assert ("inn", "quarter", "old town") in [(act.domain, act.slot, act.value) for act in acts]
    assert {act.domain for act in acts} == {"inn"}


def test_a_venue_is_a_services_place(multiwoz):
    acts = NeuralNLU(multiwoz)("I need a taxi from the hotel to the restaurant", after([]))
    places = {act.slot: act.value for act in acts if act.domain == "taxi"}
    assert places == {"departure": "the hotel", "destination": "the restaurant"}


def test_with_no_encoder_acts_work_and_text_says_what_to_download(table, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = f"""
import sys, parlour
dialogue = parlour.load({str(table)!r}).start()
print(dialogue.act([["Inform", "kayak", "colour", "green"]]), "torch" in sys.modules)
dialogue.say("a green one")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Pebble Scout" in done.stdout
    assert done.stdout.endswith("False\n")
    assert "hf download sentence-transformers/all-MiniLM-L6-v2" in done.stderr


def test_a_folder_that_holds_no_nlu_is_refused(nlu, tmp_path):
    with pytest.raises(InputError, match="not a finished run"):
        NeuralNLU(nlu.world, tmp_path)


def test_the_shipped_model_is_at_most_12_mb():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) <= 12_000_000


def test_among_many_tables_a_value_picks_the_one_that_has_it(tmp_path):
    tables = {
        "clerks": "name,town\nAda Voss,Leeds\nBo Lind,York",
        "couriers": "name,phone\nSwift Post,0113 496 0001\nSlow Mail,0113 496 0002",
        "depots": "name,town\nNorth Shed,Hull\nSouth Shed,Derby",
        "goods": "name,aisle,price\nOat Rounds,biscuits,2\nRye Thins,biscuits,3\nPlum Jam,jars,4",
    }
    for name, text in tables.items():
        (tmp_path / f"{name}.csv").write_text(text)
    agent = parlour.load(tmp_path)
    for text, count in (("what biscuits do you have", 2), ("how much is plum jam", 1)):
        dialogue = agent.start()
        dialogue.say(text)
        assert (dialogue.matches()["domain"], dialogue.matches()["count"]) == ("goods", count)


def test_an_amount_goes_to_the_column_that_has_its_unit():
    nlu = parlour.load(Path(__file__).parents[2] / "examples/tents.csv").nlu
    acts = read(nlu, "I need a winter tent that sleeps two, under 3 kg", [])
    assert acts == {"Inform Season winter", "Inform Berths 2", "Below Weight (kg) 3"}
