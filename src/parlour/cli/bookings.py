"""parlour bookings"""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.databases import is_database_url
from parlour.errors import InputError
from parlour.files import replacing, require_absent, spreadsheet_text
from parlour.runs.report import Section
from parlour.store.bookings import REPLACED
from parlour.store.outbox import EventType
from parlour.store.sqlite_file import OWNER_ONLY
from parlour.store.store import Store

from .common.stores import open_store
from .common.terminal import Json, answer, parse

COLUMNS = ("reference", "made", "status", "domain", "name")
MAX_CALLS_SHOWN = 20


@dataclass(frozen=True)
class Bookings:
    """List, cancel, export or back up what a server has booked. It may be running."""

    agent: Positional[str]
    """The table, world or run that was served, or the file or URL that --store named."""
    customer: str | None = None
    """List and export only the bookings of the customer with this id."""
    cancel: str = ""
    """The reference of a booking to cancel."""
    export: Path | None = None
    """A new CSV file for the bookings, with their details and their rows' cells."""
    backup: str = ""
    """A new file, or the URL of an empty store, for a whole copy that --store can serve."""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Bookings, "bookings", arguments)
    if args.export:
        require_absent(args.export)
    if args.backup and not is_database_url(args.backup):
        require_absent(Path(args.backup))
    if args.export and args.export == Path(args.backup):
        raise InputError("--export and --backup need different files")
    with open_store(args.agent) as store:
        if args.cancel:
            _cancel(store, args.cancel)
        if args.backup:
            store.back_up(args.backup)
        bookings = store.bookings.all(args.customer)
        calls = store.outbox.waiting(EventType.WANTS_PERSON)
        undelivered = store.outbox.count()
    if args.export:
        _export(bookings, args.export)
    if args.customer is not None:
        calls = [call for call in calls if call["customer"] == args.customer]
    content = {
        "bookings": bookings,
        "calls": calls,
        "undelivered_events": undelivered,
        "store": store.name,
    }
    answer(args.json, content, lambda: [_table(bookings, store.name), *_calls(calls)])


def _cancel(store: Store, reference: str) -> None:
    store.cancel(reference.upper())
    booking = store.bookings.find(reference.upper())
    if not booking:
        raise InputError(f"{store.name}: no booking {reference!r} to cancel")
    if booking["status"] == REPLACED:
        raise InputError(f"{reference} was replaced by a later booking; cancel that one")


def _table(bookings: list[dict[str, Any]], store: str) -> Section:
    rows = []
    for booking in bookings:
        details = ", ".join(f"{name} {value}" for name, value in _details(booking).items())
        rows.append([*(booking[column] for column in COLUMNS), details])
    return Section(f"{len(bookings):,} bookings in {store}", (*COLUMNS, "details"), rows)


def _details(booking: dict[str, Any]) -> dict[str, str]:
    if booking["customer"]:
        return booking["details"] | {"customer id": booking["customer"]}
    return booking["details"]


def _calls(calls: list[dict[str, Any]]) -> list[Section]:
    """With no hook, this is the only place where the owner would see them."""
    rows = [
        (own["time"], own["customer"] or "", own["message"]) for own in calls[-MAX_CALLS_SHOWN:]
    ]
    title = f"{len(calls):,} calls for a person, which no hook has been told of"
    return [Section(title, ("time", "customer", "message"), rows)] if calls else []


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
    if booking["customer"]:
        cells["customer"] = booking["customer"]
    for part in ("details", "row"):
        cells |= {f"{part}: {name}": cell for name, cell in booking[part].items()}
    return {column: spreadsheet_text(cell) for column, cell in cells.items()}
