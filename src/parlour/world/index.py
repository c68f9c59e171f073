"""Turn tables into the sorted columns and stored prefixes that `sim.database` searches."""

from itertools import chain, count

import numpy as np

from parlour.arrays import Array
from parlour.sim.kernel.acts import DAY, UNKNOWN
from parlour.sim.kernel.layout import LEVEL
from parlour.tables.columns import Column
from parlour.tables.table import Table

from .lexicon import Lexicon
from .schema import Field, Schema

PREFIX_WORDS = 1 << 20  # 8 MB of stored prefixes per searched column


class CodedColumn:
    """A column's distinct values, each as the table first spells it."""

    def __init__(self, texts: list[str], codes: Array) -> None:
        self.values, first = np.unique(codes, return_index=True)
        self.texts = np.array(texts, object)[first]

    def spelling(self, value: int) -> str | None:
        """None if no cell has this value."""
        place = self.values.searchsorted(value)
        return self.texts[place] if self.values[place % len(self.values)] == value else None


class Index:
    """All columns, end to end. Building it also notes in `slots` where each column lies."""

    def __init__(
        self, schema: Schema, tables: dict[int, Table], lexicon: Lexicon, slots: Array
    ) -> None:
        self.lexicon = lexicon
        self.slots = slots
        self.columns: dict[int, CodedColumn] = {}  # by slot, and by the record of a list's items
        self._parts = [[np.zeros(0, kind)] for kind in (np.int64, np.int32, LEVEL, np.uint64)]
        self._members = count(len(schema.fields))  # the records for the items of lists
        for domain, table in tables.items():
            about = schema.domains[domain]
            fields = {name: schema.fields[schema.slots[domain][name]] for name in about.columns}
            self._add_table(table, fields, about.key)
        self.cells, self.order, self.levels, self.bits = (
            np.concatenate(parts, dtype=parts[0].dtype) for parts in self._parts
        )
        del self._parts

    def _add_table(self, table: Table, fields: dict[str, Field], key: str) -> None:
        columns = {name: self._encode(table, field) for name, field in fields.items()}
        if key and (columns[key] == UNKNOWN).any():
            row = int(np.argmax(columns[key] == UNKNOWN))
            raise table.complain(row, key, "the key names the row, so it cannot be empty")
        for name, field in fields.items():
            column = columns[name]
            if field.spec.after:
                is_next_day = (column != UNKNOWN) & (column < columns[field.spec.after])
                column = np.where(is_next_day, column + DAY, column)
                self.columns[field.number] = CodedColumn([*table.columns[name]], column)
            searched = bool(field.spec.search) or name == key
            order = np.argsort(column, kind="stable").astype(np.int32)
            self._add(field.number, column, order, *_levels(column[order], order, searched))
            if field.spec.separator:
                record = next(self._members)
                self.slots["members"][field.number] = record
                self._add_items(record, field, table.columns[name])

    def _encode(self, table: Table, field: Field) -> Array:
        column = table.columns[field.name]
        codes: list[int] = []
        try:
            for text in column.texts:
                codes.append(self.lexicon.encode_strictly(field.spec, text))
        except ValueError as error:
            row = int(np.argmax(column.codes == len(codes)))
            raise table.complain(row, field.name, error) from None
        self.columns[field.number] = CodedColumn(column.texts, np.array(codes, np.int64))
        return np.array(codes, np.int64)[column.codes]

    def _add(self, slot: int, cells: Array, order: Array, levels: Array, bits: Array) -> None:
        cells_before, _, levels_before, bits_before = (sum(map(len, p)) for p in self._parts)
        record = self.slots[slot]
        record["first_cell"] = cells_before
        record["first_level"] = levels_before
        record["end_level"] = levels_before + len(levels) - 1
        levels["cut"] += bits_before
        for parts, part in zip(self._parts, (cells, order, levels, bits), strict=True):
            parts.append(part)

    def _add_items(self, record: int, field: Field, column: Column) -> None:
        """Its order lists a row once for each of its items; its cells hold one item of each row."""
        spelt = [[i.strip() for i in text.split(field.spec.separator)] for text in column.texts]
        code_of = {i: self.lexicon.encode(field.spec, i) for i in dict.fromkeys(chain(*spelt))}
        self.columns[record] = CodedColumn([*code_of], np.array([*code_of.values()], np.int64))
        lists = [{code_of[item] for item in own} - {UNKNOWN} or {UNKNOWN} for own in spelt]
        items = np.fromiter(chain.from_iterable(map(sorted, lists)), np.int64)
        sizes = np.array([*map(len, lists)])
        starts = (sizes.cumsum() - sizes)[column.codes]
        sizes = sizes[column.codes]
        rows = np.repeat(np.arange(len(column), dtype=np.int32), sizes)
        values = items[np.arange(len(rows)) + (starts - sizes.cumsum() + sizes)[rows]]
        cells = np.zeros(len(rows), np.int64)
        cells[: len(column)] = items[starts + np.arange(len(column)) % sizes]
        order = values.argsort(kind="stable")
        self._add(record, cells, rows[order], _levels_of(values[order]), np.zeros(0, np.uint64))


def words_for(rows: int) -> int:
    """How many 64-bit words hold a set of so many rows."""
    return (rows + 63) // 64


def every_row(sizes: list[int]) -> Array:
    """[table, word]: for tables of these sizes, the set of all rows."""
    bits = np.arange(64 * max(1, words_for(max(sizes)))) < np.array(sizes)[:, None]
    return np.packbits(bits, axis=1, bitorder="little").view(np.uint64)


def _levels_of(ordered: Array) -> Array:
    """The distinct values, closed by a sentinel."""
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    levels = np.zeros(len(starts) + 1, LEVEL)
    levels["value"] = np.append(ordered[starts], np.iinfo(np.int64).max)
    levels["start"] = np.append(starts, len(ordered))
    return levels


def _levels(ordered: Array, order: Array, searched: bool) -> tuple[Array, Array]:
    """A column's levels, and the prefixes stored for them."""
    rows = len(order)
    words = words_for(rows)
    levels = _levels_of(ordered)
    starts = levels["start"]
    most = min(1024, max(16, PREFIX_WORDS // words))
    if not searched:
        cuts = starts[:1]
    elif len(starts) <= most:
        cuts = starts
    else:
        cuts = np.unique(starts[np.searchsorted(starts, np.linspace(0, rows, most))])
    nearest = np.searchsorted(cuts, starts, side="right") - 1
    levels["cut"] = nearest * words
    levels["cut_start"] = cuts[nearest]

    rank = np.full(64 * words, rows, np.int32)
    rank[order] = np.arange(rows)
    prefixes = [np.packbits(rank < cut, bitorder="little").view(np.uint64) for cut in cuts]
    return levels, np.concatenate(prefixes)
