"""A world's tables: CSV files that people may have edited and saved in any way."""

import csv
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from parlour.errors import InputError
from parlour.files import encoding_of, from_spreadsheet_text, lines_in, read_bytes, spreadsheet_text
from parlour.tables.columns import Column
from parlour.tables.header import NoHeader
from parlour.tables.reader import collect, named_rows
from parlour.tables.table import Table
from parlour.tables.totals import is_label_of_total

from .spec import MAX_ROWS

# A new world is opened as soon as it is written, and a training opens its world several times.
_last_table: dict[object, Table] = {}


def read_table(path: Path, names: list[str], escaped: bool, most_rows: int | None) -> Table:
    """In an `escaped` file, an apostrophe guards each cell that would pass for a formula."""
    data = read_bytes(path)
    key = _key(data, names, escaped)
    table = _last_table.get(key) or _parse(data, path, names, escaped)
    _remember(key, table)
    table = replace(table, place=str(path))
    if not most_rows or len(table) <= most_rows:
        return table
    kept = np.sort(np.random.default_rng(0).choice(len(table), most_rows, replace=False))
    return replace(table.take(kept), left_out=len(table) - most_rows)


def _key(data: bytes, names: list[str], escaped: bool) -> object:
    return hashlib.sha256(data).digest(), *names, escaped


def _remember(key: object, table: Table) -> None:
    _last_table.clear()
    _last_table[key] = table


def _parse(data: bytes, path: Path, names: list[str], escaped: bool) -> Table:
    text = partial(lines_in, data, encoding_of(data, path))
    try:
        body, places = named_rows(text, [[name] for name in names], str(path))
    except NoHeader as absent:
        cause = f"no column for the slot {absent.missing[0][0]!r} that world.toml declares"
        raise InputError(f"{path}: {cause}") from None
    columns, lines = collect(body, places, MAX_ROWS, str(path))
    if body.short:
        raise InputError(body.complaint(body.short))
    last = [column[-1] for column in columns]
    if escaped:
        columns = [column.map(from_spreadsheet_text) for column in columns]
    elif "" in last and any(is_label_of_total(c) and c.lower() != "average" for c in last):
        raise InputError(f"{path}, line {lines[-1]}: this looks like a row of totals; remove it")
    return Table(path.stem, str(path), dict(zip(names, columns, strict=True)), lines)


def write_table(path: Path, names: list[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write these columns of each row, as they are."""
    write_rows(path, names, ([row.get(name) for name in names] for row in rows))


def write_escaped(path: Path, columns: dict[str, Column]) -> None:
    """Write columns so that a spreadsheet runs none of their cells."""
    cells = (column.map(spreadsheet_text) for column in columns.values())
    write_rows(path, map(spreadsheet_text, columns), zip(*cells, strict=True))
    rows = len(next(iter(columns.values())))
    table = Table(path.stem, str(path), columns, range(2, 2 + rows))
    _remember(_key(path.read_bytes(), [*columns], escaped=True), table)


def write_rows(path: Path, names: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file in UTF-8."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        writer.writerows(rows)
