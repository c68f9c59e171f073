"""A table: named columns of text, and where each row came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from parlour.arrays import Array
from parlour.errors import InputError

from .columns import Column
from .grids import Reference


@dataclass
class Table:
    """Cells are as the file wrote them, but for the spaces around them."""

    name: str
    place: str
    columns: dict[str, Column]
    lines: Sequence[int]
    separator: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    """The file's own header for each column whose name had to differ from it."""
    hidden: list[str] = field(default_factory=list)
    """The columns that a spreadsheet hides."""
    joined: list[str] = field(default_factory=list)
    """The columns that were brought in from other tables."""
    references: dict[str, Reference] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What was left out or guessed."""
    left_out: int = 0
    """How many rows it lacks, if it is a sample."""

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Array) -> "Table":
        """The table of only these rows."""
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=np.take(self.lines, rows).tolist())

    def complain(self, row: int, column: str, cause: object) -> InputError:
        """The error for one cell."""
        return InputError(f"{self.place}, line {self.lines[row]}, column {column!r}: {cause}")
