"""Sentences about several rows: counts and other figures, lists, and comparisons."""

from collections.abc import Iterator, Sequence

from parlour.dialogue.acts import ORDERS, Act, Intent
from parlour.dialogue.state import Topic
from parlour.english import joined, plural

from .constraints import searched_for
from .offers import cell_sentences, found
from .phrases import Phrases

FIGURES = {
    Intent.COUNT: "",
    Intent.VALUES: "",
    Intent.AVERAGE: "average",
    Intent.TOTAL: "total",
    Intent.LOWEST: "lowest",
    Intent.HIGHEST: "highest",
}


def figure(phrases: Phrases, act: Act, topic: Topic) -> str:
    """A count, a column's values, or its average, total or extreme, over the rows that match."""
    if act.intent == Intent.COUNT and not act.slot:
        count = int(act.value)
        return f"I have {count:,} {searched_for(phrases, topic.constraints, count != 1)}."
    words = phrases.words(act.slot)
    if act.intent == Intent.VALUES:
        return _values(phrases, act, topic)
    rows = f"the {searched_for(phrases, topic.constraints)}"
    if act.intent == Intent.COUNT:
        return f"Among {rows}, the number of different {plural(words)} is {act.value}."
    if act.value == "unknown":
        return f"I have no {words} on record for {rows}."
    return f"The {FIGURES[act.intent]} {words} of {rows} is {phrases.value(act)}."


def _values(phrases: Phrases, act: Act, topic: Topic) -> str:
    words = phrases.words(act.slot)
    others = [held for held in topic.constraints if held.slot != act.slot]
    rows = f"the {searched_for(phrases, others)}"
    values = [phrases.choice(part) for part in act.parts]
    if not values:
        return f"I have no {words} on record for {rows}."
    if more := int(act.value) - len(values):
        values.append(f"{more:,} more")
    if len(values) == 1:
        return f"For {rows}, the only {words} is {values[0]}."
    if phrases.wordings[act.slot].predicate == "goes with {}":
        return f"Between them, {rows} go with {joined(values)}."
    return f"For {rows}, the {plural(words)} are {joined(values)}."


def listing(phrases: Phrases, acts: Sequence[Act], topic: Topic) -> str:
    """Each row by its first cell, with any others in brackets."""
    by_row: dict[int | None, dict[str, Act]] = {}
    for act in acts:
        if act.intent in (Intent.INFORM, Intent.SELECT):
            by_row.setdefault(act.row, {})[act.slot] = act
    items = [_item(phrases, [*cells.values()]) for cells in by_row.values()]
    listed = "; ".join(items) if any("," in item for item in items) else joined(items)
    slot = next(act.slot for act in acts if act.intent == Intent.INFORM)
    start = f"I have {found(phrases, topic)}"
    if slot != phrases.spec.key:
        return f"{start}. By {phrases.words(slot)}: {listed}."
    if len(items) == topic.count:
        return f"{start}: {listed}."
    if topic.order:
        return f"{start}. Starting with {phrases.extreme(topic.order)}: {listed}."
    return f"{start}, among them {listed}."


def _item(phrases: Phrases, cells: list[Act]) -> str:
    first, *rest = cells
    others = [act for act in rest if act.slot]
    head = phrases.choice(first) if first.slot else phrases.name(first.row)
    if len(others) == 1:
        return f"{head} ({phrases.choice(others[0])})"
    labelled = [f"{phrases.words(act.slot)} {phrases.choice(act)}" for act in others]
    return f"{head} ({', '.join(labelled)})" if labelled else head


def comparison(phrases: Phrases, acts: Sequence[Act]) -> Iterator[str]:
    cells = [act for act in acts if act.intent == Intent.SELECT]
    for act in acts:
        if act.intent in ORDERS:
            yield f"Of those, {phrases.extreme(act)} is {phrases.name(act.row)}."
    for row in dict.fromkeys(act.row for act in cells):
        own = [act for act in cells if act.row == row]
        yield from cell_sentences(phrases, phrases.name(row), own)
    for act in acts:
        if act.intent == Intent.COMPARE and act.slot:
            yield f"The difference is {phrases.value(act)}."
    if not cells:
        yield "I know of no difference between them."
