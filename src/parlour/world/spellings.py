"""How the owner's table wrote the cells that a world keeps in another form.

A spelling is filed under the cell's value, so an edit to the world's table can never make a reply
state the old value. A row's number is added only where one value was written in several ways.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from parlour.archives.archive import one_file
from parlour.files import from_spreadsheet_text, spreadsheet_text
from parlour.tables.columns import Column
from parlour.tables.reader import read_columns

from .schema import Field
from .tables import write_rows

HEADER = ["column", "cell", "row", "written"]
Spelling = tuple[str, str, str, str]
Spellings = dict[tuple[str, str, str], str]
_NUMBER = re.compile(r"-?[\d.]+")


def with_unit(cell: str, unit: str) -> str:
    """The spelling of a cell that has no other. Stray text in a column of numbers has no unit."""
    return unit.replace("{}", cell) if unit and _NUMBER.fullmatch(cell) else cell


def spelling_of(spellings: Spellings, field: Field, cell: str, row: int) -> str:
    """The row's own spelling, or else the value's, or else the value with its unit."""
    for place in (str(row), ""):
        if (field.name, cell, place) in spellings:
            return spellings[field.name, cell, place]
    return with_unit(cell, field.spec.unit)


def spellings_in(name: str, unit: str, cells: Column, written: Column) -> Iterator[Spelling]:
    """Those of one column that its unit does not reproduce."""
    if cells is written and not unit:
        return
    usual = np.zeros(len(cells.texts), np.int32)
    usual[cells.codes[::-1]] = written.codes[::-1]  # each value's first spelling
    for cell, code in zip(cells.texts, usual.tolist(), strict=True):
        if written.texts[code] != with_unit(cell, unit):
            yield name, cell, "", written.texts[code]
    for row in np.flatnonzero(usual[cells.codes] != written.codes).tolist():
        yield name, cells[row], str(row), written[row]


def write_spellings(path: Path, spellings: Iterable[Spelling]) -> None:
    """As CSV, with an apostrophe before any text that would pass for a formula."""
    write_rows(path, HEADER, (map(spreadsheet_text, spelling) for spelling in spellings))


def read_spellings(path: Path) -> Spellings:
    """By column, cell and row."""
    spellings: Spellings = {}
    for _, cells in read_columns(one_file(path), *([name] for name in HEADER)):
        name, cell, row, written = map(from_spreadsheet_text, cells)
        spellings[name, cell, row] = written
    return spellings
