import json
import re
import shutil
from types import SimpleNamespace

import pytest
from helpers import acts, transcripts, write_csv

import parlour
from parlour.agent.wire import from_wire
from parlour.dialogue.acts import Act, Intent
from parlour.evaluation.readable import TranscriptWriter
from parlour.nlg.user.goals import describe_goal
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.nlg.user.wordings import IDIOMS, WORDINGS, Voice

NAMES = ["The BARREL™", "Half ½ Measure", "ﬁeld Ale №7", "Bora Bora", "{x} {n}", "Plain Stout"]


@pytest.fixture(scope="module")
def ales(tmp_path_factory):
    rows = [
        {
            "Name": name,
            "Stars": f"{n % 3 + 2} stars",
            "Style": "AB"[n % 2] + "le",
            "Brewer": f"B{n}",
        }
        for n, name in enumerate(NAMES)
    ]
    table = write_csv(tmp_path_factory.mktemp("ales") / "ales.csv", rows)
    agent = parlour.load(table, search=["Stars", "Style"], book=["nights"])
    return SimpleNamespace(table=table, world=agent.world)


def wordings(world, turn, held_out=False):
    nlg = UserNLG(world)
    said = from_wire(world, acts(turn))
    return {nlg(said, UserContext(), Voice(seed, held_out)) for seed in range(200)}


def test_test_dialogues_keep_to_wordings_that_nothing_else_uses(cellar):
    assert not any(set(usual) & set(held_out) for usual, held_out in WORDINGS.values())
    turn = "Inform/Wine/none/none; Inform/Wine/Colour/Red"
    usual = wordings(cellar, turn)
    held_out = wordings(cellar, turn, held_out=True)
    assert len(usual) > 100
    assert not usual & held_out
    assert any("lookout" in text for text in held_out)


def test_a_unit_is_said_once_and_one_is_singular(ales):
    for text in wordings(ales.world, "AtLeast/Ale/Stars/4"):
        assert text.lower().count("stars") <= 1
    assert not any("nights" in text for text in wordings(ales.world, "Inform/Ale/Nights/1"))


def test_a_flag_is_worded_by_its_meaning(cellar):
    said = from_wire(cellar, acts("Inform/Wine/Organic/FALSE"))
    assert UserNLG(cellar)(said) == "I need a wine that is not organic."


def test_a_bound_that_includes_its_value_is_never_worded_as_strict(cellar):
    texts = wordings(cellar, "AtMost/Wine/Price/20; AtLeast/Wine/Bottled/2020-05-01")
    strict = r"(?<!or )(?<!not )\b(under|below|after) \W?\d|(?<!no )(?<!not )\b(less|later) than"
    assert not any(re.search(strict, text.lower()) for text in texts)


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_said_as_it_is_spelt(ales, name):
    said = from_wire(ales.world, [["Inform", "Ale", "Name", name]])
    assert UserNLG(ales.world)(said) == f"I'm looking for {name}."


def test_odd_names_are_read_from_an_agents_words(ales, parlour_, mind_reader, monkeypatch):
    agent = parlour.load(ales.table, nlu=mind_reader)
    monkeypatch.setattr(parlour, "agent_under_test", agent, raising=False)
    flags = ["--world", ales.table, "--text", "-n", 40, "--at-once", 1]
    assert parlour_("eval", "parlour:agent_under_test", *flags)["success"] == 1


def test_every_turn_and_goal_has_words(world):
    writer = TranscriptWriter(world)
    for transcript in transcripts(world, n=60, variety=0.5, noise=0.1):
        assert describe_goal(writer.user_nlg, transcript["goal"]).startswith("Find a")
        for turn in writer.worded(transcript)[:-1]:
            assert turn["system_text"]
            assert turn["user_text"]
            assert not re.search(r"[{}]|dontcare|\bnone\b", turn["user_text"])


def test_every_list_keeps_wordings_for_the_test_split():
    idioms = [forms for own in IDIOMS.values() for forms in vars(own).values() if forms]
    assert all(forms.usual and forms.held_out for forms in [*WORDINGS.values(), *idioms])


@pytest.mark.parametrize(
    ("turn", "plainest"),
    [
        ([("Verify",), ("Inform", "Country", "Chile")], "Is its country Chile?"),
        ([("Count",), ("Inform", "Country", "Chile")], "How many wines from Chile are there?"),
        ([("Compare",), ("Lowest", "Price")], "Which of those is cheaper?"),
        ([("Refer", "", "-1"), ("Request", "Price")], "What is the price of the last one?"),
        ([("Below", "Price")], "Anything cheaper?"),
        ([("Above", "Bottled")], "Anything later?"),
        ([("Change",), ("Inform", "day", "Friday")], "Please change my booking to Friday."),
        ([("Cancel",), ("Inform", "Name", "Amber Ridge")], "Please cancel Amber Ridge."),
        ([("Terms",)], "Can I cancel later?"),
        ([("bye",)], "Never mind, goodbye."),
    ],
)
def test_what_realistic_users_do_has_words(cellar, turn, plainest):
    [domain] = cellar.spec.domains
    said = [Act(Intent(intent), domain, *rest) for intent, *rest in turn]
    context = UserContext(domain, gives_up=True)
    nlg = UserNLG(cellar)
    assert nlg(said, context) == plainest
    texts = {nlg(said, context, Voice(seed, seed % 2 == 0)) for seed in range(60)}
    assert len(texts) > 15
    assert not any(re.search(r"[{}()|\[\]~]", text) for text in texts)


def test_a_corpus_lends_its_wordings_but_not_its_other_values(cellar, tmp_path):
    shutil.copytree(cellar.folder, tmp_path / "world")
    texts = [f"Pour me some Red wine , {'o' * n}h kind soul" for n in range(40)]
    texts += ["Pour me some Red wine from Chile", "Pour me 2 of the Red wine"]
    turns = [{"text": text, "acts": acts("Inform/Wine/Colour/Red")} for text in texts]
    (tmp_path / "world/said.jsonl").write_text(json.dumps(turns))
    spec = tmp_path / "world/world.toml"
    spec.write_text(f'utterances = "said.jsonl"\n{spec.read_text()}')
    world = parlour.World.open(tmp_path / "world")

    usual, held_out = (
        {
            text.lower()
            for text in wordings(world, "Inform/Wine/Colour/White", own)
            if "Pour" in text
        }
        for own in (False, True)
    )
    assert usual and held_out and not usual & held_out
    assert all(re.fullmatch("pour me some white wine, o*h kind soul", t) for t in usual | held_out)
