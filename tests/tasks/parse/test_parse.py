import json
from collections import Counter

import nltk
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import parlour
from parlour import InputError
from parlour.corpora.treebank import Tree, read_trees, splits_of, tree_files
from parlour.corpora.vocabulary import END, START, Vocabulary
from parlour.nets.device import CPU
from parlour.tasks.parse import brackets
from parlour.tasks.parse.constraint import Symbols, WellFormed, max_symbols


def tree(text):
    (found,) = list(read_trees(text, "a.mrg"))
    return found


def test_traces_function_tags_and_the_root_are_removed():
    found = tree(
        "*x* notice *x*\n( (S-TPC=2 (NP-SBJ (NP (-NONE- *))) (VP (VB Go) (-LRB- -LRB-)) (. !)) )"
    )
    assert str(found) == "(S (VP (VB Go) (-LRB- -LRB-)) (. !))"
    assert str(tree("(ROOT (NP (NN a)) (. .))")) == "(TOP (NP (NN a)) (. .))"
    assert str(tree("(ROOT (UH Hi))")) == "(TOP (UH Hi))"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(S (NN a))\n\n(S\n (NP (NN a)", "line 3: this tree lacks 2 closing"),
        ("( (S (NN a) )\n( (S (NN b)) )", "line 1: this tree is not closed before the next"),
        ("(S (NN a))\n(S (NN a)))", r"line 2: '\)' stands outside any tree"),
        ("(S (NP two words))", "line 1: the word 'two' has no tag"),
        ("\n(S" + " (NN a)" * 401 + ")", "line 2: 401 words; the limit is 400"),
    ],
)
def test_a_faulty_tree_is_refused_with_its_line(text, cause):
    with pytest.raises(InputError, match=f"a.mrg, {cause}"):
        tree(text)


def test_the_whole_journal_is_split_as_parsers_are_scored():
    names = [f"wsj_{section:02}01.mrg" for section in (0, 2, 21, 22, 23, 24)]
    assert splits_of(names) == ["unused", "train", "train", "validation", "test", "unused"]
    assert splits_of(["wsj_0001.mrg", "dev.trees"]) == ["", "validation"]


def test_punctuation_particles_and_repeated_brackets_count_as_in_evalb():
    gold = tree("(S (NP (NP (NN a))) (VP (VB b) (PRT (RP c))) (X (, ,)) (. .))")
    said = tree("(S (NP (X a)) (VP (X b) (ADVP (X c) (X ,)) (X .)))")
    assert brackets.counts(gold, said.symbols) == (4, 5, 4, True)
    for broken in (said.symbols[:-1], said.symbols * 2, [*said.symbols[:-1], ")NP"], []):
        assert brackets.counts(gold, broken) == (0, 5, 0, False)


def phrases(tree):
    """Each phrase's label and the places of its words, as NLTK reads the tree."""
    parsed = nltk.Tree.fromstring(str(tree))
    for number, leaf in enumerate(parsed.treepositions("leaves")):
        parsed[leaf] = number
    above_tags = parsed.subtrees(lambda subtree: subtree.height() > 2)
    return Counter((subtree.label(), *subtree.leaves()) for subtree in above_tags)


def test_brackets_agree_with_a_plain_count_on_real_trees(data):
    rng = np.random.default_rng(0)
    compared = 0
    for entry in list(tree_files([data / "ptb-sample"]))[:30]:
        for gold in read_trees(entry.text(), entry.place):
            symbols = [symbol.replace("PRT", "P") for symbol in gold.symbols]
            gold = Tree(symbols, gold.words, ["T"] * len(gold.words))
            said = [s.replace("PP", "ADJP") for s in symbols]
            for place in rng.integers(1, len(said) - 2, 6):
                if {said[place][0], said[place + 1][0]} in ({"X", ")"}, {"X", "("}):
                    said[place : place + 2] = said[place + 1], said[place]
            if brackets.brackets(said, gold.tags):
                true, found = phrases(gold), phrases(Tree(said, gold.words, gold.tags))
                wanted = ((true & found).total(), true.total(), found.total())
                assert brackets.counts(gold, said)[:3] == wanted
                compared += 1
    assert compared > 100


@given(st.integers(1, 80), st.integers(0, 999), st.sampled_from(["(", ")", "X"]))
def test_whatever_the_constraint_allows_becomes_a_tree(words, seed, favourite):
    vocabulary = Vocabulary(["XX", "(S", ")S", "(NP", ")NP"])
    rng = np.random.default_rng(seed)
    weights = np.array([100.0 if name[0] == favourite else 1 for name in vocabulary.words])
    constraint = WellFormed(Symbols(vocabulary, CPU), torch.tensor([words]))
    said = [START]
    while said[-1] != END:
        odds = weights * constraint.step(torch.tensor([said[-1:]]))[0, 0].numpy()
        said.append(rng.choice(len(odds), p=odds / odds.sum()))
    assert len(said) - 1 <= max_symbols(words)
    assert brackets.brackets(vocabulary.decode(said[1:-1]), ["T"] * words)


def test_the_constraint_allows_real_trees(data):
    entries = list(tree_files([data / "ptb-sample"]))[:25]
    trees = [found for entry in entries for found in read_trees(entry.text(), entry.place)]
    vocabulary = Vocabulary(sorted({symbol for found in trees for symbol in found.symbols}))
    for found in trees:
        constraint = WellFormed(Symbols(vocabulary, CPU), torch.tensor([len(found.words)]))
        tokens = [START, *vocabulary.encode(found.symbols), END]
        steps = zip(tokens, tokens[1:], strict=False)  # noqa: RUF007
        assert all(constraint.step(torch.tensor([[fed]]))[0, 0, wanted] for fed, wanted in steps)


def test_it_learns_and_parses_plain_sentences(trained, parlour_):
    scores = json.loads((trained("parse") / "result.json").read_text())["eval"]
    assert scores["f1"] > 0.95 and scores["well_formed"] == 1
    assert 0 < scores["unconstrained_well_formed"] <= 1
    sentences = ["the cat saw a dog.", "Qu'est-ce (vraiment) que “ça”? 🙂", "x"]
    outputs = parlour_("predict", trained("parse"), *sentences)["outputs"]
    assert outputs[0] == "(S (NP (XX the) (XX cat)) (VP (XX saw) (NP (XX a) (XX dog))) (XX .))"
    words = ["Qu'est-ce", "-LRB-", "vraiment", "-RRB-", "que", "``", "ça", "''", "?", "🙂"]
    assert [tree(output).words for output in outputs[1:]] == [words, ["x"]]
    assert parlour.load(trained("parse")).predict(sentences) == outputs


def test_a_long_sentence_is_refused_with_its_line(trained, parlour_, tmp_path):
    (tmp_path / "in.txt").write_text("fine\n\n" + "word " * 401)
    complaint = parlour_.refuses("predict", trained("parse"), "--from", tmp_path / "in.txt")
    assert "in.txt, line 3: 401 words" in complaint
