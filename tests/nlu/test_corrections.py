"""`train nlu` on an owner's corrections, from a tiny untrained network."""

import json

import numpy as np
import pytest

import parlour
from parlour.errors import InputError
from parlour.learn.recipe import Callback
from parlour.learn.settings import Descent
from parlour.nets.device import seeded
from parlour.nlu.encoder import open_encoder
from parlour.nlu.model import IN_RUN, WEIGHTS, ModelCard
from parlour.recipes.training import new_run, resume
from parlour.runs.folder import Run
from parlour.tasks.nlu.corrections import rehearsal, training
from parlour.tasks.nlu.export import export
from parlour.tasks.nlu.network import NluNetwork
from parlour.tasks.nlu.recipe import Understanding

MOVE_ON = [["Another", "Wine", "none", "none"]]
START_OVER = [["Restart", "Wine", "none", "none"]]
QUICK = {"steps": 30, "batch": 3, "learning_rate": 0.004, "held_out": 4}


@pytest.fixture(autouse=True)
def little_rehearsal(monkeypatch):
    monkeypatch.setattr(training, "SIMULATED_DIALOGUES", 1)


@pytest.fixture(scope="module")
def untrained(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("untrained")
    with seeded(0):
        network = NluNetwork(open_encoder(str(tiny_encoder)))
    export(network, ModelCard(encoder=str(tiny_encoder)), folder / IN_RUN)
    return folder


def corrections(folder, world, name, means):
    folder.mkdir()
    world.copy_to(folder / "world")
    case = {"id": name, "turns": [{"say": "zanzibar quokka", "means": means, "after": []}]}
    (folder / "cases.jsonl").write_text(json.dumps(case) + "\n")
    return folder


def test_a_correction_is_learnt_and_kept_only_if_old_cases_still_pass(
    untrained, cellar, parlour_, monkeypatch, tmp_path
):
    first = corrections(tmp_path / "first", cellar, "earlier", MOVE_ON)
    assert parlour_.run("test", cellar.folder, first, "--nlu", untrained) == 1
    run = parlour.train("nlu", data=[first], start=str(untrained), out=tmp_path / "kept", **QUICK)
    assert run.result["eval"]["cases_passed"]["corrections"] == {"of": 1, "before": 0, "after": 1}
    assert parlour_("test", cellar.folder, first, "--nlu", run.folder)["success"] == 1
    for file in run.folder.rglob("*.*"):
        assert b"quokka" not in file.read_bytes()

    monkeypatch.setattr(rehearsal, "REHEARSAL_WEIGHT", 0)  # so that it forgets
    contrary = corrections(tmp_path / "contrary", cellar, "later", START_OVER)
    settings = {"data": [contrary], "cases": [first], "start": str(run.folder), **QUICK}
    with pytest.raises(InputError, match=r"not kept.*\(earlier\)"):
        parlour.train("nlu", out=tmp_path / "refused", **settings)
    assert Run(tmp_path / "refused").result["eval"]["broken"] == ["earlier"]
    assert not list((tmp_path / "refused").rglob("weights*"))


@pytest.mark.parametrize("kind", ["corrections", "corpus"])
def test_an_interrupted_training_resumes_to_the_same_weights(kind, untrained, cellar, tmp_path):
    def interrupt(share, status):
        if share > 0.5:
            raise KeyboardInterrupt

    if kind == "corrections":
        data = corrections(tmp_path / "data", cellar, "one", MOVE_ON)
    else:
        data = tmp_path / "data_oos_plus.json"
        data.write_text(json.dumps({"train": [["certainly", "yes"], ["a riddle", "tell_joke"]]}))
    recipe = Understanding(
        data=(data,),
        start=str(untrained),
        held_out=2,
        learning=Descent(steps=3, batch=6),
        checkpoint_seconds=0,
    )
    whole, broken = (new_run(recipe, tmp_path / name, None) for name in ("whole", "broken"))
    resume(whole)
    with pytest.raises(KeyboardInterrupt):
        resume(broken, Callback(interrupt))
    assert broken.checkpoint.exists() and not (broken.folder / IN_RUN).exists()
    resume(broken)
    ours, theirs = (np.load(run.folder / IN_RUN / WEIGHTS) for run in (whole, broken))
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours.files)


def test_a_correction_that_does_not_fit_its_world_leaves_no_run(cellar, parlour_, tmp_path):
    data = corrections(tmp_path / "data", cellar, "odd", [["Lowest", "Wine", "Height", "none"]])
    complaint = parlour_.refuses("train", "nlu", "--data", data, "--out", tmp_path / "run")
    assert "case odd" in complaint and "Height" in complaint
    assert not (tmp_path / "run").exists()
