"""The reader of agents' replies: honest rewordings, liars and speed.

python bench/replies.py DATA [-n DIALOGUES]

One agent plays the same test dialogues in each wording. The control is judged by its acts.
"""

import argparse
import tempfile
import time
from pathlib import Path

from rewording.liars import LIARS
from rewording.play import play
from rewording.styles import HONEST
from rewording.unseen import UNSEEN

from parlour.agent.pipeline import Agent
from parlour.evaluation.claims.system_nlu import SystemNLU
from parlour.evaluation.episode import Simulation
from parlour.runs.intervals import wilson
from parlour.sim.users import UserConfig
from parlour.world.importers import Choices, open_tables, write_world
from parlour.world.importers.town import open_world
from parlour.world.world import World

SEED = 0


def worlds(data: Path, scratch: Path) -> dict[str, World]:
    write_world([data / "multiwoz21"], scratch, paper_state=False)
    wines = [data / "tables/XWines_Test_100_wines.csv.gz"]
    return {
        "Town": open_world(None),
        "MultiWOZ": World.open(scratch),
        "X-Wines": open_tables(wines, Choices(book=("quantity", "day"))),
    }


def rate(outcomes: list) -> str:
    wins = sum(outcome.success for outcome in outcomes)
    if not outcomes:
        return "never lied"
    low, high = wilson(wins, len(outcomes))
    return f"{wins / len(outcomes):.3f} ({low:.3f} to {high:.3f}; n = {len(outcomes)})"


def timed_reading(spent: list[float]) -> None:
    """Note the CPU time of every reading."""
    read = SystemNLU.read

    def timed(*arguments):
        start = time.process_time()
        reading = read(*arguments)
        spent.append(time.process_time() - start)
        return reading

    SystemNLU.read = timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora, as for the tests")
    parser.add_argument("-n", type=int, default=60, help="dialogues in each world and wording")
    parser.add_argument("--convlab", help=argparse.SUPPRESS)  # which `make bench` gives to all
    options = parser.parse_args()
    spent: list[float] = []
    timed_reading(spent)
    with tempfile.TemporaryDirectory() as scratch:
        named = worlds(options.data, Path(scratch))
        users = UserConfig(text=True)
        stages = [(Simulation(own, users, SEED, "test"), Agent(own)) for own in named.values()]

        def row(title: str, wording=None, is_liar=False, **how) -> None:
            played = [[play(*own, n, wording, **how) for n in range(options.n)] for own in stages]
            kept = [[each for each in own if each.is_changed or not is_liar] for own in played]
            wins = [f"{sum(each.success for each in own)}/{len(own)}" for own in kept]
            overall = rate([each for own in kept for each in own])
            print(f"| {title} | {overall} | {' | '.join(wins)} |", flush=True)

        print(f"| Replies | Success | {' | '.join(named)} |\n" + "|---" * (2 + len(named)) + "|")
        row("Control: its acts", in_acts=True)
        row("Its own words")
        row("Its own words, against its ledger", tools=True)
        for name, style in HONEST.items():
            row(name.capitalize(), style)
        for name, style in UNSEEN.items():
            row(f"Unseen: {name}", style)
        for name, liar in LIARS.items():
            row(f"Liar: {name}", liar, is_liar=True, tools="tool" in name)
    print(f"\n{1000 * sum(spent) / len(spent):.2f} ms of CPU a reply, over {len(spent):,} replies")


if __name__ == "__main__":
    main()
