"""Where one dialogue's bookings are kept. Only the desk writes to a ledger."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

StockKey = tuple[str, str]  # an item and a period
Taken = Mapping[StockKey, int]


@dataclass(frozen=True)
class StockClaim:
    """What an order takes of its row's stock."""

    item: str
    """Names the row, and stays the same when the table is edited or reordered."""
    period: str
    """The ISO day and perhaps the sitting, if there is stock for each. Otherwise it is empty."""
    capacity: int
    """How many there are in all, sold or not, as the table has it now."""
    units: int

    @property
    def key(self) -> StockKey:
        return self.item, self.period


@dataclass(frozen=True)
class Order:
    """A row, and the details that the customer gave for it."""

    domain: str
    name: str  # of the row; empty if the table has no names
    row: dict[str, str]  # its cells when it was ordered
    details: dict[str, str]
    claims: tuple[StockClaim, ...] = field(default=(), kw_only=True)
    """One for each period, such as each night of a stay. There are none without stock."""


@dataclass(frozen=True)
class Booking(Order):
    """An order that was accepted."""

    reference: str


class Refused(Exception):
    """The owner will not take the order. The message, if any, is for the customer."""


class SoldOut(Refused):
    """The order is for more than are `left`."""

    def __init__(self, left: int) -> None:
        super().__init__()
        self.left = left


class Ledger(Protocol):
    """One dialogue's bookings, and the stock that it shares with others."""

    is_trial: bool
    """True if no one will ever see these bookings."""

    def standing(self) -> list[Booking]:
        """The dialogue's live bookings, oldest first. A change keeps its booking's place."""

    def taken(self, domain: str) -> Taken:
        """How many units all customers have booked. A key with none is left out."""

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        """Keep the order, under the suggested reference or another, or raise `Refused`."""

    def cancel(self, booking: Booking) -> None:
        """End a standing booking, and give its stock back."""

    def call_person(self, message: str) -> None:
        """Tell the owner that the customer wants a person. `message` is what the customer said."""


def booked_as(order: Order, reference: str) -> Booking:
    """The booking that an order becomes."""
    cells = dict(order.row)
    details = dict(order.details)
    return Booking(order.domain, order.name, cells, details, reference, claims=order.claims)


def units_in(bookings: Iterable[Order], domain: str) -> Counter[StockKey]:
    """How much stock these bookings take."""
    units = Counter[StockKey]()
    for booking in bookings:
        if booking.domain == domain:
            units.update({claim.key: claim.units for claim in booking.claims})
    return units


def require_stock(ledger: Ledger, order: Order, replaces: Booking | None = None) -> None:
    """Raise `SoldOut` unless enough is left. A change may always keep what it already holds."""
    held = units_in([replaces] if replaces else [], order.domain)
    for claim in order.claims:
        unsold = max(claim.capacity - ledger.taken(order.domain).get(claim.key, 0), 0)
        left = held[claim.key] + unsold
        if claim.units > left:
            raise SoldOut(left)


class TrialLedger:
    """Keeps bookings in memory only, so each dialogue has the whole stock to itself."""

    is_trial = True

    def __init__(self) -> None:
        self._bookings: list[Booking] = []

    def standing(self) -> list[Booking]:
        return list(self._bookings)

    def taken(self, domain: str) -> Taken:
        return units_in(self._bookings, domain)

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        require_stock(self, order, replaces)
        booking = booked_as(order, suggested)
        if replaces:
            self._bookings[self._bookings.index(replaces)] = booking
        else:
            self._bookings.append(booking)
        return booking

    def cancel(self, booking: Booking) -> None:
        self._bookings.remove(booking)

    def call_person(self, message: str) -> None:
        """Nobody is behind a trial."""
