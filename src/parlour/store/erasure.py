"""Deleting dialogues for good, with all that they led to. What they bought stays sold."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import ColumnElement, Connection, exists, func, select, true

from parlour.errors import InputError

from .bookings import BOOKED
from .database import Database
from .schema import (
    DIALOGUE_COUNT,
    add_to_counter,
    bookings,
    corrections,
    dialogues,
    events,
    turns,
)

BATCH = 500  # dialogues in one transaction
_COUNTED = (bookings, events, corrections)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(r"\d(?:[ ().-]{0,2}\d){6,}")


@dataclass(frozen=True)
class Erased:
    """How many of each were deleted."""

    dialogues: int = 0
    bookings: int = 0
    events: int = 0
    """Those that had not been delivered."""
    corrections: int = 0
    kept: int = 0
    """Dialogues that are old enough, but have a live booking for a day that is not yet past."""


def erase(
    database: Database,
    *,
    customer: str | None = None,
    contact: str | None = None,
    dialogue: str | None = None,
    older_than: timedelta | None = None,
    dry_run: bool = False,
) -> Erased:
    """Delete the dialogues that one keyword picks. A `dry_run` only counts."""
    if [customer, contact, dialogue, older_than].count(None) != 3:
        raise InputError("say what to delete: one of a customer, a contact, a dialogue or an age")
    if contact is not None:
        condition: ColumnElement[bool] = true()
        chosen = _with_contact(database, contact)
    else:
        condition = _condition(customer, dialogue, older_than)
        chosen = {row.id for row in database.read(select(dialogues.c.id).where(condition))}
    kept = chosen & _with_booking_to_come(database) if older_than is not None else set()

    keys = sorted(chosen - kept)
    counts = Counter[str]()
    for start in range(0, len(keys), BATCH):
        batch = dialogues.c.id.in_(keys[start : start + BATCH]) & condition
        with database.writing() as connection:
            counts.update(_count(connection, batch) if dry_run else _delete(connection, batch))
    if not dry_run:
        database.scrub()  # even if nothing was found: the last deletion may have been cut short
    return Erased(**counts, kept=len(kept))


def _condition(
    customer: str | None, dialogue: str | None, older_than: timedelta | None
) -> ColumnElement[bool]:
    if older_than is not None:
        return dialogues.c.active < time.time() - older_than.total_seconds()
    if customer is not None:
        return dialogues.c.customer == customer
    return dialogues.c.id == dialogue


def _count(connection: Connection, batch: ColumnElement[bool]) -> dict[str, int]:
    keys = connection.scalars(select(dialogues.c.id).where(batch)).all()
    counts = {dialogues.name: len(keys)}
    for table in _COUNTED:
        query = select(func.count()).where(table.c.dialogue.in_(keys))
        counts[table.name] = connection.execute(query).scalar_one()
    return counts


def _delete(connection: Connection, batch: ColumnElement[bool]) -> dict[str, int]:
    """The dialogues are locked first, so that one which has just had a turn is no longer old."""
    connection.execute(dialogues.update().where(batch).values(state=None))
    keys = connection.scalars(select(dialogues.c.id).where(batch)).all()
    counts = {dialogues.name: len(keys)}
    for table in _COUNTED:
        deleted = connection.execute(table.delete().where(table.c.dialogue.in_(keys)))
        counts[table.name] = deleted.rowcount
    connection.execute(turns.delete().where(turns.c.dialogue.in_(keys)))
    connection.execute(dialogues.delete().where(dialogues.c.id.in_(keys)))
    add_to_counter(connection, DIALOGUE_COUNT, -len(keys))
    return counts


def _with_booking_to_come(database: Database) -> set[str]:
    today = date.today().isoformat()
    query = select(bookings.c.dialogue, bookings.c.details, bookings.c.row, bookings.c.claims)
    found = set()
    for key, details, row, claims in database.read(query.where(bookings.c.status == BOOKED)):
        periods = [claim["period"] for claim in claims]
        days = filter(_ISO_DATE.match, [*details.values(), *row.values(), *periods])
        if any(day >= today for day in days):
            found.add(key)
    return found


def _with_contact(database: Database, contact: str) -> set[str]:
    """The dialogues that booked with this email or phone, or gave it and booked nothing."""
    wanted = set(_contacts_in(contact))
    if len(wanted) != 1:
        raise InputError("a contact is one email address, or one phone number of 7 or more digits")
    unbooked = ~exists().where(bookings.c.dialogue == turns.c.dialogue)
    queries = (
        select(bookings.c.dialogue, bookings.c.details),
        select(turns.c.dialogue, turns.c.request).where(unbooked),
    )
    found = set()
    with database.snapshot() as connection:
        for query in queries:
            for key, content in connection.execute(query.execution_options(yield_per=BATCH)):
                if any(wanted.intersection(_contacts_in(text)) for text in _texts_in(content)):
                    found.add(key)
    return found


def _texts_in(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _texts_in(part)


def _contacts_in(text: str) -> Iterator[str]:
    """Each email address in small letters, and the digits of each phone number."""
    for email in _EMAIL.findall(text):
        yield email.casefold().lstrip("'")
    for phone in _PHONE.findall(_ISO_DATE.sub("|", _EMAIL.sub("|", text))):
        yield re.sub(r"\D", "", phone)
