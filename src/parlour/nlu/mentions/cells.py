"""An index of one column's cells, which finds them in a turn, whole or in part."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
from rapidfuzz import fuzz, process

from parlour.arrays import Array

from ..encoder import PretrainedEncoder, unit_length
from .candidate import Candidate
from .words import Word, key_of, phrases_of, stems_of, words_of

MAX_VALUES = 8  # that one candidate lists
MAX_ABBREVIATED = 5_000  # cells; in a longer column, any few letters are some cell's initials
MAX_EMBEDDED = 300  # cells; a longer column is matched by spelling alone
MAX_SCANNED = 50_000  # cells, for letters inside a word
MIN_SPELLING = 80  # of 100
MIN_SIMILARITY = 0.6
_MAX_COMPARED = 200
_QUOTED = re.compile(r"""(?<!\w)["'‘“]([^"'’”]+)["'’”](?!\w)""")  # noqa: RUF001


@dataclass(frozen=True)
class SplitTurn:
    """A turn's text, split once for all the columns."""

    text: str
    words: list[Word]
    is_content: list[bool]
    phrases: dict[str, list[tuple[int, int]]]
    vectors: Array

    @classmethod
    def of(cls, text: str, encoder: PretrainedEncoder) -> "SplitTurn":
        """Split a text."""
        words = words_of(text)
        is_content = [not encoder.is_function_word(word.plain) for word in words]
        vectors = np.zeros((len(words), encoder.word_vectors.shape[1]), np.float32)
        for number, word in enumerate(words):
            if is_content[number] and word.plain.isalpha():
                vectors[number] = encoder.vector(word.plain)
        return cls(text, words, is_content, phrases_of(words), vectors)

    @cached_property
    def initials(self) -> str:
        """The first letter of each word."""
        return "".join(word.plain[:1] or " " for word in self.words)

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """The characters of a range of words."""
        return self.words[first].start, self.words[stop - 1].end


