"""parlour talk, as a game of GuessWhat?!"""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tyro.conf import Positional

from parlour.cli.common.terminal import Device, errors, log, parse, saving, say, typed_lines
from parlour.corpora.coco import Box
from parlour.corpora.guesswhat import Game, as_record
from parlour.errors import InputError, require_within
from parlour.runs.folder import Run
from parlour.tasks.guesswhat.recipe import CONFIDENCE, DETR

if TYPE_CHECKING:
    from parlour.tasks.guesswhat.live import LiveGame


@dataclass(frozen=True)
class TalkGame:
    """Play GuessWhat?! in the terminal."""

    run: Positional[Path]
    """A run's folder."""
    image: Path | None = None
    """Your photo; a run that learnt on drawn scenes draws one if it is left out."""
    role: Literal["oracle", "questioner"] = "oracle"
    """Yours: think of an object and answer, or ask and guess."""
    detector: str = DETR
    """What finds the objects, by hub name or folder."""
    confidence: float = CONFIDENCE
    """The least with which an object must be found."""
    seed: int = 0
    """Picks the model's object, and the drawn scene."""
    device: Device = ""
    save: Path | None = None
    """A new file for the game, in the official format; compressed if it ends in .gz."""


def main(arguments: list[str]) -> None:
    args = parse(TalkGame, "talk", arguments)
    require_within(args, 0, 2**62, "seed")
    require_within(args, 0, 1, "confidence")
    with (
        suppress(StopIteration),
        saving(args.save) as save,
        tempfile.TemporaryDirectory() as folder,
    ):
        with errors.status("Looking"):
            from parlour.tasks.guesswhat.live import GameAgent
            from parlour.tasks.guesswhat.scenes.pictures import numbered

            agent = GameAgent(Run(args.run))
            game = agent.start(args.image, args.seed, args.detector, args.confidence)
            picture = Path(folder, "objects.png")
            numbered(game.photo, game.objects).save(picture)
        log(f"The numbered objects are in {picture}. /quit or Ctrl-D leaves.")
        if game.warning:
            log(game.warning)
        for place in range(len(game.objects)):
            say(_named(game, place))
        play = _answer if args.role == "oracle" else _ask
        played = play(game, typed_lines())
        if save:
            save(as_record(played))


def _answer(game: "LiveGame", lines: Iterator[str]) -> Game:
    say("Think of one, and answer yes, no or n/a.")
    while question := game.question():
        say(question)
        try:
            game.answer(next(lines))
        except InputError as error:
            log(str(error))
    guess = game.guess()
    say(f"I guess {_named(game, guess)}. Was that it? Say yes, or the number of yours.")
    while True:
        line = next(lines)
        target = guess if line.lower() in ("y", "yes") else _place(game, line)
        if target is not None:
            say("Found it." if target == guess else f"Missed it: {_named(game, target)}.")
            return game.record(target, guess)
        say(f"Which was it, from 1 to {len(game.objects)}?")


def _ask(game: "LiveGame", lines: Iterator[str]) -> Game:
    say("I have one in mind. Ask questions of yes or no, then type its number.")
    while True:
        line = next(lines)
        guess = _place(game, line)
        if guess is not None:
            break
        if line.isdecimal():
            say(f"The numbers run from 1 to {len(game.objects)}.")
            continue
        try:
            say(game.ask(line))
            if game.remark:
                log(game.remark)
        except InputError as error:
            log(str(error))
    say(f"{'Right' if guess == game.target else 'Wrong'}: it was {_named(game, game.target)}.")
    return game.record(game.target, guess)


def _place(game: "LiveGame", line: str) -> int | None:
    return {str(place + 1): place for place in range(len(game.objects))}.get(line)


def _named(game: "LiveGame", place: int) -> str:
    return f"{place + 1}: the {game.objects[place].category} {_where(game.objects[place])}"


def _where(box: Box) -> str:
    return f"({box.left + box.width / 2:.0%} across, {box.top + box.height / 2:.0%} down)"
