"""Every score is the score of the agent that is served."""

import re
from contextlib import closing
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient

import parlour
from parlour.dialogue.acts import Act, Intent
from parlour.evaluation.episode import AgentTurn, Simulation
from parlour.evaluation.evaluator import Evaluator, OwnAgent
from parlour.evaluation.transcripts import Saved, judge_dialogue
from parlour.serve.access import Access
from parlour.serve.app import new_app
from parlour.serve.backends import ServedModel
from parlour.serve.backends.concierge import ConciergeBackend
from parlour.serve.sessions import Sessions
from parlour.sim.users import UserConfig
from parlour.store.store import Store
from parlour.tasks.concierge.scoring import Scoring, open_player
from parlour.world.conversation import Conversation

IN_WORDS = UserConfig(users="cooperative", text=True)
YES = [["Affirm", "general", "none", "none"]]
NO = ["Deny", "general", "none", "none"]


def played(world, start, n, users=IN_WORDS):
    transcripts = []
    scores = Evaluator(Simulation(world, users, 0, "validation"), start).run(n, transcripts.append)
    return scores, transcripts


def turns_of(transcripts):
    return [turn for transcript in transcripts for turn in transcript["turns"]]


def comparable(world, transcript):
    """Less what is drawn afresh, and the detail that only the simulator's refusal repeats."""
    drawn = {"Ref"}
    for domain in world.spec.domains.values():
        drawn |= {slot.act for slot in domain.slots.values() if not (domain.table or slot.search)}

    def reply(acts):
        acts = [["NoBook"] if act[0] == "NoBook" else act for act in acts or []]
        return sorted(act[:3] if act[2:] and act[2] in drawn else act for act in acts)

    turns = [(turn["user"], reply(turn["system"])) for turn in transcript["turns"]]
    return turns, transcript["verdict"]


@pytest.mark.parametrize("source", ["town", "cellar", "cellar_run"])
def test_in_acts_the_batch_plays_the_dialogues_of_the_pipeline(request, source):
    fixture = request.getfixturevalue(source)
    folder = getattr(fixture, "folder", fixture)
    users = UserConfig(users="cooperative")
    in_batch = []
    player = open_player(folder, Scoring(split="validation", users=users))
    player.score(60, in_batch.append)
    agent = parlour.load(folder)
    _, one_by_one = played(agent.world, OwnAgent(agent), 60, users)
    for fast, served in zip(in_batch, one_by_one, strict=True):
        assert comparable(agent.world, fast) == comparable(agent.world, served)


def test_eval_in_words_and_serve_give_the_same_replies(cellar, tmp_path):
    kept = []
    player = open_player(cellar.folder, Scoring(users=IN_WORDS, split="validation"))
    player.score(15, kept.append)
    # No one is there to refuse the server's bookings.
    transcripts = [t for t in kept if "fail_book" not in t["goal"]["domains"]["wines"]]
    assert any(turn["user"] == YES for turn in turns_of(transcripts))

    def without_references(text):
        return re.sub(r"\b[A-Z0-9]{8,}\b", "", text)

    with closing(Store(tmp_path / "store.sqlite")) as store:
        model = ServedModel("wines", ConciergeBackend(parlour.load(cellar.folder)), store)
        app = new_app(Sessions([model], None, 100), Access(rate=10**6))
        client = TestClient(app, "http://localhost")
        for transcript in transcripts:
            address = f"/api/dialogues/{client.post('/api/dialogues', json={}).json()['id']}/turns"
            for turn in transcript["turns"][:-1]:
                served = client.post(address, json={"text": turn["user_text"]}).json()["text"]
                assert without_references(served) == without_references(turn["system_text"])


def test_an_agent_that_understands_all_meets_every_goal(world, mind_reader):
    agent = parlour.load(world.folder, nlu=mind_reader)
    scores, transcripts = played(world, OwnAgent(agent), 40)
    assert scores["success"] == 1
    turns = turns_of(transcripts)
    assert scores["turns"] == pytest.approx(len(turns) / 40 - 1)  # a read-back is a turn
    assert len({turn["user_text"] for turn in turns if turn["user"] == YES}) > 3
    assert any(act[0] == "NoBook" for turn in turns for act in turn["system"] or [])


@pytest.mark.parametrize("name", ["town", "multiwoz", "cellar"])
@pytest.mark.parametrize("text", [False, True])
def test_the_served_agent_meets_realistic_users_goals(request, name, text, mind_reader):
    world = request.getfixturevalue(name)
    agent = parlour.load(world.folder, nlu=mind_reader)
    scores, transcripts = played(world, OwnAgent(agent), 60, UserConfig(text=text, mishearing=0))
    assert scores["success"] >= 0.98
    for transcript in transcripts:
        again = judge_dialogue(Conversation(world), Saved.model_validate(transcript))
        assert again == transcript["verdict"]


def mishearing(mind_reader, slot, value, times):
    """An NLU that takes another value for the first few of a slot's in each dialogue."""

    def nlu(text, state):
        acts = mind_reader(text, state)
        if any(act.slot == slot for act in acts) and len(heard.get(state.seed, "")) < times:
            heard[state.seed] = heard.get(state.seed, "") + "."
            return [replace(act, value=value) if act.slot == slot else act for act in acts]
        return acts

    heard = {}
    return nlu


