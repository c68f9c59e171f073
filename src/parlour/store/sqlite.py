"""A store in one SQLite file, which one server and any number of commands may share."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import cast

from sqlalchemy import URL, Connection, event

from parlour.databases import open_engine

from .database import Database, StoreError
from .schema import DIALOGUE_COUNT, REVISION, create_tables
from .sqlite_file import APPLICATION_ID, OWNER_ONLY, STORE_FORMAT, format_of, server_lock

MAX_WAIT = 30  # seconds, for another writer

_FORMAT_1_TABLES = ("bookings", "turns", "dialogues")
# Format 1 did not note when a turn was taken.
_FROM_FORMAT_1 = (
    """
    INSERT INTO dialogues (id, began, active, turn_count, setup)
    SELECT id, began,
        strftime('%s', coalesce((SELECT max(made) FROM old_bookings WHERE dialogue = id), began)),
        (SELECT count(*) FROM old_turns WHERE dialogue = id), setup
    FROM old_dialogues ORDER BY rowid
    """,
    """
    INSERT INTO turns (dialogue, number, made, request_id, request, reply)
    SELECT dialogue, number, began, request_id, request, reply
    FROM old_turns JOIN old_dialogues ON id = dialogue
    """,
    """
    INSERT INTO bookings
        (reference, revision, place, dialogue, made, status, domain, name, details, row, claims)
    SELECT reference, rowid, rowid, dialogue, made, status, domain, name, details, row, '[]'
    FROM old_bookings
    """,
    f"UPDATE counters SET value = (SELECT count(*) FROM dialogues) WHERE name = '{DIALOGUE_COUNT}'",
    f"""
    UPDATE counters SET value = (SELECT coalesce(max(revision), 0) FROM bookings)
    WHERE name = '{REVISION}'
    """,
)


class SqliteDatabase(Database):
    """The file is made if it is missing, and upgraded if it is older."""

    max_writers = 1

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(OWNER_ONLY)
        url = URL.create("sqlite", database=str(path.absolute()))
        self._engine = open_engine(url, connect_args={"timeout": MAX_WAIT}, max_overflow=-1)
        self._reader = self._engine
        event.listen(self._engine, "connect", _configure)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def writing(self, survives_power_cut: bool = True) -> Iterator[Connection]:
        """Every transaction survives a killed process. To survive more, it waits for the disk."""
        level = "FULL" if survives_power_cut else "NORMAL"
        with self.transaction() as connection:
            _driver(connection).execute(f"PRAGMA synchronous = {level}")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.transaction() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    def scrub(self) -> None:
        """Old bytes stay in free pages, between rows and in the log, so all is written anew."""
        with self.transaction() as connection:
            connection.exec_driver_sql("VACUUM")
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if is_busy:
            cause = "another program is reading it, so its log still holds what was deleted"
            raise StoreError(f"{self.name}: {cause}; close that program and delete again")

    def server_lock(self) -> AbstractContextManager[None]:
        return server_lock(self._path, "give another --store, or PostgreSQL's URL to both")

    def _prepare(self) -> None:
        with self.transaction() as connection:
            found = format_of(_driver(connection), self._path)
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if found == STORE_FORMAT:
            return
        with server_lock(self._path, "stop it, so that the store can be upgraded"):
            self._upgrade()

    def _upgrade(self) -> None:
        with self.writing() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            found = format_of(_driver(connection), self._path)  # another may have been quicker
            if found == 0:
                create_tables(connection, STORE_FORMAT)
            elif found == 1:
                _upgrade_format_1(connection)
            connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.exec_driver_sql(f"PRAGMA user_version = {STORE_FORMAT}")


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _configure(database: sqlite3.Connection, _: object) -> None:
    database.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the disk's cache


def _upgrade_format_1(connection: Connection) -> None:
    for table in _FORMAT_1_TABLES:
        connection.exec_driver_sql(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(connection, STORE_FORMAT)
    for statement in _FROM_FORMAT_1:
        connection.exec_driver_sql(statement)
    for table in _FORMAT_1_TABLES:
        connection.exec_driver_sql(f"DROP TABLE old_{table}")
