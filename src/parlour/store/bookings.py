"""Stored bookings. Each change moves its stock and posts its event in the same transaction."""

from dataclasses import asdict

from sqlalchemy import Connection, Row, Select, bindparam, select

from parlour.bookings.ledger import Booking, StockClaim

from .database import Conflict, Database
from .dialogues import customer_of
from .outbox import EventType, post
from .schema import REVISION, Json, add_to_counter, bookings, dialogues, timestamp
from .stock import move_stock

BOOKED = "booked"
CANCELLED = "cancelled"
REPLACED = "replaced"

# The dialogue's id is the key to it, so a listing leaves it out.
_LISTED_COLUMNS = ("reference", "made", "status", "domain", "name", "details", "row")
_LISTING = select(*bookings.c[_LISTED_COLUMNS], dialogues.c.customer).join_from(bookings, dialogues)
_STANDING = (
    select(bookings)
    .where(bookings.c.dialogue == bindparam("key"), bookings.c.status == BOOKED)
    .order_by(bookings.c.place)
)


class BookingTable:
    """Reads bookings, the oldest first. `Store.commit` and `Store.cancel` change them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, customer: str | None = None, limit: int | None = None) -> list[Json]:
        """Everyone's or one customer's; with a `limit`, only so many of the newest."""
        query = _LISTING.limit(limit)
        if customer is not None:
            query = query.where(dialogues.c.customer == customer)
        return self._listed(query)

    def of_dialogue(self, key: str) -> list[Json]:
        return self._listed(_LISTING.where(bookings.c.dialogue == key))

    def find(self, reference: str) -> Json | None:
        found = self._listed(_LISTING.where(bookings.c.reference == reference))
        return found[0] if found else None

    def dialogue_of(self, reference: str) -> str | None:
        """The id of the dialogue that made the booking."""
        query = select(bookings.c.dialogue).where(bookings.c.reference == reference)
        rows = self._database.read(query)
        return rows[0].dialogue if rows else None

    def standing(self, key: str) -> list[Booking]:
        """A dialogue's live bookings. One that replaced another has that one's place."""
        return [
            Booking(row.domain, row.name, row.row, row.details, row.reference, claims=_claims(row))
            for row in self._database.read(_STANDING, key=key)
        ]

    def _listed(self, query: Select) -> list[Json]:
        rows = self._database.read(query.order_by(bookings.c.revision.desc()))
        return [row._asdict() for row in reversed(rows)]


def record_of(booking: Booking, customer: str | None) -> Json:
    """A new booking, as a listing shows it."""
    cells = asdict(booking) | {"made": timestamp(), "status": BOOKED}
    return {name: cells[name] for name in _LISTED_COLUMNS} | {"customer": customer}


class ChangeWriter:
    """Changes the bookings of one dialogue, which the connection's transaction has locked.

    Each change first counts a revision. That makes all changes to bookings and stock, by any
    server, take place one after another.
    """

    def __init__(self, connection: Connection, dialogue: str) -> None:
        self.connection = connection
        self.dialogue = dialogue
        self.customer = customer_of(connection, dialogue)

    def add(self, booking: Booking, replaces: str | None) -> None:
        """Raise `Conflict` if its stock has gone, or the booking that it replaces."""
        revision = add_to_counter(self.connection, REVISION)
        record = record_of(booking, self.customer)
        if replaces is None:
            place = revision
            move_stock(self.connection, revision, booking.domain, booking.claims)
            self.post(EventType.BOOKED, booking=record)
        else:
            old = self._end(replaces, REPLACED)
            if old is None:
                raise Conflict
            place = old.place
            move_stock(self.connection, revision, booking.domain, booking.claims, _claims(old))
            self.post(EventType.CHANGED, booking=record, replaces=self._record(old))
        row = {name: record[name] for name in _LISTED_COLUMNS}
        row |= {"dialogue": self.dialogue, "revision": revision, "place": place}
        row["claims"] = [asdict(claim) for claim in booking.claims]
        self.connection.execute(bookings.insert(), row)

    def cancel(self, reference: str, by: str) -> None:
        """Only a live booking changes, so two who cancel it make one event."""
        revision = add_to_counter(self.connection, REVISION)
        old = self._end(reference, CANCELLED)
        if old is not None:
            move_stock(self.connection, revision, old.domain, returning=_claims(old))
            self.post(EventType.CANCELLED, booking=self._record(old), by=by)

    def post(self, kind: EventType, **details: object) -> None:
        """Add an event of this dialogue to the outbox."""
        post(self.connection, kind, self.dialogue, self.customer, details)

    def _end(self, reference: str, status: str) -> Row | None:
        """The booking, if it was live until now."""
        is_it = bookings.c.reference == reference
        change = bookings.update().where(is_it, bookings.c.status == BOOKED).values(status=status)
        if not self.connection.execute(change).rowcount:
            return None
        return self.connection.execute(select(bookings).where(is_it)).one()

    def _record(self, row: Row) -> Json:
        return {name: getattr(row, name) for name in _LISTED_COLUMNS} | {"customer": self.customer}


def _claims(row: Row) -> tuple[StockClaim, ...]:
    return tuple(StockClaim(**claim) for claim in row.claims)
