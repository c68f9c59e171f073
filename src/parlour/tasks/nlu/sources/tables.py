"""A corpus's tables as schemas, typed much as `world new` would type them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from parlour.nlu.example import DomainSchema, SlotSchema
from parlour.tables.values import Ambiguous, NumberCells, parse_date, parse_time

FLAGS = {"true": "yes", "false": "no", "yes": "yes", "no": "no"}
_EMPTY = {"", "none", "null"}


def spoken(header: str) -> str:
    """A header as words: "DeptName" and "dept_name" are both "dept name"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", header).lower().strip()


def slot_of(name: str, cells: Iterable[str]) -> SlotSchema:
    """A column, of the kind that all its cells are."""
    values = tuple(dict.fromkeys(cell for cell in cells if cell.lower() not in _EMPTY))
    slot = SlotSchema(name, spoken(name), values=values)
    if not values:
        return slot
    if all(value.lower() in FLAGS for value in values):
        return replace(slot, kind="flag", values=("yes", "no"))
    if all("-" in value and parse_date(value) for value in values):
        return replace(slot, kind="date")
    if all(":" in value and parse_time(value) is not None for value in values):
        return replace(slot, kind="time")
    if all(re.match(r"\W*\d", value) for value in values):
        with suppress(Ambiguous):
            reader = NumberCells(values, name)
            numbers = [number for value in values if (number := reader.read(value))]
            if len(numbers) == len(values):
                return replace(slot, kind="number", values=numbers, unit=reader.unit)
    return slot


def domain_of(noun: str, columns: Mapping[str, Sequence[str]]) -> DomainSchema:
    """A table whose key is its first column of text with no cell repeated."""
    slots = [slot_of(name, cells) for name, cells in columns.items() if name]
    for number, slot in enumerate(slots):
        if slot.kind == "text" and len(slot.values) == len(columns[slot.name]):
            slots[number] = replace(slot, is_key=True)
            break
    return DomainSchema(noun, noun, slots)


def words_in(text: str, *spellings: str) -> str:
    """The first of these spellings of a value that the text has, as the text has it."""
    for spelling in filter(None, spellings):
        if match := re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", text, re.IGNORECASE):
            return match[0]
    return ""
