"""What is left of each row: the table's figure, less what all customers have booked."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, timedelta

from parlour.tables.values import format_time, parse_date, parse_number, parse_time
from parlour.tables.values.almanac import WEEKDAYS
from parlour.world.world import World

from .ledger import Booking, Ledger, StockClaim, TrialLedger, units_in

MAX_NIGHTS = 366  # for which a stay takes stock
Details = Mapping[str, str]


class BottomlessLedger(TrialLedger):
    """Nothing runs out under it. It is for simulated users, whose judge knows of no stock."""


class Stockroom:
    """One table's stock, as a ledger has it now. Details must have been checked."""

    def __init__(self, world: World, domain: str, ledger: Ledger, now: datetime) -> None:
        self.world = world
        self.domain = domain
        self.now = now
        self.inventory = world.inventories[domain]
        self.stock = self.inventory.stock
        self._taken = ledger.taken(domain)

    def units(self, details: Details) -> int:
        """How many an order takes. It is one until the customer says."""
        return _count(details.get(self.stock.units, ""))

    def periods(self, details: Details) -> list[str]:
        """The days or sittings that an order is for. There are none until the customer says."""
        if any(name not in details for name in self.stock.per):
            return []
        if not self.stock.per:
            return [""]
        slots = self.world.spec.domains[self.domain].slots
        days = [details[name] for name in self.stock.per if slots[name].kind != "time"]
        times = [details[name] for name in self.stock.per if slots[name].kind == "time"]
        minutes = parse_time(times[0]) if times else None
        first = self._first_day(days[0] if days else "", minutes)
        clock = "" if minutes is None else f" {format_time(minutes)}"
        nights = min(_count(details.get(self.stock.nights, "")), MAX_NIGHTS)
        return [f"{first + timedelta(night)}{clock}" for night in range(nights)]

    def _first_day(self, day: str, minutes: int | None) -> date:
        """A weekday or a time alone is the next such that is still to come."""
        if given := parse_date(day):
            return min(given, date.max - timedelta(MAX_NIGHTS))
        has_passed = minutes is not None and minutes < 60 * self.now.hour + self.now.minute
        soonest = self.now.date() + timedelta(has_passed)
        weekday = WEEKDAYS.get(day.lower(), soonest.weekday())
        return soonest + timedelta((weekday - soonest.weekday()) % 7)

    def taken(self, details: Details, replaces: Booking | None = None) -> dict[int, int]:
        """How many of each row are booked, in the fullest of the periods, but for `replaces`."""
        periods = set(self.periods(details))
        held = units_in([replaces] if replaces else [], self.domain)
        by_period = Counter[tuple[int, str]]()
        for (item, period), units in self._taken.items():
            row = self.inventory.row_of(item) if period in periods else None
            if row is not None:
                by_period[row, period] += units - held[item, period]
        taken: dict[int, int] = {}
        for (row, _), units in by_period.items():
            taken[row] = max(units, taken.get(row, 0))
        return taken

    def left(self, row: int, details: Details, replaces: Booking | None = None) -> int:
        """How many of a row could be booked. A change may always keep what it holds."""
        capacity = int(self.inventory.capacities[row])
        held = units_in([replaces] if replaces else [], self.domain)
        lefts = [
            held[claim.key] + max(claim.capacity - self._taken.get(claim.key, 0), 0)
            for claim in self.claims(row, details)
        ]
        return min(lefts, default=capacity)

    def claims(self, row: int, details: Details) -> tuple[StockClaim, ...]:
        """What the ledger is to take, in the booking's own transaction."""
        item = self.inventory.item_of(row)
        periods = self.periods(details)
        # Before it gained or lost a namesake, the row was booked as another item.
        elsewhere = Counter[str]()
        for (other, period), units in self._taken.items():
            if period in periods and other != item and self.inventory.row_of(other) == row:
                elsewhere[period] += units
        capacity = int(self.inventory.capacities[row])
        return tuple(
            StockClaim(item, period, capacity - elsewhere[period], self.units(details))
            for period in periods
        )


def stockroom_of(world: World, domain: str, ledger: Ledger, now: datetime) -> Stockroom | None:
    """None if nothing can run out there."""
    is_stocked = domain in world.inventories and not isinstance(ledger, BottomlessLedger)
    return Stockroom(world, domain, ledger, now) if is_stocked else None


def _count(detail: str) -> int:
    return max(int(parse_number(detail) or 1), 1)
