"""The cooperative user: how it reacts to the agent, and what it takes from its agenda next.

It knows its goal and what it has heard, never the table, so it believes any answer. Whether the
answer was true is for the judge to say.
"""

from parlour.arrays import Record
from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    AFFIRM,
    ANOTHER,
    ANY,
    CANCEL,
    CHANGE,
    CHOICE,
    CONFIRM,
    DENY,
    GENERAL,
    INFORM,
    NO_BOOK,
    NO_OFFER,
    NO_SLOT,
    NONE,
    NUMBER,
    NUMBER_SCALE,
    REF,
    REFERENCE,
    REQUEST,
    RESTART,
    SELECT,
    SHOW,
    TO_BOOK,
    TO_CANCEL,
    add,
    clear,
    each,
    is_booking,
    is_kind,
    is_statement,
    place_of,
    read_back_in,
    remove,
)
from parlour.sim.kernel.chance import happens
from parlour.sim.kernel.goals import FAILS, NO_DETOUR, SECOND_THOUGHTS
from parlour.sim.kernel.layout import NOT_SEARCHED, CompiledWorld, slots_of
from parlour.sim.kernel.state import DialogueArrays, goal_domain
from parlour.sim.kernel.wishes import contradicts, forget_outcome, is_misheard

from .agenda import (
    hang_up,
    has_constraints_to_say,
    has_items,
    push,
    push_constraints,
    speak,
)

TURN_LIMIT = 20


@rule
def open_dialogue(world: CompiledWorld, d: DialogueArrays) -> None:
    hang_up(d)
    for rank in range(d.now.goal_size - 1, -1, -1):
        domain = goal_domain(d, rank)
        topic = d.topics[domain]
        topic.on_first = topic.detour != NO_DETOUR
        topic.on_full = topic.full_slot != NO_SLOT
        push_constraints(world, d, domain)
    d.now.pushed = 0
    speak(world, d)


@rule
def respond(world: CompiledWorld, d: DialogueArrays) -> None:
    clear(d.said)
    d.now.stalled += 1
    if d.now.turns >= TURN_LIMIT or not _bears_refusals(world, d):
        hang_up(d)
    else:
        read_back = read_back_in(d.reply)
        is_of_its_row = read_back > 0 and _is_of_its_row(d, d.reply[read_back].domain)
        _check_statements(world, d)
        _answer_questions(world, d)
        _take_answers(world, d)
        if read_back and _agrees(world, d, d.reply[read_back], is_of_its_row):
            return
        _weigh_bookings(world, d)
        d.now.complete = not _pursue_goal(world, d)
        if d.now.complete or d.now.stalled > d.now.users.patience:
            hang_up(d)
    speak(world, d)


@rule
def _in_goal(d: DialogueArrays, act: Record) -> bool:
    return act.domain >= 0 and d.topics[act.domain].wanted


@rule
def _bears_refusals(world: CompiledWorld, d: DialogueArrays) -> bool:
    """Hear "there is none" and "it is full"; return False to hang up."""
    for rank in range(d.now.goal_size):
        domain = goal_domain(d, rank)
        topic = d.topics[domain]
        no_offer = no_book = misheard = False
        for act in each(d.reply):
            if act.domain != domain:
                continue
            no_offer |= act.intent == NO_OFFER or (act.slot == CHOICE and act.value == NUMBER)
            no_book |= act.intent == NO_BOOK
            echoes = (act.intent == NO_OFFER or act.intent == NO_BOOK) and act.slot >= 0
            if echoes and is_misheard(d, act):
                push(d, INFORM, domain, act.slot)
                misheard = True
        if misheard:
            continue
        if no_offer and topic.on_first and topic.detour == FAILS:
            topic.on_first, d.now.stalled = False, 0
            push(d, INFORM, domain, topic.first_slot)
        elif no_offer and _has_requests(world, d, domain):
            return False
        elif no_offer:
            push_constraints(world, d, domain)
        if no_book and topic.on_full:
            topic.on_full, d.now.stalled = False, 0
            push(d, INFORM, domain, topic.full_slot)
        elif no_book and topic.wants_booking:
            return False
    return True


