"""From a turn that went badly to a case, by the command and by the owner's routes."""

import json
from dataclasses import replace

import pytest
from helpers import cellar_rows, write_csv
from serving import OWNER, SITE, TOKEN, Visitor

import parlour
from parlour.cli import review as command
from parlour.dialogue.acts import Act, Intent

CHEAPEST = [["Lowest", "Wine", "Price", "none"]]


@pytest.fixture
def review(parlour_, agent, cellar, monkeypatch, tmp_path):
    """The command's words, for the agent and the store of `shop`."""
    monkeypatch.setattr(command, "open_agent", lambda name, setting: agent)
    return ["review", cellar.folder, "--store", tmp_path / "wines.sqlite"]


def test_turns_that_went_badly_are_listed_with_readings(shop, agent, parlour_, review):
    known = agent.nlu
    [red] = known("a red wine", None)
    price = Act(Intent.ABOVE, red.domain, "Price", "85", words="over 85")
    extra = {
        "over 85": [replace(price, alternatives=(replace(price, slot="Rating"),))],
        "something plummy": [red],
        "i meant the cheapest": known("the cheapest", None),
    }
    agent.nlu = lambda text, state: extra.get(text.lower()) or known(text, state)
    Visitor(shop).say("a red wine", "I'm skint", "goodbye")
    Visitor(shop).say("i'm SKINT!", "over 85")
    Visitor(shop).say("something plummy", "I meant the cheapest")
    Visitor(shop).say("write to kit@example.org", "ring 020 7946 0018")
    Visitor(shop).book()

    turns = parlour_(*review)["turns"]
    assert turns[0]["times"] == 2 and turns[0]["why"] == "not understood"
    found = {turn["text"]: turn for turn in turns[1:]}
    assert {text: turn["why"] for text, turn in found.items()} == {
        "over 85": "doubted",
        "something plummy": "corrected next",
    }
    offered = [reading["words"] for reading in found["over 85"]["readings"]]
    assert offered == ["price above 85", "rating above 85", "small talk"]
    assert found["something plummy"]["readings"][0]["acts"] == CHEAPEST


def test_a_correction_becomes_a_case(shop, parlour_, review, cellar, tmp_path):
    visitor = Visitor(shop)
    visitor.say("a red wine", "zanzibar", "quokka")
    first, second = (turn["id"] for turn in parlour_(*review)["turns"])
    assert "no turn has been corrected" in parlour_.refuses(*review, "--export", tmp_path / "no")
    mistakes = {
        ("--pick", 9): "--pick must be between",
        ("--means", "zanzibar"): "not understood either",
        ("--acts", "Lowest"): "not JSON",
        ("--acts", '[["Lowest", "Wine", "Height", "none"]]'): "not an act about this table",
        ("--acts", '[["Lowest", "Wine", "none", "none"]]'): "needs a column",
        ("--pick", 1, "--dismiss"): "goes with one of",
    }
    for flags, cause in mistakes.items():
        assert cause in parlour_.refuses(*review, "--turn", first, *flags)

    parlour_(*review, "--turn", first, "--pick", 1)
    parlour_(*review, "--turn", first, "--means", "the cheapest")
    left = parlour_(*review, "--turn", second, "--dismiss", "--export", tmp_path / "cases")
    assert left == {"turns": [], "count": 0, "corrections": 1}
    text = (tmp_path / "cases" / "cases.jsonl").read_text()
    (turn,) = json.loads(text)["turns"]
    assert (turn["say"], turn["means"]) == ("zanzibar", CHEAPEST)
    assert ["Recommend", "Wine", "Name", "none"] in turn["after"]
    assert visitor.id not in text and "red" not in text.lower().split()
    assert parlour_.run("test", cellar.folder, tmp_path / "cases", "--json") == 1
    assert json.loads(parlour_.out)["misses"][0]["check"] == "means"


def test_a_correction_is_deleted_with_its_dialogue(shop):
    def listing():
        return shop.get("/api/owner/review", headers=OWNER).json()

    visitor = Visitor(shop)
    visitor.say("zanzibar")
    (turn,) = listing()["turns"]
    cheaper = {"acts": [["Below", "Wine", "Price", ""]]}
    saved = shop.post(f"/api/owner/review/{turn['id']}", json=cheaper, headers=OWNER).json()
    assert saved["words"] == "price below that of the one on offer"
    assert listing()["corrections"] == 1
    shop.post("/api/owner/deletions", json={"dialogue": visitor.id}, headers=OWNER)
    assert listing()["corrections"] == 0


def test_an_answer_about_the_customer_is_not_listed(client_of, agent, tmp_path):
    table = write_csv(tmp_path / "wines.csv", cellar_rows(20))
    asking = parlour.load(table, book=["quantity", "day", "email"], nlu=agent.nlu)
    client = client_of(agent=asking, token=TOKEN, origins=(SITE,))
    visitor = Visitor(client)
    assert "email" in visitor.say("zanzibar", "a red wine", "two on Friday")["text"]
    visitor.say("ask Kit Marlow", "I meant Kit Marlowe")
    turns = client.get("/api/owner/review", headers=OWNER).json()["turns"]
    assert [turn["text"] for turn in turns] == ["zanzibar"]
