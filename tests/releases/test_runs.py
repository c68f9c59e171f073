"""Runs and worlds that release 0.3.0 made open whole, and its checkpoints resume."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import parlour
from parlour.agent.policies import BUILT_IN
from parlour.evaluation.evaluate import evaluate
from parlour.recipes import recipe_of
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors

RELEASED = Path(__file__).parent / "0.3.0"


@pytest.fixture
def released(tmp_path):
    return lambda name: Path(shutil.copytree(RELEASED / name, tmp_path / name))


def outline(scores):
    return {key: scores[key] for key in ("n", "success", "turns", "reward")}


def resumes_as_the_release_would(parlour_, released, name):
    folder = released(f"{name}-unfinished")
    finished = Run(RELEASED / name)
    assert recipe_of(Run(folder)) == recipe_of(finished)
    result = parlour_("resume", folder)
    weights = read_tensors(Run(folder).weights)[0]
    wanted = read_tensors(finished.weights)[0]
    halfway = read_tensors(Run(RELEASED / folder.name).checkpoint)[0]
    assert weights.keys() == wanted.keys()
    for key, array in wanted.items():
        np.testing.assert_allclose(weights[key], array, atol=1e-3)  # processors round differently
    assert any(not np.allclose(halfway[f"weights.{key}"], wanted[key], atol=1e-2) for key in wanted)
    validated = [point["updates"] for point in Run(folder).read_metrics()]
    assert validated == [point["updates"] for point in finished.read_metrics()]
    return result["eval"], finished.result["eval"]


def test_a_sequence_model_scores_as_it_did_and_predicts(released):
    run = released("parse")
    assert parlour.evaluate(run).items() <= Run(run).result["eval"].items()
    (tree,) = parlour.load(run).predict(["the cat sat ."])
    assert all(f" {word})" in tree for word in ("the", "cat", "sat"))


def test_a_sequence_checkpoint_resumes(parlour_, released):
    scores, wanted = resumes_as_the_release_would(parlour_, released, "parse")
    assert scores["f1"] == pytest.approx(wanted["f1"])


def test_a_guesswhat_run_scores_as_it_did_and_plays(released):
    run = released("guesswhat")
    scores = parlour.evaluate(run)
    wanted = Run(run).result["eval"]
    for key in ("n", "success", "questions", "oracle_on_scripted", "guesser_on_scripted"):
        assert scores[key] == pytest.approx(wanted[key])
    assert parlour.load(run).start().ask("is it red?") in ("Yes", "No", "N/A")


class TestWithTheSimulator:
    @pytest.mark.parametrize("version", [1, 2])
    def test_a_world_gives_the_scores_that_it_gave(self, released, version):
        name = f"world-format-{version}"
        world = parlour.World.open(released(name))
        assert world.spec.format == version
        wanted = json.loads((RELEASED / "rule-scores.json").read_text())[name]
        scores = evaluate(world, BUILT_IN["rule"], 200)
        assert outline(scores) == pytest.approx(outline(wanted))
        assert scores["by_domain"] == wanted["by_domain"]

    @pytest.mark.parametrize("name", ["dqfd", "ppo"])
    def test_a_policys_checkpoint_resumes(self, parlour_, released, name):
        scores, wanted = resumes_as_the_release_would(parlour_, released, name)
        assert outline(scores) == pytest.approx(outline(wanted))

    def test_a_policy_talks_and_compares(self, parlour_, released):
        run = released("dqfd")
        assert not recipe_of(Run(run)).guardrails
        dialogue = parlour.load(run).start()
        dialogue.act([["Inform", "Lamp", "Name", "Comet Tall"]])
        assert "hall" in str(dialogue.act([["Request", "Lamp", "Room", "?"]]))
        (row,) = parlour_("compare", run)["rows"]
        assert row["success"] == Run(run).result["eval"]["success"]
