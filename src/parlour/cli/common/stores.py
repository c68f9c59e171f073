"""Open the store that a command names."""

from contextlib import closing
from pathlib import Path

from parlour.databases import is_database_url, parse_url
from parlour.errors import InputError
from parlour.store.folder import find_store, is_former_place, is_run_or_world, named_store
from parlour.store.sqlite_file import STORE_FILE
from parlour.store.store import Store

from .terminal import log

SQLITE_HEADER = b"SQLite format 3\0"


def open_store(given: str) -> closing[Store]:
    """The store of a table, world or run that was served, or the one that --store named."""
    file = sqlite_file_in(given)
    if is_database_url(given) and not file:
        return closing(Store(given, must_exist=True))
    return closing(Store(_file_of(file or Path(given))))


def sqlite_file_in(given: str) -> Path | None:
    """The file of a sqlite:/// URL. As any table's, its store is found by its path."""
    if not is_database_url(given):
        return None
    url = parse_url(given)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None


def _file_of(given: Path) -> Path:
    if is_former_place(given):
        given = given.parent
    if found := find_store(given, log):
        return found
    if not is_run_or_world(given):
        named = given if given.exists() else named_store(str(given))
        file = named / STORE_FILE if named.is_dir() else named
        if _is_sqlite(file):
            return file
    if not given.exists():
        raise InputError(f"{given}: no such table, world, run or store")
    cure = "if it was served with --store, name that"
    raise InputError(f"{given} has no store yet: `parlour serve` makes one; {cure}")


def _is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER
