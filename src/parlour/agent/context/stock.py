"""Turns about stock: "how many are left?", and a wish for what is sold out."""

import re
from dataclasses import replace

from parlour.agent.availability import StockedSearch
from parlour.agent.search import TableSearch
from parlour.arrays import Array
from parlour.bookings.ledger import Ledger
from parlour.bookings.shortage import Shortage
from parlour.bookings.stock import Stockroom
from parlour.dialogue.acts import ORDERS, RELATIONS, Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState, Topic
from parlour.english import plural

_OF_STOCK = re.compile(r"\b(left|in stock|stock|remain\w*|availab\w+|sold out)\b", re.IGNORECASE)
_HOW_MANY = re.compile(r"\bhow (many|much)\b", re.IGNORECASE)
_MOVING_ON = {*ORDERS, Intent.ANOTHER, Intent.CLEAR, Intent.RESTART}
_MOVING_ON |= {Intent.COUNT, Intent.SHOW, Intent.VALUES, Intent.AVERAGE}
_VAGUE = {Intent.COUNT, Intent.TOTAL, Intent.VERIFY, Intent.UNKNOWN, Intent.CHAT, Intent.SHOW}
_ORDERING = {Intent.BOOK, Intent.CHANGE, Intent.CANCEL, Intent.ALSO}


def with_stock_question(search: TableSearch, state: DialogueState, acts: list[Act]) -> list[Act]:
    """Of one row, "how many are left?" asks for its stock, whatever that column is called."""
    if not (isinstance(search, StockedSearch) and state.in_words):
        return acts
    topic = state.topics.get(search.domain, Topic())
    question = Act(Intent.REQUEST, search.domain, search.column)
    stock = search.inventory.stock
    unknown = [name for name in stock.per if name not in state.stock[search.domain].details]
    was_asked = any(act.value == Notice.STOCK_VARIES for act in state.system_acts)
    if was_asked and any(act.slot in stock.per for act in acts):
        acts = [act for act in acts if act.intent not in _ORDERING] + [question]
    is_named = any(_names_a_row(search, act) for act in acts)
    is_searching = any(_narrows(search, act) and act.slot != search.column for act in acts)
    is_of_a_row = is_named or Intent.REFER in intents_of(acts)
    is_of_a_row |= topic.on_offer and not is_searching and not _names_all_rows(search, state)
    is_counting = bool(_HOW_MANY.search(state.user_text)) or not intents_of(acts) & _ORDERING
    is_counting &= not intents_of(acts) & {Intent.ANOTHER, Intent.VALUES, *ORDERS}
    if is_of_a_row and is_counting and _OF_STOCK.search(state.user_text):
        kept = [act for act in acts if act.intent not in _VAGUE | _ORDERING]
        acts = [act for act in kept if act.slot != search.column] + [question]
    asking = [a for a in acts if a.slot == search.column and a.intent not in (*RELATIONS, *ORDERS)]
    if asking and unknown:
        state.notices.append(notice(Notice.STOCK_VARIES, search.domain, unknown[0]))
        return [act for act in acts if act not in asking]
    if Intent.COUNT in intents_of(acts) and _names_all_rows(search, state) and not is_of_a_row:
        return [act for act in acts if act not in asking or act.intent == Intent.COUNT]
    if Intent.VALUES in intents_of(asking) or (asking and Intent.COUNT in intents_of(acts)):
        is_one = is_of_a_row or topic.count == 1
        total = question if is_one else replace(question, intent=Intent.TOTAL)
        return [act for act in acts if act not in asking and act.intent != Intent.COUNT] + [total]
    return acts


def _narrows(search: TableSearch, act: Act) -> bool:
    return act.intent in RELATIONS and act.slot in search.spec.columns


def _names_a_row(search: TableSearch, act: Act) -> bool:
    return act.intent == Intent.INFORM and bool(act.slot) and act.slot == search.spec.key


def _names_all_rows(search: StockedSearch, state: DialogueState) -> bool:
    """As "how many teas are left?" does, unless the stock column has that name too."""
    nouns = plural(search.spec.words)
    is_said = re.search(rf"\b{re.escape(nouns)}\b", state.user_text, re.IGNORECASE)
    return bool(is_said) and nouns not in search.spec.slots[search.column].words


def rows_in_hand(
    search: StockedSearch, topic: Topic, acts: list[Act], row: int | None
) -> list[int]:
    """The rows that the turn speaks of. Another must not take their place unannounced."""
    if row is not None:
        return [row]
    new = [act for act in acts if _narrows(search, act) and act.slot != search.column]
    if any(_names_a_row(search, act) for act in new):
        return [] if len(search.rows(new)) else search.whole.rows(new)[:1].tolist()
    is_moving_on = bool(new) or bool(intents_of(acts) & _MOVING_ON)
    return topic.rows[:1] if topic.pinned and not is_moving_on else []


def wanted_rows(search: TableSearch, state: DialogueState) -> Array:
    """The rows that meet all that the user has asked for, but for a name."""
    topic = state.topics.get(search.domain, Topic())
    return search.rows(act for act in topic.constraints if act.slot != search.spec.key)


def is_only_searching(state: DialogueState) -> bool:
    """Whether a shortage is the whole answer, as no question about the row is open."""
    topic = state.topics[state.domain]
    is_asked = any(slot.requested for slot in topic.slots.values())
    return (bool(topic.count) and not is_asked) or (state.in_words and not topic.count)


def sold_out(
    search: TableSearch, state: DialogueState, ledger: Ledger, about_bookings: list[Act]
) -> list[Act]:
    """If all that the turn looks for is sold out: that, and the nearest that is left."""
    is_settled = intents_of(about_bookings) & {Intent.LEFT, Intent.READ_BACK, Intent.BOOK}
    if is_settled or not isinstance(search, StockedSearch):
        return []
    topic = state.topics[search.domain]
    turn = [act for act in state.user_acts if act.domain == search.domain]
    is_named = any(act.intent == Intent.REFER or _names_a_row(search, act) for act in turn)
    if topic.count:
        rows = topic.rows[:1] if is_named or not topic.on_offer else []
    else:
        others = [act for act in topic.constraints if act.slot != search.column]
        rows = [] if len(search.rows(others)) else search.whole.rows(others)[:1].tolist()
    if not rows or search.left(rows[0]):
        return []
    room = Stockroom(search.world, search.domain, ledger, state.now)
    shortage = Shortage(room, rows[0], state.stock[search.domain].details)
    acts = shortage.acts(wanted_rows(search, state))
    return acts[:1] if about_bookings else acts  # the desk may have a question of its own
