"""Questions that the rows answer by themselves, and that need no policy."""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import ORDERS, RELATIONS, Act, Intent, intents_of, of_slot
from parlour.dialogue.state import DialogueState, Topic
from parlour.sim.kernel import acts as kernel

from .context.relative import nearest
from .encoding import rows_asked
from .search import TableSearch

MAX_LISTED = 30
MAX_DESCRIBED = 10
FEW = 3
MAX_ANSWERED_TOGETHER = 10  # a question about so few rows, none on offer, is answered for each
_SUMMARIES = (Intent.COUNT, Intent.AVERAGE, Intent.TOTAL, Intent.VALUES)


def answer(search: TableSearch, state: DialogueState) -> list[Act]:
    """The answer to the turn's question, or nothing if it has none of these kinds."""
    topic = state.topics[search.domain]
    turn = [act for act in state.user_acts if act.domain == search.domain]
    intents = intents_of(turn)
    asked = _slots(search, turn, Intent.REQUEST)
    if not topic.count and not topic.rejected:
        return [Act(Intent.COUNT, search.domain, value="0")] if Intent.COUNT in intents else []
    if intents.intersection(_SUMMARIES) or len([act for act in turn if act.intent in ORDERS]) > 1:
        return _summarise(search, topic, turn)
    if not topic.count:
        return []
    names = {
        act.value for act in turn if act.intent == Intent.INFORM and act.slot == search.spec.key
    }
    is_comparing = Intent.COMPARE in intents and (len(topic.mentioned) > 1 or topic.count > 1)
    is_of_a_pair = len(names) == topic.count == 2 and Intent.SHOW not in intents
    if is_comparing or (is_of_a_pair and (asked or intents & ORDERS)):
        return _compare(search, topic, turn, is_named=len(names) > 1)
    if Intent.VERIFY in intents and (tests := _tests(search, turn)):
        return _verify(search, topic, tests, asked)
    if Intent.SHOW in intents and state.in_words:
        show = next(act for act in turn if act.intent == Intent.SHOW)
        return _list(search, topic, asked, rows_asked(show, MAX_LISTED))
    if Intent.DESCRIBE in intents:
        return _describe(search, topic, asked)
    is_about_each = (
        asked and state.in_words and not (topic.pinned or topic.order or len(names) == 1)
    )
    if is_about_each and 1 < topic.count <= MAX_ANSWERED_TOGETHER and not search.spec.needs:
        # Names say whose each answer is, unless they would drown the answers.
        rows = search.ranked(topic)
        differ = any(len(search.values(slot, rows)) > 1 for slot in asked)
        has_names = search.spec.key and differ and (topic.count <= FEW or not topic.constraints)
        slots = dict.fromkeys([search.spec.key, *asked] if has_names else asked)
        return _list(search, topic, list(slots), MAX_ANSWERED_TOGETHER)
    owed = [name for name, slot in topic.slots.items() if slot.requested]
    owed = [name for name in dict.fromkeys(asked + owed) if name in search.spec.columns]
    if any(map(search.is_live, owed)) and (state.in_words or Intent.BOOK not in intents):
        return _stock(search, topic, owed, is_of_all=bool(is_about_each) and topic.count > 1)
    if is_about_each and not topic.constraints and search.spec.venue:
        return [_values(search, slot, search.rows([])) for slot in asked]
    return []


def _stock(search: TableSearch, topic: Topic, asked: list[str], is_of_all: bool) -> list[Act]:
    """How many are left, of the row in hand or of all that match."""
    if is_of_all:
        totals = [Act(Intent.TOTAL, search.domain, slot) for slot in asked if search.is_live(slot)]
        return _summarise(search, topic, totals)
    slots = asked if topic.on_offer else [search.spec.key, *asked]
    return [search.fact(topic.rows[0], slot) for slot in dict.fromkeys(slots)]


def _slots(search: TableSearch, turn: list[Act], *intents: Intent) -> list[str]:
    slots = (act.slot for act in turn if act.intent in intents)
    return [slot for slot in dict.fromkeys(slots) if slot in search.spec.columns]


