"""One game with a person, who is the oracle or the questioner."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL.Image import Image

from parlour.corpora.coco import Box, Picture, open_photo
from parlour.corpora.guesswhat import (
    ANSWERS,
    MAX_TURNS,
    NO,
    NOT_APPLICABLE,
    YES,
    Game,
    Turn,
    require_short,
)
from parlour.decode.choosing import OneStream
from parlour.errors import InputError, unknown
from parlour.files import read_bytes
from parlour.nets.detector import Detector
from parlour.nets.images import photo_features
from parlour.runs.folder import Run

from .models.batches import DialogueBatch, SceneBatch
from .play import Match, answers_of
from .players import Players
from .questions import doubt_about, numbers_asked
from .recipe import CONFIDENCE, DETR
from .scenes.detections import kept
from .scenes.drawings import drawn_photo, drawn_scene, is_drawn
from .scenes.pictures import looks

NEVER_TRAINED_ON = 10**6  # the number of the first such drawing
SPELLINGS = {"y": "Yes", "n": "No", "na": "N/A", "?": "N/A"} | {a.lower(): a for a in ANSWERS}

_detector = cache(Detector)


class GameAgent:
    """What `parlour.load` gives for a GuessWhat?! run."""

    def __init__(self, run: Run) -> None:
        self.players = Players(run)
        self.players.require("oracle", "guesser", "questioner")

    def start(
        self,
        image: str | PathLike[str] | None = None,
        seed: int = 0,
        detector: str = DETR,
        confidence: float = CONFIDENCE,
    ) -> "LiveGame":
        """On a photo; or, for a run that learnt on drawn scenes, on a new one of those."""
        if image is not None:
            photo = open_photo(read_bytes(Path(image)), image)
            found = self.objects_in(photo, str(image), detector, confidence)
            return LiveGame(self, photo, Path(image).name, found, seed)
        if not self.knows_drawings:
            raise InputError(f"{self.players.run.folder} plays on photos; give one with --image")
        scene = drawn_scene(NEVER_TRAINED_ON + seed)
        return LiveGame(self, drawn_photo(scene.id), scene.id, scene.boxes or [], seed)

    @property
    def knows_drawings(self) -> bool:
        """Whether the run was trained on drawn scenes."""
        return all(map(is_drawn, self.players.lexicon.kinds))

    @property
    def knows_looks(self) -> bool:
        """Whether the oracle sees its object, and learnt from people what it looks like."""
        sees_it = "crop" in self.players.recipe.oracle.inputs
        return sees_it and "human" in self.players.lexicon.facts["players"]

    def objects_in(
        self, photo: Image, name: str, detector: str = DETR, confidence: float = CONFIDENCE
    ) -> list[Box]:
        """From left to right."""
        found = kept(_detector(detector)(photo, confidence))
        if len(found) < 2:
            seen = f"only a {found[0].category}" if found else "no object"
            raise InputError(f"{name}: a game needs two objects or more, and {seen} was found")
        return sorted(found, key=lambda box: box.left + box.width / 2)

    @cached_property
    def look(self) -> Any:
        """What turns a photo into the features that the run was trained on."""
        return photo_features(self.players.recipe.model)


class LiveGame:
    """As the oracle, call `question` and `answer` in turn; as the questioner, `ask`."""

    def __init__(
        self, agent: GameAgent, photo: Image, name: str, objects: Sequence[Box], seed: int
    ) -> None:
        self.agent = agent
        self.players = agent.players
        self.photo = photo
        self.objects = tuple(objects)
        lexicon = self.players.lexicon
        features = None
        if lexicon.facts["seen"] == "photos":
            features = looks(
                agent.look, photo, objects, "crop" in self.players.recipe.oracle.inputs
            )
        view = lexicon.view(objects, features)
        lexicon.detect(view, objects)  # a person is shown just what the detector found
        self.board = SceneBatch([view], lexicon)
        self.picture = Picture(seed, name, *photo.size)
        self.rng = np.random.default_rng(seed)
        self.target = int(self.rng.integers(len(objects)))  # the model's, if it is the oracle
        self.turns: list[Turn] = []
        self.asked: str | None = None  # and not yet answered; empty once it has stopped
        self.remark = ""  # what the person should know about the model's last answer
        self._heard: list[Turn] = []  # the turns that the guesser can understand
        self._ruled_out = torch.zeros(len(objects), dtype=torch.bool)  # by their numbers

    @property
    def warning(self) -> str:
        """Why the run will play badly in this scene, if it will."""
        known = self.players.lexicon.kinds
        strangers = {box.category for box in self.objects if box.category.lower() not in known}
        if not strangers:
            return ""
        if self.agent.knows_drawings:
            return "This run learnt on drawn shapes, and knows none of the things in a photo."
        return (
            f"This run never met these, and cannot tell them apart: {', '.join(sorted(strangers))}."
        )

    @cached_property
    def _match(self) -> Match:
        players = self.players
        recipe = self.players.recipe
        sides = players[players.best_questioner], players["guesser"]
        return Match(*sides, self.board, recipe.questions, recipe.decoding())

    @torch.no_grad()
    def question(self) -> str | None:
        """The model's next, or None once it is ready to guess."""
        if self.asked is None:
            turn = self._match.ask(lambda *_: OneStream(self.rng))
            self.asked = turn.texts[0, 0] if turn else ""
        return self.asked or None

    @torch.no_grad()
    def answer(self, answer: str) -> None:
        """Answer the model's question: yes, no or n/a."""
        if (spelt := SPELLINGS.get(answer.strip().lower().rstrip(".!"))) is None:
            raise InputError(unknown("answer", answer, ["yes", "no", "n/a"]))
        if not (question := self.question()):
            raise InputError("no question is waiting for an answer")
        self.turns.append((question, ANSWERS.index(spelt)))
        self._heard.append(self.turns[-1])
        self._match.hear(self.board.each([ANSWERS.index(spelt)]))
        self.asked = None

    @torch.no_grad()
    def ask(self, question: str) -> str:
        """The model's answer about the object that it has in mind. See `remark` too."""
        require_short(question)
        if len(self.turns) == MAX_TURNS:
            raise InputError(f"a game has at most {MAX_TURNS} questions; make a guess")
        answer = self._answer_to(question)
        self.turns.append((question, answer))
        return ANSWERS[answer]

    def _answer_to(self, question: str) -> int:
        self.remark = ""
        if fits := numbers_asked(question, len(self.objects)):
            self._ruled_out |= torch.tensor(fits) != fits[self.target]
            return YES if fits[self.target] else NO
        if doubt := doubt_about(question, self.players.lexicon, self.agent.knows_looks):
            self.remark = doubt.remark
            if not doubt.is_answerable:
                return NOT_APPLICABLE
        answering = answers_of(self.players["oracle"], self.board, self.board.each([self.target]))
        answer = int(answering(DialogueBatch.of([[(question, 0)]], self.players.lexicon)))
        self._heard.append((question, answer))
        return answer

    @torch.no_grad()
    def belief(self) -> list[float]:
        """The guesser's in each object, after all that was said."""
        guesser = self.players["guesser"]
        said = DialogueBatch.of([self._heard], self.players.lexicon)
        logits = guesser(self.board, guesser.knowledge(self.board), said)[0, -1].cpu()
        return logits.masked_fill(self._ruled_out, -torch.inf).softmax(0).tolist()

    def guess(self) -> int:
        """The place of the object that the guesser believes in most."""
        return int(np.argmax(self.belief()))

    def record(self, target: int, guess: int) -> Game:
        """The finished game, as it would be saved."""
        status = "success" if guess == target else "failure"
        game = Game(self.picture.id, self.picture, self.objects, target, tuple(self.turns), status)
        return replace(game, players="person and model")
