"""Events wait here, from the transaction that causes them until the owner has had them."""

import secrets
import threading
import time
from collections.abc import Callable
from enum import StrEnum

from sqlalchemy import Connection, bindparam, exists, func, select

from .database import Database
from .schema import Json, events, timestamp

MAX_DELAY = 300  # seconds between two tries of an event


class EventType(StrEnum):
    """What the owner is told of."""

    BOOKED = "booked"
    CHANGED = "changed"
    CANCELLED = "cancelled"
    WANTS_PERSON = "wants_person"


_earlier = events.alias("earlier")
_HAS_EARLIER = exists().where(
    _earlier.c.dialogue == events.c.dialogue, _earlier.c.serial < events.c.serial
)
# The lock keeps other servers off the event, and ends with its server. SQLite has one server.
_NEXT_DUE = (
    select(events)
    .where(events.c.due <= bindparam("now"), ~_HAS_EARLIER)
    .order_by(events.c.serial)
    .limit(1)
    .with_for_update(skip_locked=True, of=events)
)


class Outbox:
    """A dialogue's events leave in order. One that fails holds up no other dialogue's."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.has_news = threading.Event()
        """Set when this process posts an event, so that its delivery need not wait for a poll."""

    def count(self) -> int:
        """How many events wait."""
        return self._database.read(select(func.count()).select_from(events))[0][0]

    def waiting(self, kind: EventType | None = None) -> list[Json]:
        """The events, or those of one kind, that have not been delivered, the oldest first."""
        query = select(events.c.content).order_by(events.c.serial)
        if kind:
            query = query.where(events.c.type == kind.value)
        return [row.content for row in self._database.read(query)]

    def deliver_next(self, deliver: Callable[[Json], bool]) -> bool:
        """Hand over an event, if one is due. It stays, to be tried later, unless that is true."""
        with self._database.transaction() as connection:
            event = connection.execute(_NEXT_DUE, {"now": time.time()}).first()
            if event is None:
                return False
            if deliver(event.content):
                connection.execute(events.delete().where(events.c.id == event.id))
            else:
                delay = min(2**event.failures, MAX_DELAY)
                retry = {"failures": event.failures + 1, "due": time.time() + delay}
                connection.execute(events.update().where(events.c.id == event.id), retry)
        return True

    def retry_now(self) -> None:
        """End every delay, as the owner may have mended what made the events fail."""
        delayed = select(events.c.id).where(events.c.due > 0).with_for_update(skip_locked=True)
        with self._database.writing() as connection:
            connection.execute(events.update().where(events.c.id.in_(delayed)), {"due": 0})


def post(
    connection: Connection, kind: EventType, dialogue: str, customer: str | None, details: Json
) -> None:
    """Add an event to the outbox, within the transaction that causes it."""
    event_id = f"evt_{secrets.token_hex(12)}"
    content = {
        "id": event_id,
        "type": kind.value,
        "time": timestamp(),
        "dialogue": dialogue,
        "customer": customer,
        **details,
    }
    row = {"id": event_id, "dialogue": dialogue, "type": kind.value, "content": content}
    connection.execute(events.insert(), row | {"failures": 0, "due": 0})
