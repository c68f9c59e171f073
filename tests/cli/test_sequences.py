import json
import shutil

import pytest
import torch

from parlour.learn.checkpoint import Checkpoint
from parlour.learn.sequences import training
from parlour.runs.tensors import read_tensors
from parlour.tasks.parse import generated

SEQUENCES = ["caption", "parse", "speech", "chat"]
TINY = ["--steps", 12, "--width", 16, "--batch", 8, "--dropout", 0.2, "--validations", 3]
TINY += ["--validation-examples", 4, "--test-examples", 4, "--checkpoint-seconds", 0]
TINY += ["--schedule", "linear", "--threads", 1, "--most-tokens", 8]


def weights(run):
    return {
        name: part.tobytes() for name, part in read_tensors(run / "weights.safetensors")[0].items()
    }


def test_a_resumed_run_matches_an_unbroken_one(parlour_, tmp_path, monkeypatch):
    name = "parse"  # every other recipe is killed and resumed in the tests of faults
    whole = parlour_("train", name, *TINY, "--out", tmp_path / "whole")
    save = Checkpoint.write

    def save_then_stop(checkpoint, run, learner, seconds):
        save(checkpoint, run, learner, seconds)
        if learner.progress.updates in (3, 8):
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "write", save_then_stop)
    assert parlour_.run("train", name, *TINY, "--out", tmp_path / "broken") == 130
    assert parlour_.run("resume", tmp_path / "broken") == 130
    assert parlour_("resume", tmp_path / "broken")["eval"] == whole["eval"]
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


@pytest.mark.parametrize("name", SEQUENCES)
def test_a_moved_run_scores_as_it_did_and_saves_its_outputs(trained, parlour_, tmp_path, name):
    run = shutil.copytree(trained(name), tmp_path / "moved")
    scores = parlour_("eval", run, "--save", tmp_path / "out.jsonl")
    assert scores.items() <= json.loads((run / "result.json").read_text())["eval"].items()
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == scores["n"]
    assert parlour_.run("eval", "-n", 3, run, "--decoder", "greedy") == 0
    assert "3 held-out examples (generated), decoder greedy" in parlour_.out
    assert "<svg" in (run / "report.html").read_text()


@pytest.mark.parametrize("name", SEQUENCES)
def test_the_papers_preset_trains(parlour_, tmp_path, name):
    result = parlour_("train", name, "--preset", "paper", *TINY, "--out", tmp_path / "run")
    assert result["eval"]["n"] == 4


@pytest.mark.parametrize("spoil", [lambda loss: loss * torch.nan, lambda loss: (loss * 0).sqrt()])
def test_a_loss_or_gradient_that_turns_nan_keeps_the_last_checkpoint(
    parlour_, tmp_path, monkeypatch, spoil
):
    real = training.sequence_loss
    calls = iter(range(99))
    with monkeypatch.context() as patch:
        patch.setattr(
            training,
            "sequence_loss",
            lambda *a: real(*a) if next(calls) < 6 else spoil(real(*a)),
        )
        assert "diverged at update 7" in parlour_.refuses(
            "train", "parse", *TINY, "--out", tmp_path / "a"
        )
    arrays, values = read_tensors(tmp_path / "a" / "checkpoint.safetensors")
    assert values["progress"]["updates"] == 6
    assert all(torch.from_numpy(array).isfinite().all() for array in arrays.values())
    assert parlour_("eval", tmp_path / "a")["well_formed"] == 1


def test_no_score_includes_what_the_run_has_met(parlour_, tmp_path):
    trees = list(dict.fromkeys(map(str, generated.trees(80))))
    for name, part in (("own", trees[:50]), ("mixed", trees[:57]), ("few", trees[:2])):
        (tmp_path / f"{name}.mrg").write_text("\n".join(part))
    run = tmp_path / "run"
    parlour_("train", "parse", "--data", tmp_path / "own.mrg", *TINY, "--out", run)
    assert parlour_("eval", run, "-n", 99)["n"] == 5
    assert parlour_("eval", run, "--data", tmp_path / "mixed.mrg", "-n", 99)["n"] == 5 + 7
    assert "3 or more trees" in parlour_.refuses(
        "train", "parse", "--data", tmp_path / "few.mrg", "--out", tmp_path / "b"
    )
    assert not (tmp_path / "b").exists()
    (tmp_path / "own.mrg").write_text("\n".join(trees[1:]))
    assert "own.mrg: changed since" in parlour_.refuses("eval", run)


def test_a_command_says_when_a_run_or_decoder_is_of_the_wrong_kind(trained, town_run, parlour_):
    assert "is for chat" in parlour_.refuses(
        "predict", trained("parse"), "a", "--decoder", "stochastic-beam"
    )
    assert "chat, guesswhat, not of 'parse'" in parlour_.refuses("talk", trained("parse"))
    assert "not of 'dqfd'" in parlour_.refuses("predict", town_run, "hello")


def test_seeds_make_one_row_and_tasks_their_own_tables(trained, parlour_, tmp_path):
    runs = [tmp_path / f"tiny-{seed}" for seed in (0, 1)]
    scores = [
        parlour_("train", "parse", *TINY, "--seed", s, "--out", r)["eval"]
        for s, r in enumerate(runs)
    ]
    files = [
        "--plot",
        tmp_path / "c.png",
        "--markdown",
        tmp_path / "t.md",
        "--csv",
        tmp_path / "t.csv",
    ]
    tiny, speech = parlour_("compare", *runs, trained("speech"), *files)["rows"]
    assert (tiny["label"], tiny["by_seed"]) == ("tiny", [own["f1"] for own in scores])
    assert tiny["f1_ci95"][0] <= min(tiny["by_seed"]) and speech["seeds"] == 1
    titles = [line for line in (tmp_path / "t.md").read_text().splitlines() if line.startswith("#")]
    assert titles == ["### f1 on generated", "### frame error on generated"]
