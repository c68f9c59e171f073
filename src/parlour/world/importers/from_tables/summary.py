"""A plan as `world new` shows it."""

from collections.abc import Iterator

from parlour.english import with_article
from parlour.runs.report import Section
from parlour.world.spellings import with_unit

from .cells import Cells
from .lists import is_description
from .plan import Plan
from .roles import trip_ends


def summary_of(plan: Plan) -> Section:
    """A line for each column."""
    roles = dict.fromkeys(plan.searched, "searched") | trip_ends(plan.columns)
    roles[plan.key] = "names a row"
    rows = [
        (name, roles.get(name, "asked for"), _kind(name, cells), "; ".join(_facts(cells)))
        for name, cells in plan.columns.items()
    ]
    count = len(next(iter(plan.columns.values())).column)
    title = f"{plan.place}: {count:,} rows, each {with_article(plan.nouns[0])}"
    return Section(title, ("column", "role", "kind", "cells"), rows)


def _kind(name: str, cells: Cells) -> str:
    if cells.is_flag:
        return "yes or no"
    if cells.separator:
        return "list"
    return "description" if is_description(name, cells) else cells.kind


def _facts(cells: Cells) -> Iterator[str]:
    if cells.values:
        example = with_unit(cells.values[0], cells.unit)
        yield f"{len(cells.values):,} distinct, such as {example[:30]}"
    if empty := len(cells.column) - cells.filled:
        yield f"{empty:,} empty"
    if cells.strays:
        yield f"{cells.strays:,} not a {cells.kind}, kept as text"
