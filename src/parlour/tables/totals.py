"""Which rows only sum up the others. A firm called Total is a row, so a label is not enough."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from parlour.arrays import Array

from .columns import Column
from .words import is_figure, is_word

MAX_CANDIDATES = 20_000
_PLAINLY = r"sub[ -]?totals?|grand totals?|zwischensumme|sous-total"
_LABEL = re.compile(rf"(?:{_PLAINLY}|totals?|sum|average|totale|totaal|summe|gesamt|итого)[ :]*")
_HINT = re.compile("tota|sum|average|gesamt|итого")
_WITH_NAME = re.compile(rf"(?:{_PLAINLY}|totals?)\b.+|.+\b(?:{_PLAINLY}|totals?)[ :]*")


def is_label_of_total(cell: str) -> bool:
    """Whether it says "Total", or the like, and nothing more."""
    return _LABEL.fullmatch(cell.strip().lower()) is not None


def totals_in(columns: Sequence[Column], lines: Sequence[int]) -> list[int]:
    """The numbers of the rows that are totals or subtotals."""

    @cache
    def numbers(place: int) -> Array:
        column = columns[place]
        return np.array([*map(_rough_number, column.texts)])[column.codes]

    def adds_up(row: int, place: int, since: int) -> bool:
        """The sum of the rows since the last total, or of all that are no totals."""
        above = numbers(place)[:row]
        sums = [above[since:].sum(), above.sum() - above[totals].sum()]
        own = numbers(place)[row]
        return bool(own) and any(abs(own - total) < 0.011 for total in sums)

    totals: list[int] = []
    for row in _candidates(columns):
        cells = [column[row] for column in columns]
        figures = [place for place, cell in enumerate(cells) if is_figure(cell)]
        words = [cell.lower() for cell in cells if is_word(cell)]
        since = totals[-1] + 1 if totals else 0
        is_last = row == len(lines) - 1
        is_apart = row > 0 and (lines[row] > lines[row - 1] + 1 or since == row)
        if row == 0 or not figures or len(words) > 2:
            continue
        if any(re.match(_PLAINLY, word) for word in words):
            is_total = True
        elif not words:  # with no label at all, it must be the sum of several, beside a gap
            is_total = row > 2 and not cells[0] and all(adds_up(row, p, since) for p in figures)
        elif len(words) == 1 and is_label_of_total(words[0]):
            stands_out = is_apart or (is_last and ("" in cells or len(figures) > 2))
            is_total = stands_out or any(adds_up(row, place, since) for place in figures)
        else:
            is_labelled = any(_WITH_NAME.fullmatch(w) or is_label_of_total(w) for w in words)
            is_total = is_labelled and row > 1 and any(adds_up(row, p, since) for p in figures)
            is_total = is_total and (row - since > 1 or "" in cells)
        if is_total:
            totals.append(row)
    return totals


def _candidates(columns: Sequence[Column]) -> list[int]:
    """The rows with a label in one of the first columns, and the last row."""
    rows = {len(columns[0]) - 1}
    for column in columns[:3]:
        if not _HINT.search(" ".join(column.texts).lower()):
            continue
        codes = [
            code
            for code, text in enumerate(map(str.lower, column.texts))
            if "total" in text or (len(text) < 15 and _LABEL.fullmatch(text))
        ]
        if codes:
            rows.update(np.flatnonzero(np.isin(column.codes, codes))[:MAX_CANDIDATES].tolist())
    return sorted(rows)


def _rough_number(cell: str) -> float:
    """Good enough to check a sum: a last mark is decimal unless three digits follow it."""
    if not is_figure(cell):
        return 0.0
    decimals = re.search(r"[.,](\d{1,2}|\d{4,})\D*$", cell)
    digits = re.sub(r"[^0-9]", "", cell)[:18] or "0"
    number = int(digits) / 10.0 ** min(18, len(decimals[1]) if decimals else 0)
    return -number if cell[0] in "-(" else number
