"""The user's stack of things to say, and how a turn is taken from it."""

from parlour.arrays import Record
from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    ANOTHER,
    BYE,
    GENERAL,
    INFORM,
    NO_SLOT,
    NONE,
    REQUEST,
    RESTART,
    VENUE_OF,
    add,
    clear,
    each,
    is_kind,
    remove,
    size,
)
from parlour.sim.kernel.chance import below
from parlour.sim.kernel.goals import is_constraint
from parlour.sim.kernel.layout import CompiledWorld, slots_of
from parlour.sim.kernel.state import DialogueArrays
from parlour.sim.kernel.wishes import say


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
def _is_detail(world: CompiledWorld, item: Record) -> bool:
    return item.slot >= 0 and world.slots[item.slot].detail


@rule
def speak(world: CompiledWorld, d: DialogueArrays) -> None:
    """Say what was just pushed or, failing that, the next few items of one kind."""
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
        say(world, d, item.intent, item.domain, item.slot)
    if intent == INFORM and d.listings[domain].asks_at_once and d.topics[domain].known_name != NONE:
        _ask_at_once(world, d, domain)
    d.now.pushed = 0
    d.now.over = intent == BYE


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
