"""A user's own tables go in; a world's folder comes out, with one domain for each table.

`private` and `joins` settle which columns a table has, `cells` what each holds, and `roles` and
`names` what each is for. That is a `Plan`, which `description` writes down.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from parlour.corpora.utterances import UTTERANCES, write_utterances
from parlour.errors import InputError
from parlour.runs.report import Section
from parlour.tables.reader import NoTable, table_in
from parlour.tables.sources import RowSource, grids_of
from parlour.tables.table import Table
from parlour.world.checks import RESERVED_DOMAINS
from parlour.world.importers.choices import Choices
from parlour.world.spec import MAX_DOMAINS
from parlour.world.world import SPEC_FILE

from .description import world_toml
from .joins import joined
from .options import ColumnOptions
from .plan import plan_of, write_cells
from .private import without_private
from .renewal import renew
from .summary import summary_of


class Imported(NamedTuple):
    """What was decided: in full, and just what was left out or guessed."""

    sections: list[Section]
    notes: list[str]


def import_tables(
    sources: Sequence[RowSource], choices: Choices, folder: Path, strict: bool
) -> Imported:
    """If `strict`, a column with two readings is refused. Otherwise it is kept as text."""
    tables, passed_over = _tables_in(sources, choices)
    if choices.like:
        renewed = renew(joined(tables), choices, choices.like, folder)
        notes = [f"{table.place}: {note}" for table in tables.values() for note in table.notes]
        return Imported([renewed, *_notes_section(notes)], notes)

    options = ColumnOptions(choices, tables)
    public = joined({name: without_private(name, own, options) for name, own in tables.items()})
    nouns = _nouns(choices, [*tables], [*public])
    plans = [
        plan_of(name, table, nouns.get(name), options, strict) for name, table in public.items()
    ]
    options.require_all_found()
    for plan in plans:
        write_cells(folder / plan.table_file, folder / plan.spellings_file, plan.columns)
    if choices.utterances:
        _keep_utterances(choices.utterances, folder)
    about = ", ".join(
        own.resolve().name if isinstance(own, Path) else "a database" for own in sources
    )
    (folder / SPEC_FILE).write_text(world_toml(plans, about, choices), encoding="utf-8")

    notes = [f"{plan.place}: {note}" for plan in plans for note in plan.notes] + passed_over
    return Imported([*map(summary_of, plans), *_notes_section(notes)], notes)


def _notes_section(notes: list[str]) -> list[Section]:
    return [Section("Please check", (), [("-", note) for note in notes])] if notes else []


def _tables_in(
    sources: Sequence[RowSource], choices: Choices
) -> tuple[dict[str, Table], list[str]]:
    """The tables by the names of their domains, and a note on each sheet that holds none."""
    found: list[Table] = []
    failures: list[NoTable] = []
    for grid in grids_of(sources, choices.table, choices.encoding):
        try:
            found.append(table_in(grid, choices.header))
        except NoTable as failure:
            failures.append(failure)
        if len(found) > MAX_DOMAINS:
            raise InputError(f"{grid.place}: a world has at most {MAX_DOMAINS} tables")
    if not found:
        formats = "CSV, TSV, XLSX, Parquet, JSON Lines or SQLite file"
        nothing = f"{sources[0]}: no {formats}, nor MultiWOZ; a .json file must be named itself"
        raise failures[0] if failures else InputError(nothing)

    notes = [f"passed over {failure}" for failure in failures]
    tables: dict[str, Table] = {}
    has_wider = any(len(table.columns) > 1 for table in found)
    for table in found:
        if has_wider and len(table.columns) == 1 and Path(table.place) not in sources:
            notes.append(f"passed over {table.place}: it has only one column")
            continue
        name = re.sub(r"[\W_]+", "_", table.name.lower()).strip("_")[:60] or "table"
        while name in tables or name in RESERVED_DOMAINS:
            name += "_2"
        tables[name] = table
    return tables, notes


def _nouns(choices: Choices, given: list[str], kept: list[str]) -> dict[str, str]:
    """A table that only became columns of another may have a noun or not."""
    for names in (kept, given):
        if len(choices.noun) in (0, len(names)):
            return dict(zip(names, choices.noun, strict=False))
    raise InputError(f"--noun needs one word for each table: {', '.join(kept)}")


def _keep_utterances(corpus: tuple[Path, ...], folder: Path) -> None:
    from parlour.corpora.dialogues.reader import read_corpus

    dialogues = [own for own in read_corpus(*corpus).dialogues if own.split != "test"]
    if not write_utterances(folder / UTTERANCES, dialogues):
        raise InputError(f"{corpus[0]}: no labelled user turn in it, outside its test split")
