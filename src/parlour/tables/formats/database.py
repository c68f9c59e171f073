"""SQLite: its tables and their foreign keys, but not its views, which are programs."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError
from parlour.tables.grids import Grid, Reference, Row, as_text

# A virtual table has no root page, and keeps its data in tables that are named after it.
_TABLES = """
SELECT name FROM sqlite_master AS own
WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*' AND NOT EXISTS (
    SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage = 0 AND own.name GLOB name || '_*'
)
ORDER BY name
"""
_FOREIGN_KEYS = """
SELECT id, "from", "table", coalesce("to", (SELECT name FROM pragma_table_info("table") WHERE pk))
FROM pragma_foreign_key_list(?)
"""


def database_grids(entry: ArchiveEntry) -> Iterator[Grid]:
    """The file is opened only for reading."""
    with _connection(entry) as database:
        names = [str(name) for (name,) in database.execute(_TABLES)]
        references = {name: _references(database, name) for name in names}
    for name in names:
        place = f"{entry.place}, table {name}"
        yield Grid(name, place, _rows(entry, name), is_plain=True, references=references[name])


def _references(database: sqlite3.Connection, name: str) -> dict[str, Reference]:
    """Those of a single column."""
    keys = database.execute(_FOREIGN_KEYS, [name]).fetchall()
    widths = Counter(key for key, *_ in keys)
    return {own: Reference(table, to) for key, own, table, to in keys if to and widths[key] == 1}


def _rows(entry: ArchiveEntry, name: str) -> Iterator[Row]:
    quoted = name.replace('"', '""')
    with _connection(entry) as database:
        cursor = database.execute(f'SELECT * FROM "{quoted}"')
        yield 0, [column[0] for column in cursor.description]
        for number, row in enumerate(cursor, 1):
            yield number, [*map(as_text, row)]


@contextmanager
def _connection(entry: ArchiveEntry) -> Iterator[sqlite3.Connection]:
    path = Path(entry.place)
    is_bare = path.name.lower() == entry.name and path.is_file()
    address = path.resolve().as_uri() + "?mode=ro" if is_bare else ":memory:"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            if not is_bare:
                content = bytearray(entry.read())
                content[18:20] = b"\1\1"  # a copy in memory has no write-ahead log
                database.deserialize(content)
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except (sqlite3.Error, UnicodeError) as error:
        raise InputError(f"{entry.place}: not a SQLite database: {error}") from None
