"""Constraints that a person has moved on from without saying so.

Each is lifted before the turn is tracked, so that no turn is ever tracked twice.
"""

from dataclasses import replace
from itertools import combinations

from parlour.agent.search import TableSearch
from parlour.dialogue.acts import (
    DONT_CARE,
    ORDERS,
    RELATIONS,
    Act,
    Intent,
    Notice,
    intents_of,
    notice,
    of_slot,
)
from parlour.dialogue.state import DialogueState, Topic

MAX_DROPPED_APART = 2  # if lifting so many slots does not help, all the old ones go
_FLOORS = (Intent.AT_LEAST, Intent.ABOVE)
_CEILINGS = (Intent.AT_MOST, Intent.BELOW)
_OF_A_VALUE = {Intent.INFORM, Intent.EXCLUDE, Intent.CONTAINS}
_ABOUT_SEVERAL = {Intent.SHOW, Intent.COUNT, Intent.VALUES, Intent.AVERAGE, Intent.TOTAL}
_ABOUT_SEVERAL |= {Intent.LOWEST, Intent.HIGHEST, Intent.ANOTHER}


def drop_stale(search: TableSearch, state: DialogueState, row: int | None) -> None:
    """`row` is one that the turn points at, which must then match."""
    topic = state.topics[search.domain]
    turn = [act for act in state.tracked if act.domain == search.domain]
    if not (turn or row is not None or _asks_of_several(state)):
        return
    if Intent.RESTART in intents_of(state.tracked):
        state.tracked.sort(key=lambda act: act.intent != Intent.RESTART)
        return
    columns = search.spec.columns
    new = [act for act in turn if act.intent in RELATIONS and act.slot in columns]
    new = [act for act in new if act.value != DONT_CARE]
    lifted = {act.slot for act in turn if act.intent == Intent.CLEAR or act.value == DONT_CARE}
    held = [act for act in topic.constraints if not is_replaced(act, new)]
    held = [act for act in held if act.slot not in lifted]

    # A value that the table lacks was refused last turn, and a name holds only for its own row.
    unspoken = [act for act in held if not topic.count and not len(search.rows([act]))]
    unspoken += _left_name(search, state, held, new, row)
    held = [act for act in held if act not in unspoken]
    if row is not None:
        stale = [act for act in held if row not in search.rows(of_slot(held, act.slot))]
    elif not new and not unspoken and _is_spent(search, state):
        stale = held
    else:
        stale = _in_the_way(search, topic, held, new)
    _lift(topic, unspoken + stale)
    if stale and row is None and not any(act.slot == search.spec.key for act in new):
        state.notices.append(replace(notice(Notice.DROPPED, search.domain), parts=tuple(stale)))

    is_new_search = any(
        Act(a.intent, a.domain, a.slot, a.value) not in topic.constraints for a in new
    )
    if is_new_search or lifted:
        topic.rejected = []
    if row in topic.rejected:
        topic.rejected.remove(row)
    is_named = any(act.slot == search.spec.key for act in new)
    if (is_named and not _asks_of_several(state)) or of_slot(unspoken, search.spec.key):
        topic.order = None
    if Intent.ANOTHER in intents_of(turn) and not is_new_search:
        _keep_the_last(search, state)
    elif Intent.ANOTHER in intents_of(turn) and not _fits_offer(search, topic, new):
        state.tracked = [act for act in state.tracked if act.intent != Intent.ANOTHER]


def _asks_of_several(state: DialogueState) -> bool:
    return bool(intents_of(state.user_acts) & _ABOUT_SEVERAL)


def _is_spent(search: TableSearch, state: DialogueState) -> bool:
    """Whether the turn asks about several rows, of a search that has left nothing to choose."""
    count = state.topics[search.domain].count
    intents = intents_of(state.user_acts)
    if not count:
        return bool(intents & (_ABOUT_SEVERAL - {Intent.ANOTHER}))
    # "Your tallest plant" is about them all, where "the tallest" is about those found.
    names_the_rows = search.spec.words in state.user_text.lower()
    return count == 1 and names_the_rows and bool(intents & ORDERS)


