"""A world's tables: CSV files that people may have edited and saved in any way."""

import csv
import hashlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from parlour.corpora.columns import Column, columns_of
from parlour.corpora.grids import SEPARATORS, NotRows, Row, csv_rows
from parlour.corpora.tables import HEADER_WITHIN, TOTALS, Table
from parlour.errors import InputError
from parlour.files import from_spreadsheet_text, read_bytes, spreadsheet_text

from ..recipe import MOST_ROWS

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
    rows, header = _below_header(data, path, names)
    lines = array("i")

    def records() -> Iterator[list[str]]:
        for line, cells in rows:
            if not "".join(cells).strip():
                continue
            if len(cells) != len(header):
                if "".join(cells[len(header) :]).strip() or any(header[len(cells) :]):
                    counts = f"{len(cells)} cells under a header of {len(header)}"
                    raise InputError(f"{path}, line {line}: {counts}")
                cells += [""] * len(header)
            if len(lines) == MOST_ROWS:
                raise InputError(f"{path}: more than {MOST_ROWS:,} rows")
            lines.append(line)
            yield cells

    columns = columns_of(records(), [header.index(_plain(name)) for name in names])
    if not lines:
        raise InputError(f"{path}: the table has no rows")
    last = [column[-1].casefold().rstrip(":") for column in columns]
    if "" in last and TOTALS.intersection(last) and not escaped:
        raise InputError(f"{path}, line {lines[-1]}: this looks like a row of totals; remove it")
    if escaped:
        columns = [column.map(from_spreadsheet_text) for column in columns]
    return Table(path.stem, str(path), dict(zip(names, columns, strict=True)), lines)


def _plain(name: str) -> str:
    return " ".join(from_spreadsheet_text(name).split()).casefold()


def _below_header(data: bytes, path: Path, names: list[str]) -> tuple[Iterator[Row], list[str]]:
    """The header is the first row that, under some separator, holds every slot's name."""
    missing = names
    for separator in SEPARATORS:
        rows = csv_rows(data, separator, path)
        with suppress(NotRows):
            for _, cells in islice(rows, HEADER_WITHIN):
                header = [_plain(cell) for cell in cells]
                if not (absent := [name for name in names if _plain(name) not in header]):
                    if twice := [name for name in names if header.count(_plain(name)) > 1]:
                        raise InputError(f"{path}: two columns are called {twice[0]!r}")
                    return rows, header
                missing = min(missing, absent, key=len)
    raise InputError(f"{path}: no column for the slot {missing[0]!r} that world.toml declares")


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
