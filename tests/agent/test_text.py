import io
import json
import os
import subprocess
import sys
import zipfile

import pytest
from helpers import rows_of
from hypothesis import given
from hypothesis import strategies as st

import parlour
from parlour.agent.policies import RULE
from parlour.evaluation.evaluate import evaluate
from parlour.nlg.phrasing import WORDINGS
from parlour.nlu import teaching
from parlour.nlu.spotting import Context
from parlour.runs.folder import Run
from parlour.sim.kernel import acts
from parlour.sim.users import UserConfig
from parlour.world.codec import Codec


@pytest.fixture(scope="module")
def agent(cellar_run):
    return parlour.load(cellar_run)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (
            "I'd like an Italian red under $20",
            "Inform Country Italy; Inform Colour Red; AtMost Price 20; Exclude Price 20",
        ),
        ("somethng from Portugl please", "Inform Country Portugal"),
        ("red or white", "Inform Colour Red; Inform Colour White"),
        ("anything but merlot", "Exclude Grapes Merlot"),
        ("a pinot", "Inform Grapes Pinot Noir; Inform Grapes Pinot Gris"),
        ("any country is fine", "Inform Country dontcare"),
        ("which is the cheapest?", "Lowest Price none"),
        ("show me three", "Show Choice 3"),
        ("actually, make it rose", "Inform Colour Rosé"),
        ("another one", "Another none none"),
        ("let's start over", "Restart none none"),
        ("with a rating between 90 and 95", "AtLeast Rating 90; AtMost Rating 95"),
        ("one that is not organic", "Inform Organic FALSE"),
        ("bottled no later than 3 May 2020", "AtMost Bottled 2020-05-03"),
        ("How much is Heron Creek?", "Request Price ?; Inform Name Heron Creek"),
        ("what is the sku and the rating?", "Request SKU ?; Request Rating ?"),
        ("book it for 2 bottles on friday", "Inform Quantity 2; Inform Day Friday"),
        ("what's the weather like?", ""),
    ],
)
def test_what_people_say_is_understood(agent, text, meant):
    (dialogue := agent.start()).say("I want a wine")
    understood = dialogue.respond(text).understood
    found = {
        f"{intent} {slot} {value.removesuffix('.00')}" for intent, _, slot, value in understood
    }
    assert found == {*filter(None, meant.split("; "))}


def test_yes_takes_up_an_offer_to_book(agent):
    turns = [("yes please", Context(0, offered_booking=offered)) for offered in (True, False)]
    taken, idle = agent.understanding(turns, Codec(agent.world))
    assert [(act.intent, act.slot) for act in taken] == [(acts.REQUEST, acts.REF)] and taken != idle


def test_a_whole_dialogue_keeps_to_the_table(agent):
    rows, dialogue = rows_of(agent.world, "wines"), agent.start()
    assert "I can find a wine by" in dialogue.say("flibber jabber")
    reds = [row for row in rows if (row["Colour"], row["Country"]) == ("Red", "Chile")]
    reds.sort(key=lambda row: float(row["Price"]))
    reply = dialogue.say("the cheapest red wine from Chile")
    assert (
        f"{len(reds)} wines" in reply
        and reds[0]["Name"] in reply
        and f"${reds[0]['Price']}" in reply
    )
    reply = dialogue.say("show me three")
    assert all(row["Name"] in reply for row in reds[:3])
    dialogue.say("the second one")
    assert reds[1]["SKU"] in dialogue.say("what is its sku?")

    white = next(row for row in rows[20:] if row["Colour"] == "White" and not row["Country"])
    assert "no country on record" in dialogue.say(f"what is the country of {white['Name']}?")
    assert "from Italy" in dialogue.say("I'd like one from Italy")
    assert "no wine from atlantis" in dialogue.say("a wine from Atlantis").replace("other ", "")
    assert "Nothing is booked" in dialogue.say("cancel my booking")


def test_nothing_is_booked_until_every_detail_is_known(agent):
    dialogue = agent.start()
    dialogue.say("I want a white wine")
    assert "quantity" in dialogue.say("book it") and "reference" not in dialogue.say("on Monday")
    for wrong in (["Quantity", "-2"], ["Quantity", "1.5"], ["Quantity", "some"]):
        assert "NoBook" in [act[0] for act in dialogue.act([["Inform", "Wine", *wrong]])]
    assert not dialogue.desk.references
    assert "3 of them, on Monday" in (booked := dialogue.say("three bottles"))
    assert dialogue.desk.references["wines"] in booked
    assert "is cancelled" in dialogue.say("please cancel it") and not dialogue.desk.references


