"""Named columns of a CSV file, as a spreadsheet saves it."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from parlour.archives.archive import Entry
from parlour.errors import InputError
from parlour.files import from_spreadsheet_text

from .grids import SEPARATORS, Row, csv_rows
from .table import HEADER_WITHIN

Names = Sequence[str]  # that one column may go by


class Header(NamedTuple):
    cells: list[str]
    places: list[int]  # of the columns that were asked for
    separator: str
    line: int


class NoHeader(InputError):
    def __init__(self, place: object, missing: Names) -> None:
        super().__init__(f"{place}: no header row names the column {missing[0]}")
        self.name = missing[0]


def find_header(
    lines: Callable[[], Iterable[str]], columns: Sequence[Names], place: object
) -> Header:
    """The first row that, under some separator, has one of each column's names."""
    missing = columns
    for separator in SEPARATORS:
        rows = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for row in islice(rows, HEADER_WITHIN):
                cells = [*map(_plain, row)]
                found = [[name for name in names if _plain(name) in cells] for names in columns]
                if all(found):
                    if twice := [own[0] for own in found if cells.count(_plain(own[0])) > 1]:
                        raise InputError(f"{place}: two columns are called {twice[0]!r}")
                    places = [cells.index(_plain(own[0])) for own in found]
                    return Header(cells, places, separator, rows.line_num)
                absent = [names for names, own in zip(columns, found, strict=True) if not own]
                missing = min(missing, absent, key=len)
    raise NoHeader(place, missing[0])


def rows_below(header: Header, lines: Iterable[str], place: object) -> Iterator[Row]:
    """Those that are not empty. None is wider than the header, though one may be narrower."""
    width = len(header.cells)
    for line, cells in csv_rows(lines, header.separator, place, header.line):
        if len(cells) > width and "".join(cells[width:]).strip():
            cure = f"quote text that has a {header.separator!r}"
            raise InputError(
                f"{place}, line {line}: {len(cells)} cells under a header of {width}; {cure}"
            )
        if "".join(cells).strip():
            yield line, cells


def read_columns(entry: Entry, *columns: Names) -> Iterator[Row]:
    header = find_header(entry.lines, columns, entry.place)
    for line, cells in rows_below(header, entry.lines(), entry.place):
        yield line, ["".join(cells[place : place + 1]) for place in header.places]


def _plain(name: str) -> str:
    return " ".join(from_spreadsheet_text(name).split()).casefold()
