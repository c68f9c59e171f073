"""Ledgers that keep their bookings in a store."""

import base64
import hashlib
import logging
import weakref
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from parlour.bookings.ledger import (
    Booking,
    Ledger,
    Order,
    Refused,
    Taken,
    booked_as,
    require_stock,
    units_in,
)

from .bookings import record_of
from .database import MAX_ATTEMPTS, Conflict
from .dialogues import StoredTurn
from .schema import Json
from .stock import updated
from .store import Changes, Place, Store

REFERENCE_LENGTH = 10
_WITHOUT_TURNS = {"ledger": True}  # the setup of a dialogue that only holds bookings

Accept = Callable[[Json], Any]  # False or a reason refuses; True or None accepts


class TurnLedger:
    """The ledger of one turn. Its changes wait here, until `commit` stores them with the turn.

    It reads the store once. If what it read no longer holds, `commit` raises `Conflict`.
    """

    is_trial = False

    def __init__(
        self, store: Store, dialogue: str, turn_number: int, accept: Accept | None = None
    ) -> None:
        self._store = store
        self._dialogue = dialogue
        self._turn_number = turn_number
        self._accept = accept
        self._changes = Changes()
        self._standing: list[Booking] | None = None
        self._taken: dict[str, Taken] = {}

    def standing(self) -> list[Booking]:
        return list(self._live())

    def taken(self, domain: str) -> Taken:
        if domain not in self._taken:
            self._taken[domain] = self._store.stock.taken(domain)
        stored = self._taken[domain]
        moves = self._changes.moves
        if not moves:
            return stored
        moved = units_in((made for made, _ in moves if made), domain)
        moved.subtract(units_in((ended for _, ended in moves if ended), domain))
        return updated(stored, {key: stored.get(key, 0) + units for key, units in moved.items()})

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        live = self._live()
        if replaces and replaces not in live:
            raise Refused("That booking has been cancelled.")
        require_stock(self, order, replaces)
        booking = booked_as(order, self._new_reference())
        self.approve(booking, replaces)
        self._changes.moves.append((booking, replaces))
        if replaces:
            live[live.index(replaces)] = booking
        else:
            live.append(booking)
        return booking

    def cancel(self, booking: Booking) -> None:
        if booking in self._live():
            self._live().remove(booking)
            self._changes.moves.append((None, booking))

    def call_person(self, message: str) -> None:
        self._changes.calls.append(message)

    def approve(self, booking: Booking, replaces: Booking | None) -> None:
        """Raise `Refused` if the owner's function turns the booking down."""
        if self._accept is None:
            return
        dialogue = self._store.dialogues.find(self._dialogue)
        record = record_of(booking, dialogue.customer if dialogue else None)
        record["replaces"] = replaces.reference if replaces else None
        try:
            verdict = self._accept(record)
        except Exception:
            logging.getLogger("parlour").exception("--accept failed, so the booking is refused")
            raise Refused from None
        if isinstance(verdict, str):
            raise Refused(verdict)
        if verdict is not None and not verdict:
            raise Refused

    def commit(self, turn: StoredTurn | None = None, state: Json | None = None) -> None:
        """Store the changes so far, with the turn and the state after it."""
        self._store.commit(self._dialogue, self._changes, turn, state)

    def _live(self) -> list[Booking]:
        if self._standing is None:
            self._standing = self._store.bookings.standing(self._dialogue)
        return self._standing

    def _new_reference(self) -> str:
        """One that no booking has. A turn that is tried again after a crash gets the same."""
        waiting = {made.reference for made, _ in self._changes.moves if made}
        drawn = (_reference(f"{self._dialogue} {self._turn_number} {n}") for n in count())
        return next(
            new for new in drawn if new not in waiting and not self._store.bookings.dialogue_of(new)
        )


class ImmediateLedger:
    """Commits each change at once, for a dialogue whose turns are not stored."""

    is_trial = False

    def __init__(self, store: Store, dialogue: str, accept: Accept | None = None) -> None:
        self._store = store
        self._dialogue = dialogue
        self._accept = accept

    def standing(self) -> list[Booking]:
        return self._store.bookings.standing(self._dialogue)

    def taken(self, domain: str) -> Taken:
        return self._store.stock.taken(domain)

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        for _ in range(MAX_ATTEMPTS):
            ledger = TurnLedger(self._store, self._dialogue, 0, self._accept)
            booking = ledger.add(order, suggested, replaces)
            with suppress(Conflict):  # the next try sees what has changed
                ledger.commit()
                return booking
        raise Refused  # the dialogue has been deleted

    def cancel(self, booking: Booking) -> None:
        self._store.cancel(booking.reference, by="customer")

    def call_person(self, message: str) -> None:
        with suppress(Conflict):  # the dialogue has been deleted
            self._store.commit(self._dialogue, Changes(calls=[message]))


def new_ledger(store: Store, customer: str = "", accept: Accept | None = None) -> Ledger:
    """Begin a dialogue whose turns are not stored, and return its ledger."""
    return ImmediateLedger(store, store.dialogues.begin(_WITHOUT_TURNS, customer), accept)


def ledger_of(store: Store, reference: str, accept: Accept | None = None) -> Ledger | None:
    """The ledger that holds a booking, if `new_ledger` made it. A served dialogue's is its own."""
    key = store.bookings.dialogue_of(reference)
    dialogue = store.dialogues.find(key) if key else None
    if key and dialogue and dialogue.setup == _WITHOUT_TURNS:
        return ImmediateLedger(store, key, accept)
    return None


def open_ledger(place: Place, customer: str = "") -> Ledger:
    """A new ledger in the store at a path or URL, which is made if need be."""
    store = Store(place)
    ledger = new_ledger(store, customer)
    weakref.finalize(ledger, store.close)
    return ledger


def _reference(seed: str) -> str:
    digest = hashlib.sha256(seed.encode()).digest()
    return base64.b32encode(digest)[:REFERENCE_LENGTH].decode()