WORDS = "not red 1e9 -3 2020-13-45 9:99 same second {} $ , Heron Creek book 北京 3 another Monday"


@given(
    st.lists(
        st.text(max_size=30) | st.lists(st.sampled_from(WORDS.split())).map(" ".join), max_size=4
    )
)
def test_any_text_gets_words_back(agent, texts):
    dialogue = agent.start()
    assert all(dialogue.say(text).strip() for text in texts)


def test_a_message_has_a_limit(agent):
    with pytest.raises(parlour.InputError, match="at most 2,000 characters"):
        agent.start().say("red " * 501)


def test_scoring_goes_through_wordings_that_were_never_learnt(
    parlour_, cellar_run, cellar, tmp_path
):
    assert all(
        learnt is unseen or not {*learnt} & {*unseen} for learnt, unseen in WORDINGS.values()
    )
    scores = parlour_("eval", cellar_run, "--text", "-n", 300, "--save", tmp_path / "d.jsonl")
    assert 0.8 < scores["success"] < 1 and scores["users"]["text"]
    saved = [json.loads(line) for line in (tmp_path / "d.jsonl").read_text().splitlines()]
    assert sum("lookout" in dialogue["turns"][0]["user_text"] for dialogue in saved) > 20
    assert all(turn["system_text"] for dialogue in saved for turn in dialogue["turns"][:-1])
    assert (
        parlour_("judge", tmp_path / "d.jsonl", "--world", cellar.folder)["success"]
        == scores["success"]
    )
    assert parlour_("data", "show", tmp_path / "d.jsonl")["records"] == 300


def test_training_goes_through_words(parlour_, cellar, tmp_path):
    flags = ["--world", cellar.folder, "--text", "--demonstrations", 2_000, "--steps", 400]
    flags += ["--validations", 1, "--validation-dialogues", 50, "--test-dialogues", 200]
    assert parlour_("train", "mle", "--out", tmp_path / "run", *flags)["eval"]["success"] > 0.8
    assert Run(tmp_path / "run").config["settings"]["users"]["text"]


def test_understanding_is_the_same_in_every_process(cellar, tmp_path):
    script = (
        "import sys; from parlour.nlu import teaching as t; t.MAX_LESSONS = 600;"
        "t.understanding_of(t.World(t.Path(sys.argv[1])))"
    )
    for seed in "12":
        own = {"PYTHONHASHSEED": seed, "PARLOUR_CACHE": str(tmp_path / seed)}
        subprocess.run(
            [sys.executable, "-c", script, cellar.folder], env=os.environ | own, check=True
        )
    first, second = (file.read_bytes() for file in tmp_path.glob("*/*/weights.safetensors"))
    assert first == second


def test_a_world_of_many_domains(town, monkeypatch):
    monkeypatch.setattr(teaching, "MAX_LESSONS", 8_000)
    assert (
        evaluate(town, RULE, 200, users=UserConfig(text=True), split="validation")["success"] > 0.75
    )


def test_real_turns_are_learnt_from_and_never_scored_on(parlour_, data, tmp_path, monkeypatch):
    monkeypatch.setattr(teaching, "MAX_LESSONS", 2_000)
    corpus = data / "unified/camrest"
    with zipfile.ZipFile(corpus / "data.zip") as archive:
        (tmp_path / "restaurants.json").write_bytes(archive.read("data/CamRestDB.json"))
    parlour_(
        "world",
        "new",
        tmp_path / "restaurants.json",
        "--out",
        tmp_path / "w",
        "--utterances",
        corpus,
    )
    assert len((tmp_path / "w/utterances.jsonl").read_text().splitlines()) == 406 + 135
    scores = parlour_("eval", "understanding", "--world", tmp_path / "w", "--data", corpus)
    assert scores["dialogues"] == 135 and scores["f1"] > 0.85


def test_talk(parlour_, cellar, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a French wine\n/new\nany red\n/quit\nnot read\n"))
    assert parlour_.run("talk", "rule", "--world", cellar.folder, "--explain") == 0
    first, second = parlour_.out.splitlines()
    assert (
        "from France" in first and "from France" not in second and "Country France" in parlour_.err
    )
