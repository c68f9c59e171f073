"""Find a row again by its cells, in a table whose rows may have changed."""

from collections.abc import Collection, Mapping

import numpy as np

from parlour.arrays import Array

from .world import World

_ROW_NUMBERS = ("row", "row of the table")  # the key of a stored world whose rows had no names


def find_row(
    world: World, domain: str, cells: Mapping[str, str], may_differ: Collection[str] = ()
) -> int | None:
    """The row with all these cells or else, if just one differs only where it may, that one."""
    exact = rows_with(world, domain, cells)
    if len(exact):
        return int(exact[0])
    fixed = {slot: cell for slot, cell in cells.items() if slot not in may_differ}
    alike = rows_with(world, domain, fixed)
    return int(alike[0]) if len(alike) == 1 and has_names(world, domain) else None


def rows_with(world: World, domain: str, cells: Mapping[str, str]) -> Array:
    """The rows that have these cells, in the columns that the table still has."""
    table = world.tables[world.schema.domain_names.index(domain)]
    agrees = np.ones(len(table), bool)
    for slot, cell in cells.items():
        if slot in table.columns and slot not in _ROW_NUMBERS:
            column = table.columns[slot]
            agrees &= column.codes == (column.texts.index(cell) if cell in column.texts else -1)
    return np.flatnonzero(agrees)


def has_names(world: World, domain: str) -> bool:
    return world.spec.domains[domain].key not in ("", *_ROW_NUMBERS)
