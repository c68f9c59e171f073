"""Stock, as the search sees it: sold-out rows do not match, and the column says what is left."""

from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cached_property

import numpy as np

from parlour.arrays import Array
from parlour.bookings.details import sound
from parlour.bookings.ledger import Ledger
from parlour.bookings.stock import Details, stockroom_of
from parlour.dialogue.acts import DONT_CARE, RELATIONS, Act, Intent
from parlour.dialogue.state import DialogueState, StockCount, Topic
from parlour.sim.kernel import acts as kernel
from parlour.sim.kernel.layout import SHORTLIST
from parlour.world.world import World

from .search import Filters, TableSearch, as_bits, searches_of

_TESTS = {
    Intent.EXCLUDE: np.not_equal,
    Intent.AT_LEAST: np.greater_equal,
    Intent.AT_MOST: np.less_equal,
    Intent.ABOVE: np.greater,
    Intent.BELOW: np.less,
}


class StockedSearch(TableSearch):
    """A search of what is left at one moment. The `spared` rows match even if they are sold out."""

    def __init__(
        self, whole: TableSearch, taken: Mapping[int, int], spared: Collection[int] = ()
    ) -> None:
        super().__init__(whole.world, whole.domain)
        self.whole = whole
        self.inventory = whole.world.inventories[whole.domain]
        self.column = self.inventory.stock.column
        self._taken = taken
        self._spared = list(spared)

    def left(self, row: int) -> int:
        """How many of a row are left."""
        return max(int(self.inventory.capacities[row]) - self._taken.get(row, 0), 0)

    @cached_property
    def _left(self) -> Array:
        left = self.inventory.capacities.copy()
        left[list(self._taken)] = [*map(self.left, self._taken)]
        return left

    def is_filter(self, act: Act) -> bool:
        """The kernel has only the table's own figures."""
        return (act.slot == self.column and act.intent in RELATIONS) or super().is_filter(act)

    def _available(self, filters: Filters) -> Array:
        passes = self.inventory.capacities > 0
        passes[[row for row in self._taken if not self.left(row)]] = False
        passes[self._spared] = True
        for intent, slot, value in filters:
            if slot == self.column and value != DONT_CARE:
                test = _TESTS.get(intent, np.greater_equal)  # "have you three?" is met by four
                passes &= test(self.codes(slot), self.code(slot, value))
        others = self.whole.available(tuple(own for own in filters if own[1] != self.column))
        return others & as_bits(passes, len(others))

    def shortlist(self, topic: Topic) -> tuple[int, list[int]]:
        """Stock may have moved since the topic was tracked."""
        rows = self.ranked(topic)
        rows = rows[~np.isin(rows, topic.rejected)]
        known = [row for row in topic.rows if row in rows]
        return len(rows), [*dict.fromkeys(known + rows[:SHORTLIST].tolist())][:SHORTLIST]

    def is_live(self, slot: str) -> bool:
        return slot == self.column

    def codes(self, slot: str) -> Array:
        if slot == self.column:
            return kernel.NUMBER + self._left * kernel.NUMBER_SCALE
        return super().codes(slot)

    def cell(self, row: int, slot: str) -> str:
        return str(self.left(row)) if slot == self.column else super().cell(row, slot)

    def shown(self, row: int, slot: str) -> str:
        return self.cell(row, slot) if slot == self.column else super().shown(row, slot)

    def has_own_name(self, row: int) -> bool:
        return self.whole.has_own_name(row)


def in_stock(
    search: TableSearch, ledger: Ledger, now: datetime, details: Details | None = None
) -> TableSearch:
    """The search of what is left, on the day or at the sitting that `details` give."""
    room = stockroom_of(search.world, search.domain, ledger, now)
    if room is None:
        return search
    bookable = sound(search.world, search.domain, details or {}, now)
    return StockedSearch(search, room.taken(bookable))


def searches_in(world: World, state: DialogueState) -> dict[str, TableSearch]:
    """The searches for this turn, by the stock that was counted for it."""
    searches = searches_of(world)
    stocked = {
        domain: StockedSearch(searches[domain], count.taken, count.spared)
        for domain, count in state.stock.items()
    }
    return searches | stocked


def count_stock(world: World, state: DialogueState, ledger: Ledger, heard: list[Act]) -> None:
    """Note what is booked at the day or sitting that the user has in mind, this turn included."""
    state.stock = {}
    for domain in world.inventories:
        if room := stockroom_of(world, domain, ledger, state.now):
            details = sound(world, domain, _details(world, state, domain, heard), state.now)
            state.stock[domain] = StockCount(room.taken(details), details)


def _details(world: World, state: DialogueState, domain: str, heard: list[Act]) -> dict[str, str]:
    details = {name: slot.value for name, slot in state.topics.get(domain, Topic()).slots.items()}
    if any(act.intent == Intent.RESTART for act in heard):
        details = {}
    elif state.proposal and state.proposal.domain == domain:
        details |= state.proposal.details
    details |= {a.slot: a.value for a in heard if (a.intent, a.domain) == (Intent.INFORM, domain)}
    stock = world.inventories[domain].stock
    return {name: details[name] for name in [*stock.per, stock.nights] if name in details}
