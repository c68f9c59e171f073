"""Scenes and dialogues as the networks take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.corpora.coco import Box
from parlour.corpora.dataset import Dataset, Facts
from parlour.corpora.guesswhat import Game, Turn
from parlour.corpora.vocabulary import START
from parlour.learn.sequences.batches import PADDING, padded
from parlour.nets.device import chosen_device, to_device
from parlour.nets.images import box_features
from parlour.tasks.guesswhat.corpus import games_at
from parlour.tasks.guesswhat.scenes import detections, geometry

from .words import FIRST_ANSWER, numbered, words_of

MAX_WORDS = 40  # of a question that an LSTM reads
RANKS = np.arange(6)  # an object is told whether it is among the first 1, 2, ... of its like
SOMETHING = Box("", 0, 0, 1, 1)  # what there is to ask about when a detector finds nothing


@dataclass
class SceneFeatures:
    """One scene."""

    objects: Sequence[Box]
    categories: Array  # 0 for one that training never met
    places: Array
    looks: Array | None  # of the image, and then of any crops
    detected: "SceneFeatures | None" = None  # the scene as a detector finds it, once it has looked


class GameExample(NamedTuple):
    """A game, with the features of its scene."""

    game: Game
    view: SceneFeatures


class GameLexicon:
    """What the training data fixed."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.vocabulary = numbered(facts["words"])
        self.device = chosen_device()
        self.kinds: dict[str, str] = facts["kinds"]  # each category's supercategory
        self.numbers = {category: number for number, category in enumerate(self.kinds, 1)}
        self.categories = len(self.kinds) + 1
        self.image_size = facts["image_size"]
        self.surroundings_size = len(geometry.ORDERS) * len(RANKS) + self.categories + 2
        self.tokens = lru_cache(2**19)(self._tokens)

    def _tokens(self, question: str) -> list[int]:
        *words, mark = words_of(question)
        return self.vocabulary.encode([*words[:MAX_WORDS], mark])

    def text(self, tokens: list[int]) -> str:
        """A question's tokens as text."""
        return " ".join(self.vocabulary.decode(tokens)).replace(" ?", "?")

    def view(self, objects: Sequence[Box], looks: Array | None = None) -> SceneFeatures:
        """A scene's features, given those of its photo if the run sees photos."""
        if self.facts["seen"] == "boxes":
            named = [Box(b.category.lower(), b.left, b.top, b.width, b.height) for b in objects]
            looks = box_features(named, [*self.kinds])[None].astype(np.float16)
        categories = np.array([self.numbers.get(box.category.lower(), 0) for box in objects])
        return SceneFeatures(objects, categories, geometry.spatial(objects), looks)

    def detect(self, view: SceneFeatures, found: Sequence[Box] | None = None) -> SceneFeatures:
        """Give a scene what a real detector found in it, or else a simulated one."""
        if found is None:
            found = detections.simulated(view.objects, [*self.kinds])
        view.detected = self.view(found or [SOMETHING], view.looks)
        return view.detected

    def samples(self, dataset: Dataset, rows: Array) -> list[GameExample]:
        """Every scene's first game, then every scene's second, and so on."""
        by_scene = []
        for row in rows:
            games = games_at(dataset, row)
            looks = dataset.numbers(row) if self.facts["seen"] == "photos" else None
            view = self.view(games[0].objects, looks)
            by_scene.append([GameExample(game, view) for game in games])
        return [sample for rank in zip_longest(*by_scene) for sample in rank if sample]


