"""Time policies through the interfaces that users call, beside ConvLab-2 if it is given."""

import json
import os
import random
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stdout
from itertools import product
from pathlib import Path

import convlab_peer as peer
import gymnasium
import torch
from recipes import run_of
from timing import command, flags, heading, report, scored

import parlour
from parlour.sim.users import UserConfig
from parlour.tasks.concierge.experts.choose import open_expert
from parlour.tasks.concierge.vector_env import DialogueEnv
from parlour.world.spaces import space_of


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def steps_a_second(world: parlour.World, version: int, count: int, steps: int) -> float:
    """The expert's actions are recorded and replayed. Steps that only reset are not counted."""
    envs = gymnasium.make_vec(f"parlour/Concierge-v{version}", num_envs=count, world=world)
    envs.reset(seed=11)
    recording, played = [], 0
    for _ in range(steps // count):
        recording.append(envs.unwrapped.expert_action())
        played += (envs.step(recording[-1])[1] != 0).sum()
    envs.reset(seed=11)
    started = time.perf_counter()
    for actions in recording:
        envs.step(actions)
    return played / (time.perf_counter() - started)


def success(scores: dict) -> str:
    return scored(scores, 4)


def simulator(world: parlour.World, convlab: Path | None) -> None:
    rng, queries = random.Random(0), []
    for domain in ["hotel", "restaurant", "attraction", "train"] * 50:
        row = world.row(domain, rng.choice(world.find(domain)))
        queries.append(
            (domain, {s: row[s] for s in rng.sample(world.spec.domains[domain].searched, 2)})
        )
    with one_core():
        theirs = f"{peer.steps_a_second(convlab):,.0f}" if convlab else ""
        sizes = ((1, 20_000), (1024, 2_000_000), (10_240, 2_000_000))
        for version, (count, steps) in product((1, 0), sizes):
            rate = steps_a_second(world, version, count, steps)
            measure = f"Steps a second of `-v{version}`, `make_vec` of {count:,}, one core"
            report(measure, f"{rate:,.0f}", theirs)
        started = time.perf_counter()
        for query in queries:
            world.find(*query)
        ours = (time.perf_counter() - started) / len(queries)
        theirs = f"{1000 * peer.query_seconds(convlab, queries):.2f} ms" if convlab else ""
        report("`World.find`", f"{1000 * ours:.2f} ms", theirs)


def training(world: Path, scratch: Path, convlab: Path | None) -> None:
    """With cooperative users, as ConvLab-2's are. `realistic.py` has the default ones."""
    settings = ["--world", world, "--users", "cooperative"]
    for seed in range(3):
        run = scratch / f"dqfd-{seed}"
        _, cost = command("train", "dqfd", *settings, "--seed", seed, "--out", run)
        scores, eval_cost = command("eval", run, "-n", 10_000, "--seed", 100 + seed)
        report(f"`train dqfd --seed {seed}`", f"{cost}; {success(scores)}")
    for recipe in ("dqn", "ppo"):
        result, cost = command("train", recipe, *settings, "--out", scratch / recipe)
        report(f"`train {recipe}`", f"{cost}; {success(result['eval'])}")
    theirs = ""
    if convlab:
        seconds, scores = peer.rule_policy(convlab, 2000)
        theirs = f"{5 * seconds:.0f} s, from 2,000 dialogues of its rule policy"
        for seed in range(3):
            ours = command("eval", scratch / f"dqfd-{seed}", "--convlab", convlab, "-n", 2000)[0]
            report(
                f"Seed {seed} inside ConvLab-2",
                success(ours),
                f"{success(scores)}, its rule policy",
            )
    report("`eval RUN -n 10000`", eval_cost, theirs)
    report("`eval RUN -n 100000`", command("eval", run, "-n", 100_000)[1])
    scores, cost = command("eval", "rule", *settings, "-n", 100_000)
    report("`eval rule -n 100000`", f"{cost}; {success(scores)}")
    for n in (1000, 10_000):
        saved = scratch / f"saved-{n}.jsonl"
        saving = command("eval", "rule", *settings, "-n", n, "--save", saved)[1]
        report(
            f"`eval rule -n {n} --save`; `judge` of that",
            f"{saving}; {command('judge', saved, '--world', world)[1]}",
        )

    agent, turns = parlour.load(run), 0
    dialogues = [json.loads(line)["turns"] for line in saved.read_text().splitlines()[:500]]
    started = time.perf_counter()
    for recorded in dialogues:
        dialogue = agent.start()
        turns += len([dialogue.act(turn["user"]) for turn in recorded])
    report("`dialogue.act`, one turn", f"{1000 * (time.perf_counter() - started) / turns:.2f} ms")

    with one_core():
        # The replay is as large as the preset's, and demonstrations fill most of it from the start.
        brief = [
            "--preset",
            "paper",
            "--steps",
            10_000,
            "--demonstrations",
            90_000,
            "--pretrain",
            0,
        ]
        result = command("train", "dqfd", "--world", world, *brief, "--out", scratch / "paper")[0]
        theirs = convlab and peer.dqfd_frames_a_second(convlab)
    rate = f"{result['frames_per_second']:,.0f}"
    report(
        "Frames a second under `--preset paper`, one core", rate, f"{theirs:.0f}" if theirs else ""
    )


def demonstrations(world: parlour.World, expert: Path) -> None:
    policy = open_expert(str(expert), world, plays_moves=False).policy
    dialogues = DialogueEnv(
        world, space_of(world, False), 128, 0, UserConfig(users="cooperative", variety=0.3)
    )
    for when in ("first", "next"):
        started = time.perf_counter()
        for _ in range(160):
            dialogues.step(dialogues.advice(policy).chosen)
        rate = 160 * 128 / (time.perf_counter() - started)
        report(f"A text expert's demonstrations a second, {when} 20,480", f"{rate:,.0f}")


def main() -> None:
    args = flags(__doc__)
    torch.set_num_threads(1)
    heading("Measure", "Parlour", "ConvLab-2")
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        scratch, world = Path(folder), Path(folder, "world")
        report("`--help`", command("--help")[1])
        cost = command("demo", "--out", scratch / "demo", NUMBA_CACHE_DIR=str(scratch / "cache"))[1]
        report("First `demo`, compiling included", cost)
        command("eval", "rule", "-n", 1)  # from here on the kernels are cached
        report(
            "`eval rule -n 1`: starting, with kernels cached", command("eval", "rule", "-n", 1)[1]
        )
        cost = command("world", "new", args.data / "multiwoz21", "--out", world)[1]
        report("`world new` from MultiWOZ", cost)
        simulator(parlour.World.open(world), args.convlab)
        training(world, scratch, args.convlab)
        demonstrations(parlour.World.open(world), run_of("expert", args))


if __name__ == "__main__":
    main()
