"""A sentence and a table as the arrays that the reader's network takes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import get_args

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import CHOICE, REFERENCE

from ..encoder import PretrainedEncoder, unit_length
from ..example import Kind, SlotSchema
from ..mentions.words import Word, stems_of, words_of
from .table import IndexedTable, Match

# Weights depend on the order of each list.
SHAPES = ("capital", "upper", "digits", "long digits", "mark", "glued", "code", "noun")
PAIRS = (
    *("cell", "quantity", "in cells", "in range", "same unit", "first reading", "has unit"),
    *("word of a cell", "shape of a cell", "like the cells"),
    *("word of the name", "own word of the name", "whole name", "like the name"),
)
TRAITS = (
    *("asked", "key", "detail", "open", "origin", "destination", "unit", "few values"),
    *(CHOICE, REFERENCE, *get_args(Kind)),
)
SAMPLED_CELLS = 24  # of a column, that say what its cells are like
MAX_WORDED_CELLS = 20_000  # of a column, whose single words are known
_PAIR = {name: number for number, name in enumerate(PAIRS)}
_MARK = re.compile(r"[^\w\s]")
_CODE = re.compile(r"\b(?=[\w-]{0,30}\d)(?=[\w-]{0,30}[A-Za-z])[\w-]{4,30}|\b[A-Z]{6,}\b")


@dataclass(frozen=True)
class EncodedSentence:
    """T tokens, each a word, a run of digits or a mark, and S slots."""

    text: str
    tokens: list[Word]
    matches: list[Match]
    shapes: Array  # [T, SHAPES]
    pairs: Array  # [T, S, PAIRS]

    def tokens_in(self, start: int, end: int) -> slice:
        """The tokens that these characters touch."""
        return _tokens_in(self.tokens, start, end)


class SentenceEncoder:
    """Encodes sentences about one table."""

    def __init__(self, table: IndexedTable, encoder: PretrainedEncoder) -> None:
        self.table = table
        self.encoder = encoder
        slots = table.slots
        self._names = np.array([encoder.vector(slot.words) for slot in slots])
        self._cells = np.array([self._centre(slot) for slot in slots])
        self._traits = np.array([_traits(slot) for slot in slots], np.float32)
        self._words: dict[str, list[tuple[int, int]]] = defaultdict(list)
        titles = [stems_of(slot.words) or [""] for slot in slots]
        self._titles_from: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for number, title in sorted(enumerate(titles), key=lambda own: -len(own[1])):
            self._titles_from[title[0]].append((number, title))
        sharing = Counter(stem for title in titles for stem in set(title))
        self._title_vectors = np.array([self._telling_words(slot, sharing) for slot in slots])
        for number, slot in enumerate(slots):
            own = [stem for stem in titles[number] if sharing[stem] == 1]
            self._note(number, "own word of the name", own)
            cells = slot.values[:MAX_WORDED_CELLS] if slot.kind in ("text", "list") else ()
            shapes = [_shape(stem) for cell in cells[:SAMPLED_CELLS] for stem in stems_of(cell)]
            self._note(number, "word of a cell", stems_of(" ".join(cells)))
            self._note(number, "shape of a cell", [shape for shape in shapes if shape])
            self._note(number, "word of the name", stems_of(" ".join([slot.words, *slot.synonyms])))

    def _centre(self, slot: SlotSchema) -> Array:
        cells = slot.values[:SAMPLED_CELLS] if slot.kind in ("text", "list") else ()
        vectors = [self.encoder.vector(cell[:40].lower()) for cell in cells]
        return unit_length(sum(vectors, np.zeros_like(self._names[0])))

    def _telling_words(self, slot: SlotSchema, sharing: Counter[str]) -> Array:
        """The vectors of the words of its name that the fewest other names have."""
        words = [w for w in words_of(slot.words) if not self.encoder.is_function_word(w.plain)]
        words.sort(key=lambda word: sharing[word.stem])
        telling = [word.plain for word in words if sharing[word.stem] == sharing[words[0].stem]]
        return np.array([self.encoder.vector(word) for word in ((telling or [slot.words]) * 3)[:3]])

    def _note(self, slot: int, pair: str, stems: list[str]) -> None:
        for stem in set(stems):
            if not self.encoder.is_function_word(stem):
                self._words[stem].append((slot, _PAIR[pair]))

    def __call__(self, text: str, now: datetime) -> EncodedSentence:
        words = words_of(text)
        marks = [Word(mark[0], mark[0], *mark.span()) for mark in _MARK.finditer(text)]
        tokens = sorted(words + marks, key=lambda token: token.start) or [Word(".", ".", 0, 1)]
        matches = self.table.cells_in(text, words)
        matches += list(self.table.quantities_in(text, now, matches))

        pairs = np.zeros((len(tokens), len(self.table.slots), len(PAIRS)), np.float16)
        for place, token in enumerate(tokens):
            for key in (token.stem, _shape(token.stem)):
                for slot, pair in self._words.get(key, ()):
                    pairs[place, slot, pair] = 1
        for match in matches:
            own = _tokens_in(tokens, match.start, match.end)
            for name in _PAIR.keys() & match.evidence:
                pairs[own, match.slot, _PAIR[name]] = 1
        for slot, places in self._whole_names(tokens):
            pairs[places, slot, _PAIR["whole name"]] = 1
        vectors = self._vectors(tokens)
        pairs[:, :, _PAIR["like the name"]] = (self._title_vectors @ vectors.T).max(axis=1).T
        pairs[:, :, _PAIR["like the cells"]] = vectors @ self._cells.T
        return EncodedSentence(text, tokens, matches, self._shapes(text, tokens), pairs)

    def inputs(self, sentence: EncodedSentence, asked: Collection[str]) -> dict[str, Array]:
        """The network's inputs. `asked` are the slots that the user is waiting to hear."""
        traits = self._traits.copy()
        traits[:, TRAITS.index("asked")] = [slot.name in asked for slot in self.table.slots]
        return {
            "words": self._vectors(sentence.tokens),
            "shapes": sentence.shapes.astype(np.float32),
            "pairs": sentence.pairs.astype(np.float32),
            "names": self._names,
            "cells": self._cells,
            "traits": traits,
        }

    def _whole_names(self, tokens: list[Word]) -> Iterator[tuple[int, slice]]:
        """Where a slot's name is said, but for "time" in "departure time"."""
        stems = [token.stem for token in tokens]
        reached = 0
        for first in range(len(stems)):
            for slot, title in self._titles_from.get(stems[first], ()):
                stop = first + len(title)
                if stop > reached and stems[first:stop] == title:
                    reached = stop
                    yield slot, slice(first, stop)

    def _vectors(self, tokens: list[Word]) -> Array:
        return np.array([self.encoder.vector(token.plain) for token in tokens])

    def _shapes(self, text: str, tokens: list[Word]) -> Array:
        codes = [match.span() for match in _CODE.finditer(text)]
        rows = []
        for token in tokens:
            spelt = text[token.start : token.end]
            is_glued = token.start > 0 and text[token.start - 1] != " "
            is_code = any(start <= token.start < end for start, end in codes)
            rows.append((*_looks(spelt), is_glued, is_code, token.stem in self.table.nouns))
        return np.array(rows, np.uint8)


def _tokens_in(tokens: list[Word], start: int, end: int) -> slice:
    first = sum(token.end <= start for token in tokens)
    return slice(first, sum(token.start < end for token in tokens))


@lru_cache(50_000)
def _looks(spelt: str) -> tuple[bool, ...]:
    is_upper = spelt.isupper() and len(spelt) > 1
    is_long = spelt.isdigit() and len(spelt) > 4
    return spelt[:1].isupper(), is_upper, spelt.isdigit(), is_long, not spelt.isalnum()


def _shape(stem: str) -> str:
    """A phone number that the table lacks is still as long as those that it has."""
    return f"#{len(stem)}" if stem.isdigit() else ""


def _traits(slot: SlotSchema) -> list[bool]:
    traits = {slot.kind, slot.role, slot.name if slot.name.startswith("#") else ""}
    holds = {
        "key": slot.is_key,
        "detail": slot.is_detail,
        "open": slot.is_open,
        "unit": bool(slot.unit),
        "few values": 0 < len(slot.values) <= 12,
    }
    return [name in traits or holds.get(name, False) for name in TRAITS]