class SceneBatch:
    """Scenes side by side. Tensors begin [games, objects], padded where `present` is false."""

    def __init__(self, views: Sequence[SceneFeatures], lexicon: GameLexicon) -> None:
        self.views = views
        self.lexicon = lexicon
        self.device = device = lexicon.device
        self.categories, counts = padded([view.categories for view in views], device=device)
        self.places = padded([view.places for view in views], device=device)[0]
        self.present = torch.arange(self.categories.shape[1], device=device) < counts[:, None]
        self.games = torch.arange(len(views), device=device)

    def each(self, numbers: Sequence[int]) -> Tensor:
        """Such as each game's target, where the networks are."""
        return to_device(np.array(numbers, np.int64), self.device)

    @cached_property
    def detected(self) -> "SceneBatch":
        """The same scenes, with what a detector finds in place of their objects."""
        views = [view.detected or self.lexicon.detect(view) for view in self.views]
        return SceneBatch(views, self.lexicon)

    @cached_property
    def surroundings(self) -> Tensor:
        """Rank among its like, the categories that it touches, how many like it, and its size."""
        places = self.places.numpy(force=True)
        categories = self.categories.numpy(force=True)
        present = self.present.numpy(force=True)[:, None]
        alike = (categories[..., None] == categories[:, None]) & present
        among_first = geometry.ranks(places, alike)[..., None] <= RANKS
        game, place, other = (geometry.neighbours(places) & present).nonzero()
        touched = np.zeros((*categories.shape, self.lexicon.categories), bool)
        touched[game, place, categories[game, other]] = True
        size = np.log(geometry.share_of_picture(places) + 1e-4) / 2 + 2
        counts = np.stack([1 / alike.sum(-1).clip(1), size], -1)
        parts = [among_first.reshape(*categories.shape, -1), touched, counts]
        return to_device(np.concatenate(parts, -1, dtype=np.float32, casting="unsafe"), self.device)

    @cached_property
    def image(self) -> Tensor:
        """The features of each whole image."""
        return self.looks([0] * len(self.views))

    def looks(self, rows: Sequence[int]) -> Tensor:
        """One row of each scene's, scaled alike whichever network made them."""
        chosen = [view.looks[row] for view, row in zip(self.views, rows, strict=True)]  # type: ignore[index]
        features = to_device(np.stack(chosen), self.device).float()
        return torch.nn.functional.layer_norm(features, features.shape[1:])


@dataclass
class DialogueBatch:
    """Arrays begin [games, turns], padded at the end of each."""

    questions: Tensor  # [games, turns, words]
    answers: Tensor
    texts: Array
    stopped: Tensor  # [games]: by choice, and not for want of questions

    @classmethod
    def blank(cls, games: int, turns: int, words: int, device: torch.device) -> "DialogueBatch":
        """Games in which nothing has been asked."""
        questions = torch.full((games, turns, words), PADDING, device=device)
        stopped = torch.ones(games, dtype=torch.bool, device=device)
        return cls(
            questions, questions[..., 0].clone(), np.full((games, turns), "", object), stopped
        )

    @classmethod
    def of(cls, dialogues: Sequence[Sequence[Turn]], lexicon: GameLexicon) -> "DialogueBatch":
        """Recorded dialogues, tokenized."""
        texts = [question for dialogue in dialogues for question, _ in dialogue]
        answers = np.array([answer for dialogue in dialogues for _, answer in dialogue], np.int64)
        tokens = [*map(lexicon.tokens, texts)]
        counts = np.array([*map(len, dialogues)])
        turns = max(1, counts.max())
        words = max(map(len, tokens), default=1)
        made = cls.blank(len(dialogues), turns, words, lexicon.device)
        games, places = (np.arange(turns) < counts[:, None]).nonzero()
        made.write(games, places, tokens, texts)
        made.answers[games, places] = to_device(answers, lexicon.device)
        return made

    def write(self, games: Array, turns: Array, tokens: list[list[int]], texts: list[str]) -> None:
        """Put a question into each of these games, at these turns."""
        block = np.full((len(tokens), self.questions.shape[2]), PADDING)
        filled = np.arange(block.shape[1]) < np.array([*map(len, tokens)])[:, None]
        block[filled] = [token for question in tokens for token in question]
        self.questions[games, turns] = to_device(block, self.questions.device)
        self.texts[games, turns] = texts

    def turn(self, number: int) -> "DialogueBatch":
        """That one alone."""
        at = slice(number, number + 1)
        return DialogueBatch(
            self.questions[:, at], self.answers[:, at], self.texts[:, at], self.stopped
        )

    @property
    def asked(self) -> Tensor:
        """[games, turns]: where there is a question."""
        return self.questions[..., 0] != PADDING

    def in_one_line(self) -> tuple[Tensor, Tensor]:
        """The start, then each question and its answer, for one game after another; and lengths."""
        answers = torch.where(self.asked, FIRST_ANSWER + self.answers, PADDING)
        pairs = torch.cat([self.questions, answers[..., None]], 2).flatten(1)
        lines = torch.nn.functional.pad(pairs, (1, 0), value=START)
        return lines[lines != PADDING], (lines != PADDING).sum(1)

    def repeats(self) -> Tensor:
        """Which questions were asked before in their game, word for word."""
        same = to_device(self.texts[:, :, None] == self.texts[:, None], self.answers.device)
        return same.tril(-1).any(2) & self.asked

    def turns_of(self, game: int) -> tuple[Turn, ...]:
        """One game's questions and answers."""
        pairs = zip(self.texts[game], self.answers[game].tolist(), strict=True)
        return tuple((text, answer) for text, answer in pairs if answer != PADDING)
