"""Time each feature through the interfaces that users call, beside ConvLab-2 if it is given.

    python bench/concierge.py path/to/multiwoz --convlab path/to/ConvLab-2

Prints a Markdown table. It needs Linux, and an otherwise idle machine.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import convlab_peer as peer
import gymnasium
import torch
from timing import command, report

import parlour
from parlour.tasks.concierge.experts.choose import open_teacher
from parlour.tasks.concierge.habits import Habits
from parlour.tasks.concierge.practice import Dialogues
from parlour.tasks.concierge.world.tables import write_table

SHOP = """
name = "shop"
[domains.item]
table = "item.csv"
key = "name"
venue = true
constraints = ["colour, maker", "colour, price", "colour, maker, price", "name"]
[domains.item.slots]
name = { search = "equal" }
colour = { search = "equal", request = 0.3 }
maker = { search = "equal", request = 0.3 }
price = { search = "at most", kind = "number", request = 0.5 }
shelf = { request = 0.5 }
"""


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def steps_a_second(world: parlour.World, count: int, steps: int) -> float:
    """The expert's actions are recorded and replayed. Steps that only reset are not counted."""
    envs = gymnasium.make_vec("parlour/Concierge-v0", num_envs=count, world=world)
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
    low, high = scores["success_ci95"]
    return f"{scores['success']:.4f} ({low:.4f} to {high:.4f})"


def simulator(world: parlour.World, convlab: Path | None) -> None:
    rng, queries = random.Random(0), []
    for domain in ["hotel", "restaurant", "attraction", "train"] * 50:
        row = world.row(domain, rng.choice(world.find(domain)))
        queries.append(
            (domain, {s: row[s] for s in rng.sample(world.spec.domains[domain].searched, 2)})
        )
    with one_core():
        theirs = f"{peer.steps_a_second(convlab):,.0f}" if convlab else ""
        for count, steps in ((1, 20_000), (1024, 2_000_000), (10_240, 2_000_000)):
            rate = steps_a_second(world, count, steps)
            report(
                f"Steps a second with states and masks, `make_vec` of {count:,}, one core",
                f"{rate:,.0f}",
                theirs,
            )
        started = time.perf_counter()
        for query in queries:
            world.find(*query)
        ours = (time.perf_counter() - started) / len(queries)
        theirs = f"{1000 * peer.query_seconds(convlab, queries):.2f} ms" if convlab else ""
        report("`World.find`", f"{1000 * ours:.2f} ms", theirs)


def training(world: Path, scratch: Path, convlab: Path | None) -> None:
    for seed in range(3):
        run = scratch / f"dqfd-{seed}"
        _, cost = command("train", "dqfd", "--world", world, "--seed", seed, "--out", run)
        scores, eval_cost = command("eval", run, "-n", 10_000, "--seed", 100 + seed)
        report(
            f"`train dqfd --seed {seed}`; success on 10,000 dialogues", f"{cost}; {success(scores)}"
        )
    for recipe in ("dqn", "ppo"):
        result, cost = command("train", recipe, "--world", world, "--out", scratch / recipe)
        report(
            f"`train {recipe}`; success on 5,000 dialogues", f"{cost}; {success(result['eval'])}"
        )
    theirs = ""
    if convlab:
        seconds, scores = peer.rule_policy(convlab, 2000)
        theirs = f"{5 * seconds:.0f} s, from 2,000 dialogues of its rule policy"
        for seed in range(3):
            ours = command("eval", scratch / f"dqfd-{seed}", "--convlab", convlab, "-n", 2000)[0]
            report(
                f"Seed {seed} inside ConvLab-2, 2,000 dialogues",
                success(ours),
                f"{success(scores)}, its rule policy",
            )
    report("`eval RUN -n 10000`", eval_cost, theirs)
    report("`eval RUN -n 100000`", command("eval", run, "-n", 100_000)[1])
    scores, cost = command("eval", "rule", "--world", world, "-n", 100_000)
    report("`eval rule -n 100000`; success", f"{cost}; {success(scores)}")
    for n in (1000, 10_000):
        saved = scratch / f"saved-{n}.jsonl"
        saving = command("eval", "rule", "--world", world, "-n", n, "--save", saved)[1]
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
        flags = [
            "--preset",
            "paper",
            "--steps",
            10_000,
            "--demonstrations",
            90_000,
            "--pretrain",
            0,
        ]
        result = command("train", "dqfd", "--world", world, *flags, "--out", scratch / "paper")[0]
        theirs = convlab and peer.dqfd_frames_a_second(convlab)
    rate = f"{result['frames_per_second']:,.0f}"
    report(
        "Frames a second under `--preset paper`, one core", rate, f"{theirs:.0f}" if theirs else ""
    )


def large_tables(scratch: Path) -> None:
    for rows in (100_000, 1_000_000):
        folder, rng = scratch / f"shop-{rows}", random.Random(rows)
        folder.mkdir()
        table = (
            {
                "name": f"item {n}",
                "colour": f"c{rng.randrange(12)}",
                "maker": f"m{rng.randrange(3000)}",
            }
            | {"price": rng.randrange(100, 10**6) / 100, "shelf": rng.randrange(900)}
            for n in range(rows)
        )
        write_table(folder / "item.csv", ["name", "colour", "maker", "price", "shelf"], table)
        (folder / "world.toml").write_text(SHOP)
        cost, rate = (
            command("world", "show", folder)[1],
            steps_a_second(parlour.World.open(folder), 256, 50_000),
        )
        report(
            f"A generated table of {rows:,} rows: `world show`; steps a second",
            f"{cost}; {rate:,.0f}",
        )


def demonstrations(world: parlour.World, expert: Path) -> None:
    policy = open_teacher(str(expert), world).policy
    dialogues = Dialogues(world, 128, 0, 0, Habits(variety=0.3))
    for when in ("first", "next"):
        started = time.perf_counter()
        for _ in range(160):
            dialogues.step(dialogues.advice(policy).chosen)
        rate = 160 * 128 / (time.perf_counter() - started)
        report(f"A text expert's demonstrations a second, {when} 20,480", f"{rate:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("multiwoz", type=Path)
    parser.add_argument("--convlab", type=Path)
    args = parser.parse_args()
    torch.set_num_threads(1)
    print("| Measure | Parlour | ConvLab-2 |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        scratch, world = Path(folder), Path(folder, "world")
        report("`--help`", command("--help")[1])
        cost = command("demo", "--out", scratch / "demo", NUMBA_CACHE_DIR=str(scratch / "cache"))[1]
        report("First `demo`, compiling included", cost)
        command("eval", "rule", "-n", 1)  # from here on the kernels are cached
        report(
            "`world new` from MultiWOZ", command("world", "new", args.multiwoz, "--out", world)[1]
        )
        report("`data show` of MultiWOZ", command("data", "show", args.multiwoz)[1])
        simulator(parlour.World.open(world), args.convlab)
        training(world, scratch, args.convlab)
        result, cost = command(
            "train", "expert", "--data", args.multiwoz, "--out", scratch / "expert"
        )
        report("`train expert` on MultiWOZ; accuracy", f"{cost}; {result['eval']['accuracy']:.3f}")
        demonstrations(parlour.World.open(world), scratch / "expert")
        large_tables(scratch)


if __name__ == "__main__":
    main()
