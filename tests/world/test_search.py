import random

import numpy as np
import pytest
from helpers import recorded, rows_of
from hypothesis import given
from hypothesis import strategies as st

from parlour import InputError, World
from parlour.world.conversation import Conversation
from parlour.world.tables import write_table

SPEC = """
name = "shop"
[domains.item]
table = "item.csv"
key = "name"
[domains.item.slots]
name = { search = "equal" }
colour = { search = "equal" }
price = { search = "at most", kind = "number" }
note = { request = 1 }
"""
COLOURS = ["red", "white", "rosé", ""]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """More distinct prices and names than there are stored prefixes."""
    folder, rng = tmp_path_factory.mktemp("shop"), random.Random(0)
    rows = [
        {"name": f"n{rng.randrange(2500)}", "colour": rng.choice(COLOURS), "note": n % 7}
        | {"price": rng.randrange(-500, 3000) / 4 if n % 50 else ""}
        for n in range(3001)
    ]
    write_table(folder / "item.csv", list(rows[0]), rows)
    (folder / "world.toml").write_text(SPEC)
    return World.open(folder), rows


def matches(world, *turns):
    talk = Conversation(world)
    for turn in turns:
        talk.hear([[intent, "item", slot, value] for intent, slot, value in turn])
    return int(talk.batch.dialogues.topics["count"][0, 0])


@given(
    colours=st.sets(st.sampled_from(["red", "white", "rosé", "blue"])),
    price=st.none() | st.integers(-600, 3100).map(lambda n: n / 4),
    names=st.sets(st.integers(0, 2600).map("n{}".format), max_size=40),
    note=st.none() | st.integers(0, 7),
)
def test_find_agrees_with_reading_every_row(shop, colours, price, names, note):
    world, rows = shop
    asked = {"colour": colours, "name": names, "price": price, "note": note}
    expected = [
        number
        for number, row in enumerate(rows)
        if (not colours or row["colour"] in colours)
        and (not names or row["name"] in names)
        and (price is None or (row["price"] != "" and row["price"] <= price))
        and note in (None, row["note"])
    ]
    assert world.find("item", {k: v for k, v in asked.items() if v is not None}) == expected


@given(low=st.integers(-200, 800), high=st.integers(-200, 800))
def test_bounds_and_negation_agree_with_reading_every_row(shop, low, high):
    world, rows = shop
    turns = [("AtLeast", "price", low)], [("AtMost", "price", high), ("Exclude", "colour", "red")]
    assert matches(world, *turns) == sum(
        row["price"] != "" and low <= row["price"] <= high and row["colour"] not in ("red", "")
        for row in rows
    )


def test_later_turns_replace_clear_and_take_back(shop):
    world, rows = shop
    red, white = ([("Inform", "colour", colour)] for colour in ("red", "white"))
    count = {colour: sum(row["colour"] == colour for row in rows) for colour in COLOURS}
    assert matches(world, red, white) == count["white"]
    assert matches(world, red + white + red) == count["red"] + count["white"]
    assert matches(world, red + white, [("Exclude", "colour", "red")]) == count["white"]
    assert matches(world, [("Exclude", "colour", "red")], red) == count["red"]
    for undo in ("Clear", "colour", ""), ("Inform", "colour", "dontcare"), ("Restart", "none", ""):
        assert matches(world, red, [undo]) == len(rows)
    assert matches(world, red, *[[("Another", "none", "")]] * 30) == count["red"] - 30


def test_values_match_whatever_their_case_spacing_or_unicode_form(shop):
    world, _ = shop
    assert world.find("item", {"colour": " ROSE\u0301 "}) == world.find("item", {"colour": "rosé"})


def test_find_names_what_it_does_not_know(town):
    with pytest.raises(InputError, match="did you mean 'quarter'"):
        town.find("inn", {"quater": "harbour"})
    with pytest.raises(InputError, match="unknown table 'cab'"):
        town.find("cab")


def test_arriving_after_midnight_is_not_arriving_by_the_afternoon(town):
    ferries = rows_of(town, "ferry")
    overnight = {n for n, row in enumerate(ferries) if row["arrives"] < row["departs"]}
    assert overnight
    assert not overnight & set(town.find("ferry", {"arrives": "14:15"}))
    assert overnight <= set(town.find("ferry", {"arrives": "27:00"}))
    assert town.find("ferry", {"arrives": "2:15 pm"}) == town.find("ferry", {"arrives": "14:15"})


def test_find_agrees_with_convlab_but_for_its_stated_defects(multiwoz, data):
    trains = rows_of(multiwoz, "train")
    overnight = {n for n, row in enumerate(trains) if row["arriveBy"] < row["leaveAt"]}
    compared = 0
    for query in recorded(data, "db_queries"):
        asked, expected = dict(query["constraints"]), query["indices"]
        if (
            query["soft_constraints"]
            or "colour" in asked
            or asked.get("department", "")[-4:] == "care"
        ):
            continue
        found = multiwoz.find(query["domain"], asked)
        if ":" in asked.get("arriveBy", ""):
            expected = [row for row in expected if row not in overnight]
        assert found == expected, query
        compared += 1
    assert compared > 840


def test_state_vectors_agree_with_convlab(multiwoz, data):
    lines = (data / "convlab2-reference/state_vector_positions.tsv").read_text().splitlines()[1:]
    names = [name.split()[-1] for name in multiwoz.positions.names[: multiwoz.state_size("paper")]]
    assert names == [line.split("\t")[2] for line in lines]

    dialogues, compared = recorded(data, "transcripts"), 0
    for sample in recorded(data, "state_vectors"):
        turns = dialogues[sample["transcript"]]["turns"][: sample["turn"] + 1]
        said = [act for turn in turns for act in turn["user"]]
        if any("same" in act[3] for act in said):  # which ConvLab leaves unresolved
            continue
        talk = Conversation(multiwoz, 340)
        for turn in turns:
            talk.hear(turn["user"])
            if turn is not turns[-1]:
                talk.reply(turn["system"])
        ours = set(np.flatnonzero(talk.batch.io.states[0]).tolist())
        skipped = {*range(311, 315), 339}  # booked; and terminated, which the user's step sets
        if any(act[1:3] == ["Train", "Arrive"] for act in said):
            skipped |= set(range(327, 333))  # ConvLab counts trains that arrive after midnight
        assert ours - skipped == set(sample["nonzero"]) - skipped, sample["id"]
        compared += 1
    assert compared > 285
