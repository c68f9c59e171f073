"""parlour bookings"""

import csv
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.bookings.store import REPLACED, Store
from parlour.bookings.store_folder import find_store, is_former_place, is_run_or_world, named_store
from parlour.bookings.store_format import OWNER_ONLY, STORE_FILE
from parlour.errors import InputError
from parlour.files import replacing, require_absent, spreadsheet_text
from parlour.runs.report import Section

from .terminal import Json, answer, log, parse

COLUMNS = ("reference", "made", "status", "domain", "name")
SQLITE_HEADER = b"SQLite format 3\0"


@dataclass(frozen=True)
class Bookings:
    """List, cancel, export or back up what a server has booked. It may be running."""

    agent: Positional[Path]
    """The table, world or run that was served, or the file that --store named."""
    cancel: str = ""
    """The reference of a booking to cancel."""
    export: Path | None = None
    """A new CSV file for the bookings, with their details and their rows' cells."""
    backup: Path | None = None
    """A new file for a whole copy of the store, which --store can serve."""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Bookings, "bookings", arguments)
    for output in (args.export, args.backup):
        if output:
            require_absent(output)
    if args.export and args.export == args.backup:
        raise InputError("--export and --backup need different files")
    path = _store_of(args.agent)
    with closing(Store(path)) as store:
        if args.cancel:
            _cancel(store, args.cancel)
        if args.backup:
            store.back_up(args.backup)
        bookings = store.bookings()
    if args.export:
        _export(bookings, args.export)
    answer(args.json, {"bookings": bookings, "store": str(path)}, lambda: [_table(bookings, path)])


def _store_of(given: Path) -> Path:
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
    cure = "if it was served with --store, name that file"
    raise InputError(f"{given} has no store yet: `parlour serve` makes one; {cure}")


def _is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def _cancel(store: Store, reference: str) -> None:
    store.cancel(reference.upper())
    booking = store.booking(reference.upper())
    if not booking:
        raise InputError(f"{store.path}: no booking {reference!r} to cancel")
    if booking["status"] == REPLACED:
        raise InputError(f"{reference} was replaced by a later booking; cancel that one")


def _table(bookings: list[dict[str, Any]], path: Path) -> Section:
    rows = []
    for booking in bookings:
        details = ", ".join(f"{name} {value}" for name, value in booking["details"].items())
        rows.append([*(booking[column] for column in COLUMNS), details])
    return Section(f"{len(bookings):,} bookings in {path}", (*COLUMNS, "details"), rows)


def _export(bookings: list[dict[str, Any]], path: Path) -> None:
    rows = [_cells(booking) for booking in bookings]
    header = dict.fromkeys([*COLUMNS, *(column for row in rows for column in row)])
    with replacing(path) as draft:
        draft.touch(OWNER_ONLY)
        with draft.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(header))
            writer.writeheader()
            writer.writerows(rows)


def _cells(booking: dict[str, Any]) -> dict[str, str]:
    cells = {column: booking[column] for column in COLUMNS}
    for part in ("details", "row"):
        cells |= {f"{part}: {name}": cell for name, cell in booking[part].items()}
    return {column: spreadsheet_text(cell) for column, cell in cells.items()}
