import json
import shutil

import pytest

from parlour.evaluation.cases.checks import Observation, failed_checks, has
from parlour.evaluation.cases.reading import CaseTurn

TEAS = "Name,Kind,Price\nHarbour Fog,black,4.50\nPine Dew,green,6.25\nLate Ember,black,3.00\n"
NLU = """
from parlour.dialogue.acts import Act, Intent

def keywords(world):
    (domain,) = world.spec.domains
    meanings = {
        "black": Act(Intent.INFORM, domain, "Kind", "black"),
        "other": Act(Intent.ANOTHER, domain),
        "price": Act(Intent.REQUEST, domain, "Price"),
        "two": Act(Intent.INFORM, domain, "quantity", "2"),
        "order": Act(Intent.BOOK, domain),
        "yes": Act(Intent.AFFIRM),
    }
    return lambda text, state: [meanings[word] for word in text.split()]
"""
ORDER = [
    {"say": "black", "offer": {"Name": "harbour fog"}, "matches": [2, 2], "never": ["Pine Dew"]},
    {"say": "other", "row": "other"},
    {"say": "price", "row": "same", "cells": ["Price"], "says": [3, ["Ember", "Fog"]]},
    {"say": "order two", "bookings": []},
    {"say": "yes", "bookings": [["Late Ember", "2"]]},
]
PASSING = {"id": "order", "table": "shop/teas.csv", "options": {"book": "quantity"}, "turns": ORDER}
MISSING = {"id": "green", "table": "shop/teas.csv", "turns": [{"say": "black", "matches": [1, 1]}]}
BREAKING = {"id": "breaks", "table": "shop/teas.csv", "turns": [{"say": "oolong"}]}


@pytest.fixture
def cases(tmp_path, monkeypatch):
    """Writes a set, and returns its folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(NLU)
    (tmp_path / "private.csv").write_text(TEAS)
    (tmp_path / "set/shop").mkdir(parents=True)
    (tmp_path / "set/shop/teas.csv").write_text(TEAS)
    (tmp_path / "set/link.csv").symlink_to(tmp_path / "private.csv")

    def write(*records):
        lines = [each if isinstance(each, str) else json.dumps(each) for each in records]
        (tmp_path / "set/cases.jsonl").write_text("\n".join(lines))
        return "set"

    return write


@pytest.mark.parametrize("packing", ["folder", "file", "zip", "xztar"])
def test_a_set_is_read_however_it_is_packed(parlour_, cases, packing):
    path = cases(PASSING)
    if packing == "file":
        path = shutil.move("set/cases.jsonl", "set/orders.jsonl")
    elif packing != "folder":
        path = shutil.make_archive("packed", packing, base_dir="set")
    scores = parlour_("test", path, "--nlu", "own.py:keywords")
    assert (scores["n"], scores["success"], scores["misses"]) == (1, 1, [])


def test_each_miss_is_shown_and_sets_the_exit_status(parlour_, cases):
    words = ["test", cases(MISSING, PASSING, BREAKING), "--nlu", "own.py:keywords"]
    assert parlour_.run(*words, "--json") == 1
    scores = json.loads(parlour_.out)
    assert scores["success_ci95"][0] < scores["success"] == 1 / 3 < scores["success_ci95"][1]
    wrong, broken = scores["misses"]
    assert [wrong[key] for key in ("id", "check", "wanted", "got")] == [
        "green",
        "matches",
        [1, 1],
        2,
    ]
    assert (broken["check"], broken["got"]) == ("error", "KeyError('oolong')")
    assert parlour_.run(*words) == 1
    assert all(part in parlour_.out for part in ("Missed green", "Harbour Fog", "1 of 3"))


def test_a_named_agent_takes_the_place_of_the_tables(parlour_, cases):
    path = cases({"id": "no table", "turns": ORDER})
    flags = ["--book", "quantity", "--nlu", "own.py:keywords"]
    assert parlour_("test", "private.csv", path, *flags)["success"] == 1
    assert "line 1: the case has no table" in parlour_.refuses("test", path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"turns": []}, "turns: List should have at least 1 item"),
        ({"turns": [{"say": "hi", "sais": ["x"]}]}, "turns.0.sais: no such check"),
        ({"turns": [{"say": "hi", "matches": 3}]}, "turns.0.matches"),
        ({"now": "soon"}, "now: "),
        ({"id": "order"}, "an earlier case also has the id 'order'"),
        ({"table": "../private.csv"}, "table: '../private.csv' is not a path within the set"),
        ({"table": "/private.csv"}, "table: '/private.csv' is not a path within the set"),
        ({"table": "link.csv"}, "table: 'link.csv' is not in the set"),
        ({"table": "coffees.csv"}, "table: 'coffees.csv' is not in the set"),
        ({"options": {"nlu": "own.py:keywords"}}, "options: unknown option 'nlu'"),
        ({"options": {"like": ".."}}, "options: unknown option 'like'"),
        ({"options": {"header": "top"}}, "options: header: "),
    ],
)
def test_a_malformed_case_is_named_by_file_and_line(parlour_, cases, change, cause):
    path = cases(PASSING, MISSING | change)
    assert f"set/cases.jsonl, line 2: {cause}" in parlour_.refuses("test", path)


def test_what_is_no_set_is_refused(parlour_, cases):
    assert "line 1: not JSON Lines" in parlour_.refuses("test", cases("{"))
    assert "no cases in it" in parlour_.refuses("test", cases())
    assert "cases.jsonl: no such file" in parlour_.refuses("test", "set/shop")
    empty = shutil.make_archive("tables", "gztar", "set/shop")
    assert "it has no cases.jsonl" in parlour_.refuses("test", empty)
    assert "[AGENT] CASES" in parlour_.refuses("test")
    assert "--base-url" in parlour_.refuses("test", cases(PASSING), "--nlu", "openai:any")


@pytest.mark.parametrize(
    ("reply", "phrase", "is_there"),
    [
        ("Try the CAFÉ  crème!", "cafe creme", True),
        ("A teapot.", "tea", False),
        ("It costs £1,250.00.", "1250", True),
        ("About 3.3 on average.", "3.3333", True),
        ("About 3.4 on average.", "3.3333", False),
        ("There are 12.", "2", False),
        ("It is black.", ["green", "black"], True),
        ("Anything.", "", False),
    ],
)
def test_words_match_whole_and_numbers_by_value(reply, phrase, is_there):
    assert has(reply, phrase) == is_there


@pytest.mark.parametrize(
    "check",
    [
        {"offer": {"Price": "5"}},
        {"matches": (3, 9)},
        {"row": "same"},
        {"cells": ["Price"]},
        {"cells": ["Weight"]},
        {"says": ["black", "green"]},
        {"never": ["fog"]},
        {"spare": ["Harbour", "Fog", "black"]},
        {"bookings": []},
        {"bookings": [["Harbour Fog", "3"]]},
    ],
    ids=str,
)
def test_each_check_can_fail(check):
    row = {"Name": "Harbour Fog", "Price": "£4.50"}
    booking = {"name": "Harbour Fog", "details": {"quantity": "2"}}
    seen = Observation("Harbour Fog is black.", 2, row, [booking])
    failures = failed_checks(CaseTurn(say="", **check), seen, row_before={})
    assert [failure.check for failure in failures] == [*check]
