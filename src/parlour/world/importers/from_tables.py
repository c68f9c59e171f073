"""A world from a user's own tables, one domain for each."""

import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from parlour.corpora.dialogues import read_corpus
from parlour.corpora.utterances import UTTERANCES, write_utterances
from parlour.errors import InputError, unknown
from parlour.runs.report import Section
from parlour.tables.columns import Column
from parlour.tables.grids import grids_in
from parlour.tables.table import NoTable, Table, table_in
from parlour.world.lexicon import fold
from parlour.world.spec import MAX_DOMAINS, Domain
from parlour.world.spellings import spellings_in, write_spellings
from parlour.world.tables import write_escaped
from parlour.world.world import SPEC_FILE, read_spec

from . import roles
from .cells import Cells, Interpreter, tidied
from .choices import Choices
from .description import Plan, described, world_toml


def import_tables(sources: list[Path], choices: Choices, folder: Path) -> list[Section]:
    tables, notes = _tables_in(sources, choices)
    if choices.like:
        return _renew(tables, choices, choices.like, folder)
    if choices.noun and len(choices.noun) != len(tables):
        raise InputError(f"--noun needs one word for each table: {', '.join(tables)}")
    columns = {name: dict(tidied(table)) for name, table in tables.items()}
    named = _Named(columns)
    picks = {o: named.all(o, getattr(choices, o)) for o in ("key", "search", "skip", "as_text")}
    plans = []
    for number, (name, table) in enumerate(tables.items()):
        own = {option: by_table.get(name, ()) for option, by_table in picks.items()}
        noun = choices.noun[number : number + 1]
        plans.append(_plan(name, table, columns.pop(name), replace(choices, **own, noun=noun)))  # type: ignore[arg-type]
        write_escaped(folder / f"{name}.csv", {n: c.column for n, c in plans[-1].columns.items()})
        spelt = [
            spelling
            for own, cells in plans[-1].columns.items()
            if own in table.columns and own != plans[-1].key and not cells.separator
            for spelling in spellings_in(own, cells.unit, cells.column, table.columns[own])
        ]
        write_spellings(folder / f"{name}.spellings.csv", spelt)
    if choices.utterances:
        learnt = [d for d in read_corpus(*choices.utterances).dialogues if d.split != "test"]
        if not write_utterances(folder / UTTERANCES, learnt):
            raise InputError(
                f"{choices.utterances[0]}: no labelled user turn in it, outside its test split"
            )
    about = ", ".join(source.resolve().name for source in sources)
    (folder / SPEC_FILE).write_text(world_toml(plans, about, choices), encoding="utf-8")
    return [*map(described, plans), *([Section("Passed over", (), notes)] if notes else [])]


def _tables_in(sources: list[Path], choices: Choices) -> tuple[dict[str, Table], list[list[str]]]:
    tables: dict[str, Table] = {}
    passed_over: list[NoTable] = []
    for grid in grids_in(sources):
        try:
            table = table_in(grid, choices.header)
        except NoTable as cause:
            passed_over.append(cause)
            continue
        name = re.sub(r"[\W_]+", "_", grid.name.lower()).strip("_")[:60] or "table"
        while name in (*tables, "general", "booking"):
            name += "_2"
        tables[name] = table
        if len(tables) > MAX_DOMAINS:
            raise InputError(f"{grid.place}: a world has at most {MAX_DOMAINS} tables")
    if not tables:
        nothing = f"{sources[0]}: no CSV, TSV, XLSX, JSON Lines or SQLite file, nor MultiWOZ"
        raise passed_over[0] if passed_over else InputError(nothing)
    return tables, [["no table", str(cause)] for cause in passed_over]


@dataclass(frozen=True)
class _Named:
    columns: dict[str, dict[str, Column]]

    def all(self, option: str, given: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """By table, the columns that an option names."""
        found: dict[str, tuple[str, ...]] = {}
        for text in given:
            if not (matches := [*self._matches(fold(text.replace(",", " ")))]):
                known = [name for own in self.columns.values() for name in own]
                raise InputError(f"--{option.replace('_', '-')}: {unknown('column', text, known)}")
            for table, name in matches:
                found[table] = (*found.get(table, ()), name)
        return found

    def _matches(self, text: str) -> Iterator[tuple[str, str]]:
        for table, own in self.columns.items():
            yield from ((table, n) for n in own if text in (fold(n), fold(f"{table}.{n}")))


def _plan(name: str, table: Table, tidy: dict[str, Column], choices: Choices) -> Plan:
    if len(choices.key) > 1 or set(choices.skip) & {*choices.key, *choices.search}:
        raise InputError(f"{table.place}: give one --key, and do not --skip a column that is used")
    interpreter, notes = Interpreter(table, tidy, choices), [*table.notes]
    columns = {
        own: Cells(column)
        if own in (*choices.as_text, *choices.key)
        else interpreter.cells(own, column)
        for own, column in tidy.items()
        if own not in choices.skip
    }
    key = choices.key[0] if choices.key else roles.key_of(columns, table.name)
    noun = choices.noun[0] if choices.noun else roles.noun_of(key, table.name)
    if not columns:
        raise InputError(f"{table.place}: --skip leaves no column")
    key = key or ""
    if key:
        columns[key] = Cells(_with_names(columns[key].column, noun))
    searched = [own for own in choices.search if own != key] or roles.searched_of(columns, key)
    return Plan(name, table.place, noun, columns, key, searched, notes)


def _with_names(column: Column, noun: str) -> Column:
    """A row that has no name is not lost, but goes by its number."""
    if "" not in column.texts:
        return column
    return Column.of(text or f"{noun} {number}" for number, text in enumerate(column, 1))


def _renew(tables: dict[str, Table], choices: Choices, old: Path, folder: Path) -> list[Section]:
    """Newer rows under an earlier world.toml. Domains that are not given keep their rows."""
    spec, rows = read_spec(old), []
    if spec.format == 1:
        raise InputError(f"{old} was not made from tables; replace its CSV files in a copy of it")
    for file in [SPEC_FILE, *spec.files]:
        shutil.copyfile(old / file, folder / file)
    for name, table in tables.items():
        tidy = {fold(own): column for own, column in tidied(table)}
        domains = {n: domain for n, domain in spec.domains.items() if domain.table}
        name = (
            name if name in domains else min(domains, key=lambda n: len(_lacks(domains[n], tidy)))
        )
        domain, interpreter, columns = domains[name], Interpreter(table, tidy, choices), {}
        if missing := _lacks(domain, tidy):
            raise InputError(f"{table.place}: it lacks the column {missing[0]!r} of {old}")
        for own in domain.columns:
            column = tidy.get(fold(own)) or Column.of([""] * len(table))
            cells = interpreter.cells(own, column, domain.slots[own])
            columns[own] = (
                _with_names(cells.column, domain.words) if own == domain.key else cells.column
            )
        write_escaped(folder / domain.table, columns)
        rows.append((name, f"{len(table):,} rows of {table.place}"))
    return [Section(f"As in {old}", (), rows)]


def _lacks(domain: Domain, columns: dict[str, Column]) -> list[str]:
    made_up = ("row", "row of the table")
    return [name for name in domain.columns if fold(name) not in (*columns, *made_up)]
