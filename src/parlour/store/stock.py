"""How much of each row's stock is taken. The table says how much there is, and is never written."""

import hashlib
import json
import threading
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from parlour.bookings.ledger import StockClaim, StockKey, Taken

from .database import Conflict, Database
from .schema import stock

_MOVED_SINCE = select(stock).where(stock.c.revision > bindparam("seen"))
_TAKEN = select(stock.c.taken).where(stock.c.id == bindparam("digest"))
_MOVE = stock.update().where(stock.c.id == bindparam("digest"))


class StockTable:
    """Keeps a copy in memory, so that a turn reads only what has moved since the last."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._revision = 0
        self._taken: dict[str, Taken] = {}

    def taken(self, domain: str) -> Taken:
        """The same object is returned until the domain's stock moves."""
        seen = self._revision
        rows = self._database.read(_MOVED_SINCE, seen=seen)
        with self._lock:
            moved: dict[str, dict[StockKey, int]] = {}
            for row in rows:
                if row.revision > self._revision:  # another thread may have read later
                    moved.setdefault(row.domain, {})[row.item, row.period] = row.taken
            for name, units in moved.items():
                self._taken[name] = updated(self._taken.get(name, {}), units)
            self._revision = max([self._revision, *(row.revision for row in rows)])
            return self._taken.setdefault(domain, {})


def updated(taken: Taken, units: Taken) -> Taken:
    """A copy with new figures for some keys, and without those that are now zero."""
    copy = {**taken, **units}
    for key, figure in units.items():
        if not figure:
            del copy[key]
    return copy


def move_stock(
    connection: Connection,
    revision: int,
    domain: str,
    taking: Iterable[StockClaim] = (),
    returning: Iterable[StockClaim] = (),
) -> None:
    """Raise `Conflict` if too little is left. The caller holds the lock of the revision counter."""
    returned = {claim.key: claim.units for claim in returning}
    for claim in taking:
        units = claim.units - returned.pop(claim.key, 0)
        taken = _add(connection, revision, domain, claim.key, units)
        if units > 0 and taken > claim.capacity:
            raise Conflict
    for key, units in returned.items():
        _add(connection, revision, domain, key, -units)


def _add(connection: Connection, revision: int, domain: str, key: StockKey, units: int) -> int:
    """Return how many are then taken."""
    digest = hashlib.sha256(json.dumps([domain, *key]).encode()).hexdigest()
    before = connection.scalar(_TAKEN, {"digest": digest})
    values = {"taken": (before or 0) + units, "revision": revision}
    if before is None:
        item, period = key
        row = {"id": digest, "domain": domain, "item": item, "period": period}
        connection.execute(stock.insert(), row | values)
    else:
        connection.execute(_MOVE, {"digest": digest} | values)
    return values["taken"]
