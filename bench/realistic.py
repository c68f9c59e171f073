"""Score the cheats, the expert and the default learner against realistic users, on three worlds."""

import sys
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import fmean

from cases import SETS
from timing import command, flags, heading, report, scored

import parlour
from parlour.agent.kernel_policy import KernelPolicy
from parlour.agent.masks import guarded
from parlour.agent.policies import BUILT_IN, RULE
from parlour.evaluation.cases.playing import play_on_tables, score_cases
from parlour.evaluation.cases.reading import open_cases
from parlour.evaluation.evaluate import evaluate
from parlour.runs.folder import Run
from parlour.runs.intervals import wilson
from parlour.tasks.concierge.trained import open_policy

SEEDS = range(3)
DIALOGUES = 10_000
IN_WORDS = 300  # dialogues for each seed
BASELINES = (
    "oracle",
    "rule",
    "offer-only",
    "eager-booker",
    "recite-all",
    "never-ask",
    "random",
    "liar",
)
WORLDS = {
    "MultiWOZ": ["multiwoz21"],
    "Wines": ["tables/XWines_Test_100_wines.csv.gz", "--book", "quantity", "day"],
    "Restaurants": ["tables/geoplaces2.csv.gz", "--book", "people", "day", "time"],
}


def pooled(scores: list[dict]) -> str:
    n = sum(each["n"] for each in scores)
    successes = round(sum(each["success"] * each["n"] for each in scores))
    low, high = wilson(successes, n)
    reward = fmean(each["reward"] for each in scores)
    return f"{successes / n:.3f} ({low:.3f} to {high:.3f}); {reward:.1f}"


def row(name: str, agents: list[list], n: int = DIALOGUES, **settings: object) -> None:
    """`agents` has, for each world, an agent and its keywords for each seed."""
    cells = [
        pooled(
            [
                parlour.evaluate(agent, n=n, seed=seed, **keywords, **settings)
                for seed, (agent, keywords) in zip(SEEDS, own, strict=True)
            ]
        )
        for own in agents
    ]
    report(name, *cells)


def guarded_random(worlds: list[Path]) -> None:
    """How much of a learner's score is owed to the guardrails."""
    cells = []
    for world in map(parlour.World.open, worlds):
        policy = guarded(world, BUILT_IN["random"])
        cells.append(pooled([evaluate(world, policy, DIALOGUES, seed) for seed in SEEDS]))
    report("`random`, under guardrails", *cells)


def on_cases(run: Run, folder: Path) -> None:
    """Moves are the same in every world, so a policy learnt on one table can play any other."""
    _, learnt = open_policy(run)

    def learner(world: parlour.World) -> KernelPolicy:
        return KernelPolicy(world, learnt if len(world.spec.domains) == 1 else RULE)

    heading("Cases", "The expert", "The learner")
    for name in SETS:
        with open_cases(folder / name, with_tables=True) as cases:
            loaders = (parlour.load, partial(parlour.load, policy=learner))
            scores = [score_cases(play_on_tables(load, cases)) for load in loaders]
        report(name.partition(".")[0], *map(scored, scores))


def main() -> None:
    args = flags(__doc__)
    heading("Success (95% interval); reward", *WORLDS)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        worlds = [Path(folder, name) for name in WORLDS]
        for world, (source, *options) in zip(worlds, WORLDS.values(), strict=True):
            command("world", "new", args.data / source, "--out", world, *options)

        def built_in(name: str) -> list[list]:
            return [[(name, {"world": world})] * len(SEEDS) for world in worlds]

        for name in BASELINES:
            row(f"`{name}`", built_in(name))
        row("`liar`, cooperative users", built_in("liar"), users="cooperative")
        guarded_random(worlds)

        runs = [
            [parlour.train("dqfd", world=world, seed=seed, out=f"{world}-{seed}") for seed in SEEDS]
            for world in worlds
        ]
        learnt = [[(run, {}) for run in own] for own in runs]
        row("`train dqfd`", learnt)
        row("`train dqfd`, served, in words", learnt, IN_WORDS, text=True)
        row("`rule`, served, in words", built_in("rule"), IN_WORDS, text=True)
        for key in ("seconds", "frames_per_second"):
            report(key, *(f"{fmean(run.result[key] for run in own):,.0f}" for own in runs))
        on_cases(runs[1][0], args.data.parent / "cases")


if __name__ == "__main__":
    main()
