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
from parlour.sim.users import UserConfig

RELEASED = Path(__file__).parent / "0.3.0"


@pytest.fixture
def released(tmp_path):
    return lambda name: Path(shutil.copytree(RELEASED / name, tmp_path / name))


def outline(scores):
    return {key: scores[key] for key in ("n", "success", "turns", "reward")}


def resumed(parlour_, released, name):
    """Its scores, and how its weights moved, beside those of the release's own run."""
    folder = released(f"{name}-unfinished")
    finished = Run(RELEASED / name)
    assert recipe_of(Run(folder)) == recipe_of(finished)
    result = parlour_("resume", folder)
    weights = read_tensors(Run(folder).weights)[0]
    wanted = read_tensors(finished.weights)[0]
    halfway = read_tensors(Run(RELEASED / folder.name).checkpoint)[0]
    assert weights.keys() == wanted.keys()
    ours, theirs = (
        np.concatenate([(own[key] - halfway[f"weights.{key}"]).ravel() for key in wanted])
        for own in (weights, wanted)
    )
    assert abs(theirs).max() > 1e-2
    validated = [point["updates"] for point in Run(folder).read_metrics()]
    assert validated == [point["updates"] for point in finished.read_metrics()]
    return (result["eval"], ours), (finished.result["eval"], theirs)


def test_a_sequence_model_scores_as_it_did_and_predicts(released):
    run = released("parse")
    assert parlour.evaluate(run).items() <= Run(run).result["eval"].items()
    (tree,) = parlour.load(run).predict(["the cat sat ."])
    assert all(f" {word})" in tree for word in ("the", "cat", "sat"))


def test_a_sequence_checkpoint_resumes(parlour_, released):
    (scores, ours), (wanted, theirs) = resumed(parlour_, released, "parse")
    np.testing.assert_allclose(ours, theirs, atol=1e-3)  # processors round differently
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
        scores = evaluate(world, BUILT_IN["rule"], 200, users=UserConfig(users="cooperative"))
        if version == 2:  # the other has trips, whose day and time the expert must now tell
            assert outline(scores) == pytest.approx(outline(wanted))
        assert scores["by_domain"] == wanted["by_domain"]

    @pytest.mark.parametrize("name", ["dqfd", "ppo"])
    def test_a_policys_checkpoint_resumes(self, parlour_, released, name):
        """It meets the same users, but the judge now pays for no dialogue with a lie in it."""
        (scores, ours), (wanted, theirs) = resumed(parlour_, released, name)
        assert np.corrcoef(ours, theirs)[0, 1] > 0.5, np.corrcoef(ours, theirs)
        assert scores["users"].items() >= {"users": "cooperative", **wanted["users"]}.items()

    def test_a_policy_talks_and_compares(self, parlour_, released):
        run = released("dqfd")
        assert not recipe_of(Run(run)).guardrails
        dialogue = parlour.load(run).start()
        dialogue.act([["Inform", "Lamp", "Name", "Comet Tall"]])
        assert "hall" in str(dialogue.act([["Request", "Lamp", "Room", "?"]]))
        (row,) = parlour_("compare", run)["rows"]
        assert row["success"] == Run(run).result["eval"]["success"]
