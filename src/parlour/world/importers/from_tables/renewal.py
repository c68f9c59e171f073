"""Newer rows under an earlier world.toml, whose decisions stand."""

import shutil
from dataclasses import replace
from pathlib import Path

from parlour.errors import InputError
from parlour.runs.report import Section
from parlour.tables.columns import Column
from parlour.tables.table import Table
from parlour.tables.values import Ambiguous, measure_of
from parlour.tables.words import fold
from parlour.world.importers.choices import Choices
from parlour.world.spec import TIME_SUFFIX, Domain, Slot
from parlour.world.world import SPEC_FILE, read_spec

from .cells import Cells, as_flag
from .lists import as_list, as_list_of_numbers
from .measures import Figures
from .plan import as_names, complaint_about, texts_of, without_empty_rows, write_cells

_MADE_UP = ("row", "row of the table")  # the key that format 2 gave a table without one


def renew(tables: dict[str, Table], choices: Choices, old: Path, folder: Path) -> Section:
    """Domains that are not given keep their rows. Columns that the world lacks are left out."""
    spec = read_spec(old)
    if spec.format == 1:
        raise InputError(f"{old} was not made from tables; replace its CSV files in a copy of it")
    for file in [SPEC_FILE, *spec.files]:
        shutil.copyfile(old / file, folder / file)
    domains = {name: domain for name, domain in spec.domains.items() if domain.table}
    rows = []
    for name, table in tables.items():
        if name not in domains:
            name = min(domains, key=lambda own: len(_lacks(domains[own], table)))
        domain = domains[name]
        if missing := _lacks(domain, table):
            raise InputError(f"{table.place}: it lacks the column {missing[0]!r} of the world")
        spellings = folder / domain.spellings if domain.spellings else None
        write_cells(folder / domain.table, spellings, _columns(table, domain, choices))
        rows.append((name, f"{len(table):,} rows of {table.place}"))
    return Section(f"As in {old}", (), rows)


def _lacks(domain: Domain, table: Table) -> list[str]:
    present = {*map(fold, table.columns), *_MADE_UP}
    present |= {name + TIME_SUFFIX for name in present}
    return [name for name in domain.columns if fold(name) not in present]


def _columns(table: Table, domain: Domain, choices: Choices) -> dict[str, Cells]:
    slots = {fold(name): name for name in domain.columns}
    known = {slots[fold(n)]: column for n, column in table.columns.items() if fold(n) in slots}
    table = without_empty_rows(replace(table, columns=known))
    verbatim = [name for name in known if domain.slots[name].verbatim]
    texts = dict(texts_of(table, verbatim))
    measured = [
        own.column for n, own in texts.items() if n in known and domain.slots[n].kind != "text"
    ]
    figures = Figures(table, measured, choices)
    empty = Column.of([""] * len(table))

    columns: dict[str, Cells] = {}
    for name in domain.columns:
        slot = domain.slots[name]
        text = texts.get(name, Cells(empty, empty))
        if name == domain.key:
            columns[name] = as_names(table.columns.get(name, empty), domain.words, slot.verbatim)
        elif slot.kind != "text":
            columns[name] = _figures(table, name, text, slot, figures)
        elif slot.separator:
            numbers = as_list_of_numbers(name, text) if slot.separator == "," else None
            columns[name] = numbers or as_list(name, text, slot.separator) or text
        elif slot.flag or {*slot.aliases.values()} & {"yes", "no"}:
            columns[name] = as_flag(name, text, must=True) or text
        else:
            columns[name] = text
    return columns


def _figures(table: Table, name: str, text: Cells, slot: Slot, figures: Figures) -> Cells:
    """In the slot's own unit. What cannot be converted to it, as another currency, is refused."""
    has_unit_in_header = measure_of("", name).unit not in ("", "money")
    unit = slot.unit or ("{}" if has_unit_in_header else "")
    try:
        cells = figures.read(slot.kind, name, text, unit)
    except Ambiguous as doubt:
        raise complaint_about(doubt, table, name, text) from None
    if cells.strays and (not slot.strays or 2 * cells.strays > cells.filled):
        row = next(row for row, cell in enumerate(cells.column) if cell in cells.stray_texts)
        wanted = f"an amount such as {unit.replace('{}', '12')}" if unit else f"a {slot.kind}"
        cause = f"{cells.column[row]!r} is not {wanted}, which the world has there"
        raise table.complain(row, name, cause)
    return replace(cells, unit=slot.unit)
