"""Turn tables into the sorted columns and stored prefixes that `sim.database` searches."""

from dataclasses import dataclass

import numpy as np

from parlour.compiled import Array

from ..sim.acts import DAY, UNKNOWN
from ..sim.layout import LEVEL
from .lexicon import Lexicon
from .schema import Field, Schema
from .tables import Table

PREFIX_WORDS = 1 << 20  # 8 MB of stored prefixes per searched column


@dataclass(frozen=True)
class Index:
    cells: Array
    order: Array
    levels: Array
    bits: Array


def words_for(rows: int) -> int:
    return (rows + 63) // 64


def build_index(schema: Schema, tables: dict[int, Table], lexicon: Lexicon, slots: Array) -> Index:
    """Also notes in `slots` where each column lies."""
    cells, order = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)]
    levels, bits = [np.zeros(0, LEVEL)], [np.zeros(0, np.uint64)]
    for domain, table in tables.items():
        about = schema.domains[domain]
        fields = [schema.fields[schema.slots[domain][name]] for name in about.columns]
        columns = {field.name: _encode(table, field, lexicon) for field in fields}
        if about.key and (columns[about.key] == UNKNOWN).any():
            row = int(np.argmax(columns[about.key] == UNKNOWN))
            raise table.complain(row, about.key, "the key names the row, so it cannot be empty")
        for field in fields:
            column = columns[field.name]
            if field.spec.after:
                next_day = (column != UNKNOWN) & (column < columns[field.spec.after])
                column = column + DAY * next_day
            slot = slots[field.number]
            slot["first_cell"], slot["first_level"] = sum(map(len, cells)), sum(map(len, levels))
            cells.append(column)
            order.append(np.argsort(column, kind="stable").astype(np.int32))
            searched = bool(field.spec.search) or field.name == about.key
            column_levels, prefixes = _levels(column, order[-1], searched)
            column_levels["cut"] += sum(map(len, bits))
            slot["end_level"] = slot["first_level"] + len(column_levels) - 1
            levels.append(column_levels)
            bits.append(prefixes)
    return Index(*(np.concatenate(p, dtype=p[0].dtype) for p in (cells, order, levels, bits)))


def _encode(table: Table, field: Field, lexicon: Lexicon) -> Array:
    texts = table.columns[field.name]
    codes = dict.fromkeys(texts, 0)
    for text in codes:
        try:
            codes[text] = lexicon.encode_strictly(field.spec, text)
        except ValueError as error:
            raise table.complain(texts.index(text), field.name, error) from None
    return np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts))


def _levels(column: Array, order: Array, searched: bool) -> tuple[Array, Array]:
    """A column's distinct values, closed by a sentinel, and the prefixes stored for them."""
    rows, words = len(column), words_for(len(column))
    values, starts = np.unique(column[order], return_index=True)
    levels = np.zeros(len(values) + 1, LEVEL)
    levels["value"] = np.append(values, np.iinfo(np.int64).max)
    levels["start"] = starts = np.append(starts, rows)

    most = min(1024, max(16, PREFIX_WORDS // words))
    if not searched:
        cuts = starts[:1]
    elif len(starts) <= most:
        cuts = starts
    else:
        cuts = np.unique(starts[np.searchsorted(starts, np.linspace(0, rows, most))])
    nearest = np.searchsorted(cuts, starts, side="right") - 1
    levels["cut"], levels["cut_start"] = nearest * words, cuts[nearest]

    rank = np.full(64 * words, rows, np.int32)
    rank[order] = np.arange(rows)
    prefixes = [np.packbits(rank < cut, bitorder="little").view(np.uint64) for cut in cuts]
    return levels, np.concatenate(prefixes)
