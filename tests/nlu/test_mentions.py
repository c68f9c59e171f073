"""Candidates: every reading that the network may need to choose is found."""

from datetime import datetime

import pytest

from parlour.nlu.encoder import open_encoder
from parlour.nlu.evidence import MAX_SLOTS
from parlour.nlu.example import DomainSchema, SlotSchema
from parlour.nlu.features import Featurizer

MONDAY = datetime(2027, 1, 4, 9)
CHEESES = [
    SlotSchema("name", "name", values=["Comté Vieux", "Old Harbour Blue", "Harbour Mist"]),
    SlotSchema("country", "country", values=["France", "Netherlands", "New Zealand"]),
    SlotSchema("shop", "shop", values=["Cheese Hall", "San Telmo"], aliases={"hq": "Cheese Hall"}),
    SlotSchema("notes", "notes", "description", ["Ripened in caves, with hints of walnut."]),
    SlotSchema("weight", "weight", "number", ["250", "1200"], unit="{} g"),
    SlotSchema("made", "made", "date", ["2019-03-14", "2020-06-01"]),
    SlotSchema("day", "day", values=["Monday", "Tuesday"], is_detail=True),
]


def encoded(text, slots=CHEESES):
    featurizer = Featurizer([DomainSchema("cheese", "cheese", slots)], open_encoder(), {})
    return featurizer(text, [], "", MONDAY)


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("comte vieux", "name", "Comté Vieux"),
        ("two comtés", "name", "Comté Vieux"),
        ("the harbor mist", "name", "Harbour Mist"),
        ("something Dutch", "country", "Netherlands"),
        ("a frennch one", "country", "France"),
        ("newzealand", "country", "New Zealand"),
        ("from ST", "shop", "San Telmo"),
        ("pick up at HQ", "shop", "Cheese Hall"),
        ("under 1.5 kg", "weight", "1500"),
        ("made on 14 March", "made", "2019-03-14"),
        ("tomorrow", "day", "Tuesday"),
    ],
)
def test_a_value_is_found_as_the_table_spells_it(text, slot, value):
    assert (slot, (value,)) in [(own.slot, own.values) for own in encoded(text).candidates]


def test_a_word_of_several_cells_stands_for_them_all():
    [found] = [own for own in encoded("a harbour one").candidates if own.slot == "name" and own.end]
    assert set(found.values) == {"Old Harbour Blue", "Harbour Mist"}
    assert found.parts == ("Harbour",)


def test_words_of_a_description_are_spelt_as_it_has_them():
    found = [own.parts for own in encoded("walnuts and a cave").candidates if own.slot == "notes"]
    assert found == [("walnut",), ("caves",)]


def test_a_quantity_of_another_dimension_is_no_candidate():
    assert "weight" not in {own.slot for own in encoded("under $20").candidates}


def test_a_wide_table_is_cut_to_the_columns_that_the_turn_may_mean():
    filler = [SlotSchema(f"c{n}", f"measure {n}", "number", ["1"]) for n in range(200)]
    turn = encoded("the weight of a Dutch one", [*filler, *CHEESES])
    kept = [heading.slot.name for heading in turn.headings if heading.slots]
    assert len(kept) == MAX_SLOTS
    assert {"weight", "country"} <= set(kept)
