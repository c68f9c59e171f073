"""The one way from a file to its rows: find the header, then take the records under it.

`table_in` reads a table that is new to us. `named_rows` reads columns whose names are known, as
those of a world's own files and of corpora are.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, dropwhile

import numpy as np

from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError

from .body import Body, without_notes
from .columns import Column, columns_of
from .formats.delimited import SEPARATORS, Lines, csv_rows, first_rows
from .grids import Grid, Row
from .header import Header, Names, NoHeader, header_of, header_with
from .table import Table
from .totals import totals_in
from .words import columns_of_figures, filled, fold

MAX_ROWS = 1_000_000
MAX_COLUMNS = 200
SAMPLE = 200  # rows by which the header is found


class NoTable(InputError):
    """A grid has no table in it. Among several sheets, such a one is passed over."""


def table_in(grid: Grid, header_line: int | None = None) -> Table:
    """The table below any title and above any notes. A `header_line` of 0 says it has no header."""
    sample = _sample_of(grid.rows)
    full = [row for row in sample if filled(row[1])]
    if len(full) < (1 if header_line == 0 else 2):
        raise NoTable(f"{grid.place}: a table needs a header and a row")
    header = header_of(grid, full, header_line)
    if filled(header.names) > MAX_COLUMNS:
        raise InputError(f"{grid.place}: more than {MAX_COLUMNS} columns")

    notes = [*grid.notes]
    rows = _below(header, chain(sample, grid.rows))
    if not grid.is_plain:
        figures = columns_of_figures(_first_block(header, sample), len(header.names))
        rows = without_notes(rows, header, figures, grid.place, notes)
    body = Body(rows, header, grid)
    columns, lines = collect(body, range(len(header.names)), MAX_ROWS, grid.place)
    if body.short and body.is_cut:
        raise InputError(f"{body.complaint(body.short)}; is it cut short?")

    table = Table(grid.name, grid.place, {}, lines, grid.separator, notes=notes)
    _name_columns(table, grid, header.names, columns)
    if not grid.is_plain and (totals := totals_in([*table.columns.values()], lines)):
        where = ", ".join(str(lines[row]) for row in totals[:5]) + ("..." if totals[5:] else "")
        notes.append(f"left out the totals in line{'s' if totals[1:] else ''} {where}")
        table = table.take(np.delete(np.arange(len(table)), totals))
    return table


def named_rows(lines: Lines, columns: Sequence[Names], place: str) -> tuple[Body, list[int]]:
    """The rows of a text under the header that has these columns, and the columns' places."""
    failures: list[NoHeader] = []
    for separator in SEPARATORS:
        try:
            header, places = header_with(columns, first_rows(lines(), separator), place)
        except NoHeader as failure:
            failures.append(failure)
            continue
        grid = Grid("", place, csv_rows(lines(), separator, place), separator)
        return Body(_below(header, grid.rows), header, grid), places
    raise min(failures, key=lambda failure: len(failure.missing))


def read_columns(entry: ArchiveEntry, *columns: Names) -> Iterator[Row]:
    """Just these cells of each row, as a stream."""
    body, places = named_rows(entry.lines, columns, entry.place)
    for line, cells in body:
        yield line, [cells[place] for place in places]


def collect(
    rows: Iterable[Row], places: Sequence[int], most_rows: int, place: str
) -> tuple[list[Column], Sequence[int]]:
    """The columns at these places, and the line of each row."""
    lines = array("i")

    def records() -> Iterator[list[str]]:
        for line, cells in rows:
            if len(lines) == most_rows:
                raise InputError(f"{place}: more than {most_rows:,} rows")
            lines.append(line)
            yield cells

    columns = columns_of(records(), places)
    if not lines:
        raise NoTable(f"{place}: the table has no rows")
    return columns, lines


def _sample_of(rows: Iterator[Row]) -> list[Row]:
    sample: list[Row] = []
    full = 0
    for row in rows:
        sample.append(row)
        full += bool(filled(row[1]))
        if full == SAMPLE:
            break
    return sample


def _below(header: Header, rows: Iterable[Row]) -> Iterator[Row]:
    return dropwhile(lambda row: row[0] <= header.line, rows)


def _first_block(header: Header, sample: list[Row]) -> list[list[str]]:
    """The first records, up to a gap, beyond which another table may lie."""
    block: list[list[str]] = []
    for _, cells in _below(header, sample):
        if filled(cells):
            block.append(cells)
        elif block:
            break
    return block


def _name_columns(table: Table, grid: Grid, headers: list[str], columns: list[Column]) -> None:
    """A name has no commas, and is no other column's in any case. Unnamed, empty columns go."""
    taken: set[str] = set()
    for place, (header, column) in enumerate(zip(headers, columns, strict=True)):
        if not header and not any(column.texts):
            continue
        stem = " ".join(header.replace(",", " ").split()) or f"column {place + 1}"
        names = chain([stem], (f"{stem} {number}" for number in count(2)))
        name = next(name for name in names if fold(name) not in taken)
        taken.add(fold(name))
        table.columns[name] = column
        if header and name == stem and name != header:
            table.headers[name] = header
        if place in grid.hidden_columns:
            table.hidden.append(name)
        if header in grid.references:
            table.references[name] = grid.references[header]
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(f"{grid.place}: more than {MAX_COLUMNS} columns")
