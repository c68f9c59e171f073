"""What a realistic user takes up next in a domain: a row, then its questions and its booking."""

from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    ANOTHER,
    AT_LEAST,
    CANCEL,
    CHANGE,
    CHOICE,
    COMPARE,
    COUNT,
    HIGHEST,
    INFORM,
    LOWEST,
    NO_SLOT,
    NONE,
    NUMBER,
    NUMBER_SCALE,
    REF,
    REQUEST,
    RESTART,
    SHOW,
    UNKNOWN,
    VERIFY,
    add,
)
from parlour.sim.kernel.chance import below, happens, usual_value
from parlour.sim.kernel.goals import NEAR_ENOUGH, SECOND_THOUGHTS, wanted_relation
from parlour.sim.kernel.layout import CompiledWorld, slots_of
from parlour.sim.kernel.relations import pick_free_slot
from parlour.sim.kernel.state import DialogueArrays
from parlour.sim.kernel.wishes import wish

from .listening import forget_row
from .traits import (
    ASKED_WHICH,
    BOOKED,
    BROWSING,
    CANCELLING,
    NO_RIVAL,
    ORDERED,
    SEEKS_A_RIVAL,
    WANTS_A_RIVAL,
    is_unsaid,
    is_unsettled,
)

SHOWINGS = 2  # it asks for a list a second time if it gets one name


