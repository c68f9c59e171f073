"""parlour bookings"""

import csv
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.bookings.store import STORE_FILE, Store
from parlour.errors import InputError
from parlour.files import replacing, require_absent, spreadsheet_text
from parlour.runs.report import Section

from .terminal import Json, answer, parse

COLUMNS = ("reference", "made", "status", "domain", "name")


@dataclass(frozen=True)
class Bookings:
    """List, cancel or export what a server has booked. It may be running."""

    store: Positional[Path]
    """A served run's folder, a world's for `serve rule`, or the file that --store named."""
    cancel: str = ""
    """The reference of a booking to cancel."""
    export: Path | None = None
    """A new CSV file for the bookings, with their details and their rows' cells."""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Bookings, "bookings", arguments)
    path = args.store / STORE_FILE if args.store.is_dir() else args.store
    if not path.is_file():
        raise InputError(f"{path}: no such file; `parlour serve` makes it")
    if args.export:
        require_absent(args.export)
    with closing(Store(path)) as store:
        if args.cancel and not store.cancel(args.cancel):
            raise InputError(f"{path}: no booking {args.cancel!r} to cancel")
        bookings = store.bookings()
    if args.export:
        _export(bookings, args.export)
    rows = [
        [*(booking[key] for key in COLUMNS), ", ".join(map(" ".join, booking["details"].items()))]
        for booking in bookings
    ]
    table = Section(f"{len(bookings):,} bookings in {path}", (*COLUMNS, "details"), rows)
    answer(args.json, {"bookings": bookings}, lambda: [table])


def _export(bookings: list[dict[str, Any]], path: Path) -> None:
    rows = [
        {key: booking[key] for key in COLUMNS}
        | {
            f"{part}: {name}": cell
            for part in ("details", "row")
            for name, cell in booking[part].items()
        }
        for booking in bookings
    ]
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(
            file, [*dict.fromkeys([*COLUMNS, *(key for row in rows for key in row)])]
        )
        writer.writeheader()
        writer.writerows({key: spreadsheet_text(cell) for key, cell in row.items()} for row in rows)
