"""The agent's memory: constraints, open requests, booking details and the row on offer."""

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import (
    AFFIRM,
    ANOTHER,
    ANY,
    CANCEL,
    CLEAR,
    COMPARE,
    CONFIRM,
    COUNT,
    DENY,
    EXCLUDE,
    INFORM,
    NO_SLOT,
    NONE,
    NOWHERE,
    NUMBER,
    NUMBER_SCALE,
    READ_BACK,
    REF,
    REFER,
    REQUEST,
    RESTART,
    SAME,
    SAME_AS,
    SHOW,
    TERMS,
    VENUE_OF,
    add,
    each,
    has,
    intents_in,
    is_definite,
    is_full,
    is_kind,
    is_order,
    is_statement,
    only_asks,
    remove_at,
    size,
)
from .database import (
    cell,
    relation_of,
)
from .layout import MAX_SHOWN, SHORTLIST, CompiledWorld, slots_of
from .shortlist import put_first, search, withdraw_offer
from .state import DialogueArrays

# In the belief, INFORM entries of one slot are alternatives, and ANOTHER holds a row turned down.


@rule
def hear_user(world: CompiledWorld, d: DialogueArrays) -> None:
    d.now.user_turns += 1
    if size(d.heard) == 0 and not d.now.realistic:  # what was lost may have been a correction
        for act in each(d.reply):
            if is_statement(act):
                d.flags[act.slot].told = False
    intents = intents_in(d.heard)
    _hear_yes_or_no(d, intents)
    d.now.query, d.now.query_slot = 0, NO_SLOT
    for act in each(d.heard):
        if act.intent == RESTART:
            for domain in range(len(d.topics)):
                if act.domain < 0 or act.domain == domain:
                    _start_over(world, d, domain)
        if act.domain >= 0:
            _hear(world, d, act, only_asks(intents))
    for domain in range(len(d.topics)):
        if d.topics[domain].changed and not world.domains[domain].service:
            search(world, d, domain)
        d.topics[domain].changed = False


@rule
def _hear_yes_or_no(d: DialogueArrays, intents: int) -> None:
    """As at the live desk, only a plain yes confirms a read-back."""
    d.now.confirmed = False
    if not (has(intents, AFFIRM) or has(intents, DENY)):
        return
    for act in each(d.reply):
        if act.intent == READ_BACK and has(intents, AFFIRM):
            d.now.confirmed = size(d.heard) == 1
        elif act.intent == READ_BACK and act.domain >= 0:
            d.topics[act.domain].to_book = d.topics[act.domain].to_cancel = False
        elif act.intent == CONFIRM and act.slot >= 0 and has(intents, AFFIRM):
            d.flags[act.slot].doubt = 0
        elif act.intent == CONFIRM and act.slot >= 0:
            _forget_slot(d, act.domain, act.slot)


