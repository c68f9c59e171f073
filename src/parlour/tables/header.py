"""Which of a grid's first rows names the columns."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from parlour.errors import InputError
from parlour.files import from_spreadsheet_text

from .grids import Grid, Row
from .words import MISSING, cell_at, columns_of_figures, filled, fold, is_figure, is_word, span

HEADER_WITHIN = 20  # rows
Names = Sequence[str]  # that one column may go by
_USUAL_NAMES = re.compile(
    r"(?:.*[ _])?(?:name|title|id|type|category|price|date|year|rank|team|country|total)",
    re.IGNORECASE,
)


class Header(NamedTuple):
    """The names of the columns, and the last line that they take."""

    names: list[str]
    line: int


class NoHeader(InputError):
    """No row has all the names that were asked for."""

    def __init__(self, place: object, missing: Sequence[Names]) -> None:
        super().__init__(f"{place}: no header row names the column {missing[0][0]}")
        self.missing = missing


def header_with(columns: Sequence[Names], rows: list[Row], place: str) -> tuple[Header, list[int]]:
    """The first row that has one of each column's names, and where in it they are."""
    missing = columns
    for line, cells in rows[:HEADER_WITHIN]:
        plain = [*map(_plain, cells)]
        found = [[name for name in names if _plain(name) in plain] for names in columns]
        if all(found):
            for name, *_ in found:
                if plain.count(_plain(name)) > 1:
                    raise InputError(f"{place}: two columns are called {name!r}")
            return Header(cells, line), [plain.index(_plain(own[0])) for own in found]
        absent = [names for names, own in zip(columns, found, strict=True) if not own]
        missing = min(missing, absent, key=len)
    raise NoHeader(place, missing)


def _plain(name: str) -> str:
    return fold(from_spreadsheet_text(name))


def header_of(grid: Grid, rows: list[Row], line: int | None) -> Header:
    """Of a table that is new to us, from its first filled rows. A `line` of 0 says it has none."""
    if grid.is_plain:
        return Header(rows[0][1], rows[0][0])
    if line == 0:
        return Header([""] * max(len(cells) for _, cells in rows), 0)
    lines = [number for number, _ in rows]
    if line and line not in lines:
        raise InputError(f"{grid.place}: --header {line} is not one of its first rows")
    place = lines.index(line) if line else _header_place(rows)
    names = [name.strip() for name in rows[place][1]]
    below = [cells for _, cells in rows[place + 1 :]]
    figures = columns_of_figures(below[1:] or below, len(names))
    if line is None and _are_values(names, below, figures):
        cause = f"{names[figures[0]]!r} looks like a value, not a column's name"
        cure = f"say --header {lines[place]} if this line has the names, or --header 0 if none has"
        raise InputError(f"{grid.place}, line {lines[place]}: {cause}; {cure}")
    if len(below) > 1 and _continues(names, below[0], figures):
        return Header(_joined(names, below[0], figures), lines[place + 1])
    return Header(names, lines[place])


def is_usual_name(cell: str) -> bool:
    """Whether a cell is one that heads a column far more often than it fills one."""
    return _USUAL_NAMES.fullmatch(cell.strip()) is not None


def _header_place(rows: list[Row]) -> int:
    """The first row that is as wide as the table, and mostly filled."""
    later = [cells for _, cells in rows[min(HEADER_WITHIN, len(rows) // 2) :]]
    width = median_low(map(span, later))
    least_span = width - 1 if width > 4 else width
    least_filled = max(min(2, width), 0.6 * median_low(map(filled, later)))
    for place, (_, cells) in enumerate(rows[:HEADER_WITHIN]):
        if filled(cells) >= least_filled and span(cells) >= least_span:
            return place
    return 0


def _are_values(names: list[str], below: list[list[str]], figures: list[int]) -> bool:
    """Figures may be names too: years or days above other numbers, or the rounds 1, 2, 3."""
    heads = [names[place] for place in figures]
    if not heads or not all(map(is_figure, heads)) or any(map(is_usual_name, names)):
        return False
    firsts = [cell_at(below[0], place) for place in figures]
    if all(head[-1].isalpha() for head in heads) and not any(c[-1:].isalpha() for c in firsts):
        return False  # such as days above counts
    if all(map(_is_year, heads)) and not any(map(_is_year, firsts)):
        return False
    numbers = [int(head) for head in heads if head.isdecimal() and len(head) < 5]
    return len(numbers) < 3 or any(after != before + 1 for before, after in pairwise(numbers))


def _is_year(cell: str) -> bool:
    return re.match(r"(1[5-9]|20)\d\d(?![\d.,])", cell) is not None


def _continues(names: list[str], row: list[str], figures: list[int]) -> bool:
    """Whether the row below a header has its units, or the parts of a name that spans columns."""
    cells = [cell_at(row, place) for place in range(len(names))]
    if cells == names:
        return False
    news = [place for place, cell in enumerate(cells) if cell and cell != names[place]]
    over_figures = [place for place in news if place in figures]
    over_figures = [place for place in over_figures if cells[place].lower() not in MISSING]
    if not over_figures or not all(is_word(cells[place]) for place in over_figures):
        return False
    is_spanned = any(place and names[place] in ("", names[place - 1]) for place in over_figures)
    are_bracketed = all(cells[place][0] in "([" for place in over_figures)
    has_no_other = all(place in figures or cells[place].lower() in MISSING for place in news)
    has_text = len(figures) < filled(names)
    return is_spanned or are_bracketed or (has_no_other and has_text)


def _joined(upper: list[str], lower: list[str], figures: list[int]) -> list[str]:
    """A name above stands over the empty cells to its right too.

    Over figures it says what they measure. Over several columns of text it only groups them.
    """
    overs = [name.rstrip("* ") for name in upper]
    for place in range(1, len(overs)):
        overs[place] = overs[place] or overs[place - 1]
    belows = [_lower_name(cell_at(lower, place)) for place in range(len(upper))]
    groups = {over for place, over in enumerate(overs) if place not in figures and belows[place]}
    groups = {over for over in groups if overs.count(over) > 1}
    names: list[str] = []
    for above, over, below in zip(upper, overs, belows, strict=True):
        if over in groups and below and belows.count(below) == 1:
            names.append(below)
        else:
            names.append(" ".join(dict.fromkeys([over, below])).strip() if above or below else "")
    return names


def _lower_name(cell: str) -> str:
    if cell.lower() in MISSING:
        return ""
    return cell if re.search(r"\w", cell) else f"({cell})"
