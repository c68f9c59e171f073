"""Wishes that become bounds only beside the table: "cheap", "cheaper", "about 20", "evening"."""

from dataclasses import replace

import numpy as np

from parlour.agent.search import TableSearch
from parlour.arrays import Array
from parlour.dialogue.acts import RELATIONS, Act, Intent, intents_of
from parlour.dialogue.state import Topic
from parlour.sim.kernel import acts as kernel

SPREAD = 1 / 3  # "cheap" is the lowest third of a column
NEARNESS = 0.15  # "about 20" is within this share of 20
NEAR_IN_TIME = {"time": 60, "date": 3}  # minutes; days
PARTS_OF_THE_DAY = {
    "morning": ("", "12:00"),
    "afternoon": ("12:00", "18:00"),
    "evening": ("18:00", ""),
    "night": ("18:00", ""),
}


def _other_constraints(topic: Topic, act: Act, acts: list[Act]) -> list[Act]:
    """The search as it will stand, but for this act's slot."""
    new = [other for other in acts if other.intent in RELATIONS and other.value and other.slot]
    replaced = {other.slot for other in new} | {act.slot}
    held = [] if Intent.RESTART in intents_of(acts) else topic.constraints
    return [old for old in held if old.slot not in replaced] + new


def by_spread(search: TableSearch, topic: Topic, act: Act, acts: list[Act]) -> list[Act]:
    """Cheap is the lowest third of the column or, if none of those match, of the matches."""
    is_low = act.intent == Intent.LOW
    order = Act(Intent.LOWEST if is_low else Intent.HIGHEST, act.domain, act.slot)
    others = [c for c in _other_constraints(topic, act, acts) if c.slot in search.spec.columns]
    others = [other for other in others if other.slot != search.spec.key]
    column = search.figures(act.slot, np.arange(len(search.table)))
    matching = search.figures(act.slot, search.rows(others))
    if not len(matching):
        return [order]
    for codes in (column, matching):
        ranked = np.sort(codes) if is_low else np.sort(codes)[::-1]
        edge = ranked[int(SPREAD * (len(ranked) - 1))]
        if (matching <= edge).any() if is_low else (matching >= edge).any():
            break
    bound = Intent.AT_MOST if is_low else Intent.AT_LEAST
    return [Act(bound, act.domain, act.slot, search.spell(act.slot, edge)), order]


def beyond_the_offer(search: TableSearch, topic: Topic, act: Act, acts: list[Act]) -> list[Act]:
    """Cheaper is below the row on offer. With none on offer it is just cheap."""
    if topic.on_offer and len(search.figures(act.slot, np.array(topic.rows[:1]))):
        return [replace(act, value=search.cell(topic.rows[0], act.slot))]
    end = Intent.LOW if act.intent == Intent.BELOW else Intent.HIGH
    return by_spread(search, topic, replace(act, intent=end), acts)


def near(search: TableSearch, act: Act) -> list[Act]:
    """A range about the value."""
    middle = search.code(act.slot, act.value)
    if middle < kernel.TIME:
        return []
    kind = search.spec.slots[act.slot].kind
    reach = NEAR_IN_TIME.get(kind) or round(NEARNESS * abs(middle - kernel.NUMBER))
    lowest = max(middle - reach, kernel.TIME)
    return [
        Act(Intent.AT_LEAST, act.domain, act.slot, search.spell(act.slot, lowest)),
        Act(Intent.AT_MOST, act.domain, act.slot, search.spell(act.slot, middle + reach)),
    ]


def way_back(search: TableSearch, topic: Topic) -> list[Act]:
    """The way back, from the ends that were asked for or else from those of the row on offer."""
    ends = [name for name, slot in search.spec.slots.items() if slot.role][:2]
    places = [topic.slots[end].value if end in topic.slots else "" for end in ends]
    if topic.on_offer:
        places = [search.cell(topic.rows[0], end) for end in ends]
    if len(ends) < 2 or not any(places):
        return []
    return [
        Act(Intent.INFORM if place else Intent.CLEAR, search.domain, end, place)
        for end, place in zip(ends, reversed(places), strict=True)
    ]


def nearest(search: TableSearch, act: Act, rows: Array) -> int | None:
    """Of these rows, the one whose cell is closest to the act's value."""
    distances = abs(search.codes(act.slot)[rows] - search.code(act.slot, act.value))
    return int(rows[distances.argmin()]) if len(rows) else None


def part_of_the_day(act: Act) -> list[Act]:
    """The bounds that "evening" puts on a time, or none if the words are no such thing."""
    for name, (start, end) in PARTS_OF_THE_DAY.items():
        if name in (act.words or act.value).lower():
            floor = [Act(Intent.AT_LEAST, act.domain, act.slot, start)] if start else []
            ceiling = [Act(Intent.BELOW, act.domain, act.slot, end)] if end else []
            return floor + ceiling
    return []
