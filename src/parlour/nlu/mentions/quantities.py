"""Numbers, times and dates in a turn, as candidates for each slot that could hold them."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from math import asinh

from parlour.tables.values import (
    Ambiguous,
    Mention,
    NumberCells,
    Value,
    find_values,
    parse_date,
    parse_time,
    spellings,
)
from parlour.tables.values.headers import measure_of
from parlour.tables.values.units import convert

from ..example import SlotSchema
from .candidate import Candidate
from .cells import CellIndex
from .words import stems_of, text_key

_READINGS = {"number": ("number", "duration"), "time": ("time",), "date": ("date",)}
_FIGURES = re.compile(r"\d+(?:[:.]\d+)+")
_WEEKDAYS = {name.casefold() for name in calendar.day_name}


def is_reference(value: str) -> bool:
    """Whether a value points into another domain, as "the same day" does."""
    return "same" in value.split()


class Scale:
    """What a slot's own values say of whether a quantity belongs in it."""

    def __init__(self, slot: SlotSchema) -> None:
        self.slot = slot
        self.unit = measure_of(slot.unit, slot.words).unit if slot.kind == "number" else ""

    @cached_property
    def cells(self) -> dict[float | str, str]:
        """Each value in a form that can be ordered, and its spelling."""
        ordered = ((self.ordered(value), value) for value in self.slot.values)
        return {key: value for key, value in ordered if key is not None}

    @cached_property
    def ends(self) -> tuple[str, str] | None:
        """The lowest value and the highest."""
        return (self.cells[min(self.cells)], self.cells[max(self.cells)]) if self.cells else None

    @cached_property
    def years(self) -> list[int]:
        """The years of a date column, the latest first."""
        return sorted({int(cell[:4]) for cell in self.cells.values()}, reverse=True)

    @cached_property
    def weekdays(self) -> dict[str, str]:
        """The slot's spelling of each day of the week that it holds."""
        values = self.slot.values if len(self.slot.values) <= 20 else ()
        return {value.casefold(): value for value in values if value.casefold() in _WEEKDAYS}

    def ordered(self, value: str) -> float | str | None:
        """A value as it sorts, or None for a stray cell."""
        if self.slot.kind == "time":
            return None if parse_time(value) is None else value
        if self.slot.kind != "number":
            return value if parse_date(value) else None
        try:
            return float(value)
        except ValueError:
            return None

    def spell(self, mention: Mention) -> str | None:
        """The mention as a value of this slot, preferring a reading that is one of its cells."""
        slot = self.slot
        spelt = spellings(mention, slot.kind, slot.unit, slot.words, within=self.ends)
        if slot.kind == "number" and not self.unit:  # "2 weeks" is 2 in a column of weeks
            named = stems_of(slot.words)
            spelt = [own.text for own in mention.readings if text_key(own.unit) in named] or spelt
        if slot.kind == "date" and not slot.is_detail and self.ends:
            in_its_years = spellings(mention, "date", years=self.years)
            if not any(self.ends[0][:4] <= day[:4] <= self.ends[1][:4] for day in spelt):
                spelt = in_its_years
            spelt += in_its_years
        if slot.kind == "number" and not spelt and not slot.is_detail:
            places = spellings(mention, "ordinal")
            spelt = [place for place in places if self.ordered(place) in self.cells]
        if slot.kind == "time":
            if self.ends and not slot.is_detail:  # a timetable's "7:15" is the morning's
                spelt = sorted(own for own in spelt if self.ends[0] <= own <= self.ends[1]) or spelt
            return next(iter(spelt), None)
        known = (self.cells.get(self.ordered(value) or 0.0) for value in spelt)
        return next(filter(None, known), next(iter(spelt), None))

    def read_as_cell(self, text: str) -> str | None:
        """Figures that only a table would write, such as the lap time 1:43.453."""
        with suppress(Ambiguous):
            return NumberCells([text], self.slot.words, unit=self.slot.unit).read(text)
        return None

    def fit(self, value: str, reading: Value) -> dict[str, float]:
        """The evidence that a value belongs here."""
        key = self.ordered(value)
        evidence: dict[str, float] = {
            "in cells": key in self.cells and not self.slot.is_detail,
            "same unit": bool(self.unit and reading.unit),
            "unit column": bool(self.unit),
            "money column": _is_money(self.unit),
        }
        if self.ends and not self.slot.is_detail:
            if isinstance(key, float):
                low, high = (asinh(float(end)) for end in self.ends)
                outside = max(low - asinh(key), asinh(key) - high, 0)
                evidence |= {"in range": outside == 0, "distance": min(1, outside / 3)}
            else:
                evidence["in range"] = self.ends[0] <= value <= self.ends[1]
        return evidence


