"""`--accept`: the owner's function has the last word on each booking."""

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from typing import Any

from parlour.bookings.ledger import Refused
from parlour.bookings.store import Json, Store
from parlour.bookings.stored import TurnLedger

Accept = Callable[[Json], Any]  # False or a reason refuses; True or None accepts

_ONE_BOOKING_AT_A_TIME = threading.RLock()  # an owner who counts places never gives one twice


class NeedsOwner(Exception):
    """The turn must wait for the owner's function. Nothing of it was kept."""


class EventLoopLedger(TurnLedger):
    """For a turn on the event loop, where a slow owner would hold up every other customer."""

    def approve(self, record: Json) -> None:
        raise NeedsOwner


class OwnerLedger(TurnLedger):
    """Asks the owner about each booking. No other is asked about until `until_stored` closes."""

    def __init__(
        self, store: Store, dialogue: str, turn_number: int, accept: Accept, until_stored: ExitStack
    ) -> None:
        super().__init__(store, dialogue, turn_number)
        self._accept = accept
        self._until_stored = until_stored

    def approve(self, record: Json) -> None:
        self._until_stored.enter_context(_ONE_BOOKING_AT_A_TIME)
        try:
            verdict = self._accept(deepcopy(record))
        except Exception:
            logging.getLogger("parlour").exception("--accept failed, so the booking is refused")
            raise Refused from None
        if isinstance(verdict, str):
            raise Refused(verdict)
        if verdict is not None and not verdict:
            raise Refused