@pytest.mark.parametrize(("times", "is_booked"), [(1, True), (99, False)])
def test_a_wrong_read_back_gets_a_correction_and_no_yes(cellar, mind_reader, times, is_booked):
    agent = parlour.load(cellar.folder, nlu=mishearing(mind_reader, "quantity", "40", times))
    _, transcripts = played(cellar, OwnAgent(agent), 12)
    bookers = [t for t in transcripts if "book" in t["goal"]["domains"]["wines"]]
    assert len(bookers) > 2
    for transcript in bookers:
        turns = transcript["turns"]
        wrong = next(n for n, t in enumerate(turns) if "40" in [act[3] for act in t["system"]])
        no, correction = turns[wrong + 1]["user"]
        assert no == NO
        assert correction[2] == "Quantity"
        assert transcript["verdict"]["reason"] == (None if is_booked else "booking not made")
        again = judge_dialogue(Conversation(cellar), Saved.model_validate(transcript))
        assert again == transcript["verdict"]


def twisted(agent, twist):
    """The agent, with each reply's acts changed on their way to the user."""

    def start(ledger):
        respond = OwnAgent(agent)(ledger)

        def changed(text):
            reply = respond(text)
            return AgentTurn(reply.text, twist(reply.acts))

        return changed

    return start


def is_read_back(acts):
    return any(act[0] == "ReadBack" for act in acts)


def test_a_read_back_of_another_row_gets_no_yes(cellar, mind_reader):
    def another_row(acts):
        name = [[*act[:3], "No Such Wine"] if act[2] == "Name" else act for act in acts]
        return name if is_read_back(acts) else acts

    agent = parlour.load(cellar.folder, nlu=mind_reader)
    _, transcripts = played(cellar, twisted(agent, another_row), 12)
    answers = [
        next(turn["user"][0] for turn in t["turns"] if turn["user"][0] in (NO, *YES))
        for t in transcripts
        if "book" in t["goal"]["domains"]["wines"]
    ]
    assert answers == [NO] * len(answers) != []


def test_a_booking_that_the_user_wants_is_not_cancelled(cellar, mind_reader):
    def as_cancellation(acts):
        return [["ReadBack", "Wine", "none", "cancel"]] if is_read_back(acts) else acts

    agent = parlour.load(cellar.folder, nlu=mind_reader)
    scores, transcripts = played(cellar, twisted(agent, as_cancellation), 8)
    assert scores["book_rate"] == 0
    assert all(turn["user"] != YES for turn in turns_of(transcripts))


@pytest.mark.parametrize(("keeps_its_word", "reason"), [(True, None), (False, "unwanted booking")])
def test_a_booking_stands_until_the_agent_cancels_it(cellar, mind_reader, keeps_its_word, reason):
    agent = parlour.load(cellar.folder, nlu=mind_reader)

    def start(ledger):
        respond = OwnAgent(agent)(ledger)
        unasked = [["Book", "Wine", "Ref", "UNASKED"]]

        def pushy(text):
            intents = [act.intent for act in mind_reader.meanings[text]]
            if Intent.CANCEL in intents:
                return AgentTurn("", [["ReadBack", "Wine", "none", "cancel"]])
            if Intent.AFFIRM in intents:
                done = "Cancel" if keeps_its_word else "reqmore"
                return AgentTurn("", [[done, "Wine", "none", "none"]], understood=YES)
            acts = respond(text).acts + unasked
            unasked.clear()
            return AgentTurn("", acts)

        return pushy

    _, transcripts = played(cellar, start, 8)
    browsers = [t for t in transcripts if "book" not in t["goal"]["domains"]["wines"]]
    assert {t["verdict"]["reason"] for t in browsers} == {reason}


def test_a_misheard_order_of_a_service_fails(town, mind_reader):
    agent = parlour.load(town.folder, nlu=mishearing(mind_reader, "dropoff", "the moon", 99))
    scores, _ = played(town, OwnAgent(agent), 25)
    assert scores["by_domain"]["cab"]["success"] == 0


def test_the_user_says_which_reading_was_meant(cellar, mind_reader):
    def doubting(text, state):
        acts = mind_reader(text, state)
        if "mean" in text:
            return acts
        other = Act(Intent.INFORM, "wines", "Grapes", "Syrah")
        colours = [act for act in acts if (act.intent, act.slot) == (Intent.INFORM, "Colour")]
        is_doubted = len(colours) == 1 and colours[0].value != "dontcare"
        return [
            replace(a, alternatives=(other,)) if is_doubted and a in colours else a for a in acts
        ]

    agent = parlour.load(cellar.folder, nlu=doubting)
    scores, transcripts = played(cellar, OwnAgent(agent), 25)
    answers = [turn for turn in turns_of(transcripts) if "mean" in turn["user_text"]]
    assert len(answers) > 2
    assert all("as the colour" in turn["user_text"] for turn in answers)
    assert scores["success"] == 1


def test_guardrails_hold_for_a_world_and_not_for_a_baseline(parlour_, cellar, cellar_run):
    def score(source, *flags):
        return parlour_("eval", source, "-n", 200, *flags)

    assert score(cellar.folder) == parlour.evaluate(cellar.folder, n=200)
    assert score(cellar.folder, "--users", "cooperative")["success"] == 1
    assert score(cellar_run, "--no-guardrails", "--noise", 0.3) == parlour.evaluate(
        cellar_run, n=200, guardrails=False, noise=0.3
    )
    assert score(cellar_run, "--no-guardrails", "--noise", 0.3) != score(cellar_run, "--noise", 0.3)
    assert score("random") == score("random", "--no-guardrails")


def test_a_table_is_scored_with_its_options(parlour_, cellar):
    table = cellar.folder.parent / "wines.csv"
    assert parlour_("eval", table, "-n", 50)["book_rate"] is None
    assert parlour_("eval", table, "-n", 50, "--book", "people")["book_rate"] > 0.9
    with pytest.raises(parlour.InputError, match="noise"):
        parlour.evaluate(table, noise=2)
    with pytest.raises(parlour.InputError, match="unknown option 'colour'"):
        parlour.evaluate(table, colour="red")
