"""parlour eval, of a GuessWhat?! run."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from parlour.cli.common.terminal import Device, Json, answer, errors, parse, saving
from parlour.corpora.guesswhat import as_record
from parlour.recipes.models import GameScoring, game_evaluator
from parlour.runs.measures import summarise


@dataclass(frozen=True)
class EvalGame(GameScoring):
    """Play games in scenes that the run has never met. What is left out is as the run has it."""

    run: Positional[str]
    """A run's folder."""
    save: Path | None = None
    """A new file for the games, in the official format; compressed if it ends in .gz."""
    device: Device = ""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(EvalGame, "eval", arguments)
    with saving(args.save) as save, errors.status("Playing"):
        evaluator = game_evaluator(args.run, args)
        if save:
            evaluator.players.require("oracle", "guesser", "questioner")
        scores = evaluator.score()
        if save:
            for outcome in evaluator.outcomes:
                save(as_record(outcome.game))
    answer(args.json, scores, lambda: summarise(scores, evaluator.examples()))
