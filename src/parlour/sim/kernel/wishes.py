"""What any simulated user wants just now, how it says so, and how it knows a miss."""

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import (
    ANY,
    CANCEL,
    INFORM,
    NO_SLOT,
    NONE,
    NUMBER,
    NUMBER_SCALE,
    REQUEST,
    SAME,
    SAME_AS,
    SHOW,
    VENUE_OF,
    add,
    is_definite,
    is_kind,
    is_order,
)
from .chance import happens
from .database import satisfies
from .goals import wanted_relation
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
    if topic.on_change and slot == topic.change_slot:
        return topic.change_value
    return d.values[slot].want


@rule
def contradicts(
    world: CompiledWorld, d: DialogueArrays, domain: int, slot: int, value: int
) -> bool:
    """Does a stated value go against what the user wants?"""
    wanted = wish(d, domain, slot)
    if is_kind(wanted, VENUE_OF):
        return value != wanted and value != d.topics[wanted - VENUE_OF].known_name
    if world.domains[domain].service:
        return wanted != NONE and value != wanted
    other = d.relations[slot].other
    if not is_definite(wanted) or (other != NONE and satisfies(world, slot, value, INFORM, other)):
        return False
    return not satisfies(world, slot, value, wanted_relation(world, d, slot), wanted)


@rule
def is_misheard(d: DialogueArrays, echo: Record) -> bool:
    """Does the agent repeat a value that the user does not want?"""
    wanted = wish(d, echo.domain, echo.slot)
    is_wanted = echo.value == wanted
    if is_kind(wanted, VENUE_OF):
        is_wanted |= echo.value == d.topics[wanted - VENUE_OF].known_name
    return is_definite(echo.value) and not is_wanted and echo.value != d.relations[echo.slot].other


@rule
def forget_outcome(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """The row may be another one now, so the user will ask and book again."""
    d.topics[domain].has_booking = False
    for slot in slots_of(world, domain):
        d.flags[slot].answered = False


@rule
def say(world: CompiledWorld, d: DialogueArrays, intent: int, domain: int, slot: int) -> None:
    value = _utter(world, d, intent, domain, slot)
    if intent != INFORM or slot < 0:
        add(d.said, intent, domain, slot, value)
        return
    goal = d.relations[slot]
    add(d.said, goal.relation, domain, slot, NONE if is_order(goal.relation) else value)
    if goal.other != NONE:
        add(d.said, INFORM, domain, slot, goal.other)


@rule
def _utter(world: CompiledWorld, d: DialogueArrays, intent: int, domain: int, slot: int) -> int:
    """Give an act its value, and remember having said it."""
    if intent == SHOW:
        return NUMBER + d.listings[domain].wants_shown * NUMBER_SCALE
    if intent == REQUEST:
        if slot >= 0 and not d.flags[slot].asked:
            d.flags[slot].asked, d.now.stalled = True, 0
        return NONE
    if intent == CANCEL or slot == NO_SLOT:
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
    is_plain = d.relations[latest].relation == INFORM and d.relations[latest].other == NONE
    is_the_same = latest != slot and is_plain and wish(d, domain, latest) == value
    if is_the_same and happens(d.now, SAYS_THE_SAME):
        return SAME if world.slots[slot].same == BARE else SAME_AS + domain
    return value
