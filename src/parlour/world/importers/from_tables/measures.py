"""Columns of numbers, times and dates. The grammar reads a cell; this decides for a column."""

import re
from collections.abc import Callable
from dataclasses import replace

from parlour.english import words_of_name
from parlour.tables.columns import Column
from parlour.tables.table import Table
from parlour.tables.values import (
    Ambiguous,
    DateCells,
    NumberCells,
    TimeCells,
    date_order,
    decimal_marks,
    parse_number,
    read_time,
    split_moment,
)
from parlour.tables.words import IN_PLACE_OF_FIGURES
from parlour.world.importers.choices import Choices

from .cells import Cells, Kind, rows_with, sample_of

Reader = Callable[[str], str | None]  # gives None for a cell that is not of the kind
_ERRORS = {"#value!", "#div/0!", "#ref!", "#name?", "#num!", "."}
_NO_FIGURE = {"na", "none", "nil", "tbd", "tba", "tbc", *_ERRORS}
_THOUSANDS = re.compile(r"(?<!\b0),\d{3}(?!\d)")
_FINE = re.compile(r"\.\d{7}|[eE]-")
_MARKS = {"point": ".", "comma": ",", None: None}


def split_moments(text: Cells) -> tuple[Cells, Cells | None] | None:
    """Dates with times, as a column of each. The first keeps the whole cell's spelling."""
    sample = sample_of(text.column)
    if not any(map(split_moment, sample)):
        return None
    dates = DateCells([], order="day-first")
    if 5 * sum(bool(split_moment(c) or _fits(dates.read, c)) for c in sample) < 4 * len(sample):
        return None
    parts = {cell: split_moment(cell) or (cell, "") for cell in text.column.texts}
    days = replace(text, column=text.column.map(lambda cell: parts[cell][0]))
    times = text.column.map(lambda cell: parts[cell][1])
    minutes = times.map(lambda cell: re.sub(r"(:\d\d):\d\d[.\d]*", r"\1", cell))
    has_times = any(read_time(cell) != "00:00" for cell in minutes.texts if cell)
    return days, Cells(minutes, times) if has_times else None


def may_be_day_numbers(name: str, cells: Cells) -> bool:
    """A spreadsheet counts days from 1900, and shows the count once a date loses its format."""
    is_when = re.search(r"\b(date|day|since|until|due)\b|ed( on| at)?$", words_of_name(name))
    are_days = all(re.fullmatch(r"[34]\d{4}(\.\d+)?", cell) for cell in sample_of(cells.column))
    return bool(is_when) and cells.kind == "number" and not cells.unit and are_days


class Figures:
    """The columns of one table settle each other's doubts about decimal marks and dates."""

    def __init__(self, table: Table, columns: list[Column], choices: Choices) -> None:
        samples = [*map(sample_of, columns)]
        marks = {*filter(None, map(_usual_mark, samples))}
        self._mark = _MARKS[choices.decimal] or _sole(marks)
        self._is_english = table.separator not in (";", "\t")
        self._told_order = choices.dates
        self._order = _sole({*filter(None, map(date_order, samples))})

    def guess(self, name: str, text: Cells) -> Cells | None:
        """Up to a fifth of the rows may hold other text, besides words such as "free"."""
        sample = [cell for cell in sample_of(text.column) if not _stands_in(cell)]
        has_zeros = any(re.fullmatch(r"0\d+", c) for c in text.column.texts if c[:1] == "0")
        kinds: list[Kind] = ["time", "date"] if has_zeros else ["number", "time", "date"]
        for kind in kinds:
            read, _ = self._reader(kind, name, sample, "")
            if 2 * sum(_fits(read, cell) for cell in sample) <= len(sample):
                continue
            found = self.read(kind, name, text)
            excused = rows_with(found.column, _stands_in) if found.strays else 0
            is_mostly = 5 * (found.strays - excused) <= found.filled >= 2 * found.strays
            if is_mostly and not _loses_digits(found):
                return found
        return None

    def read(self, kind: Kind, name: str, text: Cells, unit: str = "") -> Cells:
        """A cell that is not of the kind stays as it is. One with two readings is `Ambiguous`."""
        read, unit = self._reader(kind, name, text.column.texts, unit)
        strays: set[str] = set()

        def respelt(cell: str) -> str:
            new = read(cell) if cell else ""
            if new is not None or cell.lower() in _NO_FIGURE:
                return new or ""
            strays.add(cell)
            return cell

        column = text.column.map(respelt)
        written = text.written.without(_ERRORS)
        return Cells(column, written, kind, unit, stray_texts=frozenset(strays))

    def _reader(self, kind: Kind, name: str, texts: list[str], unit: str) -> tuple[Reader, str]:
        if kind == "time":
            return TimeCells(texts, name).read, ""
        if kind == "date":
            order = self._told_order or date_order(texts) or self._order
            return DateCells(texts, name, order=order).read, ""
        if self._is_english and self._mark != ",":
            texts = _without_slips(texts)
        numbers = NumberCells(texts, name, mark=self._mark, unit=unit, is_english=self._is_english)
        return numbers.read, numbers.unit


def _usual_mark(sample: list[str]) -> str | None:
    """The decimal mark that a third of a column's marked cells show. One may be a slip."""
    marked = [cell for cell in _without_slips(sample) if "," in cell or "." in cell]
    shown = [mark for cell in marked for mark in decimal_marks([cell])]
    return _sole({*shown}) if 3 * len(shown) >= len(marked) else None


def _without_slips(texts: list[str]) -> list[str]:
    """Among thousands such as 17,905, a 13,5000 or a padded 09,380 shows no decimal comma."""
    commas = [text for text in texts if "," in text]
    slips = {text for text in commas if not _THOUSANDS.search(text)}
    padded = {text for text in commas if re.fullmatch(r"0\d,\d{3}", text)}
    if not commas or 3 * len(slips) >= len(commas):
        return texts
    return [text for text in texts if text not in slips and text not in padded]


def _sole(options: set[str]) -> str | None:
    return min(options) if len(options) == 1 else None


def _stands_in(cell: str) -> bool:
    return cell.lower() in _NO_FIGURE or IN_PLACE_OF_FIGURES.fullmatch(cell) is not None


def _fits(read: Reader, cell: str) -> bool:
    try:
        return read(cell) is not None
    except Ambiguous:
        return True


def _loses_digits(cells: Cells) -> bool:
    """A world compares numbers to six places, and must not take two of them for one."""
    if cells.kind != "number" or not any(map(_FINE.search, cells.column.texts)):
        return False
    exact = {*filter(None, map(parse_number, cells.column.texts))}
    return len({round(float(number), 6) for number in exact}) < len({*map(float, exact)})
