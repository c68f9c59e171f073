"""What marks a SQLite file as a store, and the lock that its server holds."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from parlour.errors import InputError

STORE_FILE = "dialogues.sqlite"
STORE_FORMAT = 2
APPLICATION_ID = int.from_bytes(b"Prlr")
OWNER_ONLY = 0o600  # a store holds what customers said, and the keys to their dialogues


def format_of(database: sqlite3.Connection, path: Path) -> int:
    """The store's format, which is one that this version can open. An empty file's is 0."""
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (found,) = database.execute("PRAGMA user_version").fetchone()
    (tables,) = database.execute("SELECT count(*) FROM sqlite_schema").fetchone()
    if application != APPLICATION_ID and (tables or found):
        raise InputError(f"{path} is another program's database, not a store of dialogues")
    require_known_format(found, path)
    return found


def require_known_format(found: int, place: object) -> None:
    """Refuse a store that a later version made."""
    if found > STORE_FORMAT:
        raise InputError(f"{place}: format {found} needs a newer Parlour")


def lock_file(store: Path) -> Path:
    """The file beside a store that `server_lock` locks."""
    return store.with_name(f".{store.name}.lock")


@contextmanager
def server_lock(store: Path, cure: str) -> Iterator[None]:
    """Keep servers off a file. Each holds this while it runs, as two would send an event twice."""
    try:
        lock = FileLock(lock_file(store.resolve())).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{store} is in use by another server; {cure}") from None
    with lock:
        yield
