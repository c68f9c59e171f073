"""All that is decided about one table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from parlour.errors import InputError
from parlour.tables.columns import Column
from parlour.tables.table import Table
from parlour.tables.values import Ambiguous
from parlour.tables.words import MISSING, fold
from parlour.world.spec import TIME_SUFFIX, Stock
from parlour.world.spellings import spellings_in, write_spellings
from parlour.world.tables import write_escaped

from . import roles
from .cells import Cells, as_flag, as_text, is_code, is_label, is_tally
from .details import details_of
from .lists import as_list, as_list_of_numbers
from .measures import Figures, may_be_day_numbers, split_moments
from .names import nouns_of
from .options import ColumnOptions
from .stock import account_of, stock_of


@dataclass(frozen=True)
class Plan:
    """A domain to be."""

    name: str
    place: str
    nouns: list[str]
    """What a row is called, the best word first."""
    columns: dict[str, Cells]
    headers: dict[str, str]
    key: str
    searched: list[str]
    notes: list[str]
    stock: Stock | None = None

    @property
    def table_file(self) -> str:
        return f"{self.name}.csv"

    @property
    def spellings_file(self) -> str:
        return f"{self.name}.spellings.csv"


def plan_of(
    name: str, table: Table, noun: str | None, options: ColumnOptions, strict: bool
) -> Plan:
    """Guess whatever the owner's options leave open."""
    table = without_empty_rows(table)
    keys = [own for own in table.columns if options.has("key", name, own)]
    if len(keys) > 1:
        raise InputError(f"{table.place}: give one --key for a table")
    verbatim = [own for own in table.columns if own in keys or options.has("as_text", name, own)]
    texts = {
        own: cells for own, cells in texts_of(table, verbatim) if not options.has("skip", name, own)
    }
    kept = {own: cells for own, cells in texts.items() if options.has("as_text", name, own)}
    notes = [*table.notes]
    counts = {own for own in texts if options.has("stock", name, own)}
    columns = _read(table, texts, {*kept, *keys}, counts, options, notes if not strict else None)

    own_columns = {own: cells for own, cells in columns.items() if own not in table.joined}
    key = keys[0] if keys else roles.key_of(own_columns, table.name)
    nouns = [noun] if noun else nouns_of(key, table.name, table.columns)
    if key:
        columns[key] = as_names(table.columns[key], nouns[0])
    notes += [
        f"{own!r} may hold a spreadsheet's numbers for dates; if so, save it as dates"
        for own, cells in columns.items()
        if may_be_day_numbers(own, cells)
    ]
    asked = [own for own in columns if options.has("search", name, own) and own != key]
    searched = asked or roles.searched_of(columns, key)
    stock = _stock(name, table, columns, options)
    notes += [account_of(stock)] if stock else []
    return Plan(name, table.place, nouns, columns, table.headers, key, searched, notes, stock)


def _stock(
    name: str, table: Table, columns: dict[str, Cells], options: ColumnOptions
) -> Stock | None:
    named = [own for own in columns if options.has("stock", name, own)]
    if len(named) > 1:
        raise InputError(f"{table.place}: give one --stock for a table")
    if named and columns[named[0]].kind != "number":
        raise InputError(f"{table.place}: --stock needs numbers, and {named[0]!r} holds none")
    return stock_of(named[0], details_of(options.choices, columns)) if named else None


def without_empty_rows(table: Table) -> Table:
    """A row with nothing but missing values could not be told from a gap in the world's file."""
    is_empty = np.ones(len(table), bool)
    for column in table.columns.values():
        missing = [text.lower() in MISSING and not text.istitle() for text in column.texts]
        is_empty &= np.array(missing)[column.codes]
        if not is_empty.any():
            return table
    if is_empty.all():
        raise InputError(f"{table.place}: the table has no rows")
    return table.take(np.flatnonzero(~is_empty))


def texts_of(table: Table, verbatim: list[str]) -> Iterator[tuple[str, Cells]]:
    """The columns as text, with missing values made empty and dates parted from their times."""
    taken = {*map(fold, table.columns)}
    for name, column in table.columns.items():
        if name in verbatim:
            yield name, Cells(column, column, is_verbatim=True)
            continue
        text = as_text(column)
        is_free = fold(name + TIME_SUFFIX) not in taken
        days, times = (is_free and split_moments(text)) or (text, None)
        yield name, days
        if times:
            yield name + TIME_SUFFIX, times


def _read(
    table: Table,
    texts: dict[str, Cells],
    settled: set[str],
    counts: set[str],
    options: ColumnOptions,
    doubts: list[str] | None,
) -> dict[str, Cells]:
    """Each column as the kind it seems to be. Given `doubts`, they are noted and not raised."""
    columns = dict(texts)
    rest: list[str] = []
    for name, text in texts.items():
        if name in settled:
            continue
        flag = as_flag(name, text)
        if name in counts:  # even if they are all 0 and 1
            rest.append(name)
        elif flag and not is_tally(name, texts):
            columns[name] = flag
        elif is_code(name, text):
            columns[name] = replace(text, is_label=True)
        elif numbers := as_list_of_numbers(name, text):
            columns[name] = numbers
        else:
            rest.append(name)

    figures = Figures(table, [texts[name].column for name in rest], options.choices)
    for name in rest:
        try:
            found = figures.guess(name, texts[name]) or as_list(name, texts[name]) or texts[name]
        except Ambiguous as doubt:
            if doubts is None:
                raise complaint_about(doubt, table, name, texts[name]) from None
            doubts.append(f"kept {name!r} as text, since {doubt.text!r} {doubt.cause}")
            continue
        columns[name] = replace(found, is_label=True) if is_label(name) else found
    return columns


def complaint_about(doubt: Ambiguous, table: Table, name: str, text: Cells) -> InputError:
    """The error for the first cell that has two readings."""
    row = next((row for row, cell in enumerate(text.column) if cell == doubt.text), 0)
    return table.complain(row, name, f"{doubt.text!r} {doubt.cause}")


def as_names(column: Column, noun: str, is_verbatim: bool = True) -> Cells:
    """A row may be called Unknown. One that has no name is not lost, but goes by its number."""
    names = column.without(MISSING, but=("Unknown", "Nan", "Null") if is_verbatim else ())
    if "" in names.texts:
        names = Column.of(name or f"{noun} {number}" for number, name in enumerate(names, 1))
    return Cells(names, names, is_verbatim=any(name.lower() in MISSING for name in names.texts))


def write_cells(table: Path, spellings: Path | None, columns: dict[str, Cells]) -> None:
    """Write a domain's rows, and how its owner spelt them."""
    write_escaped(table, {name: cells.column for name, cells in columns.items()})
    if spellings:
        found = (spellings_in(n, own.unit, own.column, own.written) for n, own in columns.items())
        write_spellings(spellings, chain.from_iterable(found))
