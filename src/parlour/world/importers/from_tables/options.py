"""Which columns the owner's options name."""

from typing import Literal, get_args

from parlour.errors import InputError, unknown
from parlour.tables.table import Table
from parlour.tables.words import fold
from parlour.world.importers.choices import Choices

Option = Literal["key", "search", "skip", "keep", "as_text", "stock"]


class ColumnOptions:
    """Columns come and go while a table is planned, so names are checked only at the end."""

    def __init__(self, choices: Choices, tables: dict[str, Table]) -> None:
        self.choices = choices
        self._seen = {(name, column): None for name in tables for column in tables[name].columns}

    def has(self, option: Option, table: str, column: str) -> bool:
        """Whether the option names this column, alone or as TABLE.COLUMN."""
        self._seen[table, column] = None
        return any(_names(given, table, column) for given in getattr(self.choices, option))

    def require_all_found(self) -> None:
        """Refuse a name that is no column's."""
        for option in get_args(Option):
            for given in getattr(self.choices, option):
                if not any(_names(given, table, column) for table, column in self._seen):
                    complaint = unknown("column", given, (column for _, column in self._seen))
                    raise InputError(f"--{option.replace('_', '-')}: {complaint}")


def _names(given: str, table: str, column: str) -> bool:
    return fold(given.replace(",", " ")) in (fold(column), fold(f"{table}.{column}"))
