"""The judge follows both sides' turns, and notes each fault that cannot be put right."""

from parlour.arrays import Record
from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    AFFIRM,
    ANOTHER,
    CANCELLED,
    EXCLUDE,
    INFORM,
    NONE,
    NOWHERE,
    REF,
    REFER,
    REFERENCE,
    RESTART,
    ROW_LIMIT,
    SELECT,
    SHOW,
    TO_CANCEL,
    UNKNOWN,
    add,
    each,
    has,
    intents_in,
    is_booking,
    is_definite,
    is_full,
    is_kind,
    is_order,
    is_statement,
    only_asks,
    read_back_in,
    remove_at,
    size,
)
from parlour.sim.kernel.database import (
    cell,
    is_true_of,
)
from parlour.sim.kernel.layout import WHICH_DAY, CompiledWorld, slots_of
from parlour.sim.kernel.state import DialogueArrays

from .facts import is_false, is_name, is_of_the_row
from .reasons import (
    FALSE_STATEMENT,
    NO_YES,
    SUCCESS,
    TRIP_UNTOLD,
)


@rule
def hear_user(world: CompiledWorld, d: DialogueArrays) -> None:
    intents = intents_in(d.said)
    _note_agreement(d, intents)
    for act in each(d.said):
        if act.domain < 0:
            continue
        domain, key = act.domain, world.domains[act.domain].key
        topic = d.topics[domain]
        topic.raised = True
        if only_asks(intents):
            if is_order(act.intent):
                topic.rival_order, topic.rival_slot = act.intent, act.slot
            continue
        constrains = act.intent <= EXCLUDE and act.slot >= 0 and not world.slots[act.slot].detail
        if constrains or is_order(act.intent) or act.intent in (ANOTHER, RESTART, REFER):
            _unsettle(world, d, domain)
            topic.moved_on = True
        d.listings[domain].is_showing |= act.intent == SHOW
        if constrains and act.intent == INFORM and act.slot == key and is_definite(act.value):
            topic.named = act.value
        if act.intent == ANOTHER and topic.named != NONE and not is_full(d.rejected):
            add(d.rejected, EXCLUDE, domain, key, topic.named)
        if act.intent == REFER:
            topic.named = topic.first_name if act.value == 1 else topic.second_name
            _take_back(d, domain, topic.named)


@rule
def _note_agreement(d: DialogueArrays, intents: int) -> None:
    """A yes to a read-back holds until the user says more than "yes" or "book it"."""
    for act in each(d.said):
        if act.intent != AFFIRM and act.slot != REF:
            d.now.agreed = 0
    if has(intents, AFFIRM) and read_back_in(d.reply):
        read_back = d.reply[read_back_in(d.reply)]
        d.now.agreed, d.now.agreed_in = read_back.value, read_back.domain


@rule
def _take_back(d: DialogueArrays, domain: int, name: int) -> None:
    for place in range(size(d.rejected), 0, -1):
        if d.rejected[place].domain == domain and d.rejected[place].value == name:
            remove_at(d.rejected, place)


@rule
def hear_agent(world: CompiledWorld, d: DialogueArrays) -> bool:
    """Return whether the reply speaks of a domain that the user never raised."""
    strays, names = False, 0
    for place in range(1, size(d.reply) + 1):
        act = d.reply[place]
        if act.domain < 0:
            continue
        strays |= not d.topics[act.domain].raised
        if is_false(world, d, place):
            blame(d, act.domain, FALSE_STATEMENT)
        if act.intent == CANCELLED or (is_booking(act) and act.slot == REF):
            blame(d, act.domain, _booking_fault(world, d, place))
    for act in each(d.reply):
        if is_name(world, act):
            names += _note_name(world, d, act, names)
    for place in range(1, size(d.reply) + 1):
        act = d.reply[place]
        if is_statement(act) and is_of_the_row(world, d, place):
            flags, values = d.flags[act.slot], d.values[act.slot]
            if not flags.settled:
                flags.contradicted = False
            elif values.answer != act.value and world.slots[act.slot].column:
                flags.contradicted = True
            flags.settled, values.answer = True, act.value
    return strays


@rule
def blame(d: DialogueArrays, domain: int, fault: int) -> None:
    if d.topics[domain].fault == SUCCESS:
        d.topics[domain].fault = fault


@rule
def _note_name(world: CompiledWorld, d: DialogueArrays, act: Record, earlier: int) -> int:
    """Return 1 unless the name was only repeated. `earlier` counts the reply's names so far."""
    topic = d.topics[act.domain]
    if d.listings[act.domain].is_showing:
        _note_shown(d, act)
    if is_statement(act):
        if topic.named != act.value and topic.named != NONE:
            _unsettle(world, d, act.domain)
        topic.named, topic.moved_on = act.value, False
    if act.value == topic.second_name:
        return int(earlier == 0)
    if earlier < 2:
        topic.first_name, topic.second_name = topic.second_name, act.value
    return 1


@rule
def _booking_fault(world: CompiledWorld, d: DialogueArrays, place: int) -> int:
    """What is wrong with making this booking or cancellation now, if anything is."""
    act = d.reply[place]
    domain = act.domain
    topic = d.topics[domain]
    is_cancelling = act.intent == CANCELLED
    is_news = topic.booked if is_cancelling else act.value != NONE and act.value != topic.reference
    knows_day = True
    times = times_known = 0
    for slot in slots_of(world, domain):
        about, told = world.slots[slot], d.values[slot].answer
        is_news |= about.detail and not is_cancelling and _is_restated(d, slot)
        if about.itinerary >= WHICH_DAY and is_kind(act.value, REFERENCE):
            row = act.value % ROW_LIMIT - 1
            if row != NOWHERE and cell(world, slot, row) == UNKNOWN:
                continue
            is_known = told != NONE and (row == NOWHERE or is_true_of(world, slot, told, row))
            if about.itinerary == WHICH_DAY:
                knows_day &= is_known
            else:
                times += 1
                times_known += is_known
    has_yes = d.now.agreed_in == domain and d.now.agreed != 0
    if not is_news:
        return SUCCESS
    if d.now.realistic and not (has_yes and is_cancelling == (d.now.agreed == TO_CANCEL)):
        return NO_YES
    is_told = knows_day and (times_known > 0 or times == 0)
    return SUCCESS if is_told or is_cancelling else TRIP_UNTOLD


@rule
def _is_restated(d: DialogueArrays, slot: int) -> bool:
    """Does the reply give the standing booking another value of this detail?"""
    restated = False
    for act in each(d.reply):
        restated |= is_booking(act) and act.slot == slot and act.value != d.values[slot].ordered
    return restated


@rule
def _note_shown(d: DialogueArrays, act: Record) -> None:
    is_new = not is_full(d.shown)
    for earlier in each(d.shown):
        is_new &= earlier.slot != act.slot or earlier.value != act.value
    if is_new:
        add(d.shown, SELECT, act.domain, act.slot, act.value)


@rule
def _unsettle(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """The talk may now be of another row, so a new answer replaces the old without blame."""
    for slot in slots_of(world, domain):
        d.flags[slot].settled = False
