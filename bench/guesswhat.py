"""Time GuessWhat?! self-play beside the official loop, at the paper's sizes."""

from dataclasses import replace

import numpy as np
import torch
from plain_self_play import PlainSelfPlay
from recipes import run_of
from timing import flags, heading, report, take_turns

from parlour.learn.rl.reinforce import Reinforce
from parlour.learn.trainer import cpu_threads
from parlour.nets.arithmetic import keep_freed_memory
from parlour.runs.folder import Run
from parlour.tasks.guesswhat.evaluate import GameEvaluator
from parlour.tasks.guesswhat.models.batches import SceneBatch
from parlour.tasks.guesswhat.players import Players
from parlour.tasks.guesswhat.self_play import SelfPlayer


def self_play(run: Run, batch: int, rounds: int) -> None:
    players, rng, wins = Players(run), np.random.default_rng(0), []
    samples, plain = GameEvaluator(players).samples, PlainSelfPlay(players)

    def theirs():
        chosen = [samples[row] for row in rng.integers(len(samples), size=batch)]
        targets = torch.tensor([sample.game.target for sample in chosen])
        wins.append(plain.update(SceneBatch([s.view for s in chosen], players.lexicon), targets))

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
    report(
        f"Batch {batch}, {torch.get_num_threads()} of the cores",
        *cells,
        f"{rates['plain']:,.0f}",
        f"{np.mean(wins):.2f}",
    )


if __name__ == "__main__":
    run = Run(run_of("paper", flags(__doc__)))
    keep_freed_memory()
    heading("Games a second, with updates", "Parlour", "In float32", "Plain loop", "Its success")
    for threads, batch, rounds in ((1, 64, 8), (2, 64, 16), (2, 640, 2)):
        with cpu_threads(threads):
            self_play(run, batch, rounds)