@rule
def _hear(world: CompiledWorld, d: DialogueArrays, act: Record, is_asking: bool) -> None:
    domain, slot = act.domain, act.slot
    topic = d.topics[domain]
    if act.intent == CANCEL:
        topic.to_book, topic.to_cancel = False, d.now.realistic and topic.booked
        return
    d.now.focus, topic.mentioned = domain, True
    if act.intent in (COUNT, COMPARE, TERMS):
        d.now.query = act.intent
    elif is_asking and slot >= 0 and is_order(act.intent):
        d.now.query_slot = slot
    elif is_asking and slot >= 0:
        d.flags[slot].open = True
    elif act.intent == REFER:
        _refer(world, d, domain, act.value)
    elif act.intent == ANOTHER and topic.count > 0 and not world.domains[domain].service:
        topic.passed_row = topic.shortlist[0]
        _believe(d, ANOTHER, domain, NO_SLOT, topic.shortlist[0])
    elif act.intent == SHOW and act.value > NUMBER:
        d.listings[domain].to_show = min(MAX_SHOWN, (act.value - NUMBER) // NUMBER_SCALE)
        topic.on_offer = False
    elif slot < 0:
        topic.to_book |= act.intent == REQUEST and slot == REF and world.domains[domain].bookable
    elif act.intent == REQUEST:
        d.flags[slot].open = d.flags[slot].queried = True
    elif act.intent == CLEAR:
        _forget_slot(d, domain, slot)
    elif is_order(act.intent) and world.slots[slot].column:
        d.listings[domain].order, d.listings[domain].order_slot = act.intent, slot
        topic.changed, d.flags[slot].told = True, False
    elif act.intent <= EXCLUDE:
        value = _resolve(world, d, slot, act.value)
        if value != NONE:
            _hear_value(world, d, act.intent, domain, slot, value)
            d.flags[slot].doubt = 0 if d.flags[slot].repeated else act.doubt


@rule
def _refer(world: CompiledWorld, d: DialogueArrays, domain: int, position: int) -> None:
    """The first one is the row that was last passed over, and the second is the row on offer."""
    topic = d.topics[domain]
    topic.on_offer = False
    if position == 1 and topic.passed_row != NOWHERE:
        _forget_slot(d, domain, NO_SLOT)
        withdraw_offer(world, d, domain, topic.shortlist[0], topic.passed_row)
        topic.shortlist[0], topic.passed_row = topic.passed_row, NOWHERE
        topic.pinned = True


@rule
def _resolve(world: CompiledWorld, d: DialogueArrays, slot: int, value: int) -> int:
    """Turn "the hotel" and "the same day" into what they stand for."""
    if is_kind(value, VENUE_OF):
        name = d.topics[value - VENUE_OF].offered_name
        return name if name != NONE else value
    if value != SAME and not is_kind(value, SAME_AS):
        return value
    meant, latest, kin = NONE, 0, world.slots[slot].kin
    while kin != slot:
        other = d.values[kin]
        fits = value == SAME or value == SAME_AS + world.slots[kin].domain
        if fits and is_definite(other.heard) and other.heard_turn > latest:
            meant, latest = other.heard, other.heard_turn
        kin = world.slots[kin].kin
    return meant


@rule
def _hear_value(
    world: CompiledWorld, d: DialogueArrays, intent: int, domain: int, slot: int, value: int
) -> None:
    topic, flags, values = d.topics[domain], d.flags[slot], d.values[slot]
    repeated = value == values.heard
    if world.slots[slot].column:
        relation = relation_of(world, slot) if intent == INFORM else intent
        first_this_turn = values.heard_turn != d.now.user_turns
        if value == ANY or (intent == INFORM and first_this_turn):
            _forget_slot(d, domain, slot)
        elif flags.filled:
            _drop_superseded(d, slot, relation, value, first_this_turn)
        if value != ANY:
            _believe(d, relation, domain, slot, value)
    elif intent != INFORM:
        return
    values.heard = value if intent == INFORM else NONE
    values.heard_turn = d.now.user_turns
    flags.filled, flags.repeated = True, repeated
    flags.told &= repeated and not world.slots[slot].column
    if world.slots[slot].detail:
        topic.to_book = True
    elif d.now.realistic and not repeated:  # a new search lets an order lapse, as at the live desk
        topic.to_book = False
    if slot == world.domains[domain].key and is_definite(values.heard):
        topic.offered_name = value
        if d.now.realistic:
            _forget_slot(d, domain, NO_SLOT)  # it may name a row that it had passed over


@rule
def _drop_superseded(
    d: DialogueArrays, slot: int, relation: int, value: int, new_turn: bool
) -> None:
    """A bound replaces the same bound and an earlier value; "not red" takes back "red"."""
    for place in range(size(d.belief), 0, -1):
        held = d.belief[place]
        if held.slot != slot:
            continue
        if relation in (INFORM, EXCLUDE):
            superseded = held.value == value and (held.intent == INFORM or held.intent == EXCLUDE)
        else:
            superseded = held.intent == relation or (held.intent == INFORM and new_turn)
        if superseded:
            remove_at(d.belief, place)


@rule
def _believe(d: DialogueArrays, relation: int, domain: int, slot: int, value: int) -> None:
    if is_full(d.belief):
        oldest = 1
        for place in range(size(d.belief), 0, -1):
            if d.belief[place].intent == ANOTHER or d.belief[place].intent == EXCLUDE:
                oldest = place
        d.topics[d.belief[oldest].domain].changed = True
        remove_at(d.belief, oldest)
    add(d.belief, relation, domain, slot, value)
    d.topics[domain].changed = True


@rule
def _forget_slot(d: DialogueArrays, domain: int, slot: int) -> None:
    if slot == NO_SLOT or d.flags[slot].filled:
        for place in range(size(d.belief), 0, -1):
            if d.belief[place].slot == slot and d.belief[place].domain == domain:
                remove_at(d.belief, place)
                d.topics[domain].changed = True
    if d.listings[domain].order and d.listings[domain].order_slot == slot:
        d.listings[domain].order, d.topics[domain].changed = 0, True
    if slot != NO_SLOT:
        d.flags[slot].filled = False
        d.values[slot].heard = NONE


@rule
def _start_over(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    _forget_slot(d, domain, NO_SLOT)
    for slot in slots_of(world, domain):
        _forget_slot(d, domain, slot)
        d.flags[slot].open = d.flags[slot].queried = d.flags[slot].told = False
        d.flags[slot].enquired = False
    topic = d.topics[domain]
    topic.pinned = topic.on_offer = topic.to_book = topic.refused = False
    topic.offered_name, topic.changed = NONE, True


@rule
def hear_agent(world: CompiledWorld, d: DialogueArrays) -> None:
    for act in each(d.reply):
        if is_statement(act) and act.slot == world.domains[act.domain].key:
            _offer(world, d, act.domain, act.value)
    for act in each(d.reply):
        if is_statement(act):
            d.flags[act.slot].open, d.flags[act.slot].told = False, True
            topic = d.topics[act.domain]
            topic.pinned |= world.slots[act.slot].column and topic.count > 0
        elif act.intent == REQUEST and act.slot >= 0:
            d.flags[act.slot].enquired = True


@rule
def _offer(world: CompiledWorld, d: DialogueArrays, domain: int, name: int) -> None:
    """Move the named row to the front of the shortlist, where answers come from."""
    topic = d.topics[domain]
    topic.offered_name, d.listings[domain].to_show = name, 0
    for place in range(min(topic.count, SHORTLIST)):
        row = topic.shortlist[place]
        if cell(world, world.domains[domain].key, row) == name:
            if place > 0:
                withdraw_offer(world, d, domain, topic.shortlist[0], row)
            put_first(topic, place + 1, row)
            topic.on_offer = True
            return
    topic.on_offer = False
