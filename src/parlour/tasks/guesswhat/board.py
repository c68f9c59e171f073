"""Scenes and dialogues as the networks take them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from parlour.compiled import Array
from parlour.corpora.coco import Box
from parlour.corpora.guesswhat import Game, Turn
from parlour.corpora.shelf import Facts, Shelf
from parlour.corpora.vocabulary import START
from parlour.learn.batches import PADDING, padded
from parlour.nets.images import box_features

from . import geometry
from .corpus import games_at
from .words import FIRST_ANSWER, numbered, words_of

MOST_WORDS = 40  # of a question that an LSTM reads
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
        self.facts, self.vocabulary = facts, numbered(facts["words"])
        self.kinds: dict[str, str] = facts["kinds"]  # each category's supercategory
        self.numbers = {category: number for number, category in enumerate(self.kinds, 1)}
        self.categories, self.image_size = len(self.kinds) + 1, facts["image_size"]
        self.surroundings_size = len(geometry.ORDERS) * len(RANKS) + self.categories + 2
        self.tokens = lru_cache(2**19)(self._tokens)

    def _tokens(self, question: str) -> list[int]:
        *words, mark = words_of(question)
        return self.vocabulary.encode([*words[:MOST_WORDS], mark])

    def text(self, tokens: list[int]) -> str:
        return " ".join(self.vocabulary.decode(tokens)).replace(" ?", "?")

    def view(self, objects: Sequence[Box], looks: Array | None = None) -> View:
        if self.facts["seen"] == "boxes":
            named = [Box(b.category.lower(), b.left, b.top, b.width, b.height) for b in objects]
            looks = box_features(named, [*self.kinds])[None].astype(np.float16)
        categories = np.array([self.numbers.get(box.category.lower(), 0) for box in objects])
        return View(objects, categories, geometry.spatial(objects), looks)

    def samples(self, shelf: Shelf, rows: Array) -> list[Sample]:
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
        self.views, self.lexicon = views, lexicon
        self.categories, counts = padded([view.categories for view in views])
        self.places = padded([view.places for view in views])[0]
        self.present = torch.arange(self.categories.shape[1]) < counts[:, None]
        self.games = torch.arange(len(views))

    @cached_property
    def surroundings(self) -> Tensor:
        """Rank among its like, the categories that it touches, how many like it, and its size."""
        places, categories = self.places.numpy(), self.categories.numpy()
        present = self.present.numpy()[:, None]
        alike = (categories[..., None] == categories[:, None]) & present
        among_first = geometry.ranks(places, alike)[..., None] <= RANKS
        game, place, other = (geometry.neighbours(places) & present).nonzero()
        touched = np.zeros((*categories.shape, self.lexicon.categories), bool)
        touched[game, place, categories[game, other]] = True
        size = np.log(geometry.share_of_picture(places) + 1e-4) / 2 + 2
        counts = np.stack([1 / alike.sum(-1).clip(1), size], -1)
        parts = [among_first.reshape(*categories.shape, -1), touched, counts]
        return torch.from_numpy(np.concatenate(parts, -1, dtype=np.float32, casting="unsafe"))

    @cached_property
    def image(self) -> Tensor:
        return self.looks([0] * len(self.views))

    def looks(self, rows: Sequence[int]) -> Tensor:
        """One row of each scene's, scaled alike whichever network made them."""
        chosen = [view.looks[row] for view, row in zip(self.views, rows, strict=True)]  # type: ignore[index]
        features = torch.from_numpy(np.stack(chosen)).float()
        return torch.nn.functional.layer_norm(features, features.shape[1:])


@dataclass
class Dialogues:
    """Arrays begin [games, turns], padded at the end of each."""

    questions: Tensor  # [games, turns, words]
    answers: Tensor
    texts: Array
    stopped: Tensor  # [games]: by choice, and not for want of questions

    @classmethod
    def blank(cls, games: int, turns: int, words: int) -> "Dialogues":
        questions, texts = (
            torch.full((games, turns, words), PADDING),
            np.full((games, turns), "", object),
        )
        return cls(questions, questions[..., 0].clone(), texts, torch.ones(games, dtype=torch.bool))

    @classmethod
    def of(cls, dialogues: Sequence[Sequence[Turn]], lexicon: Lexicon) -> "Dialogues":
        turns = [turn for dialogue in dialogues for turn in dialogue]
        tokens = [lexicon.tokens(question) for question, _ in turns]
        counts = torch.tensor([len(dialogue) for dialogue in dialogues])
        made = cls.blank(
            len(dialogues), max(1, int(counts.max())), max(map(len, tokens), default=1)
        )
        games, places = (torch.arange(made.answers.shape[1]) < counts[:, None]).nonzero().T
        made.write(games, places, tokens, [question for question, _ in turns])
        made.answers[games, places] = torch.tensor(
            [answer for _, answer in turns], dtype=torch.long
        )
        return made

    def write(
        self, games: Tensor, turns: Tensor | int, tokens: list[list[int]], texts: list[str]
    ) -> None:
        block = np.full((len(tokens), self.questions.shape[2]), PADDING)
        filled = np.arange(block.shape[1]) < np.array([*map(len, tokens)])[:, None]
        block[filled] = [token for question in tokens for token in question]
        self.questions[games, turns] = torch.from_numpy(block)
        self.texts[games.numpy(), np.asarray(turns)] = texts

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
        same = torch.from_numpy(self.texts[:, :, None] == self.texts[:, None])
        return same.tril(-1).any(2) & self.asked

    def turns_of(self, game: int) -> tuple[Turn, ...]:
        pairs = zip(self.texts[game], self.answers[game].tolist(), strict=True)
        return tuple((text, answer) for text, answer in pairs if answer != PADDING)
