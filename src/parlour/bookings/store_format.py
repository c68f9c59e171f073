"""A store's tables, the steps that bring an older store up to date, and its server's lock."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from parlour.errors import InputError

STORE_FILE = "dialogues.sqlite"
OWNER_ONLY = 0o600  # a store holds what customers said, and the keys to their dialogues

_APPLICATION = int.from_bytes(b"Prlr")
# Step n takes a store of format n to the next format. A new store has format 0.
_STEPS = (
    f"""
    CREATE TABLE dialogues (id TEXT PRIMARY KEY, began TEXT NOT NULL, setup TEXT NOT NULL);
    CREATE TABLE turns (
        dialogue TEXT NOT NULL REFERENCES dialogues, number INTEGER NOT NULL, request_id TEXT,
        request TEXT NOT NULL, reply TEXT NOT NULL,
        PRIMARY KEY (dialogue, number), UNIQUE (dialogue, request_id)
    );
    CREATE TABLE bookings (
        reference TEXT PRIMARY KEY, dialogue TEXT NOT NULL REFERENCES dialogues,
        made TEXT NOT NULL, status TEXT NOT NULL, domain TEXT NOT NULL, name TEXT NOT NULL,
        details TEXT NOT NULL, row TEXT NOT NULL
    );
    CREATE INDEX bookings_by_dialogue ON bookings (dialogue);
    PRAGMA application_id = {_APPLICATION};
    """,
    """
    ALTER TABLE dialogues ADD COLUMN state TEXT;
    ALTER TABLE bookings ADD COLUMN place INTEGER;
    UPDATE bookings SET place = rowid;
    """,
)
STORE_FORMAT = len(_STEPS)


def prepare(database: sqlite3.Connection, path: Path) -> None:
    """Refuse a database that is no store, and give a new or an older one today's tables."""
    found = format_of(database, path)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the disk's cache
    if found == STORE_FORMAT:
        return
    with server_lock(path, "stop it, so that the store can be upgraded"):
        steps = "".join(_STEPS[format_of(database, path) :])
        database.executescript(f"BEGIN; {steps} PRAGMA user_version = {STORE_FORMAT}; COMMIT;")


def format_of(database: sqlite3.Connection, path: Path) -> int:
    """The store's format, which is one that this version can open."""
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (found,) = database.execute("PRAGMA user_version").fetchone()
    (tables,) = database.execute("SELECT count(*) FROM sqlite_schema").fetchone()
    if application != _APPLICATION and (tables or found):
        raise InputError(f"{path} is another program's database, not a store of dialogues")
    if found > STORE_FORMAT:
        raise InputError(f"{path}: format {found} needs a newer Parlour")
    return found


def lock_file(store: Path) -> Path:
    return store.with_name(f".{store.name}.lock")


@contextmanager
def server_lock(store: Path, cure: str) -> Iterator[None]:
    """Keep servers off a store. Each holds this while it runs, as dialogues are in its memory."""
    try:
        lock = FileLock(lock_file(store.resolve())).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{store} is in use by another server; {cure}") from None
    with lock:
        yield