@rule
def _has_requests(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    found = False
    for slot in slots_of(world, domain):
        found |= d.flags[slot].requested
    return found


@rule
def _check_statements(world: CompiledWorld, d: DialogueArrays) -> None:
    """Correct wrong values, and notice which venue is being spoken of."""
    for act in each(d.reply):
        if not (_in_goal(d, act) and is_statement(act)):
            continue
        domain, slot = act.domain, act.slot
        topic = d.topics[domain]
        if contradicts(world, d, domain, slot, act.value):
            push(d, INFORM, domain, slot)
        elif slot == world.domains[domain].key:
            if topic.known_name != NONE and topic.known_name != act.value:
                forget_outcome(world, d, domain)
            topic.known_name = act.value
            if act.value == topic.turned_down:
                _turn_down(world, d, domain)


@rule
def _turn_down(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    topic = d.topics[domain]
    topic.turned_down, topic.known_name = topic.known_name, NONE
    forget_outcome(world, d, domain)
    push(d, ANOTHER, domain, NO_SLOT)


@rule
def _answer_questions(world: CompiledWorld, d: DialogueArrays) -> None:
    for act in each(d.reply):
        if not _in_goal(d, act):
            continue
        domain, slot = act.domain, act.slot
        topic = d.topics[domain]
        if slot == CHOICE and act.value > NUMBER + NUMBER_SCALE:
            if not topic.said_any and topic.known_name == NONE:
                topic.said_any = True
                push(d, INFORM, domain, CHOICE)
        elif act.intent == SELECT and d.listings[domain].asked_to_see:
            continue  # the list that it asked for is no question
        elif act.intent in (REQUEST, SELECT, CONFIRM) and slot >= 0:
            about = world.slots[slot]
            if about.detail and not topic.wants_booking:
                _decline_once(d, domain)
            elif (about.detail or about.search != NOT_SEARCHED) and not d.flags[slot].requested:
                push(d, INFORM, domain, slot)


@rule
def _decline_once(d: DialogueArrays, domain: int) -> None:
    if not d.topics[domain].declined:
        d.topics[domain].declined = True
        push(d, CANCEL, domain, NO_SLOT)


@rule
def _take_answers(world: CompiledWorld, d: DialogueArrays) -> None:
    for act in each(d.reply):
        if _in_goal(d, act) and is_statement(act) and d.flags[act.slot].requested:
            domain, flags = act.domain, d.flags[act.slot]
            if not flags.answered and not has_constraints_to_say(world, d, domain):
                flags.answered, d.now.stalled = True, 0
                remove(d.agenda, REQUEST, domain, act.slot)


@rule
def _weigh_bookings(world: CompiledWorld, d: DialogueArrays) -> None:
    """Cancel what was not wanted; accept a reference once there is nothing left to tell."""
    for act in each(d.reply):
        if act.domain < 0 or not is_booking(act):
            continue
        domain = act.domain
        topic = d.topics[domain]
        if not topic.wants_booking:
            push(d, CANCEL, domain, NO_SLOT)
        elif act.slot == REF and is_kind(act.value, REFERENCE):
            topic.has_booking = _has_told_all(world, d, domain)


@rule
def _has_told_all(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    told_all = not has_constraints_to_say(world, d, domain)
    for slot in slots_of(world, domain):
        if world.slots[slot].detail:
            to_tell = place_of(d.agenda, INFORM, domain, slot) > 0
            told_all &= d.flags[slot].said_turn > 0 and not to_tell
    return told_all


@rule
def _is_of_its_row(d: DialogueArrays, domain: int) -> bool:
    return d.topics[domain].known_name in (NONE, d.topics[domain].named)


@rule
def _agrees(
    world: CompiledWorld, d: DialogueArrays, read_back: Record, is_of_its_row: bool
) -> bool:
    """Say yes or no to a read-back. It never asks for one, but answers if it gets one."""
    domain = read_back.domain
    topic = d.topics[domain]
    if read_back.value == TO_CANCEL:
        agrees = not topic.wants_booking
    else:
        agrees = topic.wants_booking and is_of_its_row and _has_told_all(world, d, domain)
    would_double = agrees and read_back.value == TO_BOOK and topic.booked
    add(d.said, AFFIRM if agrees and not would_double else DENY, GENERAL, NO_SLOT, NONE)
    if would_double:
        add(d.said, CHANGE, domain, NO_SLOT, NONE)
        _push_next_step(world, d, domain, True)
    return agrees and not would_double


@rule
def _pursue_goal(world: CompiledWorld, d: DialogueArrays) -> bool:
    """Take up the first domain that is not finished; return False if nothing is left to do."""
    for rank in range(d.now.goal_size):
        domain = goal_domain(d, rank)
        topic = d.topics[domain]
        unanswered = False
        for slot in slots_of(world, domain):
            unanswered |= d.flags[slot].requested and not d.flags[slot].answered
        unbooked = topic.wants_booking and not topic.has_booking
        if has_constraints_to_say(world, d, domain):
            if unanswered and _interrupts(world, d, domain):
                _push_next_step(world, d, domain, False)
            return True
        if _changes_course(world, d, domain):
            return True
        if unanswered or unbooked:
            if not has_items(d, domain):
                books = unbooked and (d.now.users.books_first or not unanswered)
                _push_next_step(world, d, domain, books)
            return True
    for item in each(d.agenda):
        if item.intent == CANCEL and d.topics[item.domain].booked:
            return True
        if item.intent == INFORM and item.slot >= 0 and d.values[item.slot].want > ANY:
            return True
    return False


@rule
def _interrupts(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Ask before all constraints are out, even over the agent's question; twice at most."""
    topic = d.topics[domain]
    at_ease = not place_of(d.agenda, INFORM, domain, NO_SLOT)
    for act in each(d.reply):
        at_ease &= act.intent != NO_OFFER
    if at_ease and topic.interruptions < 2 and happens(d.now, d.now.users.interrupts):
        topic.interruptions += 1
        return True
    return False


@rule
def _push_next_step(world: CompiledWorld, d: DialogueArrays, domain: int, books: bool) -> None:
    if books and d.listings[domain].asks_to_book:
        d.listings[domain].asks_to_book, d.now.stalled = False, 0
        push(d, REQUEST, domain, REF)
        return
    for slot in slots_of(world, domain):
        flags = d.flags[slot]
        if books and world.slots[slot].detail:
            push(d, INFORM, domain, slot)
        elif not books and flags.requested and not flags.answered:
            push(d, REQUEST, domain, slot)


@rule
def _changes_course(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Having said all its constraints, start over, think again, or ask for others."""
    topic, listing = d.topics[domain], d.listings[domain]
    thinks_again = topic.on_first and topic.detour == SECOND_THOUGHTS
    if thinks_again:
        topic.on_first = False
    if topic.restarts:
        topic.restarts, topic.known_name = False, NONE
        forget_outcome(world, d, domain)
        for slot in slots_of(world, domain):
            d.flags[slot].said_turn = 0
        push_constraints(world, d, domain)
        push(d, RESTART, domain, NO_SLOT)
    elif thinks_again:
        push(d, INFORM, domain, topic.first_slot)
    elif topic.picky and not topic.on_first and topic.known_name != NONE:
        topic.picky = False
        _turn_down(world, d, domain)
    elif listing.wants_shown and not listing.asked_to_see:
        listing.asked_to_see = True
        push(d, SHOW, domain, CHOICE)
    else:
        return False
    d.now.stalled = 0
    return True
