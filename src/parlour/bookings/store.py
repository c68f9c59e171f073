"""Dialogues and bookings in SQLite. A turn and what it books are stored together, or neither is."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from parlour.errors import InputError

STORE_FILE, STORE_FORMAT = "dialogues.sqlite", 1
_APPLICATION = int.from_bytes(b"Prlr")
_SCHEMA = f"""
    BEGIN;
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
    PRAGMA user_version = {STORE_FORMAT};
    COMMIT;
"""
BOOKED, CANCELLED, REPLACED = "booked", "cancelled", "replaced"
Json = dict[str, Any]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class StoreError(InputError):
    """Such as a full disk. Nothing of the change was kept."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        if not path.exists():
            path.touch(0o600)  # it holds what users said, and the keys to their dialogues
        with self._using():
            self._database = sqlite3.connect(path, check_same_thread=False)
            self._database.row_factory = sqlite3.Row
            marks = [self._one(f"PRAGMA {name}") for name in ("application_id", "user_version")]
            if marks[0] != _APPLICATION and self._one("SELECT count(*) FROM sqlite_schema"):
                raise InputError(f"{path} is another program's database; choose another --store")
            if marks[1] > STORE_FORMAT:
                raise InputError(f"{path}: format {marks[1]} needs a newer Parlour")
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.executescript("" if marks[1] else _SCHEMA)
            self.dialogues: int = self._one("SELECT count(*) FROM dialogues")

    def close(self) -> None:
        self._database.close()

    def _one(self, query: str) -> Any:
        return self._database.execute(query).fetchone()[0]

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise StoreError(f"{self.path}: {error}") from None

    def _read(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._using():
            return self._database.execute(query, values).fetchall()

    def _write(self, changes: Sequence[tuple[str, Any]], is_precious: bool) -> int:
        """All survives a killed process. What is precious survives a power cut too."""
        with self._using():
            self._database.execute(f"PRAGMA synchronous = {'FULL' if is_precious else 'NORMAL'}")
            with self._database:
                return sum(self._database.execute(*change).rowcount for change in changes)

    def begin(self, dialogue: str, setup: Json) -> None:
        self._write(
            [("INSERT INTO dialogues VALUES (?, ?, ?)", (dialogue, now(), json.dumps(setup)))],
            False,
        )
        self.dialogues += 1

    def setup_of(self, dialogue: str) -> Json | None:
        rows = self._read("SELECT setup FROM dialogues WHERE id = ?", dialogue)
        return json.loads(rows[0][0]) if rows else None

    def turns_of(self, dialogue: str, request_id: str | None = None) -> list[tuple[Json, Json]]:
        """Requests and their replies: all, or the one with this id."""
        chosen = "dialogue = ?1 AND (?2 IS NULL OR request_id = ?2)"
        rows = self._read(
            f"SELECT request, reply FROM turns WHERE {chosen} ORDER BY number", dialogue, request_id
        )
        return [(json.loads(request), json.loads(reply)) for request, reply in rows]

    def add_turn(
        self,
        place: tuple[str, int, str | None],
        request: Json,
        reply: Json,
        booked: Sequence[Json],
        ended: dict[str, str],
    ) -> None:
        """`place` is the dialogue, the turn's number and the request's id; `ended`, statuses."""
        changes: list[Any] = [
            (
                "INSERT INTO turns VALUES (?, ?, ?, ?, ?)",
                (*place, json.dumps(request), json.dumps(reply)),
            )
        ]
        changes += [
            ("UPDATE bookings SET status = ?2 WHERE reference = ?1", pair) for pair in ended.items()
        ]
        columns = ":reference, :dialogue, :made, :status, :domain, :name, :details, :row"
        for booking in booked:
            nested = {key: json.dumps(booking[key]) for key in ("details", "row")}
            changes.append(
                (
                    f"INSERT INTO bookings VALUES ({columns})",
                    booking | nested | {"dialogue": place[0]},
                )
            )
        self._write(changes, is_precious=len(changes) > 1)

    def bookings(self, dialogue: str | None = None) -> list[Json]:
        """The oldest first. A dialogue's id is its holder's key, so it is never given out."""
        chosen = ("WHERE dialogue = ?", dialogue) if dialogue else ("",)
        columns = "reference, made, status, domain, name, details, row"
        rows = self._read(f"SELECT {columns} FROM bookings {chosen[0]} ORDER BY rowid", *chosen[1:])
        return [
            dict(row) | {key: json.loads(row[key]) for key in ("details", "row")} for row in rows
        ]

    def cancel(self, reference: str, dialogue: str | None = None) -> bool:
        """Whether there is such a booking. To cancel one twice changes nothing."""
        chosen = "reference = ?1 AND (?2 IS NULL OR dialogue = ?2) AND status != ?3"
        change = f"UPDATE bookings SET status = ?4 WHERE {chosen}"
        return bool(
            self._write([(change, (reference.upper(), dialogue, REPLACED, CANCELLED))], True)
        )
