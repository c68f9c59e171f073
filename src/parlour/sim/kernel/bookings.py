"""The booking desk: it refuses what is full and keeps what was booked or ordered."""

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import (
    CANCEL,
    CANCELLED,
    NO_BOOK,
    NO_SLOT,
    NONE,
    NOWHERE,
    REF,
    REFERENCE,
    ROW_LIMIT,
    append,
    each,
    is_booking,
    is_kind,
    is_statement,
    remove_at,
    size,
)
from .layout import NOT_SEARCHED, CompiledWorld, slots_of
from .state import DialogueArrays


@rule
def refuse_full(world: CompiledWorld, d: DialogueArrays) -> None:
    """Replace a booking that cannot be had by the refusal, before anyone hears it."""
    for rank in range(d.now.goal_size):
        domain = d.topics[rank].goal
        topic = d.topics[domain]
        slot = topic.full_slot
        if slot == NO_SLOT or detail_of(d, slot) != topic.full_value:
            continue
        before = size(d.reply)
        for place in range(before, 0, -1):
            if is_booking(d.reply[place]) and d.reply[place].domain == domain:
                remove_at(d.reply, place)
        if size(d.reply) < before:
            atom, value = world.atom_of[NO_BOOK, domain, slot], topic.full_value
            if atom == NOWHERE:
                atom, slot, value = world.atom_of[NO_BOOK, domain, NO_SLOT], NO_SLOT, NONE
            append(d.reply, NO_BOOK, domain, slot, value, atom)


@rule
def detail_of(d: DialogueArrays, slot: int) -> int:
    """What the agent says it is booking or, if it does not say, what it last heard."""
    value = d.values[slot].heard
    for act in each(d.reply):
        if act.slot == slot and is_statement(act):
            value = act.value
    return value


@rule
def hear_agent(world: CompiledWorld, d: DialogueArrays) -> None:
    for act in each(d.reply):
        if act.domain < 0:
            continue
        domain = act.domain
        about, topic = world.domains[domain], d.topics[domain]
        if act.intent == NO_BOOK:
            topic.refused, topic.to_book = True, False
        elif act.intent == CANCELLED:
            _cancel(topic)
        elif is_booking(act):
            topic.booked = True  # a claim without a reference counts, but for no row
            if act.slot == REF and is_kind(act.value, REFERENCE):
                topic.reference, topic.booked_name = act.value, topic.named
                topic.booked_row = act.value % ROW_LIMIT - 1
                topic.refused = topic.to_book = False
                topic.ever_booked = True
                _take_details(world, d, domain)
        if about.service and is_statement(act) and world.slots[act.slot].search == NOT_SEARCHED:
            _take_details(world, d, domain)


@rule
def _take_details(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    for slot in slots_of(world, domain):
        if not world.slots[slot].column:
            d.values[slot].ordered = detail_of(d, slot)


@rule
def hear_user(d: DialogueArrays) -> None:
    """Where no read-back is wanted, to ask is to cancel."""
    for act in each(d.heard):
        if act.intent == CANCEL and act.domain >= 0 and not d.now.realistic:
            _cancel(d.topics[act.domain])


@rule
def _cancel(topic: Record) -> None:
    topic.booked = topic.to_cancel = False
    topic.reference, topic.booked_row = NONE, NOWHERE
