"""The tools that read a table: search, count and look up."""

from datetime import datetime
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process

from parlour.agent.availability import StockedSearch
from parlour.agent.search import TableSearch
from parlour.arrays import Array
from parlour.dialogue.acts import Act, Intent
from parlour.english import joined, plural
from parlour.world.lexicon import fold

from .catalogue import MAX_PAGE_ROWS, PAGE_ROWS
from .columns import Columns, is_figure, value_of, values_of
from .tool import Json, ToolError

MAX_BRIEF_COLUMNS = 12  # of a row in a search
MAX_BRIEF_CELL = 200  # characters
MAX_CELL = 5_000  # characters in a look-up
MAX_GROUPS = 30  # values that a count lists
MAX_SUGGESTED = 5

Constraints = dict[str, list[Act]]
"""By the parameter that gave them."""


class TableTools:
    """One table's rows, as one call sees them."""

    def __init__(self, search: TableSearch, columns: Columns, now: datetime) -> None:
        self._search = search
        self._columns = columns
        self._now = now

    def search(self, arguments: Json) -> Json:
        """A page of the rows that match, or what to try if none does."""
        constraints = self._constraints(arguments)
        rows = self._matching(constraints)
        slots = [act.slot for acts in constraints.values() for act in acts]
        if "sort_by" in arguments:
            order = self._order(arguments)
            rows = self._search.ordered(rows, order)
            slots.append(order.slot)
        limit = _whole(arguments, "limit", PAGE_ROWS, MAX_PAGE_ROWS)
        if not len(rows):
            return {"count": 0, "rows": [], "hint": self._hint(constraints)}
        pages = -(-len(rows) // limit)
        page = _whole(arguments, "page", 1, pages)
        shown = rows[(page - 1) * limit : page * limit].tolist()
        found: Json = {"count": len(rows), "rows": [self._brief(row, slots) for row in shown]}
        if page < pages:
            found["next_page"] = page + 1
        return found

    def count(self, arguments: Json) -> Json:
        """How many rows match and, with `by`, how many have each of a column's commonest values."""
        constraints = self._constraints(arguments)
        rows = self._matching(constraints)
        if "by" not in arguments:
            return {"count": len(rows)}
        search = self._search
        slot = self._columns.slot_named(arguments["by"], "by")
        if search.is_live(slot):
            raise ToolError("by cannot take the stock; search with a bound on it instead")
        values = search.values(slot, rows)
        counts = {}
        for value in values[:MAX_GROUPS]:
            having = self._matching({"by": [Act(Intent.INFORM, search.domain, slot, value)]})
            counts[value[:MAX_BRIEF_CELL]] = int(np.isin(rows, having).sum())
        return {"count": len(rows), "distinct": len(values), "by": counts}

    def look_up(self, row: int) -> Json:
        """Every cell of a row."""
        return self.cells(row, self._search.spec.columns, MAX_CELL)

    def cells(self, row: int, slots: list[str], most_characters: int = MAX_BRIEF_CELL) -> Json:
        """The row's id, and these cells as the owner's table wrote them. An empty one is null."""
        search = self._search
        cells: Json = {"row_id": f"{self._columns.name}-{row}"}
        for slot in slots:
            cell = search.shown(row, slot)
            if len(cell) > most_characters:
                cell = f"{cell[:most_characters]}\N{HORIZONTAL ELLIPSIS}"
            cells[self._columns.names[slot]] = cell or None
        return cells

    def _brief(self, row: int, searched: list[str]) -> Json:
        spec = self._search.spec
        ranked = dict.fromkeys([spec.key, *searched, *spec.searched, *spec.columns])
        chosen = {*[*filter(None, ranked)][:MAX_BRIEF_COLUMNS], *searched}
        return self.cells(row, [slot for slot in spec.columns if slot in chosen])

    def _constraints(self, arguments: Json) -> Constraints:
        constraints = {
            name: self._acts(name, own.slot, own.relation, arguments[name])
            for name, own in self._columns.filters.items()
            if name in arguments
        }
        excluded = arguments.get("exclude", {})
        if not isinstance(excluded, dict):
            raise ToolError('exclude takes an object, such as {"column": ["value"]}')
        for name, given in excluded.items():
            slot = self._columns.slot_named(name, "each key of exclude")
            constraints[f"exclude.{name}"] = self._acts(name, slot, Intent.EXCLUDE, given)
        return constraints

    def _acts(self, parameter: str, slot: str, relation: Intent, given: Any) -> list[Act]:
        search = self._search
        spec = search.spec.slots[slot]
        if relation in (Intent.AT_LEAST, Intent.AT_MOST):
            values = [value_of(parameter, spec, given, self._now)]
            if not is_figure(search, slot, values[0]):
                raise ToolError(f"{parameter} takes a {spec.kind}, not {given!r:.60}")
        else:
            values = values_of(parameter, spec, given, self._now)
        return [Act(relation, search.domain, slot, value) for value in values]

    def _matching(self, constraints: Constraints) -> Array:
        """Each parameter is searched for by itself, so none is taken to correct another."""
        rows = self._search.rows([])
        for acts in constraints.values():
            rows = rows[np.isin(rows, self._meeting(acts), kind="table")]
        return rows

    def _meeting(self, acts: list[Act]) -> Array:
        """To the tracker, a plain figure may be a bound. Here it is always that very figure."""
        search = self._search
        if not acts or acts[0].intent != Intent.INFORM:
            return search.rows(acts)
        slot = acts[0].slot
        spec = search.spec.slots[slot]
        if spec.search in ("at least", "at most"):
            wanted = [search.code(slot, act.value) for act in acts]
            return np.flatnonzero(np.isin(search.codes(slot), wanted))
        rows = search.rows(acts)
        if slot == search.spec.key and spec.kind == "text" and len(acts) == 1 and not len(rows):
            return search.rows([Act(Intent.CONTAINS, search.domain, slot, acts[0].value)])
        return rows

    def _order(self, arguments: Json) -> Act:
        search = self._search
        slot = self._columns.slot_named(arguments["sort_by"], "sort_by")
        if search.spec.slots[slot].kind == "text":
            raise ToolError(f"sort_by takes a column of figures; {arguments['sort_by']} is text")
        is_descending = fold(str(arguments.get("descending"))) == "true"
        return Act(Intent.HIGHEST if is_descending else Intent.LOWEST, search.domain, slot)

    def _hint(self, constraints: Constraints) -> str:
        """Which value no row has, or else which filters stand in the way."""
        search = self._search
        if isinstance(search, StockedSearch):
            whole = TableTools(search.whole, self._columns, self._now)
            if len(whole._matching(constraints)):
                return f"The {plural(search.spec.words)} that match are sold out."
        for name, acts in constraints.items():
            if acts and acts[0].intent == Intent.INFORM and not len(self._meeting(acts)):
                nearest = joined(self._nearest(acts[0]), "or")
                return f"No {search.spec.words} has that {name}. Did the customer mean {nearest}?"
        ways = []
        for name in constraints:
            others = {other: acts for other, acts in constraints.items() if other != name}
            if count := len(self._matching(others)):
                ways.append(f"{count} without {name}")
        return f"No {plural(search.spec.words)} match; {joined(ways) or 'drop some filters'}."

    def _nearest(self, act: Act) -> list[str]:
        texts = self._search.table.columns[act.slot].texts
        scored = process.extract(
            act.value, texts, scorer=fuzz.ratio, processor=str.lower, limit=MAX_SUGGESTED
        )
        return [text[:MAX_BRIEF_CELL] for text, _, _ in scored if text]


def _whole(arguments: Json, name: str, usual: int, most: int) -> int:
    given = str(arguments.get(name, usual)).removesuffix(".0")
    if not (given.isascii() and given.isdecimal() and len(given) < 10 and 1 <= int(given) <= most):
        raise ToolError(f"{name} takes a whole number from 1 to {most}")
    return int(given)
