"""A table's stock column as figures, and names for its rows that outlast edits to the table."""

import json
from collections.abc import Mapping

import numpy as np

from parlour.arrays import Array
from parlour.tables.table import Table
from parlour.tables.values import parse_number
from parlour.world.spec import Domain, Stock

MAX_STOCK = 10**9


class Inventory:
    """What there is of each row before any booking. A cell with no figure in it counts as none."""

    def __init__(self, domain: Domain, stock: Stock, table: Table) -> None:
        self.stock = stock
        self._domain = domain
        self._table = table
        column = table.columns[stock.column]
        figures = [min(max(parse_number(text) or 0, 0), MAX_STOCK) for text in column.texts]
        self.capacities: Array = np.array([*map(int, figures)], np.int64)[column.codes]
        self._rows: dict[str, int | None] = {}
        self._codes: dict[str, dict[str, int]] = {}

    def item_of(self, row: int) -> str:
        """What a ledger calls the row: its marks, and its place among any twins."""
        marks = self.marks_of(row)
        place = int(np.searchsorted(self._rows_with(marks), row))
        return json.dumps([marks, place], ensure_ascii=False)

    def marks_of(self, row: int) -> dict[str, str]:
        """The row's name, and the cells that tell it from its namesakes."""
        slots = self._domain.slots
        columns = self._table.columns
        others = [name for name in columns if name != self.stock.column]
        others = [name for name in others if not slots[name].description]
        others.sort(key=lambda name: slots[name].kind == "number")  # prices move
        cells = {key: columns[key][row] for key in [self._domain.key] if key}
        alike = self._rows_with(cells)
        for name in others:
            fewer = alike[columns[name].codes[alike] == columns[name].codes[row]]
            if len(fewer) < len(alike):
                cells[name] = columns[name][row]
                alike = fewer
        return cells

    def row_of(self, item: str) -> int | None:
        """The row that an item names, if the table still has it."""
        if item not in self._rows:
            cells, place = json.loads(item)
            rows = self._rows_with(cells)
            self._rows[item] = int(rows[place]) if place < len(rows) else None
        return self._rows[item]

    def _rows_with(self, cells: Mapping[str, str]) -> Array:
        agrees = np.ones(len(self._table), bool)
        for name in cells.keys() & self._table.columns.keys():
            column = self._table.columns[name]
            if name not in self._codes:
                self._codes[name] = {text: code for code, text in enumerate(column.texts)}
            agrees &= column.codes == self._codes[name].get(cells[name], -1)
        return np.flatnonzero(agrees)
