"""Where the store of a served run, world or table is: in the user's data folder.

People copy and share runs and worlds, so such a folder holds only its store's random id. The store
notes where that folder last was, which tells a moved folder from a copy. A table can hold no id,
so it is known by its path.
"""

import filecmp
import hashlib
import os
import re
import secrets
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from parlour.errors import InputError
from parlour.files import drop_drafts, replacing, write_text

from .sqlite_file import OWNER_ONLY, STORE_FILE, format_of, lock_file, server_lock

ID_FILE = "store-id"  # in a run or a world
SOURCE_FILE = "source"  # beside a store: the path of what it serves
MAX_NAME = 200  # characters, of a store's folder

Log = Callable[[str], None]


def stores_folder() -> Path:
    """The folder of all stores that no --store names."""
    return Path(os.environ.get("PARLOUR_STORES") or user_data_path("parlour"))


def named_store(name: str) -> Path:
    """The store of an agent that is no file or folder, such as `rule` or `hf:NAME`."""
    return stores_folder() / re.sub(r"\W+", "-", name)[:MAX_NAME] / STORE_FILE


def is_run_or_world(path: Path) -> bool:
    """Whether this is a folder that can hold a store's id."""
    return (path / "config.json").is_file() or (path / "world.toml").is_file()


def is_former_place(store: Path) -> bool:
    """Whether this is where version 0.3 kept the store of a run or a world."""
    return store.name == STORE_FILE and is_run_or_world(store.parent)


def claim_store(source: Path, log: Log) -> Path:
    """The store to serve a run, world or table with. The file itself may not be made yet."""
    stores_folder().mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(stores_folder() / ".lock"):
        store = _claim_for_folder(source, log) if is_run_or_world(source) else _table_store(source)
        store.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(store.with_name(SOURCE_FILE)) as draft:
            draft.write_bytes(os.fsencode(source.resolve()))
        if is_run_or_world(source) and (source / STORE_FILE).exists():
            _move(source / STORE_FILE, store)
            log(f"Moved {source / STORE_FILE} to {store}, so that {source} is safe to share")
    return store


def find_store(source: Path, log: Log) -> Path | None:
    """The store that a run, world or table was served with, if it was."""
    if not is_run_or_world(source):
        store = _table_store(source)
    elif (source / STORE_FILE).exists():
        store = claim_store(source, log)
    elif store_id := _id_in(source):
        if original := _original_of(source, store_id):
            raise InputError(f"{source} is a copy of {original}, which has the bookings")
        store = _folder_store(store_id)
    else:
        return None
    return store if store.is_file() else None


def _table_store(table: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(table.resolve())).hexdigest()
    return stores_folder() / "tables" / digest[:32] / STORE_FILE


def _folder_store(store_id: str) -> Path:
    return stores_folder() / "folders" / store_id / STORE_FILE


def _claim_for_folder(folder: Path, log: Log) -> Path:
    store_id = _id_in(folder)
    if store_id and (original := _original_of(folder, store_id)):
        log(f"{folder} is a copy of {original}, so it gets a store of its own")
        store_id = None
    if not store_id:
        _require_writable(folder)
        store_id = secrets.token_hex(16)
        write_text(folder / ID_FILE, f"{store_id}\n")
        _sync(folder)
    elif (last_seen := _last_seen(store_id)) and last_seen != folder.resolve():
        log(f"{folder} was {last_seen}, and keeps its store")
    return _folder_store(store_id)


def _id_in(folder: Path) -> str | None:
    file = folder / ID_FILE
    if not file.is_file():
        return None
    store_id = file.read_text("ascii", errors="replace").strip()
    if not re.fullmatch("[0-9a-f]{32}", store_id):  # it becomes part of a path
        raise InputError(f"{file}: not a store's id; restore it, or delete it to begin a new store")
    return store_id


def _last_seen(store_id: str) -> Path | None:
    file = _folder_store(store_id).with_name(SOURCE_FILE)
    return Path(os.fsdecode(file.read_bytes())) if file.is_file() else None


def _original_of(folder: Path, store_id: str) -> Path | None:
    """The other folder that this store serves, if it is still there."""
    other = _last_seen(store_id)
    if other and _id_in(other) == store_id and not other.samefile(folder):
        return other
    return None


def _require_writable(folder: Path) -> None:
    old = folder / STORE_FILE
    if old.exists() and not (os.access(folder, os.W_OK) and os.access(old, os.W_OK)):
        cure = "make it and its folder writable, or copy the folder to where they are"
        raise InputError(f"{old} is read-only, so it cannot move to {stores_folder()}; {cure}")
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder} is read-only, so it cannot hold a store's id; give --store")


def _move(old: Path, new: Path) -> None:
    """After a crash at any step, one of the two is whole, and the next call finishes the move."""
    _require_writable(old.parent)
    with server_lock(old, f"stop it, so that the store can move to {stores_folder()}"):
        _make_one_file(old)
        if not new.exists():
            drop_drafts(new.parent, new.name)
            with replacing(new) as draft:
                draft.touch(OWNER_ONLY)
                shutil.copyfile(old, draft)
            _sync(new.parent)
        elif not filecmp.cmp(old, new, shallow=False):
            cure = "move the first out of its folder, where `parlour bookings FILE` can read it"
            raise InputError(f"{old} and {new} are different stores of {old.parent}; {cure}")
        old.unlink()
    lock_file(old).unlink(missing_ok=True)


def _make_one_file(store: Path) -> None:
    """Fold the write-ahead log in. SQLite refuses if any other program has the store open."""
    try:
        with closing(sqlite3.connect(store, timeout=1)) as database:
            format_of(database, store)
            database.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise InputError(f"{store} cannot move to {stores_folder()}: {error}") from None


def _sync(folder: Path) -> None:
    """Make a new file's name survive a power cut. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
