"""The booking desk of a served dialogue."""

import base64
import hashlib
import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import asdict
from typing import Any

from parlour.bookings.desk import Desk, Order, Refused
from parlour.bookings.store import BOOKED, CANCELLED, REPLACED, Json, Store, now

Accept = Callable[[Json], Any]  # False or a reason refuses; True or None accepts

_ONE_AT_A_TIME = threading.RLock()  # so that an owner who counts places never gives one twice


class WouldWait(Exception):
    """The turn needs a slow model, a lock or the owner. Nothing of it was kept."""


class HurriedDesk(Desk):
    """For a turn that may not wait for the owner."""

    def book(self, order: Order, suggested: str) -> str:
        raise WouldWait

    def cancel(self, domain: str) -> str | None:
        raise WouldWait


class StoredDesk(Desk):
    """It serves one turn, whose bookings wait here until they are stored with it."""

    def __init__(
        self, store: Store, dialogue: str, turn: int, accept: Accept | None, until_stored: ExitStack
    ) -> None:
        self.store, self.dialogue = store, dialogue
        self.accept, self.until_stored = accept, until_stored
        # A turn that is tried again after a crash shows the owner the same reference.
        digest = hashlib.sha256(f"{dialogue} {turn}".encode()).digest()
        self.reference = base64.b32encode(digest)[:10].decode()
        self.booked, self.ended = list[Json](), dict[str, str]()

    def _standing(self, domain: str) -> list[Json]:
        own = (b for b in self.store.bookings(self.dialogue) if b["reference"] not in self.ended)
        return [
            booking for booking in own if (booking["status"], booking["domain"]) == (BOOKED, domain)
        ]

    def book(self, order: Order, suggested: str) -> str:
        """The same row again is the same booking, or with other details replaces it."""
        self.until_stored.enter_context(_ONE_AT_A_TIME)
        earlier = next((b for b in self._standing(order.domain) if b["row"] == order.row), None)
        if earlier and earlier["details"] == order.details:
            return earlier["reference"]
        booking = {"reference": self.reference, "made": now(), "status": BOOKED, **asdict(order)}
        if self.accept:
            try:
                verdict = self.accept(
                    deepcopy(booking) | {"replaces": earlier and earlier["reference"]}
                )
            except Exception:
                logging.getLogger("parlour").exception("--accept failed, so the booking is refused")
                verdict = False
            if isinstance(verdict, str) or not (verdict or verdict is None):
                raise Refused(verdict or "")
        self.booked.append(booking)
        self.ended |= {earlier["reference"]: REPLACED} if earlier else {}
        return self.reference

    def cancel(self, domain: str) -> str | None:
        for booking in self._standing(domain)[-1:]:
            self.ended[booking["reference"]] = CANCELLED
            return booking["reference"]
        return None
