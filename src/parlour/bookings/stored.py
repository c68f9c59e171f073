"""Ledgers that keep their bookings in a store."""

import base64
import hashlib
import weakref
from dataclasses import asdict, fields
from itertools import count
from pathlib import Path

from .ledger import Booking, Ledger, Order, Refused
from .store import BOOKED, BookingChanges, CancelledMeanwhile, Json, Store, StoredTurn, timestamp

REFERENCE_LENGTH = 10


class TurnLedger:
    """The ledger of one turn. Its changes wait here, until `commit` stores them with the turn."""

    is_trial = False

    def __init__(self, store: Store, dialogue: str, turn_number: int) -> None:
        self._store = store
        self._dialogue = dialogue
        self._turn_number = turn_number
        self._changes = BookingChanges()

    def standing(self) -> list[Booking]:
        records = self._store.standing(self._dialogue)
        for added in self._changes.added:
            references = [record["reference"] for record in records]
            if added["replaces"] in references:
                records[references.index(added["replaces"])] = added
            else:
                records.append(added)
        return [
            _booking(record)
            for record in records
            if record["reference"] not in self._changes.cancelled
        ]

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        record = {
            **asdict(order),
            "reference": self._new_reference(),
            "made": timestamp(),
            "status": BOOKED,
            "replaces": replaces.reference if replaces else None,
        }
        self.approve(record)
        self._changes.added.append(record)
        return _booking(record)

    def cancel(self, booking: Booking) -> None:
        self._changes.cancelled.append(booking.reference)

    def approve(self, record: Json) -> None:
        """A subclass raises `Refused` here to turn a booking down."""

    def commit(self, turn: StoredTurn | None = None) -> None:
        """Store the changes so far. If that fails, they are dropped."""
        changes = self._changes
        self._changes = BookingChanges()
        self._store.commit(self._dialogue, changes, turn)

    def _new_reference(self) -> str:
        """One that no booking has. A turn that is tried again after a crash gets the same."""
        waiting = {record["reference"] for record in self._changes.added}
        drawn = (_reference(f"{self._dialogue} {self._turn_number} {n}") for n in count())
        return next(new for new in drawn if new not in waiting and not self._store.booking(new))


class ImmediateLedger(TurnLedger):
    """Commits each change at once, for a dialogue whose turns are not stored."""

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        booking = super().add(order, suggested, replaces)
        try:
            self.commit()
        except CancelledMeanwhile:
            raise Refused("That booking has been cancelled.") from None
        return booking

    def cancel(self, booking: Booking) -> None:
        super().cancel(booking)
        self.commit()


def open_ledger(path: str | Path) -> Ledger:
    """Begin a dialogue in the store at `path`, which is made if need be, and return its ledger."""
    store = Store(Path(path))
    ledger = ImmediateLedger(store, store.begin({}), turn_number=0)
    weakref.finalize(ledger, store.close)
    return ledger


def _booking(record: Json) -> Booking:
    return Booking(**{field.name: record[field.name] for field in fields(Booking)})


def _reference(seed: str) -> str:
    digest = hashlib.sha256(seed.encode()).digest()
    return base64.b32encode(digest)[:REFERENCE_LENGTH].decode()
