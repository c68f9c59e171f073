"""Where one dialogue's bookings are kept. Only the desk writes to a ledger."""

from dataclasses import asdict, dataclass
from typing import Protocol


@dataclass(frozen=True)
class Order:
    domain: str
    name: str  # of the row; empty if the table has no names
    row: dict[str, str]  # its cells when it was ordered
    details: dict[str, str]


@dataclass(frozen=True)
class Booking(Order):
    reference: str


class Refused(Exception):
    """The owner will not take the order. The message, if any, is for the customer."""


class Ledger(Protocol):
    is_trial: bool
    """True if no one will ever see these bookings."""

    def standing(self) -> list[Booking]:
        """The dialogue's live bookings, oldest first. A change keeps its booking's place."""

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        """Keep the order, under the suggested reference or another, or raise `Refused`."""

    def cancel(self, booking: Booking) -> None:
        """End a standing booking."""


class TrialLedger:
    """Accepts every order, and keeps it in memory only."""

    is_trial = True

    def __init__(self) -> None:
        self._bookings: list[Booking] = []

    def standing(self) -> list[Booking]:
        return list(self._bookings)

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        booking = Booking(**asdict(order), reference=suggested)
        if replaces:
            self._bookings[self._bookings.index(replaces)] = booking
        else:
            self._bookings.append(booking)
        return booking

    def cancel(self, booking: Booking) -> None:
        self._bookings.remove(booking)