def _summarise(search: TableSearch, topic: Topic, turn: list[Act]) -> list[Act]:
    """Counts, averages, totals, extremes and values, over all the rows that match."""
    rows = search.rows(topic.constraints)
    if Intent.REFER in intents_of(turn) and Intent.COUNT not in intents_of(turn):
        rows = np.array(topic.rows[:1])
    searched = {act.slot for act in turn if act.intent == Intent.INFORM}
    reply = []
    for act in turn:
        if act.intent == Intent.COUNT:
            is_of_values = act.slot in search.spec.columns and act.slot not in searched
            count = len(search.values(act.slot, rows)) if is_of_values else len(rows)
            reply.append(Act(act.intent, act.domain, act.slot if is_of_values else "", str(count)))
        elif act.intent == Intent.VALUES:
            others = [held for held in topic.constraints if held.slot != act.slot]
            is_narrowed = any(new.intent in RELATIONS and new.slot == act.slot for new in turn)
            reply.append(_values(search, act.slot, rows if is_narrowed else search.rows(others)))
        elif act.intent in (Intent.AVERAGE, Intent.TOTAL):
            reply.append(Act(act.intent, act.domain, act.slot, _aggregate(search, act, rows)))
        elif act.intent in ORDERS:
            reply.append(search.fact(search.ordered(rows, act)[0], act.slot, act.intent))
    summed_up = {act.slot for act in reply}
    asked = [slot for slot in _slots(search, turn, Intent.REQUEST) if slot not in summed_up]
    if len(rows) == 1:
        return reply + [search.fact(rows[0], slot) for slot in asked]
    return reply + [_values(search, slot, rows) for slot in asked]


def _values(search: TableSearch, slot: str, rows: Array) -> Act:
    """Its value is how many there are, and its parts are the first of them."""
    values = search.values(slot, rows)
    column = search.table.columns[slot]
    parts = []
    for value in values[:MAX_LISTED]:
        is_cell = not search.spec.slots[slot].separator
        row = int(np.argmax(column.codes == column.texts.index(value))) if is_cell else None
        parts.append(Act(Intent.INFORM, search.domain, slot, value, row=row))
    return Act(Intent.VALUES, search.domain, slot, str(len(values)), parts=tuple(parts))


def _aggregate(search: TableSearch, act: Act, rows: Array) -> str:
    codes = search.figures(act.slot, rows)
    if not len(codes):
        return "unknown"
    if search.spec.slots[act.slot].kind != "number":
        middle = codes[0] + round((codes - codes[0]).mean())
        return search.spell(act.slot, middle) if act.intent == Intent.AVERAGE else "unknown"
    total = Decimal(sum((codes - kernel.NUMBER).tolist())) / kernel.NUMBER_SCALE
    if act.intent == Intent.TOTAL:
        return f"{total.normalize():f}"
    mean = total / len(codes)
    places = max(2, 2 - mean.adjusted())
    return f"{round(mean, places).normalize():f}"


def _tests(search: TableSearch, turn: list[Act]) -> list[Act]:
    """What a yes-or-no question claims of the row, values that the table lacks included."""
    tests = [act for act in turn if act.intent in RELATIONS]
    tests += [
        replace(act, intent=Intent.INFORM, value=act.words)
        for act in turn
        if act.intent == Intent.UNKNOWN
    ]
    return [act for act in tests if act.slot in search.spec.columns and act.slot != search.spec.key]


def _verify(search: TableSearch, topic: Topic, tests: list[Act], asked: list[str]) -> list[Act]:
    row = topic.rows[0]
    slots = list(dict.fromkeys([*(act.slot for act in tests), *asked]))
    facts = [search.fact(row, slot) for slot in slots]
    if not topic.on_offer:
        facts.insert(0, search.fact(row, search.spec.key))
    if not all(search.cell(row, act.slot) for act in tests):
        return facts
    verdict = Intent.AFFIRM if row in search.rows(tests) else Intent.DENY
    return [Act(verdict, search.domain, row=row), *facts]


