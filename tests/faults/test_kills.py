"""Training that is killed, runs out of disk or loses its inputs loses nothing."""

import os
import signal
import time
from random import Random

import pytest
from helpers import run_parlour, tiny_corpus_and_encoder

from parlour.runs.folder import Run

from .forks import started

KILLS = int(os.environ.get("PARLOUR_KILLS", 2))  # for each recipe
POLICY = ["--validations", 3, "--validation-dialogues", 50, "--test-dialogues", 50]
SEQUENCE = ["--steps", 30, "--width", 16, "--dropout", 0.2, "--validations", 3, "--threads", 1]
SEQUENCE += ["--validation-examples", 4, "--test-examples", 4, "--schedule", "linear"]
SEQUENCE += ["--batch", 8, "--most-tokens", 8]
GAME = ["--steps", 6, "--games-per-scene", 2, "--test-games", 8, "--validation-games", 8]
GAME += ["--validations", 2, "--beam", 2, "--threads", 1, "--reinforce.batch", 8]
GAME += ["--questions", 2, "--words", 4]
POLICIES = {
    "dqfd": ["--steps", 8000, "--replay", 2500, "--noise", 0.1, *POLICY],
    "dqn": ["--steps", 8000, "--replay", 2500, *POLICY],
    "ppo": ["--steps", 30_000, *POLICY],
    "mle": ["--steps", 40, "--demonstrations", 1000, *POLICY],
}
MODELS = dict.fromkeys(["caption", "parse", "speech", "chat"], SEQUENCE)
MODELS |= {"guesswhat": GAME, "expert": ["--steps", 20, "--batch", 8, "--threads", 1]}


def outcome(folder):
    """Every file of weights and metrics, and the score; but no clock."""
    run = Run(folder)
    weights = sorted(folder.rglob("weights.safetensors"))
    points = [{k: v for k, v in p.items() if "second" not in k} for p in run.read_metrics()]
    assert weights and not [*folder.rglob("*.draft"), *folder.rglob("checkpoint.*")]
    return [file.read_bytes() for file in weights], points, run.result["eval"]


def killed_at_random(name, flags, tmp_path):
    def training(folder):
        if folder.exists():
            return started(["resume", folder], log)
        return started(["train", name, *flags, "--checkpoint-seconds", 0, "--out", folder], log)

    def to_its_end(folder):
        (process := training(folder)).join()
        assert process.exitcode == 0, log.read_text()
        return outcome(folder)

    log = tmp_path / "log"
    chance = Random(name)
    whole = to_its_end(tmp_path / "whole")
    kills = 0
    number = 0
    seconds = Run(tmp_path / "whole").result["seconds"]
    while kills < KILLS:
        folder = tmp_path / f"broken-{(number := number + 1)}"
        while kills < KILLS and not (folder / "result.json").exists():
            process = training(folder)
            is_early = chance.random() < 0.15
            while not is_early and process.is_alive() and not [*folder.rglob("checkpoint.*")]:
                time.sleep(0.01)
            process.join(chance.uniform(0, seconds / number))  # sooner, if runs outran their kills
            process.kill()
            process.join()
            assert process.exitcode in (0, -signal.SIGKILL), log.read_text()
            kills += process.exitcode != 0
        assert to_its_end(folder) == whole


@pytest.mark.parametrize("name", MODELS)
def test_a_model_killed_at_random_ends_as_an_unbroken_one(tmp_path, name):
    own = tiny_corpus_and_encoder(tmp_path) if name == "expert" else []
    killed_at_random(name, [*MODELS[name], *own], tmp_path)


def test_a_full_disk_is_named_and_the_run_goes_on_later(parlour_, tmp_path):
    flags = ["train", "parse", *SEQUENCE, "--checkpoint-seconds", 0]
    log = tmp_path / "log"
    parlour_(*flags, "--out", tmp_path / "whole")
    run = tmp_path / "run"
    weights = Run(tmp_path / "whole").weights.stat().st_size
    for most_bytes, file in ((600, "run"), (2 * weights, "checkpoint.safetensors")):
        (process := started([*flags, "--out", run], log, most_bytes)).join()
        assert process.exitcode == 2
        assert f"{file}: File too large" in log.read_text()
        assert not [*tmp_path.rglob("*.draft")]
    assert f"`parlour resume {run}` continues" in log.read_text()
    parlour_("resume", run)
    assert outcome(run) == outcome(tmp_path / "whole")


def test_a_missing_hub_is_named_and_leaves_no_run(tmp_path):
    flags = [*tiny_corpus_and_encoder(tmp_path)[:2], "--out", tmp_path / "run"]
    cut_off = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    done = run_parlour("train", "expert", *flags, **cut_off)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "all-MiniLM-L6-v2' cannot be had" in done.stderr and "go online" in done.stderr
    assert not (tmp_path / "run").exists()


def interrupted(flags, run, log):
    process = started(["train", *flags, "--checkpoint-seconds", 0, "--out", run], log)
    while process.is_alive() and not (run / "checkpoint.safetensors").exists():
        time.sleep(0.005)
    process.kill()
    process.join()


def test_an_experts_corpus_may_not_change_under_it(parlour_, tmp_path):
    flags = ["expert", "--steps", 999, *tiny_corpus_and_encoder(tmp_path)]
    interrupted(flags, tmp_path / "run", tmp_path / "log")
    (corpus := tmp_path / "chat.txt").write_text(corpus.read_text().replace("is 7", "is 8"))
    assert "chat.txt: changed since" in parlour_.refuses("resume", tmp_path / "run")


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_killed_at_random_ends_as_an_unbroken_one(tmp_path, name):
    killed_at_random(name, POLICIES[name], tmp_path)


def test_a_world_may_not_change_under_a_checkpoint(parlour_, tmp_path):
    interrupted(["dqn", "--replay", 2500], run := tmp_path / "run", tmp_path / "log")
    table = next((run / "world").glob("*.csv"))
    table.write_text("".join(table.read_text().splitlines(keepends=True)[:-1]))
    assert "world: changed since" in parlour_.refuses("resume", run)


def test_a_seed_gives_the_same_dialogues_whatever_the_hash_seed(cellar, tmp_path):
    for number in "12":
        flags = ["--world", cellar.folder, "-n", 20, "--text", "--variety", 0.5, "--noise", 0.1]
        done = run_parlour(
            "eval", "rule", *flags, "--save", tmp_path / number, PYTHONHASHSEED=number
        )
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