def _fits_offer(search: TableSearch, topic: Topic, constraints: list[Act]) -> bool:
    return bool(topic.rows) and topic.rows[0] in search.rows(constraints)


def is_replaced(old: Act, new: list[Act]) -> bool:
    """Whether the tracker will take the old constraint back for one of the new ones.

    The kernel decides that only later in the turn. A test holds the two to the same answers.
    """
    for act in of_slot(new, old.slot):
        is_same_side = any({act.intent, old.intent} <= set(side) for side in (_FLOORS, _CEILINGS))
        is_reversal = {act.intent, old.intent} <= _OF_A_VALUE and act.value == old.value
        is_loosened = old.intent == Intent.INFORM and act.intent in _FLOORS + _CEILINGS
        if act.intent == Intent.INFORM or is_same_side or is_reversal or is_loosened:
            return True
    return False


def _left_name(
    search: TableSearch, state: DialogueState, held: list[Act], new: list[Act], row: int | None
) -> list[Act]:
    """The name that the user gave before, if the turn has gone back to searching."""
    names = [act for act in of_slot(held, search.spec.key) if act.intent == Intent.INFORM]
    if not names or not (new or _asks_of_several(state)):
        return []
    namesakes = search.rows(names)
    topic = state.topics[search.domain]
    is_choosing_among = len(names) == 1 < len(namesakes) and len(search.rows(held + new)) > 0
    if Intent.ANOTHER in intents_of(state.tracked):
        is_choosing_among = topic.count > 1
    if Intent.VALUES in intents_of(state.user_acts) and not new:
        is_choosing_among = True  # "what colours does it come in?"
    is_about_it = bool(new) and topic.count == 1 and len(search.rows(held + new)) == 1
    is_about_it &= bool(intents_of(state.user_acts) & {Intent.BOOK, Intent.REQUEST})
    return [] if is_choosing_among or is_about_it or row is not None else names


def _in_the_way(search: TableSearch, topic: Topic, held: list[Act], new: list[Act]) -> list[Act]:
    """The fewest old constraints that keep a new topic from matching, the oldest first."""
    if not new or not held or len(search.rows(held + new)) or not len(search.rows(new)):
        return []
    slots = {act.slot for act in new}
    contradicted = [act for act in held if act.slot in slots]
    contradicted = [act for act in contradicted if not len(search.rows([act, *new]))]
    rest = [act for act in held if act not in contradicted]
    if contradicted and len(search.rows(rest + new)):
        return contradicted
    replaces_a_value = any(
        act.intent == old.intent == Intent.INFORM
        and act.slot == old.slot
        and act.value != old.value
        for act in new
        for old in topic.constraints
    )
    is_ignoring_a_refusal = not topic.count and not slots & {act.slot for act in topic.constraints}
    if not (search.spec.key in slots or replaces_a_value or is_ignoring_a_refusal):
        return []  # the user is narrowing one search, and should hear that nothing is left
    older = list(dict.fromkeys(act.slot for act in held))
    for size in range(1, MAX_DROPPED_APART + 1):
        for dropped in combinations(older, size):
            if len(search.rows([act for act in held if act.slot not in dropped] + new)):
                return [act for act in held if act.slot in dropped]
    return held


def _lift(topic: Topic, stale: list[Act]) -> None:
    topic.constraints = [act for act in topic.constraints if act not in stale]
    for slot in {act.slot for act in stale} - {act.slot for act in topic.constraints}:
        topic.slots.pop(slot, None)


def _keep_the_last(search: TableSearch, state: DialogueState) -> None:
    """When there is no other match, the row on offer stays."""
    topic = state.topics[search.domain]
    if not topic.rows:
        return
    key = search.spec.key
    passed = [*topic.rejected, topic.rows[0]]
    others = topic.constraints
    if search.spec.variants and key and not of_slot(others, key):
        names = [Act(Intent.EXCLUDE, search.domain, key, search.cell(row, key)) for row in passed]
        others = others + names
    if not set(search.rows(others)[: len(passed) + 1].tolist()) - set(passed):
        state.tracked = [act for act in state.tracked if act.intent != Intent.ANOTHER]
        state.notices.append(notice(Notice.NO_MORE, search.domain))
