"""Score the cheats, the expert and the default learner against realistic users, on three worlds."""

import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean

from timing import command, flags, heading, report

import parlour
from parlour.runs.intervals import wilson

SEEDS = range(3)
DIALOGUES = 10_000
IN_WORDS = 300  # dialogues for each seed
BUILT_IN = (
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


def main() -> None:
    args = flags(__doc__)
    heading("Success (95% interval); reward", *WORLDS)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        worlds = [Path(folder, name) for name in WORLDS]
        for world, (source, *options) in zip(worlds, WORLDS.values(), strict=True):
            command("world", "new", args.data / source, "--out", world, *options)

        def built_in(name: str) -> list[list]:
            return [[(name, {"world": world})] * len(SEEDS) for world in worlds]

        for name in BUILT_IN:
            row(f"`{name}`", built_in(name))
        row("`liar`, cooperative users", built_in("liar"), users="cooperative")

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


if __name__ == "__main__":
    main()
