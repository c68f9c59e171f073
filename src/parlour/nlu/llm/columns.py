"""A column's values: those to show the model, and the one that its answer names."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from ..example import DomainSchema, SlotSchema
from ..mentions.quantities import Scale
from ..mentions.words import stems_of, text_key

MIN_SPELLING = 80  # of 100, for a word to count as a typo of a cell's word
FIGURES = ("number", "time", "date")

Columns = dict[str, dict[str, "ColumnLookup"]]
"""By the names of the domain and the slot."""


def columns_of(domains: Sequence[DomainSchema]) -> Columns:
    """A lookup for each slot. Its indexes are built when first used."""
    return {own.name: {slot.name: ColumnLookup(slot) for slot in own.slots} for own in domains}


class ColumnLookup:
    """Finds a slot's values by their words. Those of figures are only its words, such as "Free"."""

    def __init__(self, slot: SlotSchema) -> None:
        self.slot = slot
        self.scale = Scale(slot)
        self.texts = slot.values
        if slot.kind in FIGURES:
            self.texts = [value for value in slot.values if value[:1].isalpha()]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        cells = defaultdict(list)
        for text in self.texts:
            cells[text_key(text)].append(text)
        for alias, meaning in self.slot.aliases.items():
            cells.setdefault(text_key(alias), [meaning])
        return dict(cells)

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        cells = defaultdict(list)
        for text in self.texts:
            for stem in set(stems_of(text)):
                cells[stem].append(text)
        return dict(cells)

    def shortlist(self, text: str, count: int) -> list[str]:
        """The values that share the rarest words with a text, typos forgiven."""
        scores: dict[str, float] = defaultdict(float)
        for stem in dict.fromkeys(stems_of(text)):
            cells = self._by_word.get(stem) or self._by_word.get(self._respelt(stem), [])
            for cell in cells:
                scores[cell] += 1 / len(cells)
        return heapq.nlargest(count, scores, key=lambda cell: (scores[cell], -len(cell)))

    def _respelt(self, stem: str) -> str:
        if len(stem) < 4:
            return ""
        words = self._by_word.keys()
        match = process.extractOne(stem, words, scorer=fuzz.ratio, score_cutoff=MIN_SPELLING)
        return match[0] if match else ""

    def named(self, value: str) -> list[str]:
        """The values that are this one but for case, accents and marks. A and A- stay apart."""
        key = text_key(value)
        cells = self._by_key.get(key, [])
        same = [cell for cell in cells if cell.casefold() == value.casefold()]
        return same[:1] or (cells if key else [])

    def containing(self, value: str) -> list[str]:
        """The values that have all the words of this one."""
        lists = sorted((self._by_word.get(stem, []) for stem in stems_of(value)), key=len)
        return sorted(set(lists[0]).intersection(*lists[1:])) if lists else []
