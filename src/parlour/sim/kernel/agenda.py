"""The user's stack of things to say, and how a turn is taken from it."""

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import (
    ANOTHER,
    ANY,
    BYE,
    CANCEL,
    GENERAL,
    INFORM,
    NO_SLOT,
    NONE,
    NUMBER,
    NUMBER_SCALE,
    REQUEST,
    RESTART,
    SAME,
    SAME_AS,
    SHOW,
    VENUE_OF,
    add,
    clear,
    each,
    is_kind,
    is_order,
    remove,
    size,
)
from .chance import below, happens
from .goals import is_constraint
from .layout import BARE, NEVER, CompiledWorld, slots_of
from .state import DialogueArrays

SAYS_THE_SAME = 0.3


@rule
def wish(d: DialogueArrays, domain: int, slot: int) -> int:
    """The value that the user wants just now: a first choice until it is given up."""
    topic = d.topics[domain]
    if topic.on_first and slot == topic.first_slot:
        return topic.first_value
    if topic.on_full and slot == topic.full_slot:
        return topic.full_value
    return d.values[slot].want


@rule
def push(d: DialogueArrays, intent: int, domain: int, slot: int) -> None:
    """Put an item on top. It gets its value only when spoken."""
    remove(d.agenda, intent, domain, slot)
    add(d.agenda, intent, domain, slot, NONE)
    d.now.pushed += 1


@rule
def push_constraints(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    about, count = world.domains[domain], 0
    for slot in range(about.end_slot - 1, about.first_slot - 1, -1):
        if is_constraint(world, d, slot) and not is_kind(d.values[slot].want, VENUE_OF):
            push(d, INFORM, domain, slot)
            count += 1
            if d.now.users.shuffle:
                top = d.agenda[size(d.agenda)]
                other = d.agenda[size(d.agenda) - below(d.now, count)]
                top.slot, other.slot = other.slot, top.slot
    push(d, INFORM, domain, NO_SLOT)


@rule
def hang_up(d: DialogueArrays) -> None:
    clear(d.agenda)
    push(d, BYE, GENERAL, NO_SLOT)


@rule
def has_items(d: DialogueArrays, domain: int) -> bool:
    found = False
    for item in each(d.agenda):
        found |= item.domain == domain
    return found


@rule
def has_constraints_to_say(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    for item in each(d.agenda):
        if item.domain == domain:
            if item.intent == ANOTHER or item.intent == RESTART:
                return True
            if item.intent == INFORM and item.slot >= 0 and is_constraint(world, d, item.slot):
                return True
    return False


@rule
def forget_outcome(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """The row may be another one now, so the user will ask and book again."""
    d.topics[domain].has_booking = False
    for slot in slots_of(world, domain):
        d.flags[slot].answered = False


@rule
def _is_detail(world: CompiledWorld, item: Record) -> bool:
    return item.slot >= 0 and world.slots[item.slot].detail


@rule
def speak(world: CompiledWorld, d: DialogueArrays) -> None:
    """Say what was just pushed or, failing that, the next few items of one kind."""
    clear(d.said)
    top = d.agenda[size(d.agenda)]
    intent, domain, details = top.intent, top.domain, _is_detail(world, top)
    limit, items = d.now.users.acts_per_turn, 0
    if d.now.pushed > 0 and not _only_shrugs(d):
        limit = min(limit, d.now.pushed)
    while size(d.agenda) > 0 and items < limit:
        item = d.agenda[size(d.agenda)]
        if item.intent != intent or item.domain != domain or _is_detail(world, item) != details:
            break
        d.agenda[0].value -= 1
        items += 1
        _say(world, d, item)
    if intent == INFORM and d.listings[domain].asks_at_once and d.topics[domain].known_name != NONE:
        _ask_at_once(world, d, domain)
    d.now.pushed = 0
    d.now.over = intent == BYE


@rule
def _say(world: CompiledWorld, d: DialogueArrays, item: Record) -> None:
    intent, domain, slot, value = item.intent, item.domain, item.slot, _utter(world, d, item)
    if intent != INFORM or slot < 0:
        add(d.said, intent, domain, slot, value)
        return
    goal = d.relations[slot]
    add(d.said, goal.relation, domain, slot, NONE if is_order(goal.relation) else value)
    if goal.other != NONE:
        add(d.said, INFORM, domain, slot, goal.other)


@rule
def _ask_at_once(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """In the very turn that names the row."""
    d.listings[domain].asks_at_once = False
    for slot in slots_of(world, domain):
        if d.flags[slot].requested:
            d.flags[slot].asked = True
            add(d.said, REQUEST, domain, slot, NONE)


@rule
def _only_shrugs(d: DialogueArrays) -> bool:
    """Is all that was just pushed an "I don't mind"?"""
    shrugs = True
    for item in d.agenda[max(1, 1 + size(d.agenda) - d.now.pushed) : 1 + size(d.agenda)]:
        shrugs &= item.intent == INFORM and item.slot >= 0 and d.values[item.slot].want == NONE
    return shrugs


@rule
def _utter(world: CompiledWorld, d: DialogueArrays, item: Record) -> int:
    """Give an item its value, and remember having said it."""
    domain, slot = item.domain, item.slot
    if item.intent == SHOW:
        return NUMBER + d.listings[domain].wants_shown * NUMBER_SCALE
    if item.intent == REQUEST:
        if slot >= 0 and not d.flags[slot].asked:
            d.flags[slot].asked, d.now.stalled = True, 0
        return NONE
    if item.intent == CANCEL or slot == NO_SLOT:
        return NONE
    value = NONE if slot < 0 else wish(d, domain, slot)
    if value == NONE:
        return ANY

    topic, about, flags = d.topics[domain], world.slots[slot], d.flags[slot]
    if about.detail:
        topic.has_booking = False
    else:
        forget_outcome(world, d, domain)
    if slot == world.domains[domain].key:
        topic.known_name = value
    if is_kind(value, VENUE_OF):
        name = d.values[world.domains[value - VENUE_OF].key].want
        value = name if name != NONE else value
    if flags.said_turn == 0:
        d.now.stalled = 0
        if about.same != NEVER:
            value = _perhaps_the_same(world, d, slot, value)
    flags.said_turn = d.now.turns + 1
    return value


@rule
def _perhaps_the_same(world: CompiledWorld, d: DialogueArrays, slot: int, value: int) -> int:
    """Say "the same day" if that is the day last spoken of in another domain."""
    latest, kin = slot, world.slots[slot].kin
    while kin != slot:
        if d.flags[kin].said_turn > d.flags[latest].said_turn:
            latest = kin
        kin = world.slots[kin].kin
    domain = world.slots[latest].domain
    if latest != slot and wish(d, domain, latest) == value and happens(d.now, SAYS_THE_SAME):
        return SAME if world.slots[slot].same == BARE else SAME_AS + domain
    return value
