"""The store. A turn, what it books, the stock and the events are stored together, or none is."""

from contextlib import closing, suppress
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path

from sqlalchemy import select

from parlour.bookings.ledger import Booking
from parlour.databases import is_database_url, parse_url, shown
from parlour.errors import InputError
from parlour.files import replacing, require_absent

from .bookings import BookingTable, ChangeWriter
from .corrections import CorrectionTable
from .database import Conflict, Database
from .dialogues import DialogueTable, StoredTurn, add_turn, touch
from .outbox import EventType, Outbox
from .postgres import PostgresDatabase
from .schema import DIALOGUE_COUNT, REVISION, Json, add_to_counter, counters, metadata
from .sqlite import SqliteDatabase
from .sqlite_file import OWNER_ONLY, lock_file
from .stock import StockTable

COPY_BATCH = 1_000  # rows

Place = str | PathLike[str]  # a SQLite file, or a PostgreSQL URL


@dataclass
class Changes:
    """What a turn does beside replying."""

    moves: list[tuple[Booking | None, Booking | None]] = field(default_factory=list)
    """In order, each booking that is made and the one that it ends. Either may be None."""
    calls: list[str] = field(default_factory=list)
    """The words in which the customer asked for a person."""

    def __bool__(self) -> bool:
        return bool(self.moves or self.calls)


class Store:
    """Dialogues, bookings, stock, events and corrections. Threads may share one."""

    def __init__(self, place: Place, must_exist: bool = False) -> None:
        self.database = _open_database(fspath(place), must_exist)
        self.name = self.database.name
        self.dialogues = DialogueTable(self.database)
        self.bookings = BookingTable(self.database)
        self.stock = StockTable(self.database)
        self.outbox = Outbox(self.database)
        self.corrections = CorrectionTable(self.database)

    def close(self) -> None:
        self.database.close()

    def ping(self) -> None:
        """Raise `StoreError` unless the database answers."""
        self.dialogues.count()

    def commit(
        self,
        dialogue: str,
        changes: Changes,
        turn: StoredTurn | None = None,
        state: Json | None = None,
    ) -> None:
        """Store all of it, or raise `Conflict` or `StoreError`. `state` is that after the turn."""
        with self.database.writing(survives_power_cut=bool(changes)) as connection:
            if turn:
                add_turn(connection, dialogue, turn, state)
            else:
                touch(connection, dialogue)
            if not changes:
                return
            writer = ChangeWriter(connection, dialogue)
            for made, ended in changes.moves:
                if made:
                    writer.add(made, ended.reference if ended else None)
                elif ended:
                    writer.cancel(ended.reference, by="customer")
            for message in changes.calls:
                writer.post(EventType.WANTS_PERSON, message=message)
        self.outbox.has_news.set()

    def cancel(self, reference: str, by: str = "owner") -> None:
        """Cancel a booking outside any turn. Only a live one changes."""
        dialogue = self.bookings.dialogue_of(reference)
        if dialogue is None:
            return
        with suppress(Conflict), self.database.writing() as connection:  # if deleted meanwhile
            touch(connection, dialogue)
            ChangeWriter(connection, dialogue).cancel(reference, by)
        self.outbox.has_news.set()

    def back_up(self, place: Place) -> None:
        """Copy the store, as it is at one moment, to a new file or an empty PostgreSQL store."""
        if is_database_url(fspath(place)):
            self._copy_to(place)
            return
        require_absent(Path(place))
        with replacing(Path(place)) as draft:
            draft.touch(OWNER_ONLY)
            self._copy_to(draft)
            lock_file(draft).unlink(missing_ok=True)

    def _copy_to(self, place: Place) -> None:
        with (
            closing(_open_database(fspath(place))) as copy,
            self.database.snapshot() as source,
            copy.writing() as target,
        ):
            if add_to_counter(target, DIALOGUE_COUNT, 0) or add_to_counter(target, REVISION, 0):
                raise InputError(f"{copy.name} has been used, and is never overwritten")
            target.execute(counters.delete())
            for table in metadata.sorted_tables:
                # The copy gives its own serial numbers, so that its next ones follow on.
                columns = [column for column in table.c if column.name != "serial"]
                query = select(*columns).order_by(*table.primary_key)
                rows = source.execute(query.execution_options(yield_per=COPY_BATCH))
                for batch in rows.mappings().partitions():
                    target.execute(table.insert(), [dict(row) for row in batch])


def _open_database(place: str, must_exist: bool = False) -> Database:
    if is_database_url(place):
        url = parse_url(place)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return PostgresDatabase(url, must_exist)
        raise InputError(f"{shown(url)}: a store is a postgresql:// URL, or a SQLite file's path")
    if must_exist and not Path(place).is_file():
        raise InputError(f"{place}: no such store")
    return SqliteDatabase(Path(place))
