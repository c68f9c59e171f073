"""parlour eval, of a GuessWhat?! run."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from parlour.corpora.guesswhat import as_record
from parlour.errors import require_within
from parlour.runs.folder import Run
from parlour.runs.measures import summarise
from parlour.tasks.guesswhat.recipe import Decoder

from .terminal import Device, Json, answer, errors, parse, saving


@dataclass(frozen=True)
class Eval:
    """Play games in scenes that the run has never met. What is left out is as the run has it."""

    run: Positional[Path]
    """A run's folder."""
    data: tuple[Path, ...] = ()
    """Other games or COCO boxes. Human games also score the oracle and the guesser."""
    games: Annotated[int | None, arg(aliases=["-n"])] = None
    """The most to play."""
    decoder: Decoder | None = None
    """How each question is searched for."""
    beam: int | None = None
    """Hypotheses that beam search keeps."""
    questions: int | None = None
    """The most questions in a game."""
    seed: int = 0
    """Seeds sampling, and the new objects."""
    save: Path | None = None
    """A new file for the games, in the official format; compressed if it ends in .gz."""
    device: Device = ""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Eval, "eval", arguments)
    require_within(args, 0, 2**63 - 1, "seed")
    if args.games is not None:
        require_within(args, 1, 10**6, "games")
    with saving(args.save) as keep, errors.status("Playing"):
        from parlour.tasks.guesswhat.evaluate import Trial
        from parlour.tasks.guesswhat.players import Players

        players = Players(Run(args.run))
        asked: dict[str, Any] = {
            key: getattr(args, key) for key in ("decoder", "beam", "questions")
        }
        asked["test_games"] = args.games
        players.recipe = replace(
            players.recipe, **{k: v for k, v in asked.items() if v is not None}
        )
        if keep:
            players.require("oracle", "guesser", "questioner")
        trial = Trial(players, args.data, args.seed)
        scores = trial.score()
        if keep:
            for outcome in trial.outcomes:
                keep(as_record(outcome.game))
    answer(args.json, scores, lambda: summarise(scores, trial.examples()))
