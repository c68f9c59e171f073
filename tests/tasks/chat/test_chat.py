import csv
import io
import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import parlour
from parlour.corpora.vocabulary import END, START
from parlour.learn.sequences.batches import SequenceBatch
from parlour.tasks.chat import scores
from parlour.tasks.chat.glimpse import OPENING, glimpses
from parlour.tasks.chat.recipe import JUDGE, Chat
from parlour.tasks.chat.subwords import learn_subwords
from parlour.tasks.chat.task import Chatter

tokens = st.lists(st.integers(3, 99), max_size=30)
LEXICON = {"subwords": learn_subwords(["some words"], 300), "pool": [["a"], ["b c"]]}


@given(tokens, tokens, st.integers(1, 12))
def test_each_reply_token_is_a_target_exactly_once(prompt, words, length):
    y = [START, *words, END]
    parts = list(glimpses(prompt, [*words, END], length))
    assert [token for part in parts for token in part.target] == y[1:]
    for number, part in enumerate(parts):
        assert part.source[:, 0].tolist() == [OPENING, *prompt, *y[: number * length], END]
        assert (part.first, len(part.target) <= length) == (y[number * length], True)


def test_a_long_glimpse_is_plain_seq2seq():
    plain = Chatter(Chat(architecture="plain", width=16), LEXICON)
    glimpse = Chatter(Chat(architecture="glimpse", glimpse=64, width=16), LEXICON)
    prompts = [["some words"], ["", "more"]]
    replies = ["a reply of a good many letters", "b"]
    assert np.allclose(plain.losses(prompts, replies), glimpse.losses(prompts, replies))
    assert plain.predict(prompts, most_tokens=25) == glimpse.predict(prompts, most_tokens=25)


@pytest.mark.parametrize("architecture", ["plain", "target-attention", "glimpse"])
@pytest.mark.parametrize("decoder", ["beam", "stochastic-beam"])
def test_decoding_gives_a_reply_the_probability_that_training_does(architecture, decoder):
    model = Chatter(Chat(architecture=architecture, glimpse=4, width=16, layers=2), LEXICON)
    decoding = Chat.decoding.__class__(decoder, most_tokens=14, segment=3)
    prompts = [["some words"], [""]]
    with torch.no_grad():
        for parameter in model.network.parameters():
            parameter *= 3  # so that the context matters
        model.network.decoder.output.bias[END] = -50
        for prompt, (found,) in zip(prompts, model.decode(prompts, decoding, 0), strict=True):
            x = model.subwords.prompts([prompt])[0]
            loss = model.given_the_truth(list(glimpses(x, found.tokens, model.glimpse)))[:, 0].sum()
            assert (len(found.tokens), found.log_probability) == (
                14,
                pytest.approx(-loss, abs=1e-3),
            )
    assert SequenceBatch.of(list(glimpses([5], [6, 7, 8], 2))).fed.tolist() == [
        [START, 6],
        [7, END],
    ]


@given(st.text(st.characters(exclude_categories=["Z", "C"]), min_size=1, max_size=12))
def test_subwords_spell_any_script(text):
    subwords = Chatter(Chat(width=2), LEXICON).subwords
    *spelt, end = subwords.replies([text + "</s>"])[0].tolist()
    assert (subwords.text(spelt), end, END in spelt) == (text + "</s>", END, False)


def test_it_learns_and_stochastic_beam_avoids_stock_replies(trained, parlour_):
    ours = json.loads((trained("chat") / "result.json").read_text())["eval"]
    plain = parlour_("eval", trained("chat"), "--decoder", "beam", "--length-power", 0)
    assert ours["perplexity"] == pytest.approx(plain["perplexity"]) and ours["perplexity"] < 1.7
    assert ours["generic_share"] < 0.5 < plain["generic_share"]
    assert ours["mean_length"] > 1.5 * plain["mean_length"]
    assert ours["relevance"] > plain["relevance"]
    assert sum(part["n"] for part in ours["by_length"].values()) == ours["n"]


