"""One domain's slots and values, indexed for finding them in an agent's sentences.

An agent quotes whole cells, so this is stricter and quicker than the gazetteer for users' words.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz

from parlour.dialogue.acts import CHOICE, REFERENCE
from parlour.english import plural
from parlour.tables.values import Ambiguous, Mention, NumberCells, find_values

from ..encoder import open_encoder
from ..example import DomainSchema, SlotSchema
from ..mentions.quantities import Scale, is_reference
from ..mentions.words import Word, stems_of, text_key
from .layout import Joint, joints_of, plain

MAX_AMOUNTS = 5_000  # distinct cells of a text column, for it to be tried as figures with a unit
_HEAD = 4  # characters of a key that say whether to look further
_SCALED = ("number", "time", "date")
_COUNT = SlotSchema(CHOICE, "count", "number")
_REFERENCE = SlotSchema(REFERENCE, "reference", synonyms=("confirmation", "ref", "booking"))


class Match(NamedTuple):
    """Characters `start` to `end` of a sentence may be this value of the slot of this number."""

    start: int
    end: int
    slot: int
    value: str
    evidence: tuple[str, ...]


def squashed(text: str) -> str:
    """One key for "CB2 3PQ" and "cb23pq", or for "The Elms" and "Elms"."""
    stems = [stem for stem in stems_of(plain(text)) if stem != "and"]
    return "".join(stems[1:] if len(stems) > 1 and stems[0] == "the" else stems)


def _is_an_everyday_word(text: str, match: Match) -> bool:
    """Whether it is "a place" where the cell is The Place, or "at" where it is the code AT."""
    said = text[match.start : match.end]
    if not said.islower() or " " in said:
        return False
    if match.value.isupper():
        return open_encoder().is_function_word(said)
    has_article = text[: match.start].lower().endswith("the ")
    return not has_article and match.value.lower() == f"the {said}"


class IndexedTable:
    """A domain's slots, then the count and the reference, which are read as slots too."""

    def __init__(self, domain: DomainSchema) -> None:
        self.domain = domain
        self.slots = [*domain.slots, _COUNT, _REFERENCE]
        self.numbers = {slot.name: number for number, slot in enumerate(self.slots)}
        self.scales = [Scale(slot) for slot in self.slots]
        self.joints: set[Joint] = set()
        self._cells: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._longest: dict[str, int] = defaultdict(int)
        self._symbols: list[tuple[re.Pattern[str], int, str]] = []
        self._amounts: dict[int, dict[float, str]] = {}
        for number, slot in enumerate(self.slots):
            if slot.kind != "flag":
                self._index(number, slot)
            if slot.kind == "text" and not slot.is_key:
                self._read_amounts(number, slot)

    def _index(self, number: int, slot: SlotSchema) -> None:
        cells = [cell for cell in slot.values if not is_reference(cell)]
        if slot.kind in _SCALED:
            cells = [cell for cell in cells if cell[:1].isalpha()]
        for spelling, cell in [*zip(cells, cells, strict=True), *slot.aliases.items()]:
            if key := squashed(spelling):
                self._cells[key].append((number, cell))
                self._longest[key[:_HEAD]] = max(self._longest[key[:_HEAD]], len(key))
            else:  # such as "$$"
                alone = re.compile(rf"(?<![^\s(]){re.escape(spelling)}(?![^\s.,;:!?)])")
                self._symbols.append((alone, number, cell))
            if re.search("[.!?].", spelling):
                self.joints.update(joints_of(spelling))

    def _read_amounts(self, number: int, slot: SlotSchema) -> None:
        """A text cell such as "4.40 pounds" may be said as "£4.40"."""
        figures = [cell for cell in slot.values[:MAX_AMOUNTS] if re.match(r"\W?\d", cell)]
        if 2 * len(figures) <= len(slot.values):
            return
        with suppress(Ambiguous):
            reader = NumberCells(figures, slot.words)
            amounts = {amount: cell for cell in figures if (amount := reader.read(cell))}
            if reader.unit and amounts:
                as_numbers = replace(slot, kind="number", values=list(amounts), unit=reader.unit)
                self.scales[number] = Scale(as_numbers)
                self._amounts[number] = {float(amount): cell for amount, cell in amounts.items()}

    @cached_property
    def nouns(self) -> set[str]:
        """The stems of what a row is called."""
        names = [self.domain.name, self.domain.noun, *self.domain.synonyms]
        return {stem for name in names for stem in stems_of(name)[:1]}

    @cached_property
    def names(self) -> set[str]:
        """The keys of the domain's name and nouns."""
        names = [self.domain.name, self.domain.noun, *self.domain.synonyms]
        return {text_key(form) for name in names for form in (name, plural(name))}

    def is_named_in(self, text: str, cells: Sequence[Match], or_visited: bool) -> bool:
        """Whether a cell is surely a row's name or, with `or_visited`, a place that a taxi goes."""
        return any(
            self.slots[cell.slot].is_key or (or_visited and self.slots[cell.slot].is_open)
            for cell in cells
            if not re.fullmatch(r"[a-z]+|\w{1,3}|\d+", text[cell.start : cell.end])
        )

    def cells_in(self, text: str, words: Sequence[Word]) -> list[Match]:
        """The whole cells that a text spells, but for those inside a longer one."""
        matches = []
        reached = 0
        for first in range(len(words)):
            key, stop = self._longest_key(words, first)
            if stop > reached:
                reached = stop
                found = self._closest(text, words[first].start, words[stop - 1].end, key)
                matches += [match for match in found if not _is_an_everyday_word(text, match)]
        for pattern, number, cell in self._symbols:
            matches += [Match(*at.span(), number, cell, ("cell",)) for at in pattern.finditer(text)]
        return matches

    def _longest_key(self, words: Sequence[Word], first: int) -> tuple[str, int]:
        found = ("", 0)
        key = ""
        for last in range(first, len(words)):
            if words[last].stem == "and" and key:
                continue
            key += words[last].stem
            if len(key) >= _HEAD and len(key) > self._longest.get(key[:_HEAD], 0):
                break
            if key in self._cells:
                found = (key, last + 1)
        return found

    def _closest(self, text: str, start: int, end: int, key: str) -> Iterator[Match]:
        """For each slot with that key. "A+" and "A-" differ only in what the key leaves out."""
        around = text[start : end + 2].casefold()
        cells = sorted(self._cells[key], key=lambda own: fuzz.ratio(own[1].casefold(), around))
        for number, cell in dict(cells).items():
            yield Match(start, end, number, cell, ("cell",))

    def quantities_in(self, text: str, now: datetime, cells: Sequence[Match]) -> Iterator[Match]:
        """Each number, time and date, for each slot that could hold it, unless part of a cell."""
        for mention in find_values(text, now):
            around = (own for own in cells if own.start <= mention.start and mention.end <= own.end)
            if any(own.end - own.start > mention.end - mention.start for own in around):
                continue
            for number in range(len(self.slots)):
                if match := self._as_value(text, mention, number):
                    yield match

    def _as_value(self, text: str, mention: Mention, number: int) -> Match | None:
        scale = self.scales[number]
        first = mention.readings[0]
        if scale.slot.kind not in _SCALED:
            days = [own.text for own in mention.readings if own.kind == "weekday"]
            if not (days and scale.weekdays):
                return None
            day = scale.weekdays.get(days[0], days[0].title())
            return Match(mention.start, mention.end, number, day, ("quantity", "first reading"))
        value = scale.spell(mention)
        if value is None:
            return None
        evidence = ["quantity", *(name for name, fits in scale.fit(value, first).items() if fits)]
        if scale.slot.kind == {"duration": "number", "weekday": "date"}.get(first.kind, first.kind):
            evidence.append("first reading")
        if first.unit:
            evidence.append("has unit")
        if number in self._amounts:
            value = self._amounts[number].get(float(value), text[mention.start : mention.end])
        return Match(mention.start, mention.end, number, value, tuple(evidence))