class CellIndex:
    """The distinct cells of a column, by their whole spelling and by each of their words."""

    def __init__(self, values: Sequence[str], encoder: PretrainedEncoder) -> None:
        self.values = values
        self.encoder = encoder
        self.by_key: dict[str, list[int]] = defaultdict(list)
        self.by_word: dict[str, list[int]] = defaultdict(list)
        self.by_initials: dict[str, list[int]] = defaultdict(list)
        for number, value in enumerate(values):
            stems = stems_of(value)
            self.by_key[key_of(stems)].append(number)
            for stem in set(stems):
                self.by_word[stem].append(number)
            if 1 < len(stems) < 6 and len(values) <= MAX_ABBREVIATED:
                self.by_initials["".join(stem[0] for stem in stems)].append(number)
        self.by_letter: dict[str, list[str]] = defaultdict(list)
        for stem in self.by_word:
            self.by_letter[stem[:1]].append(stem)

    @cached_property
    def vectors(self) -> Array:
        """Those of the first cells, which are all the cells of a short column."""
        count = MAX_EMBEDDED if len(self.values) <= MAX_EMBEDDED else 32
        return np.array([self.encoder.vector(value[:40]) for value in self.values[:count]])

    @cached_property
    def centre(self) -> Array:
        """What its cells have in common, such as being countries."""
        return unit_length(self.vectors.sum(axis=0))

    def whole(
        self, said: SplitTurn, phrases: Mapping[str, list[tuple[int, int]]], how: str
    ) -> Iterator[Candidate]:
        """The cells whose keys are among these phrases of the turn."""
        for key, ranges in phrases.items():
            for first, stop in ranges if key in self.by_key else ():
                start, end = said.span(first, stop)
                around = said.text[max(0, start - 1) : end + 1].casefold()
                cells = [self.values[number] for number in self.by_key[key]]
                closest = max(cells, key=lambda cell: fuzz.ratio(cell.casefold(), around))
                yield Candidate(start, end, (closest,), {how: 1, "coverage": 1})

    def acronyms(self, said: SplitTurn) -> Iterator[Candidate]:
        """Cells named by their initials, as "SF" names San Francisco."""
        for word, is_content in zip(said.words, said.is_content, strict=True):
            if is_content and word.plain.isalpha() and word.plain in self.by_initials:
                numbers = self.by_initials[word.plain]
                values = tuple(self.values[number] for number in numbers[:MAX_VALUES])
                evidence = {"acronym": 1, "ambiguity": _ambiguity(len(numbers))}
                yield Candidate(word.start, word.end, values, evidence)

    def quoted(self, said: SplitTurn) -> Iterator[Candidate]:
        """Letters in quotation marks that are inside a cell's word, as "son" is in Jason."""
        for match in _QUOTED.finditer(said.text):
            letters = match[1].casefold()
            if not letters.isalpha() or stems_of(letters)[0] in self.by_word:
                continue
            if cells := [cell for cell in self.values[:MAX_SCANNED] if letters in cell.casefold()]:
                evidence = {"part": 1, "coverage": 0.3, "ambiguity": _ambiguity(len(cells))}
                yield Candidate(*match.span(1), tuple(cells[:MAX_VALUES]), evidence, (match[1],))

    def similar(self, said: SplitTurn) -> Iterator[Candidate]:
        """For each word, the cell nearest to it in meaning, if one is near."""
        if not said.words or not 0 < len(self.values) <= MAX_EMBEDDED:
            return
        similarity = said.vectors @ self.vectors.T
        if similarity.max() < MIN_SIMILARITY:
            return
        for number in np.flatnonzero(similarity.max(axis=1) >= MIN_SIMILARITY):
            word = said.words[number]
            if word.stem not in self.by_word:
                nearest = self.values[int(similarity[number].argmax())]
                yield Candidate(word.start, word.end, (nearest,), {"similar": 1})

    def parts(self, said: SplitTurn, skips: bool) -> Iterator[Candidate]:
        """The longest runs of words that one cell has all of, with typos forgiven.

        With `skips`, a run may pass over a word such as "of" that the cell lacks.
        """
        stems = [self._respelt(said, number) for number in range(len(said.words))]
        reached = 0
        for first, stem in enumerate(stems):
            if not (stem and said.is_content[first]):
                continue
            cells = self.by_word[stem]
            stop = first + 1
            for last in range(first + 1, len(stems)):
                shared = _intersection(cells, self.by_word.get(stems[last], []))
                if shared and (said.is_content[last] or len(shared) < len(cells)):
                    cells = shared
                    stop = last + 1
                elif said.is_content[last] or last > stop or not (skips or shared):
                    break
            if stop > reached:
                reached = stop
                yield self._part(said, first, stems[first:stop], cells)

    def _respelt(self, said: SplitTurn, number: int) -> str:
        """The word as this column spells it, or nothing."""
        stem = said.words[number].stem
        if stem in self.by_word:
            return stem
        if len(stem) < 4 or not stem.isalpha() or not said.is_content[number]:
            return ""
        known = self.by_letter.get(stem[0], [])
        match = process.extractOne(stem, known, scorer=fuzz.ratio, score_cutoff=MIN_SPELLING)
        return match[0] if match else ""

    def _part(self, said: SplitTurn, first: int, stems: list[str], cells: list[int]) -> Candidate:
        values = sorted((self.values[number] for number in cells[:_MAX_COMPARED]), key=len)
        own = words_of(values[0])
        found = [word for word in own if word.stem in stems]
        coverage = len(found) / len(own)
        count = 1 if coverage == 1 else len(cells)
        heard = said.words[first : first + len(stems)]
        has_typo = any(stem and stem != word.stem for stem, word in zip(stems, heard, strict=True))
        evidence = {"part": 1, "coverage": coverage, "typo": has_typo}
        evidence["ambiguity"] = _ambiguity(count)
        start, end = said.span(first, first + len(stems))
        listed = tuple(values[: min(count, MAX_VALUES)])
        return Candidate(start, end, listed, evidence, _spelt(values[0], own, stems))


def _spelt(cell: str, words: list[Word], stems: list[str]) -> tuple[str, ...]:
    """The cell's own spelling of these stems: one phrase if they stand together in it."""
    for first in range(len(words)):
        run = words[first : first + len(stems)]
        if [word.stem for word in run] == stems:
            return (cell[run[0].start : run[-1].end],)
    return tuple({w.stem: cell[w.start : w.end] for w in words if w.stem in stems}.values())


def _intersection(some: list[int], others: list[int]) -> list[int]:
    fewer, more = sorted([some, others], key=len)
    return sorted(set(fewer).intersection(more)) if fewer else []


def _ambiguity(count: int) -> float:
    return min(1.0, log(count) / 3)