class Quantities:
    """The quantities of one turn."""

    def __init__(self, text: str, now: datetime) -> None:
        self.mentions = find_values(text, now)
        self.unread = [
            match
            for match in _FIGURES.finditer(text)
            if not any(own.start <= match.start() < own.end for own in self.mentions)
        ]

    def without_slot(self) -> Iterator[Candidate]:
        """Each may be how many to show, a place in a list, or a number of no clear column."""
        for mention in self.mentions:
            if reading := _reading(mention, "ordinal", "number"):
                yield _candidate(mention, reading, reading.text, {"no slot": 1})

    def of(self, scale: Scale, cells: CellIndex) -> Iterator[Candidate]:
        """Those that a slot could hold."""
        for candidate in self._of(scale, cells):
            candidate.evidence["inside longer"] = any(
                candidate.overlaps(own.start, own.end)
                and own.end - own.start > candidate.end - candidate.start
                for own in self.mentions
            )
            yield candidate
        for match in self.unread if scale.slot.kind == "number" else ():
            if value := scale.read_as_cell(match[0]):
                reading = Value("number", value)
                mention = Mention(*match.span(), (reading,))
                yield _candidate(mention, reading, value, scale.fit(value, reading))

    def _of(self, scale: Scale, cells: CellIndex) -> Iterator[Candidate]:
        for mention in self.mentions:
            if scale.slot.kind in _READINGS:
                if (value := scale.spell(mention)) is not None:
                    reading = _reading(mention, *_READINGS[scale.slot.kind]) or mention.readings[0]
                    yield _candidate(mention, reading, value, scale.fit(value, reading))
            elif scale.weekdays and (day := _reading(mention, "weekday")):
                value = scale.weekdays.get(day.text, day.text.title())
                yield _candidate(mention, day, value, {})
            elif number := _reading(mention, "number"):
                for cell in cells.by_key.get(text_key(number.text), [])[:1]:
                    yield _candidate(mention, number, cells.values[cell], {"in cells": 1})


def _reading(mention: Mention, *kinds: str) -> Value | None:
    return next((reading for reading in mention.readings if reading.kind in kinds), None)


def _candidate(mention: Mention, reading: Value, value: str, fit: dict[str, float]) -> Candidate:
    evidence: dict[str, float] = {
        "number" if reading.kind == "duration" else reading.kind: 1,
        "second reading": reading != mention.readings[0],
        "range start": mention.bound == "low",
        "range end": mention.bound == "high",
        "duration": reading.kind == "duration",
        "people": reading.unit == "person",
        "money": _is_money(reading.unit),
        "has unit": bool(reading.unit),
    }
    if reading.kind == "number":
        number = float(reading.text)
        is_whole = number.is_integer()
        evidence["whole"] = is_whole
        evidence["small"] = is_whole and 0 < number <= 12
        evidence["year"] = is_whole and 1800 <= number <= 2100
    return Candidate(mention.start, mention.end, (value,), evidence | fit)


def _is_money(unit: str) -> bool:
    return bool(unit) and convert(Decimal(1), unit, "money") is not None
