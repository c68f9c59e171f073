"""Any database that SQLAlchemy reaches: the tables or views that the owner names, or a query."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, column, inspect, select, table, text
from sqlalchemy.exc import SQLAlchemyError

from parlour.databases import cause_of, open_engine, parse_url, shown
from parlour.errors import InputError, unknown
from parlour.tables.grids import Grid, Reference, Row, as_text

CONNECT_SECONDS = 10
_FIRST_TABLE = re.compile(r"""\bfrom\s+(?:[\w"`]+\.)?["`\[]?(\w+)""", re.IGNORECASE)


def sql_grids(address: str, names: tuple[str, ...], query: str) -> Iterator[Grid]:
    """A live database holds more than customers should see, so nothing is read unasked."""
    url = parse_url(address)
    if names and query:
        raise InputError("give --table or --query, not both")
    if query:
        named = _FIRST_TABLE.search(query)
        name = named[1] if named else "items"
        yield Grid(name, f"{shown(url)}, query", _rows(url, query), is_plain=True)
        return
    with _connection(url) as connection:
        if not names:
            known = ", ".join(_names(connection, None)[:20]) or "none"
            raise InputError(f"{shown(url)}: give --table NAME or --query SQL; its tables: {known}")
        grids = [_table_grid(url, connection, name) for name in names]
    yield from grids


def _names(connection: Connection, schema: str | None) -> list[str]:
    inspector = inspect(connection)
    return sorted(inspector.get_table_names(schema) + inspector.get_view_names(schema))


def _table_grid(url: URL, connection: Connection, path: str) -> Grid:
    """In the order of its primary key, which an update does not disturb."""
    prefix, _, name = path.rpartition(".")
    schema = prefix or None
    inspector = inspect(connection)
    if not inspector.has_table(name, schema):
        raise InputError(f"{shown(url)}: {unknown('table', name, _names(connection, schema))}")
    key = inspector.get_pk_constraint(name, schema)["constrained_columns"]
    query = select(text("*")).select_from(table(name, schema=schema)).order_by(*map(column, key))
    references = {
        own["constrained_columns"][0]: Reference(own["referred_table"], own["referred_columns"][0])
        for own in inspector.get_foreign_keys(name, schema)
        if len(own["referred_columns"]) == 1
    }
    rows = _rows(url, str(query.compile(connection)))
    return Grid(name, f"{shown(url)}, table {path}", rows, is_plain=True, references=references)


def _rows(url: URL, query: str) -> Iterator[Row]:
    with _connection(url) as connection:
        result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
        yield 0, list(result.keys())
        for number, row in enumerate(result, 1):
            yield number, [*map(as_text, row)]


@contextmanager
def _connection(url: URL) -> Iterator[Connection]:
    """It is read-only in SQLite and PostgreSQL, and elsewhere it is never committed."""
    is_sqlite = url.get_backend_name() == "sqlite"
    if is_sqlite and "uri" not in url.query and not Path(url.database or "").is_file():
        raise InputError(f"{shown(url)}: no such file")  # which connecting would make
    if url.get_backend_name().startswith("postgres") and "connect_timeout" not in url.query:
        engine = open_engine(
            url, poolclass=NullPool, connect_args={"connect_timeout": CONNECT_SECONDS}
        )
    else:
        engine = open_engine(url, poolclass=NullPool)
    try:
        with engine.connect().execution_options(postgresql_readonly=True) as connection:
            if is_sqlite:
                connection.exec_driver_sql("PRAGMA query_only = ON")
            yield connection
    except SQLAlchemyError as error:
        raise InputError(f"{shown(url)}: {cause_of(error, url)}") from None
