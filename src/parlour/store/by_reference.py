"""Bookings by callers with no session, as over MCP. Whoever has a reference holds its booking."""

from dataclasses import dataclass

from parlour.bookings.ledger import Booking, Ledger, Order, Taken, TrialLedger

from .ledgers import Accept, ledger_of, new_ledger
from .store import Store


@dataclass(frozen=True)
class LedgersByReference:
    """Each booking has a ledger to itself, so no caller learns of another's."""

    store: Store
    accept: Accept | None = None

    def for_new(self) -> Ledger:
        return _NewLedger(self.store, self.accept)

    def holding(self, reference: str) -> Ledger | None:
        return ledger_of(self.store, reference, self.accept)


class _NewLedger(TrialLedger):
    """It begins its dialogue only to book, so a proposal leaves nothing in the store."""

    is_trial = False

    def __init__(self, store: Store, accept: Accept | None) -> None:
        super().__init__()
        self._store = store
        self._accept = accept

    def taken(self, domain: str) -> Taken:
        return self._store.stock.taken(domain)

    def add(self, order: Order, suggested: str, replaces: Booking | None = None) -> Booking:
        booking = new_ledger(self._store, accept=self._accept).add(order, suggested)
        self._bookings.append(booking)
        return booking
