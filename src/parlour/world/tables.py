"""A world's tables: CSV files that people may have edited and saved in any way."""

import csv
import hashlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from parlour.errors import InputError
from parlour.files import encoding_of, from_spreadsheet_text, lines_in, read_bytes, spreadsheet_text
from parlour.tables.columns import Column, columns_of
from parlour.tables.sheets import NoHeader, find_header, rows_below
from parlour.tables.table import TOTALS, Table

from .spec import MAX_ROWS

_last_read: dict[object, Table] = {}  # a training opens one table several times, in two folders


def read_table(path: Path, names: list[str], escaped: bool, most_rows: int | None) -> Table:
    """In an `escaped` file, an apostrophe guards each cell that would pass for a formula."""
    data = read_bytes(path)
    if (key := (hashlib.sha256(data).digest(), *names, escaped)) not in _last_read:
        _last_read.clear()
        _last_read[key] = _parse(data, path, names, escaped)
    table = replace(_last_read[key], place=str(path))
    if not most_rows or len(table) <= most_rows:
        return table
    kept = np.sort(np.random.default_rng(0).choice(len(table), most_rows, replace=False))
    columns = {name: column.take(kept) for name, column in table.columns.items()}
    lines = np.take(table.lines, kept).tolist()
    return replace(table, columns=columns, lines=lines, left_out=len(table) - most_rows)


def _parse(data: bytes, path: Path, names: list[str], escaped: bool) -> Table:
    text, lines = partial(lines_in, data, encoding_of(data, path)), array("i")
    try:
        header = find_header(text, [[name] for name in names], path)
    except NoHeader as absent:
        cause = f"no column for the slot {absent.name!r} that world.toml declares"
        raise InputError(f"{path}: {cause}") from None

    def records() -> Iterator[list[str]]:
        width = len(header.cells)
        for line, cells in rows_below(header, text(), path):
            if len(cells) < width and any(header.cells[len(cells) :]):
                raise InputError(
                    f"{path}, line {line}: {len(cells)} cells under a header of {width}"
                )
            if len(lines) == MAX_ROWS:
                raise InputError(f"{path}: more than {MAX_ROWS:,} rows")
            lines.append(line)
            yield cells

    columns = columns_of(records(), header.places)
    if not lines:
        raise InputError(f"{path}: the table has no rows")
    last = [column[-1].casefold().rstrip(":") for column in columns]
    if "" in last and TOTALS.intersection(last) and not escaped:
        raise InputError(f"{path}, line {lines[-1]}: this looks like a row of totals; remove it")
    if escaped:
        columns = [column.map(from_spreadsheet_text) for column in columns]
    return Table(path.stem, str(path), dict(zip(names, columns, strict=True)), lines)


def write_table(path: Path, names: list[str], rows: Iterable[Mapping[str, object]]) -> None:
    _write(path, names, ([row.get(name) for name in names] for row in rows))


def write_escaped(path: Path, columns: dict[str, Column]) -> None:
    cells = (column.map(spreadsheet_text) for column in columns.values())
    _write(path, map(spreadsheet_text, columns), zip(*cells, strict=True))


def _write(path: Path, names: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        writer.writerows(rows)
