"""A column that refers to another table brings that table's columns in."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parlour.arrays import Array
from parlour.english import singular, words_of_name
from parlour.tables.columns import Column
from parlour.tables.reader import MAX_COLUMNS
from parlour.tables.table import Table
from parlour.tables.words import MISSING, fold

from .private import is_about_people

MOSTLY = 0.9  # of a column's values must be found, unless a foreign key vouches for it
_IDS = {"id", "code", "key", "no", "number", "ref"}
_LOOKUP = {*_IDS, "name", "title", "label", "description"}


def joined(tables: dict[str, Table]) -> dict[str, Table]:
    """One step deep. A table that only names things for others is then no domain of its own."""
    wider: dict[str, Table] = {}
    used: set[str] = set()
    for name, table in tables.items():
        wider[name] = table
        for column, other, target in _references(table, tables):
            rows = _rows_of(table.columns[column], tables[other].columns[target])
            wider[name] = _brought_in(wider[name], column, tables[other], target, rows)
            used.add(other)
    lookups = {name for name in used if _is_lookup(wider[name])}
    return {name: table for name, table in wider.items() if name not in lookups}


def _references(table: Table, tables: dict[str, Table]) -> Iterator[tuple[str, str, str]]:
    """Each column that refers to a table, with that table and its column."""
    for column in table.columns:
        for name, other in tables.items():
            if other is table or is_about_people(other):
                continue
            if target := _declared(table, column, other) or _plain(table, column, other):
                yield column, name, target
                break


def _declared(table: Table, column: str, other: Table) -> str | None:
    reference = table.references.get(column)
    if not reference or fold(reference.table) != fold(other.name):
        return None
    targets = (name for name in other.columns if fold(name) == fold(reference.column))
    return next((name for name in targets if _is_unique(other.columns[name])), None)


def _plain(table: Table, column: str, other: Table) -> str | None:
    """Such as category_id, or category, beside a table of categories."""
    noun = _noun(other)
    words = words_of_name(column).split()
    if column in table.references or noun == _noun(table) or _without_id(words) != noun.split():
        return None
    values = {_value(text) for text in table.columns[column].texts if text.lower() not in MISSING}
    for name, target in other.columns.items():
        if _own_words(name, other) <= _LOOKUP and _is_unique(target):
            found = values.intersection(map(_value, target.texts))
            if values and len(found) >= MOSTLY * len(values):
                return name
    return None


def _noun(table: Table) -> str:
    return singular(words_of_name(table.name))


def _without_id(words: list[str]) -> list[str]:
    return words[:-1] if words[1:] and words[-1] in _IDS else words


def _own_words(column: str, table: Table) -> set[str]:
    return {*words_of_name(column).split()} - {*_noun(table).split()}


def _value(text: str) -> str:
    """A column with gaps is often exported as decimals: 3.0 refers to 3."""
    return fold(text).removesuffix(".0")


def _is_unique(column: Column) -> bool:
    return len(column.texts) == len(column)


def _is_lookup(table: Table) -> bool:
    filled = [name for name, column in table.columns.items() if any(column.texts)]
    return all(_own_words(name, table) <= _LOOKUP for name in filled)


def _rows_of(column: Column, target: Column) -> Array:
    """For each row, the row that it refers to, or -1."""
    places = {_value(text): row for row, text in enumerate(target) if text}
    return np.array([places.get(_value(text), -1) for text in column.texts])[column.codes]


def _brought_in(table: Table, column: str, other: Table, target: str, rows: Array) -> Table:
    prefix = " ".join(_without_id(words_of_name(column).split())) or column
    columns = dict(table.columns)
    for name, own in other.columns.items():
        words = words_of_name(name).split()
        is_id = name == target or name in other.references or words[-1:] == ["id"]
        new = name if words[: len(prefix.split())] == prefix.split() else f"{prefix} {name}"
        has_room = len(columns) < MAX_COLUMNS and fold(new) not in map(fold, columns)
        if has_room and not is_id and any(own.texts):
            texts = np.array([*own, ""], object)  # -1 is the last
            columns[new] = Column.of(texts[rows])
    brought = [name for name in columns if name not in table.columns]
    notes = [*table.notes]
    if brought:
        notes.append(f"{column!r} refers to {other.name}, and brings in {', '.join(brought)}")
    if _is_lookup(other):
        notes += [f"in {other.name}, {note}" for note in other.notes]
    return replace(table, columns=columns, notes=notes, joined=[*table.joined, *brought])
