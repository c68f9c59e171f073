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
from parlour.nets.device import chosen_device, sent
from parlour.nets.images import box_features

from . import geometry
from .corpus import games_at
from .words import FIRST_ANSWER, numbered, words_of

MAX_WORDS = 40  # of a question that an LSTM reads
RANKS = np.arange(6)  # an object is told whether it is among the first 1, 2, ... of its like


@dataclass
class View:
    """One scene."""

    objects: Sequence[Box]
    categories: Array  # 0 for one that training never met
    places: Array
    looks: Array | None  # of the image, and then of any crops


class Sample(NamedTuple):
    game: Game
    view: View


class Lexicon:
    """What the training data fixed."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.vocabulary, self.device = facts, numbered(facts["words"]), chosen_device()
        self.kinds: dict[str, str] = facts["kinds"]  # each category's supercategory
        self.numbers = {category: number for number, category in enumerate(self.kinds, 1)}
        self.categories, self.image_size = len(self.kinds) + 1, facts["image_size"]
        self.surroundings_size = len(geometry.ORDERS) * len(RANKS) + self.categories + 2
        self.tokens = lru_cache(2**19)(self._tokens)

    def _tokens(self, question: str) -> list[int]:
        *words, mark = words_of(question)
        return self.vocabulary.encode([*words[:MAX_WORDS], mark])

    def text(self, tokens: list[int]) -> str:
        return " ".join(self.vocabulary.decode(tokens)).replace(" ?", "?")

    def view(self, objects: Sequence[Box], looks: Array | None = None) -> View:
        if self.facts["seen"] == "boxes":
            named = [Box(b.category.lower(), b.left, b.top, b.width, b.height) for b in objects]
            looks = box_features(named, [*self.kinds])[None].astype(np.float16)
        categories = np.array([self.numbers.get(box.category.lower(), 0) for box in objects])
        return View(objects, categories, geometry.spatial(objects), looks)

    def samples(self, shelf: Dataset, rows: Array) -> list[Sample]:
        """Every scene's first game, then every scene's second, and so on."""
        by_scene = []
        for row in rows:
            games = games_at(shelf, row)
            looks = shelf.numbers(row) if self.facts["seen"] == "photos" else None
            view = self.view(games[0].objects, looks)
            by_scene.append([Sample(game, view) for game in games])
        return [sample for rank in zip_longest(*by_scene) for sample in rank if sample]


class Board:
    """Scenes side by side. Tensors begin [games, objects], padded where `present` is false."""

    def __init__(self, views: Sequence[View], lexicon: Lexicon) -> None:
        self.views, self.lexicon, self.device = views, lexicon, (device := lexicon.device)
        self.categories, counts = padded([view.categories for view in views], device=device)
        self.places = padded([view.places for view in views], device=device)[0]
        self.present = torch.arange(self.categories.shape[1], device=device) < counts[:, None]
        self.games = torch.arange(len(views), device=device)

    def each(self, numbers: Sequence[int]) -> Tensor:
        """Such as each game's target, where the networks are."""
        return sent(np.array(numbers, np.int64), self.device)

    @cached_property
    def surroundings(self) -> Tensor:
        """Rank among its like, the categories that it touches, how many like it, and its size."""
        places, categories = self.places.numpy(force=True), self.categories.numpy(force=True)
        present = self.present.numpy(force=True)[:, None]
        alike = (categories[..., None] == categories[:, None]) & present
        among_first = geometry.ranks(places, alike)[..., None] <= RANKS
        game, place, other = (geometry.neighbours(places) & present).nonzero()
        touched = np.zeros((*categories.shape, self.lexicon.categories), bool)
        touched[game, place, categories[game, other]] = True
        size = np.log(geometry.share_of_picture(places) + 1e-4) / 2 + 2
        counts = np.stack([1 / alike.sum(-1).clip(1), size], -1)
        parts = [among_first.reshape(*categories.shape, -1), touched, counts]
        return sent(np.concatenate(parts, -1, dtype=np.float32, casting="unsafe"), self.device)

    @cached_property
    def image(self) -> Tensor:
        return self.looks([0] * len(self.views))

    def looks(self, rows: Sequence[int]) -> Tensor:
        """One row of each scene's, scaled alike whichever network made them."""
        chosen = [view.looks[row] for view, row in zip(self.views, rows, strict=True)]  # type: ignore[index]
        features = sent(np.stack(chosen), self.device).float()
        return torch.nn.functional.layer_norm(features, features.shape[1:])


@dataclass
class Dialogues:
    """Arrays begin [games, turns], padded at the end of each."""

    questions: Tensor  # [games, turns, words]
    answers: Tensor
    texts: Array
    stopped: Tensor  # [games]: by choice, and not for want of questions

    @classmethod
    def blank(cls, games: int, turns: int, words: int, device: torch.device) -> "Dialogues":
        questions = torch.full((games, turns, words), PADDING, device=device)
        stopped = torch.ones(games, dtype=torch.bool, device=device)
        return cls(
            questions, questions[..., 0].clone(), np.full((games, turns), "", object), stopped
        )

    @classmethod
    def of(cls, dialogues: Sequence[Sequence[Turn]], lexicon: Lexicon) -> "Dialogues":
        texts = [question for dialogue in dialogues for question, _ in dialogue]
        answers = np.array([answer for dialogue in dialogues for _, answer in dialogue], np.int64)
        tokens, counts = [*map(lexicon.tokens, texts)], np.array([*map(len, dialogues)])
        turns, words = max(1, counts.max()), max(map(len, tokens), default=1)
        made = cls.blank(len(dialogues), turns, words, lexicon.device)
        games, places = (np.arange(turns) < counts[:, None]).nonzero()
        made.write(games, places, tokens, texts)
        made.answers[games, places] = sent(answers, lexicon.device)
        return made

    def write(self, games: Array, turns: Array, tokens: list[list[int]], texts: list[str]) -> None:
        block = np.full((len(tokens), self.questions.shape[2]), PADDING)
        filled = np.arange(block.shape[1]) < np.array([*map(len, tokens)])[:, None]
        block[filled] = [token for question in tokens for token in question]
        self.questions[games, turns] = sent(block, self.questions.device)
        self.texts[games, turns] = texts

    def turn(self, number: int) -> "Dialogues":
        """That one alone."""
        at = slice(number, number + 1)
        return Dialogues(
            self.questions[:, at], self.answers[:, at], self.texts[:, at], self.stopped
        )

    @property
    def asked(self) -> Tensor:
        return self.questions[..., 0] != PADDING

    def in_one_line(self) -> tuple[Tensor, Tensor]:
        """The start, then each question and its answer, for one game after another; and lengths."""
        answers = torch.where(self.asked, FIRST_ANSWER + self.answers, PADDING)
        pairs = torch.cat([self.questions, answers[..., None]], 2).flatten(1)
        lines = torch.nn.functional.pad(pairs, (1, 0), value=START)
        return lines[lines != PADDING], (lines != PADDING).sum(1)

    def repeats(self) -> Tensor:
        """Which questions were asked before in their game, word for word."""
        same = sent(self.texts[:, :, None] == self.texts[:, None], self.answers.device)
        return same.tril(-1).any(2) & self.asked

    def turns_of(self, game: int) -> tuple[Turn, ...]:
        pairs = zip(self.texts[game], self.answers[game].tolist(), strict=True)
        return tuple((text, answer) for text, answer in pairs if answer != PADDING)
