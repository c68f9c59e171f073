"""Time GuessWhat?!: self-play beside the official loop, then each command.

python bench/guesswhat.py PAPER_RUN [--default RUN --photo FILE]

PAPER_RUN has the first three stages of `--preset paper`, on scenes with boxes or photos.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from plain_self_play import PlainSelfPlay
from timing import command, heading, report, take_turns

import parlour
from parlour.learn.reinforce import Reinforce
from parlour.learn.session import cpu_threads
from parlour.nets.arithmetic import keep_freed_memory
from parlour.runs.folder import Run
from parlour.tasks.guesswhat.board import Board
from parlour.tasks.guesswhat.evaluate import Trial
from parlour.tasks.guesswhat.players import Players
from parlour.tasks.guesswhat.self_play import SelfPlayer


def self_play(run: Run, batch: int, rounds: int) -> None:
    players, rng, wins = Players(run), np.random.default_rng(0), []
    samples, plain = Trial(players).samples, PlainSelfPlay(players)

    def theirs():
        chosen = [samples[row] for row in rng.integers(len(samples), size=batch)]
        targets = torch.tensor([sample.game.target for sample in chosen])
        wins.append(plain.update(Board([s.view for s in chosen], players.lexicon), targets))

    def ours(precision):
        own = Players(run)
        settings = replace(own.recipe.reinforce, batch=batch, steps=10**6)
        own.recipe = replace(own.recipe, precision=precision, reinforce=settings)
        own.networks["reinforce"] = own.loaded("questioner")
        player = SelfPlayer(own, samples)
        return Reinforce(player, player.episodes, settings, 0).train().__next__

    seconds = take_turns({"plain": theirs, "fp32": ours("fp32"), "auto": ours("auto")}, rounds)
    rates = {name: batch * rounds / spent for name, spent in seconds.items()}
    cells = [f"{rates[n]:,.0f} ({rates[n] / rates['plain']:.1f}x)" for n in ("auto", "fp32")]
    report(f"batch {batch}", *cells, f"{rates['plain']:,.0f}", f"{np.mean(wins):.2f}")


def commands(run: Path, photo: Path | None) -> None:
    heading("Command", "Time, peak memory")
    for games in (400, 4_000):
        report(f"`eval -n {games}`", command("eval", run, "-n", games)[1])
    agent = parlour.load(run)
    agent.start(photo).question()
    started = time.perf_counter()
    game, turns = agent.start(photo), []
    report("A new game, objects found", f"{time.perf_counter() - started:.2f} s")
    while (started := time.perf_counter()) and game.question():
        game.answer("no")
        turns.append(time.perf_counter() - started)
    report("A question and its answer", f"{1000 * np.median(turns):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paper_run", type=Path)
    parser.add_argument("--default", type=Path)
    parser.add_argument("--photo", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    keep_freed_memory()
    with cpu_threads(args.threads):
        heading("Games a second, with updates", "Parlour", "In fp32", "Plain loop", "Its success")
        self_play(Run(args.paper_run), 64, 12)
        self_play(Run(args.paper_run), 640, 2)
        if args.default:
            commands(args.default, args.photo)