@rule
def pursue(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Take the next step. Return False if the domain is finished."""
    topic = d.topics[domain]
    if not topic.opened:
        _open(world, d, domain)
        return True
    if topic.stage <= ORDERED:
        if not is_content(world, d, domain):
            _seek_row(world, d, domain)
            return True
        if _has_second_thoughts(d, domain) and _changes_course(world, d, domain):
            return True
    has_questions = False
    for slot in slots_of(world, domain):
        has_questions |= d.flags[slot].requested and not d.flags[slot].answered
    books_now = d.now.users.books_first or topic.stage != BROWSING or not has_questions
    if topic.wants_booking and books_now and _pursue_booking(world, d, domain, has_questions):
        return True
    if has_questions:
        _ask(world, d, domain)
    return has_questions


@rule
def _is_by_name(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    key = world.domains[domain].key
    return key >= 0 and d.values[key].want != NONE


@rule
def _open(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """Name the domain and one constraint, and perhaps some of the others."""
    topic, listing, behaviour = d.topics[domain], d.listings[domain], world.behaviour[0]
    topic.opened = True
    topic.showings = SHOWINGS if listing.wants_shown else 0
    add(d.said, INFORM, domain, NO_SLOT, NONE)
    first = _any_unsettled(world, d, domain)
    if first != NO_SLOT:
        d.flags[first].due = True
    volunteer(world, d, domain, behaviour.opens_with)
    if _is_by_name(world, d, domain):
        if listing.asks_at_once and not topic.on_first:
            _ask(world, d, domain)
    elif world.domains[domain].venue and happens(d.now, behaviour.counts):
        add(d.said, COUNT, domain, NO_SLOT, NONE)


@rule
def volunteer(world: CompiledWorld, d: DialogueArrays, domain: int, chance: float) -> None:
    for slot in slots_of(world, domain):
        if is_unsaid(world, d, slot) and happens(d.now, chance):
            d.flags[slot].due = True


@rule
def _any_unsettled(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    picked, seen = NO_SLOT, 0
    for slot in slots_of(world, domain):
        if is_unsettled(world, d, slot):
            seen += 1
            if below(d.now, seen) == 0:
                picked = slot
    return picked


@rule
def is_content(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Has it a row that meets all that it cares about, as far as it has said or been told?"""
    topic = d.topics[domain]
    content = topic.offered or not world.domains[domain].venue or _is_by_name(world, d, domain)
    for slot in slots_of(world, domain):
        content &= not is_unsettled(world, d, slot)
    slot = topic.time_slot
    if slot != NO_SLOT:
        gap = abs(d.values[slot].answer - wish(d, domain, slot))
        content &= d.flags[slot].seen and gap <= NEAR_ENOUGH
    return content


@rule
def _seek_row(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    topic, key = d.topics[domain], world.domains[domain].key
    slot = _any_unsettled(world, d, domain)
    if slot != NO_SLOT:
        is_plain = wanted_relation(world, d, slot) == INFORM and not d.relations[slot].relation
        can_test = topic.offered and is_plain and world.slots[slot].column
        if can_test and not d.flags[slot].tested and happens(d.now, world.behaviour[0].verifies):
            _verify(d, domain, slot, wish(d, domain, slot))
        else:
            d.flags[slot].due = True
    elif world.domains[domain].venue and not topic.offered:
        _request(d, domain, key)
    elif not d.flags[topic.time_slot].seen:
        _request(d, domain, topic.time_slot)
    else:  # "anything later?", which it asks only once
        is_floor = wanted_relation(world, d, topic.time_slot) == AT_LEAST
        add(d.said, LOWEST if is_floor else HIGHEST, domain, topic.time_slot, NONE)
        d.flags[topic.time_slot].due = True  # in case it was misheard
        topic.time_slot = NO_SLOT


@rule
def _verify(d: DialogueArrays, domain: int, slot: int, value: int) -> None:
    add(d.said, VERIFY, domain, NO_SLOT, NONE)
    add(d.said, INFORM, domain, slot, value)
    d.flags[slot].tested = True


@rule
def _request(d: DialogueArrays, domain: int, slot: int) -> None:
    add(d.said, REQUEST, domain, slot, NONE)
    d.flags[slot].tested = True


@rule
def _has_second_thoughts(d: DialogueArrays, domain: int) -> bool:
    topic = d.topics[domain]
    changes_mind = topic.restarts or (topic.on_first and topic.detour == SECOND_THOUGHTS)
    return changes_mind or topic.picky or topic.idles or topic.comparing + topic.showings > 0


@rule
def _changes_course(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Content with a row, it may still start over, think again, or look at others."""
    topic = d.topics[domain]
    thinks_again = topic.on_first and topic.detour == SECOND_THOUGHTS
    if thinks_again:
        topic.on_first = False
    if topic.restarts:
        topic.restarts, topic.opened = False, False
        forget_row(world, d, domain)
        for slot in slots_of(world, domain):
            d.flags[slot].said_turn = 0
        add(d.said, RESTART, domain, NO_SLOT, NONE)
        _open(world, d, domain)
    elif thinks_again:
        d.flags[topic.first_slot].due = True
    else:
        return _idles(world, d, domain) or _looks_further(world, d, domain)
    return True


@rule
def _idles(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Ask a question out of curiosity, which must change nothing."""
    slot = pick_free_slot(world, d, domain, False) if d.topics[domain].idles else NO_SLOT
    d.topics[domain].idles = False
    if slot == NO_SLOT or world.slots[slot].search != INFORM or d.flags[slot].seen:
        return False
    value = usual_value(world, d.now, slot)
    if value != UNKNOWN:
        _verify(d, domain, slot, value)
    return value != UNKNOWN


@rule
def _looks_further(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    topic, has_more_to_say = d.topics[domain], False
    if not _has_second_thoughts(d, domain):
        return False
    for slot in slots_of(world, domain):  # or the other rows might miss what it kept to itself
        if is_unsaid(world, d, slot):
            d.flags[slot].due = has_more_to_say = True
    if has_more_to_say:
        return True
    if topic.showings:
        topic.showings -= 1
        add(d.said, SHOW, domain, CHOICE, NUMBER + d.listings[domain].wants_shown * NUMBER_SCALE)
    elif topic.picky or topic.comparing == WANTS_A_RIVAL:
        topic.comparing = NO_RIVAL if topic.picky else SEEKS_A_RIVAL
        topic.picky, topic.offered, topic.turned_down = False, False, topic.known_name
        add(d.said, ANOTHER, domain, NO_SLOT, NONE)
    elif topic.comparing == ASKED_WHICH or topic.first_name == topic.turned_down:
        topic.comparing, topic.time_slot = ASKED_WHICH, NO_SLOT
        add(d.said, COMPARE, domain, NO_SLOT, NONE)
        add(d.said, world.slots[topic.compare_slot].better, domain, topic.compare_slot, NONE)
    else:  # other rows came between the two
        topic.comparing = NO_RIVAL
        return False
    return True


@rule
def _ask(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """Ask one question, and perhaps the others with it."""
    questions = 0
    for slot in slots_of(world, domain):
        flags = d.flags[slot]
        if not flags.requested or flags.answered or questions == d.now.users.acts_per_turn:
            continue
        if questions == 0 or flags.asked or happens(d.now, world.behaviour[0].asks_together):
            add(d.said, REQUEST, domain, slot, NONE)
            flags.asked = True
            questions += 1


@rule
def _pursue_booking(
    world: CompiledWorld, d: DialogueArrays, domain: int, has_questions: bool
) -> bool:
    """Book, and when all else is done perhaps change or cancel that. Return False if it is done."""
    topic = d.topics[domain]
    if topic.stage == BOOKED and topic.on_change:
        topic.stage, topic.on_change = ORDERED, False
    if topic.stage <= ORDERED and topic.booked and topic.change_slot != NO_SLOT:
        add(d.said, CHANGE, domain, NO_SLOT, NONE)
        d.flags[topic.change_slot].due = True
    elif topic.stage <= ORDERED:
        add(d.said, REQUEST, domain, REF, NONE)
        for slot in slots_of(world, domain):
            is_new = world.slots[slot].detail and d.flags[slot].said_turn == 0
            if is_new and topic.stage == BROWSING:
                d.flags[slot].due = happens(d.now, world.behaviour[0].gives_details)
    elif topic.cancels and topic.stage <= CANCELLING and not has_questions:
        _ask_to_cancel(world, d, domain)
        topic.stage = CANCELLING
        return True
    else:
        return False
    topic.stage = ORDERED
    return True


@rule
def _ask_to_cancel(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """With several bookings, it says which."""
    add(d.said, CANCEL, domain, NO_SLOT, NONE)
    bookings = 0
    for topic in d.topics:
        bookings += topic.stage in (BOOKED, CANCELLING)
    if bookings > 1 and d.topics[domain].known_name != NONE:
        add(d.said, INFORM, domain, world.domains[domain].key, d.topics[domain].known_name)
