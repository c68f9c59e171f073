"""Transactions over a store's database. A subclass has all that depends on which kind it is."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection, Engine, Executable, Row
from sqlalchemy.exc import SQLAlchemyError

from parlour.databases import cause_of
from parlour.errors import InputError

MAX_ATTEMPTS = 10  # at a change that meets a `Conflict`


class StoreError(InputError):
    """Such as a full disk, or a database that is down. A change is kept whole or not at all."""


class Conflict(Exception):
    """Someone else changed what a turn had read. Nothing was kept, so take the turn again."""


class Database(ABC):
    """Threads may share one."""

    name: str
    """The path, or the URL without its password."""
    max_writers: int
    """How many threads can usefully write at once."""
    _engine: Engine
    _reader: Engine

    def close(self) -> None:
        self._engine.dispose()

    def read(self, query: Executable, **values: object) -> Sequence[Row]:
        """The rows of one query, which needs no transaction."""
        with self._reporting(), self._reader.connect() as connection:
            return connection.execute(query, values).all()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """One that may stay open for long. SQLite begins it only at its first write."""
        with self._reporting(), self._engine.begin() as connection:
            yield connection

    @abstractmethod
    def writing(self, survives_power_cut: bool = True) -> AbstractContextManager[Connection]:
        """A short transaction. Its first statement must write, and so lock what it will read."""

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Connection]:
        """A transaction whose queries all see the store as it was at one moment."""

    @abstractmethod
    def scrub(self) -> None:
        """Clear deleted rows out of the database's files."""

    @abstractmethod
    def server_lock(self) -> AbstractContextManager[None]:
        """What a server holds while it runs, if servers cannot share this kind of store."""

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error) as error:
            raise StoreError(f"{self.name}: {cause_of(error, self._engine.url)}") from None