def test_perplexity_is_split_by_the_true_replys_length():
    truths = ["word " * words for words in (10, 0, 23, 50)]
    losses = np.array([[1.0, 1], [5, 2], [4, 1], [2, 1]])
    bands = scores.perplexity_scores(losses, truths)["perplexity_by_length"]
    assert {name: (band["n"], band["perplexity"]) for name, band in bands.items()} == {
        "0 to 10 words": (2, pytest.approx(np.exp(2))),
        "23 to 50 words": (2, pytest.approx(np.exp(3))),
    }


def test_any_prompt_gets_a_reply_and_the_same_one_in_any_company(trained):
    model = parlour.load(trained("chat"))
    prompts = [
        "Do you like soup?",
        "",
        "你好 👋",
        "word " * 100_000,
        "\udc80\0",
        ["Hi", "How is Oslo?"],
    ]
    replies = model.predict(prompts, seed=3)
    assert all(replies)
    assert replies == [model.predict([prompt], seed=3)[0] for prompt in prompts]
    assert replies != model.predict(prompts, seed=4)


def test_the_back_off_keeps_only_short_replies_of_beam_search(trained):
    model = parlour.load(trained("chat"))
    prompts = ["Do you like soup?", "How is Oslo?"]
    plain = model.predict(prompts, decoder="beam", length_power=0)
    assert model.predict(prompts, back_off=1000) == plain
    assert model.predict(prompts, back_off=1) == model.predict(prompts) != plain


def test_talk_keeps_the_history_until_told_to_forget(trained, parlour_, monkeypatch):
    lines = "How is Oslo?\n\nDo you like soup?\n/history\n/new\nHow is Oslo?\n/quit\nunread\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(lines))
    assert parlour_.run("talk", trained("chat")) == 0
    first, second, *history, again = parlour_.out.splitlines()
    turns = ["How is Oslo?", first, "Do you like soup?"]
    assert [second] == parlour.load(trained("chat")).predict([turns], seed=1)
    assert ([line[5:] for line in history], again) == ([*turns, second], first)


def test_the_measures_on_replies_worked_by_hand():
    replies = [scores.words_of(r) for r in ("I don't know.", "a b c a b c", "Red wine", "好吃")]
    assert scores.distinct(replies, 1) == 10 / 13 and scores.distinct(replies, 2) == 7 / 9
    assert scores.repeated_trigrams(replies) == 1 / 5
    assert scores.are_generic(replies, "wxyz").tolist() == [True, False, False, False]
    assert scores.are_generic([["wine"]] * 3, "xyz").all()
    assert not scores.are_generic([["wine"]] * 3, "xxy").any()


def test_the_judge_knows_a_fitting_reply_from_another():
    prompts = ["What is the capital of France?", "My cat will not eat.", "Is the pool heated?"]
    replies = ["Paris.", "Take the kitten to a vet.", "Yes, the water is warm for swimming."]
    judge = scores.RelevanceJudge(JUDGE, [[prompt] for prompt in prompts])
    assert judge.is_right(replies).all() and not judge.is_right([*replies[1:], replies[0]]).any()
    assert all(len(set(choices)) == 20 for choices in judge.choices.tolist())


def test_a_blind_sheet_and_its_tally(parlour_, tmp_path):
    for name, reply in (("good", "=good"), ("poor", "poor")):
        lines = (json.dumps({"input": [f"prompt {n}"], "output": reply}) for n in range(12))
        (tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
    sheet = tmp_path / "sheet.csv"
    systems = [tmp_path / "good.jsonl", tmp_path / "poor.jsonl"]
    assert parlour_("rate", "new", *systems, "--out", sheet)["rows"] == 12
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert sorted(row[2] for row in rows) == ["'=good"] * 6 + ["poor"] * 6
    for row, choice in zip(rows, ["'=good"] * 8 + ["poor", "same", "same", ""], strict=True):
        row[4] = "AB"[row.index(choice) - 2] if choice in row[2:4] else choice
    sheet.write_text("\n".join(";".join(row) for row in [header, *rows[::-1]]))
    result = parlour_("rate", "tally", sheet)
    assert (result["wins"], result["same"], result["unrated"]) == ([8, 1], 2, 1)
    assert "never overwritten" in parlour_.refuses("rate", "new", *systems, "--out", sheet)
    sheet.write_text(sheet.read_text().replace(";same\n", ";maybe\n"))
    assert "line 3: write a, b or same" in parlour_.refuses("rate", "tally", sheet)
