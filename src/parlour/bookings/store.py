"""Dialogues and bookings in SQLite. A turn and what it books are stored together, or neither is."""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from parlour.errors import InputError
from parlour.files import replacing

from .store_format import OWNER_ONLY, prepare

BOOKED = "booked"
CANCELLED = "cancelled"
REPLACED = "replaced"

Json = dict[str, Any]

_ADD_BOOKING = """
    INSERT INTO bookings VALUES (
        :reference, :dialogue, :made, :status, :domain, :name, :details, :row,
        coalesce(
            (SELECT place FROM bookings WHERE reference = :replaces),
            (SELECT max(place) + 1 FROM bookings WHERE dialogue = :dialogue),
            0
        )
    )
"""


def timestamp() -> str:
    """The present, as the store spells it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class StoreError(InputError):
    """Such as a full disk. Nothing of the change was kept."""


class CancelledMeanwhile(Exception):
    """The owner cancelled a booking while a turn was changing it. Nothing of the turn was kept."""


@dataclass(frozen=True)
class StoredTurn:
    number: int
    request_id: str | None
    request: Json
    reply: Json
    state: Json | None
    """The dialogue after this turn, if it can be saved. Only the latest is kept."""


@dataclass
class BookingChanges:
    """What a turn does to its dialogue's bookings."""

    added: list[Json] = field(default_factory=list)
    """Each has the columns of a booking, and the reference that it `replaces` or None."""
    cancelled: list[str] = field(default_factory=list)


class Store:
    """One SQLite file, which threads and processes may share."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(OWNER_ONLY)
        with self._using():
            self._database = sqlite3.connect(path, check_same_thread=False)
            try:
                prepare(self._database, path)
            except BaseException:
                self._database.close()
                raise
        self._database.row_factory = sqlite3.Row
        self.dialogue_count: int = self._read("SELECT count(*) FROM dialogues")[0][0]

    def close(self) -> None:
        self._database.close()

    def begin(self, setup: Json) -> str:
        """Add a dialogue and return its id, which is the key to it."""
        dialogue = secrets.token_urlsafe(24)
        with self._transaction(survives_power_cut=False) as database:
            database.execute(
                "INSERT INTO dialogues (id, began, setup) VALUES (?, ?, ?)",
                (dialogue, timestamp(), json.dumps(setup)),
            )
            self.dialogue_count += 1
        return dialogue

    def setup_of(self, dialogue: str) -> Json | None:
        """What the dialogue was begun with, or None if there is no such dialogue."""
        rows = self._read("SELECT setup FROM dialogues WHERE id = ?", dialogue)
        return json.loads(rows[0]["setup"]) if rows else None

    def state_of(self, dialogue: str) -> Json | None:
        """What its latest turn saved, if anything."""
        rows = self._read("SELECT state FROM dialogues WHERE id = ? AND state NOT NULL", dialogue)
        return json.loads(rows[0]["state"]) if rows else None

    def turn_count(self, dialogue: str) -> int:
        return self._read("SELECT count(*) FROM turns WHERE dialogue = ?", dialogue)[0][0]

    def turns_of(self, dialogue: str) -> list[tuple[Json, Json]]:
        """Each request with its reply, in order."""
        query = "SELECT request, reply FROM turns WHERE dialogue = ? ORDER BY number"
        return [_exchange(row) for row in self._read(query, dialogue)]

    def turn_with_id(self, dialogue: str, request_id: str) -> tuple[Json, Json] | None:
        """The request that had this id, with its reply."""
        query = "SELECT request, reply FROM turns WHERE dialogue = ? AND request_id = ?"
        rows = self._read(query, dialogue, request_id)
        return _exchange(rows[0]) if rows else None

    def commit(self, dialogue: str, changes: BookingChanges, turn: StoredTurn | None) -> None:
        """Store all of it, or none."""
        books = bool(changes.added or changes.cancelled)
        with self._transaction(survives_power_cut=books) as database:
            if turn:
                _add_turn(database, dialogue, turn)
            for booking in changes.added:
                _add_booking(database, dialogue, booking)
            for reference in changes.cancelled:
                _end_booking(database, reference, CANCELLED)

    def bookings(self, dialogue: str | None = None) -> list[Json]:
        """A dialogue's or all, the oldest first. The dialogue's id is a key, so it is left out."""
        if dialogue is None:
            return self._bookings("ORDER BY rowid")
        return self._bookings("WHERE dialogue = ? ORDER BY rowid", dialogue)

    def standing(self, dialogue: str) -> list[Json]:
        """The dialogue's live bookings. One that replaced another has that one's place."""
        return self._bookings("WHERE dialogue = ? AND status = ? ORDER BY place", dialogue, BOOKED)

    def booking(self, reference: str) -> Json | None:
        found = self._bookings("WHERE reference = ?", reference)
        return found[0] if found else None

    def cancel(self, reference: str) -> None:
        """Cancel a booking as its owner, outside any turn. Only a live one changes."""
        with self._transaction(survives_power_cut=True) as database:
            _end_booking(database, reference, CANCELLED)

    def back_up(self, path: Path) -> None:
        """Write one whole file. A plain copy would lack what is still in the write-ahead log."""
        with replacing(path) as draft, self._using():
            draft.touch(OWNER_ONLY)
            self._database.execute("VACUUM INTO ?", (str(draft.absolute()),))

    def _bookings(self, clauses: str, *values: object) -> list[Json]:
        columns = "reference, made, status, domain, name, details, row"
        return [
            {**row, "details": json.loads(row["details"]), "row": json.loads(row["row"])}
            for row in self._read(f"SELECT {columns} FROM bookings {clauses}", *values)
        ]

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise StoreError(f"{self.path}: {error}") from None

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._using():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self, survives_power_cut: bool) -> Iterator[sqlite3.Connection]:
        """Every transaction survives a killed process. To survive more, it waits for the disk."""
        level = "FULL" if survives_power_cut else "NORMAL"
        with self._using():
            self._database.execute(f"PRAGMA synchronous = {level}")
            with self._database:
                yield self._database


def _exchange(row: sqlite3.Row) -> tuple[Json, Json]:
    return json.loads(row["request"]), json.loads(row["reply"])


def _add_turn(database: sqlite3.Connection, dialogue: str, turn: StoredTurn) -> None:
    database.execute(
        "INSERT INTO turns VALUES (?, ?, ?, ?, ?)",
        (dialogue, turn.number, turn.request_id, json.dumps(turn.request), json.dumps(turn.reply)),
    )
    if turn.state is not None:
        state = json.dumps(turn.state)
        database.execute("UPDATE dialogues SET state = ? WHERE id = ?", (state, dialogue))


def _add_booking(database: sqlite3.Connection, dialogue: str, booking: Json) -> None:
    if booking["replaces"] and not _end_booking(database, booking["replaces"], REPLACED):
        raise CancelledMeanwhile
    nested = {key: json.dumps(booking[key]) for key in ("details", "row")}
    database.execute(_ADD_BOOKING, booking | nested | {"dialogue": dialogue})


def _end_booking(database: sqlite3.Connection, reference: str, status: str) -> bool:
    """Whether it was live until now."""
    change = "UPDATE bookings SET status = ? WHERE reference = ? AND status = ?"
    return database.execute(change, (status, reference, BOOKED)).rowcount > 0
