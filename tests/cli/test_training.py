import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from parlour.learn.recipe import Callback, KeyFlags, create_run
from parlour.recipes import resume
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors, write_tensors
from parlour.tasks.concierge.recipe import Dqfd, Dqn

QUICK = ["--validations", "4", "--validation-dialogues", "200", "--test-dialogues", "500"]


def test_the_demo_learns_and_leaves_a_whole_run(parlour_, town_run):
    result = parlour_("resume", town_run)
    assert result["eval"]["success"] > 0.95
    assert parlour_("eval", town_run) == result["eval"]
    history = Run(town_run).read_metrics()
    best = max(history, key=lambda p: (p["success"], p["reward"], p["updates"]))
    assert best["reward"] > history[0]["reward"] + 2  # guardrails keep even a new network afloat
    page = (town_run / "report.html").read_text()
    assert "<svg" in page
    assert f"update {best['updates']:,}, the best" in page


@pytest.mark.parametrize(
    ("recipe", "steps", "least"), [("dqn", 150_000, 0.8), ("ppo", 300_000, 0.8), ("mle", 800, 0.93)]
)
def test_learners_learn(parlour_, tmp_path, recipe, steps, least):
    flags = ["--steps", steps, "--no-guardrails", *QUICK]
    result = parlour_("train", recipe, *flags, "--out", tmp_path / "run")
    assert Run(tmp_path / "run").read_metrics()[0]["success"] < 0.5
    assert result["eval"]["success"] > least


def test_dqfd_keeps_up_with_the_expert_on_multiwoz(parlour_, multiwoz, tmp_path):
    flags = ["--world", multiwoz.folder, "--seed", 3, "--steps", 2_000_000, "--validations", 4]
    flags += ["--validation-dialogues", 5_000, "--test-dialogues", 5]
    parlour_("train", "dqfd", *flags, "--out", tmp_path / "run")
    flags = ["--world", multiwoz.folder, "-n", 20_000, "--seed", 77]
    learner, expert = (parlour_("eval", agent, *flags) for agent in (tmp_path / "run", "rule"))
    assert learner["success"] > expert["success"] - 0.005 > 0.95


def test_the_paper_preset(parlour_, multiwoz, tmp_path):
    s = Dqfd.defaults(KeyFlags("paper")).learning
    assert (s.steps, s.pretrain, s.replay, s.hidden, s.gamma) == (
        2_500_000,
        15_000,
        100_000,
        (100,),
        0.9,
    )
    assert (s.epsilon, s.final_epsilon, s.epsilon_frames, s.target_frames) == (
        0.1,
        0.01,
        500_000,
        10_000,
    )
    assert (s.learning_rate, s.decay, s.rate_floor, s.l2) == (0.01, 0.99, 1e-7, 1e-5)
    assert (s.round_updates, s.batch, s.round_frames) == (3000, 32, 1000)
    flags = ["--preset", "paper", "--steps", 1000, "--world", multiwoz.folder, *QUICK]
    parlour_("train", "dqfd", *flags, "--out", tmp_path / "run")
    assert len((tmp_path / "run/state.txt").read_text().splitlines()) == 340
    assert Run(tmp_path / "run").read_metrics()[-1]["updates"] == 3006


def outcome(folder):
    run = Run(folder)
    timeless = [
        {k: v for k, v in point.items() if "second" not in k} for point in run.read_metrics()
    ]
    return run.weights.read_bytes(), timeless, run.result["eval"]


STOPPED = ["train", "dqfd", "--steps", "30000", "--noise", "0.1", "--replay", "9000", *QUICK]
# It stops itself just after its fourth checkpoint, so the signal cannot come too late.
STOPS_ITSELF = """
import itertools, os, signal, sys
from parlour.cli import run
from parlour.learn.checkpoint import Checkpoint

write, calls = Checkpoint.write, itertools.count(1)

def write_then_stop(*arguments):
    write(*arguments)
    if next(calls) == 4:
        os.kill(os.getpid(), signal.SIGSTOP)

Checkpoint.write = write_then_stop
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
sys.exit(run())
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_process_resumes_to_the_same_run(parlour_, train_once, tmp_path, stop):
    broken = tmp_path / "broken"
    flags = [*STOPPED, "--checkpoint-seconds", "0", "--out", broken]
    command = [sys.executable, "-c", STOPS_ITSELF, *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            _, status = os.waitpid(process.pid, os.WUNTRACED)
            assert os.WIFSTOPPED(status), process.stderr.read()
            assert "being trained by another process" in parlour_.refuses("resume", broken)
        finally:
            process.send_signal(stop)
            process.send_signal(signal.SIGCONT)
        assert stop == signal.SIGKILL or "parlour resume" in process.stderr.read()
    assert Run(broken).result is None
    parlour_("resume", broken)
    assert outcome(broken) == outcome(train_once("unbroken", *STOPPED))


def interrupt_after(calls):
    remaining = iter(range(calls))

    def progress(share, text):
        if next(remaining, None) is None:
            raise KeyboardInterrupt

    return Callback(progress)


def untrained(recipe, folder):
    short = replace(recipe.learning.scaled_to(6000), replay=2500)
    few = {"validations": 4, "validation_dialogues": 200, "test_dialogues": 500}
    create_run(folder, replace(recipe, learning=short, checkpoint_seconds=0.0, **few))
    return Run(folder)


def test_a_run_resumes_exactly_however_often_it_stops(parlour_, tmp_path):
    resume(untrained(Dqfd(), tmp_path / "whole"))
    broken = untrained(Dqfd(), tmp_path / "broken")
    for calls in (0, 3, 3):
        with pytest.raises(KeyboardInterrupt):
            resume(broken, interrupt_after(calls))
    parlour_("resume", broken.folder)
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")


def test_a_damaged_or_altered_run_is_refused_and_left_as_it_is(parlour_, tmp_path):
    run = untrained(Dqn(), tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        resume(run, interrupt_after(3))
    saved = run.checkpoint.read_bytes()
    for damaged in (saved[:1000], saved[:-9] + bytes([saved[-9] ^ 1]) + saved[-8:]):
        run.checkpoint.write_bytes(damaged)
        assert "cut short or was altered" in parlour_.refuses("resume", run.folder)
        assert run.checkpoint.read_bytes() == damaged

    run.checkpoint.write_bytes(saved)
    arrays, values = read_tensors(run.checkpoint)
    assert arrays["dialogues.now.users.patience"].shape == (128,)
    write_tensors(run.checkpoint, arrays, values | {"format": 3})
    assert "format 3 needs a newer Parlour" in parlour_.refuses("resume", run.folder)
    write_tensors(run.checkpoint, arrays | {"replay.tree": arrays["replay.tree"][1:]}, values)
    assert "does not fit the run's settings" in parlour_.refuses("resume", run.folder)

    run.checkpoint.write_bytes(saved)
    config = run.config
    for change, cause in [
        ({"format": 2}, "needs a newer Parlour"),
        ({"settings": config["settings"] | {"seed": 5}}, "the settings changed"),
        ({"settings": config["settings"] | {"seed": "x"}}, "settings: seed"),
    ]:
        run.config_file.write_text(json.dumps(config | change))
        assert cause in parlour_.refuses("resume", run.folder)


def test_the_demo_ends_with_a_booking_made_in_words(parlour_, tmp_path):
    assert parlour_.run("demo", "--steps", 20_000, *QUICK, "--out", tmp_path / "run") == 0
    assert "for 3 on Friday at 19:30. Your reference is" in parlour_.out.splitlines()[-1]
    assert f"talk {tmp_path / 'run'}" in parlour_.err
