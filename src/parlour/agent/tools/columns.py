"""A domain's slots as parameters: their names, their JSON Schema, and their values."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from parlour.agent.search import TableSearch
from parlour.dialogue.acts import Intent
from parlour.english import joined, word_set
from parlour.nlg.columns import filled
from parlour.sim.kernel import acts as kernel
from parlour.tables.values import find_values, format_time, parse_date, parse_number, parse_time
from parlour.tables.values import spell as spell_mention
from parlour.world.lexicon import fold
from parlour.world.spec import Domain, Slot

from .names import Namer
from .tool import Json, ToolError

# What the tools' own parameters and results are called. A column of such a name gets a number.
RESERVED = word_set(
    "row_id reference exclude sort_by descending page limit by self proposal status next"
)
MAX_FILTERED = 30  # columns of a table, beyond which only those marked `search` are filters
MAX_NAMED = 15  # values of a column that its description lists
MAX_SURVEYED = 5_000  # distinct cells that are looked through for those
MAX_VALUES = 20  # in one argument
MAX_CHARACTERS = 500  # of a value

_FORMS = {"number": "a number", "time": "a time as HH:MM", "date": "a date as YYYY-MM-DD"}


@dataclass(frozen=True)
class Filter:
    """A parameter of a search. Several values of an Inform are alternatives."""

    slot: str
    relation: Intent
    schema: Json


class Columns:
    """The names by which tools know one domain and its slots."""

    def __init__(self, name: str, spec: Domain, search: TableSearch | None) -> None:
        self.name = name
        self.spec = spec
        self._namer = Namer(RESERVED)
        self.names = {slot: self._namer(slot) for slot in spec.slots}
        self.filters: dict[str, Filter] = {}
        if search:
            for slot in self.filtered:
                self._add_filters(search, slot)

    @property
    def filtered(self) -> list[str]:
        """The columns that a search can be narrowed by."""
        spec = self.spec
        chosen = {spec.key, *spec.searched, *spec.columns[:MAX_FILTERED]}
        return [slot for slot in spec.columns if slot in chosen]

    @property
    def sitting(self) -> list[str]:
        """The details on which it depends what is in stock."""
        stock = self.spec.stock
        return [slot for slot in (*stock.per, stock.nights) if slot] if stock else []

    def _add_filters(self, search: TableSearch, slot: str) -> None:
        spec = self.spec.slots[slot]
        name = self.names[slot]
        kind = json_type(spec)
        if spec.flag:
            self.filters[name] = Filter(slot, Intent.INFORM, {"type": kind})
        elif spec.description:
            schema = _one_or_more(kind, "Words that it contains")
            self.filters[name] = Filter(slot, Intent.CONTAINS, schema)
        elif spec.kind == "text":
            schema = _one_or_more(kind, _values_of(search, slot))
            self.filters[name] = Filter(slot, Intent.INFORM, schema)
        else:
            schema = _one_or_more(kind, _range_of(search, slot))
            self.filters[name] = Filter(slot, Intent.INFORM, schema)
            for end, relation in (("min", Intent.AT_LEAST), ("max", Intent.AT_MOST)):
                self.filters[self._namer(f"{end} {name}")] = Filter(slot, relation, {"type": kind})
        if spec.separator:
            schema = _one_or_more(kind, f"Items of {name} that it must all have")
            self.filters[self._namer(f"all {name}")] = Filter(slot, Intent.CONTAINS, schema)

    def slot_named(self, name: object, parameter: str) -> str:
        """The column that an argument such as `sort_by` names."""
        by_name = {self.names[slot]: slot for slot in self.spec.columns}
        if not isinstance(name, str) or name not in by_name:
            choices = joined([*by_name][:MAX_FILTERED], "or")
            raise ToolError(f"{parameter} takes a column: {choices}")
        return by_name[name]


def json_type(slot: Slot) -> str:
    if slot.flag:
        return "boolean"
    return "number" if slot.kind == "number" else "string"


def detail_schema(slot: Slot) -> Json:
    """Of a booking's detail, or a part of a service's order."""
    words = slot.words if slot.kind in ("text", "number") else f"{slot.words}, {_FORMS[slot.kind]}"
    schema: Json = {"type": json_type(slot), "description": words}
    is_listed = slot.kind == "text" and not slot.contact  # other values are only examples
    if slot.kind != "number" and slot.values and slot.closed:
        schema["enum"] = [*slot.values]
    elif slot.values and slot.booking and (slot.closed or is_listed):
        schema["description"] += f": {joined([*slot.values], 'or')}"
    return schema


def _one_or_more(kind: str, description: str) -> Json:
    return {"type": [kind, "array"], "items": {"type": kind}, "description": description}


def _values_of(search: TableSearch, slot: str) -> str:
    values: Sequence[str] = search.table.columns[slot].texts
    if len(values) <= MAX_SURVEYED:
        values = search.values(slot, np.arange(len(search.table)))
    if len(values) <= MAX_NAMED:
        return joined([value[:60] for value in values], "or")
    return f"Such as {joined([value[:60] for value in values[:2] if value], 'or')}"


def _range_of(search: TableSearch, slot: str) -> str:
    spec = search.spec.slots[slot]
    codes = search.figures(slot, np.arange(len(search.table)))
    if not len(codes):
        return _FORMS[spec.kind].capitalize()
    ends = [search.spell(slot, code) for code in (codes.min(), codes.max())]
    low, high = (filled(spec.unit or "{}", end) for end in ends)
    return f"From {low} to {high}"


def values_of(parameter: str, slot: Slot, given: Any, now: datetime) -> list[str]:
    """One or several values, each as `value_of` spells it."""
    several = given if isinstance(given, list) else [given]
    if len(several) > MAX_VALUES:
        raise ToolError(f"{parameter} takes at most {MAX_VALUES} values")
    return [value_of(parameter, slot, value, now) for value in several]


def value_of(parameter: str, slot: Slot, given: Any, now: datetime) -> str:
    """An argument as the world spells it. "$20", "7 pm" and "tomorrow" are read too."""
    if slot.flag and fold(str(given)) in ("true", "false"):
        return "yes" if fold(str(given)) == "true" else "no"
    if not isinstance(given, str | int | float) or len(str(given)) > MAX_CHARACTERS:
        raise ToolError(f"{parameter} takes one {json_type(slot)}, not {given!r:.60}")
    text = " ".join(str(given).split())
    if slot.kind == "text":
        return next((value for value in slot.values if fold(value) == fold(text)), text)
    if (figure := _figure(slot, text, now)) is not None:
        return figure
    if slot.strays or fold(text) in map(fold, slot.aliases):
        return text
    raise ToolError(f"{parameter} takes {_FORMS[slot.kind]}, not {text!r:.60}")


def _figure(slot: Slot, text: str, now: datetime) -> str | None:
    if slot.kind == "number" and (number := parse_number(text)) is not None:
        return f"{number.normalize():f}"
    if slot.kind == "time" and (minutes := parse_time(text)) is not None:
        return format_time(minutes)
    if slot.kind == "date" and (day := parse_date(text)):
        return day.isoformat()
    mentions = find_values(text, now)
    if len(mentions) != 1 or (mentions[0].start, mentions[0].end) != (0, len(text)):
        return None
    return spell_mention(mentions[0], slot.kind, slot.unit, slot.header)


def is_figure(search: TableSearch, slot: str, value: str) -> bool:
    return search.code(slot, value) >= kernel.TIME
