"""When too few are left: how many there are, and the nearest that can be had instead."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import Act, Intent
from parlour.sim.kernel import acts as kernel
from parlour.tables.values import format_time, parse_time
from parlour.world.spec import Slot

from .details import clashes, faults
from .ledger import Booking
from .stock import Details, Stockroom

DAYS_AROUND = 14
MINUTES_AROUND = (30, 60)  # for a time that may be any
MAX_TRIED = 50  # rows, of which most may take place on another weekday


class Shortage:
    """A wish for a row, with its details so far. It is true if too few are left for that."""

    def __init__(
        self, room: Stockroom, row: int, details: Details, replaces: Booking | None = None
    ) -> None:
        self.room = room
        self.row = row
        self.details = dict(details)
        self.replaces = replaces
        self.spec = room.world.spec.domains[room.domain]
        self.left = room.left(row, details, replaces)

    def __bool__(self) -> bool:
        return self.left < self.room.units(self.details)

    def acts(self, wanted: Array | None = None) -> list[Act]:
        """A Left, then an Instead for each way out. Rows among the `wanted` are preferred."""
        room = self.room
        names = [*room.stock.per, room.stock.nights] if room.inventory.capacities[self.row] else []
        when = [self._act(Intent.INFORM, n, self.details[n]) for n in names if n in self.details]
        left = Act(Intent.LEFT, room.domain, value=str(self.left), row=self.row, parts=tuple(when))
        same_row = self._other_period() or self._fewer()
        return [left, *filter(None, [same_row, self._other_row(wanted)])]

    def _act(self, intent: Intent, slot: str, value: str, row: int | None = None) -> Act:
        return Act(intent, self.room.domain, slot, value, row=row)

    def _is_bookable(self, row: int, details: dict[str, str]) -> bool:
        room = self.room
        if faults(room.world, room.domain, details, room.now):
            return False
        is_enough = room.left(row, details, self.replaces) >= room.units(details)
        return is_enough and not clashes(room.world, room.domain, row, details)

    def _other_period(self) -> Act | None:
        """Another sitting of that day, or else another day."""
        room = self.room
        if room.units(self.details) > room.inventory.capacities[self.row]:
            return None
        for name in sorted(room.stock.per, key=lambda own: self.spec.slots[own].kind != "time"):
            for value in _neighbours(self.spec.slots[name], self.details[name]):
                if self._is_bookable(self.row, self.details | {name: value}):
                    return self._act(Intent.INSTEAD, name, value, self.row)
        return None

    def _fewer(self) -> Act | None:
        """Goods can be had in part. A party cannot."""
        name = self.room.stock.units
        if not name or self.spec.slots[name].words.startswith("number of "):
            return None
        fewer = self._act(Intent.INSTEAD, name, str(self.left), self.row)
        if self.replaces and self.replaces.details == self.details | {name: fewer.value}:
            return None
        return fewer if self._is_bookable(self.row, self.details | {name: fewer.value}) else None

    def _other_row(self, wanted: Array | None) -> Act | None:
        room = self.room
        left = room.inventory.capacities.copy()
        for row, units in room.taken(self.details, self.replaces).items():
            left[row] -= units
        distances = self._distances()
        is_open = (left >= room.units(self.details)) & np.isfinite(distances)
        if wanted is not None and is_open[wanted].any():
            rows = wanted[is_open[wanted]]
        else:
            rows = np.flatnonzero(is_open)
        for row in rows[np.argsort(distances[rows], kind="stable")[:MAX_TRIED]].tolist():
            if self._is_bookable(row, self.details):
                name = room.world.row(room.domain, row).get(self.spec.key, "")
                return self._act(Intent.INSTEAD, self.spec.key, name, row)
        return None

    def _distances(self) -> Array:
        """[row]: Gower's distance from the row that was wanted. Another route is no substitute."""
        world = self.room.world
        distances = np.zeros(len(self.room.inventory.capacities))
        for name in self.spec.columns:
            slot = self.spec.slots[name]
            codes = world.codes(self.room.domain, name)
            is_figure = codes >= kernel.TIME
            if slot.role:
                distances[codes != codes[self.row]] = np.inf
            elif name == self.room.stock.column:
                continue
            elif is_figure[self.row]:
                gaps = abs(codes - codes[self.row]) / max(np.ptp(codes[is_figure]), 1)
                distances += np.where(is_figure, gaps, 1)
            else:
                distances += codes != codes[self.row]
        return distances


def _neighbours(slot: Slot, value: str) -> Iterator[str]:
    """A detail's other values, the nearest first and the later of two."""
    if slot.kind == "time":
        minutes = parse_time(value) or 0
        steps = [minutes + sign * step for step in MINUTES_AROUND for sign in (1, -1)]
        times = [parse_time(text) or 0 for text in slot.values] if slot.closed else steps
        times.sort(key=lambda own: (abs(own - minutes), -own))
        yield from (format_time(own) for own in times if 0 <= own < 24 * 60)
    elif slot.kind == "date" and not slot.closed:
        day = min(date.fromisoformat(value), date.max - timedelta(DAYS_AROUND))
        for step in range(1, DAYS_AROUND + 1):
            yield from (str(day + timedelta(step)), str(day - timedelta(step)))
    else:
        values = list(slot.values)
        place = values.index(value) if value in values else 0
        yield from sorted(values, key=lambda own: abs(values.index(own) - place - 0.25))