def _list(search: TableSearch, topic: Topic, asked: list[str], count: int) -> list[Act]:
    """The first row goes on offer. Rows that would read the same are listed once."""
    key = search.spec.key
    slots = list(asked or [key])
    if topic.order and topic.order.slot not in slots and (not asked or key in asked):
        slots.append(topic.order.slot)
    distinct: dict[tuple[str, ...], int] = {}
    for row in search.ranked(topic).tolist():
        cells = tuple(search.cell(row, slot) if slot else str(row) for slot in slots)
        distinct.setdefault(cells[:1] if not asked else cells, row)
        if len(distinct) == min(count, MAX_LISTED):
            break
    rows = list(distinct.values())
    reply = [Act(Intent.SHOW, search.domain, value=str(len(rows)))]
    for row in rows:
        intent = Intent.INFORM if row == rows[0] else Intent.SELECT
        reply += [search.fact(row, slot, intent) for slot in slots]
    return reply


def _describe(search: TableSearch, topic: Topic, asked: list[str]) -> list[Act]:
    """The row's descriptions, and the other cells that people search by before the rest."""
    row = topic.rows[0]
    slots = search.spec.slots
    filled = [name for name in search.spec.columns if search.cell(row, name)]
    filled = [name for name in filled if name != search.spec.key and not search.is_live(name)]
    chosen = sorted(filled, key=lambda name: not (slots[name].description or slots[name].search))
    chosen = [name for name in filled if name in chosen[:MAX_DESCRIBED]]
    facts = [search.fact(row, name) for name in dict.fromkeys([search.spec.key, *asked, *chosen])]
    return [Act(Intent.DESCRIBE, search.domain, row=row), *facts]


def _compare(search: TableSearch, topic: Topic, turn: list[Act], is_named: bool) -> list[Act]:
    """The rows named or, failing those, the last two shown; and which wins, and by how much."""
    rows = topic.mentioned[-2:] if not is_named and len(topic.mentioned) > 1 else topic.rows
    slots = _slots(search, turn, Intent.REQUEST, *ORDERS)
    if not slots:
        columns = [name for name in search.spec.searched if name != search.spec.key]
        differing = [name for name in columns if len({search.cell(row, name) for row in rows}) > 1]
        slots = differing[: MAX_DESCRIBED // 2]
    reply = [Act(Intent.COMPARE, search.domain)]
    reply += [search.fact(row, slot, Intent.SELECT) for row in rows for slot in slots]
    for order in (act for act in turn if act.intent in ORDERS):
        codes = search.figures(order.slot, np.array(rows))
        if len(codes) == len(rows) and len(set(codes.tolist())) > 1:
            winner = search.ordered(np.array(rows), order)[0]
            reply.append(search.fact(winner, order.slot, order.intent))
    if len(slots) == 1 and len(rows) == 2 and search.spec.slots[slots[0]].kind == "number":
        codes = search.figures(slots[0], np.array(rows))
        if len(codes) == 2 and codes[0] != codes[1]:
            gap = search.spell(slots[0], kernel.NUMBER + abs(codes[0] - codes[1]))
            reply[0] = Act(Intent.COMPARE, search.domain, slots[0], gap)
    return reply


def relax(search: TableSearch, topic: Topic) -> list[Act]:
    """When nothing matches: the constraint to give up, and the row that then comes nearest."""
    slots = list(dict.fromkeys(act.slot for act in topic.constraints))
    lacking = [slot for slot in slots if not len(search.rows(of_slot(topic.constraints, slot)))]
    bounded = [slot for slot in slots if search.spec.slots[slot].kind != "text"]
    newest = slots[::-1]
    with_choices = [slot for slot in newest if not search.spec.slots[slot].flag]
    for slot in dict.fromkeys([*lacking, *bounded, *with_choices, *newest]):
        rows = search.rows(act for act in topic.constraints if act.slot != slot)
        if not len(rows):
            continue
        if slot not in bounded:
            choices = _values(search, slot, rows)
            return [replace(choices, intent=Intent.RELAX)]
        wanted = of_slot(topic.constraints, slot)[0]
        rows = rows[search.codes(slot)[rows] >= kernel.TIME]
        row = nearest(search, wanted, rows)
        if row is not None and search.code(slot, wanted.value) >= kernel.TIME:
            return [search.fact(row, slot, Intent.RELAX)]
    return []
