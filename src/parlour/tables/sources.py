"""Where rows come from: files, or a database by its URL. And whether they have changed since."""

import os
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from parlour.errors import InputError, unknown

from .formats import ENDINGS, grids_in
from .grids import Grid


@dataclass(frozen=True)
class DatabaseSource:
    """Some tables of a database, or one query. It prints without its password."""

    url: str = field(repr=False)
    tables: tuple[str, ...] = ()
    query: str = ""

    def __str__(self) -> str:
        return label(self.url)

    def grids(self) -> Iterator[Grid]:
        """One for each table, or for the query."""
        from .formats.sql import sql_grids  # SQLAlchemy is slow to import

        return sql_grids(self.url, self.tables, self.query)


RowSource = Path | DatabaseSource


def is_url(given: str) -> bool:
    """Whether a source is named by a URL, which may hold a password."""
    return "://" in given


def label(given: str) -> str:
    """What messages call a source: a path as it is, and a URL without its password."""
    if not is_url(given):
        return given
    from parlour.databases import parse_url, shown

    return shown(parse_url(given))


def row_sources(
    given: Sequence[str | os.PathLike[str]], tables: tuple[str, ...], query: str
) -> list[RowSource]:
    """What the owner named. `tables` and `query` say what to read from a database."""
    names = [os.fspath(own) for own in given]
    if query and not any(map(is_url, names)):
        raise InputError("--query needs a database's URL, such as sqlite:///shop.db")
    return [DatabaseSource(own, tables, query) if is_url(own) else Path(own) for own in names]


def grids_of(
    sources: Sequence[RowSource], tables: tuple[str, ...], encoding: str | None
) -> Iterator[Grid]:
    """Those of every source. With no database among them, `tables` picks among the files'."""
    files = [source for source in sources if isinstance(source, Path)]
    databases = [source for source in sources if isinstance(source, DatabaseSource)]
    for database in databases:
        yield from database.grids()
    wanted = () if databases else tables
    names = []
    for grid in grids_in(files, encoding):
        names.append(grid.name)
        if not wanted or grid.name in wanted:
            yield grid
    if missing := [name for name in wanted if name not in names]:
        raise InputError(f"--table: {unknown('table', missing[0], names)}")


def fingerprint(source: RowSource) -> Hashable:
    """Differs after any change. It takes a look at a file's size and time, or runs the query."""
    if isinstance(source, DatabaseSource):
        running = 0
        for grid in source.grids():
            for _, cells in grid.rows:
                running = hash((running, *cells))
        return running
    files = [source, source.with_name(f"{source.name}-wal")] if source.name else []
    if source.is_dir():
        files = sorted(own for own in source.rglob("*") if _holds_rows(own))
    return tuple(map(_stamp, files))


def _holds_rows(file: Path) -> bool:
    return any(suffix.lower().removesuffix("-wal") in ENDINGS for suffix in file.suffixes)


def _stamp(file: Path) -> Hashable:
    """SQLite keeps its latest rows in a log beside the file. An empty log counts as none."""
    try:
        status = file.stat()
    except OSError:
        return None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None
