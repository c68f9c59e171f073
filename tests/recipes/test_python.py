"""`parlour.train` and `parlour.evaluate` do what the commands do."""

import os
import subprocess
import sys

import pytest

import parlour
from parlour.recipes import kind_among, recipe_of
from parlour.runs.folder import Run

PARSE = {"steps": 4, "width": 8, "batch": 8, "validations": 1, "threads": 1, "most_tokens": 8}
PARSE |= {"validation_examples": 2, "test_examples": 3, "schedule": "linear"}
POLICY = {"validations": 1, "validation_dialogues": 100, "test_dialogues": 300}


def as_flags(keywords):
    return [
        word for key, value in keywords.items() for word in ("--" + key.replace("_", "-"), value)
    ]


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    return parlour.train("parse", out=tmp_path_factory.mktemp("python") / "parser", **PARSE)


def test_keywords_give_the_run_and_the_scores_that_flags_give(parser, parlour_, tmp_path):
    printed = parlour_("train", "parse", *as_flags(PARSE), "--out", tmp_path / "run")
    assert Run(tmp_path / "run").config == parser.config
    assert Run(tmp_path / "run").weights.read_bytes() == parser.weights.read_bytes()
    assert printed["eval"] == parser.result["eval"]
    scores = parlour_("eval", os.fspath(parser), "-n", 2, "--decoder", "greedy")
    assert parlour.evaluate(parser, n=2, decoder="greedy") == scores


@pytest.mark.parametrize(
    ("recipe", "keywords", "cause"),
    [
        ("sarsa", {}, "unknown recipe 'sarsa'"),
        ("dqfd", {"stepz": 5}, "unknown setting 'stepz'; did you mean 'steps'"),
        ("dqfd", {"steps": "many"}, "steps='many'"),
        ("dqfd", {"preset": "quick"}, "preset='quick'"),
        ("dqfd", {"noise": 1.5}, "--noise must be between 0 and 1"),
        ("dqfd", {"world": "nowhere"}, "nowhere is not a world"),
        ("dqfd", {"device": "abacus"}, "abacus"),
        ("parse", {"noise": 0.1}, "unknown setting 'noise'"),
        ("parse", {"world": "town"}, "unknown setting 'world'"),
        ("parse", {"data": "no-trees"}, "no-trees"),
        ("guesswhat", {"oracle_width": 1}, "width must be between"),
        ("guesswhat", {"width": 8}, "unknown setting 'width'"),
    ],
)
def test_a_wrong_keyword_is_named_and_leaves_no_run(tmp_path, recipe, keywords, cause):
    with pytest.raises(parlour.InputError, match=cause):
        parlour.train(recipe, out=tmp_path / "run", **keywords)
    assert not (tmp_path / "run").exists()
    assert os.environ["PARLOUR_DEVICE"] == "cpu"


def test_a_model_refuses_the_keywords_of_an_agent(parser):
    with pytest.raises(parlour.InputError, match="unknown setting 'noise'"):
        parlour.evaluate(parser, noise=0.1)
    with pytest.raises(parlour.InputError, match="book= is for tables"):
        parlour.load(parser, book=["day"])


def test_a_commands_kind_is_that_of_its_source_and_not_of_a_flags_value(parser):
    run = os.fspath(parser)
    for arguments, interface in [
        ([run, "-n", "3"], "sequences"),
        (["-n", "3", run], "sequences"),
        (["rule", "--nlu", run], "dialogue"),
        (["--nlu", run, "rule"], "dialogue"),
        (["hf:some/model"], "sequences"),
        (["hf:some/model", "--world", "town"], "dialogue"),
        (["hf:some/model", "--world=town"], "dialogue"),
    ]:
        assert kind_among(arguments, "eval").interface == interface, arguments


def test_help_loads_no_torch_and_threads_wait_passively():
    code = """
import os, sys
from parlour.cli import main
assert os.environ["OMP_WAIT_POLICY"] == "PASSIVE"
for words in (["train"], ["train", "dqfd"], ["train", "guesswhat"], ["predict"], ["study"]):
    try:
        main([*words, "--help"])
    except SystemExit:
        pass
assert "torch" not in sys.modules
"""
    unset = {key: value for key, value in os.environ.items() if key != "OMP_WAIT_POLICY"}
    done = subprocess.run([sys.executable, "-c", code], env=unset, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_policy_is_scored_as_it_is_served_unless_told_not_to_be(tmp_path):
    served = parlour.train("ppo", out=tmp_path / "served", steps=1, **POLICY)
    bare = parlour.train("ppo", out=tmp_path / "bare", steps=1, guardrails=False, **POLICY)
    for run in (served, bare):
        assert parlour.evaluate(run, n=300) == run.result["eval"]
    untrained = [run.read_metrics()[0]["reward"] for run in (served, bare)]
    assert untrained[0] != untrained[1]
    assert parlour.evaluate(served, n=300, guardrails=False) != served.result["eval"]


def test_the_papers_preset_has_no_guardrails(tmp_path):
    few = {"steps": 1, "demonstrations": 100, **POLICY}
    assert not recipe_of(parlour.train("mle", out=tmp_path, preset="paper", **few)).guardrails
