"""A realistic user's turn: it listens, answers a read-back or takes its next step, or leaves."""

from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    AFFIRM,
    BYE,
    CHANGE,
    DENY,
    GENERAL,
    GIVE_UP,
    INFORM,
    NO_SLOT,
    NONE,
    OFFER_BOOK,
    PARDON,
    TERMS,
    TO_BOOK,
    TO_CANCEL,
    add,
    clear,
    intents_in,
    place_of,
    read_back_in,
    size,
)
from parlour.sim.kernel.layout import CompiledWorld, slots_of
from parlour.sim.kernel.state import DialogueArrays, goal_domain
from parlour.sim.kernel.wishes import say

from .listening import choose_the_better, forget_row, listen
from .planning import is_content, pursue, volunteer
from .traits import ASKED_WHICH, CANCELLING, ORDERED, annoy

TURN_LIMIT = 30  # read-backs, changes and comparisons take turns that the cooperative user saves


@rule
def respond(world: CompiledWorld, d: DialogueArrays) -> None:
    """Take a turn, which may be the first."""
    domain = goal_domain(d, d.now.rank)
    if size(d.reply) == 1 and d.reply[1].intent == PARDON:
        annoy(d, world.behaviour[0].repeated)
        d.now.stalled += 1
        has_spoken = True  # the same again
    else:
        asked = intents_in(d.said)
        clear(d.said)
        has_spoken = d.now.turns > 0 and _react(world, d, domain, asked)
    while not has_spoken and d.now.rank < d.now.goal_size:
        domain = goal_domain(d, d.now.rank)
        has_spoken = pursue(world, d, domain)
        if not has_spoken:
            d.now.rank += 1
            d.now.annoyance *= world.behaviour[0].remembers

    users = d.now.users
    is_fed_up = d.now.annoyance > users.tolerance or d.now.stalled > users.patience
    d.now.complete = not has_spoken
    d.now.over = d.now.complete or is_fed_up or d.now.turns >= TURN_LIMIT
    if d.now.complete:
        add(d.said, BYE, GENERAL, NO_SLOT, NONE)
    elif d.now.over:
        clear(d.said)
        add(d.said, GIVE_UP, domain, NO_SLOT, NONE)
    else:
        _say_what_is_due(world, d, domain)


@rule
def _react(world: CompiledWorld, d: DialogueArrays, domain: int, asked: int) -> bool:
    """Take in the reply. Return whether answering it makes a whole turn."""
    if d.topics[domain].comparing == ASKED_WHICH:
        is_useful = choose_the_better(world, d, domain)
    else:
        is_useful = listen(world, d, domain, asked)
    d.now.stalled = 0 if is_useful else d.now.stalled + 1
    if not is_useful:
        annoy(d, world.behaviour[0].irrelevant)

    constraints = details = 0
    for slot in slots_of(world, domain):
        if d.flags[slot].due:
            details += world.slots[slot].detail
            constraints += not world.slots[slot].detail
    if constraints:
        volunteer(world, d, domain, world.behaviour[0].volunteers)
    has_spoken = size(d.said) + constraints + details > 0
    if read_back_in(d.reply) and size(d.said) == 0:
        has_spoken |= _answer_read_back(world, d, domain, has_spoken)
    return has_spoken


@rule
def _answer_read_back(world: CompiledWorld, d: DialogueArrays, domain: int, is_wrong: bool) -> bool:
    """Say yes only to a whole and right one. Return False if a bare no needs a next step."""
    topic, read_back = d.topics[domain], d.reply[read_back_in(d.reply)]
    is_cancelling = read_back.value == TO_CANCEL
    if read_back.domain != domain or topic.stage != (CANCELLING if is_cancelling else ORDERED):
        annoy(d, world.behaviour[0].ignored)
        add(d.said, DENY, GENERAL, NO_SLOT, NONE)
        return True
    would_double = read_back.value == TO_BOOK and topic.booked
    for slot in slots_of(world, domain):
        is_left_out = world.slots[slot].detail and not place_of(d.reply, OFFER_BOOK, domain, slot)
        if not is_cancelling and (is_left_out or (would_double and slot == topic.change_slot)):
            d.flags[slot].due = is_wrong = True
    if is_wrong or would_double or not (is_cancelling or is_content(world, d, domain)):
        add(d.said, DENY, GENERAL, NO_SLOT, NONE)
        if would_double:
            add(d.said, CHANGE, domain, NO_SLOT, NONE)
        return is_wrong or would_double
    if topic.asks_terms:
        topic.asks_terms = False
        add(d.said, TERMS, domain, NO_SLOT, NONE)
    else:
        add(d.said, AFFIRM, GENERAL, NO_SLOT, NONE)
    return True


@rule
def _say_what_is_due(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    topic, values = d.topics[domain], 0
    for slot in slots_of(world, domain):
        if d.flags[slot].due and values < d.now.users.acts_per_turn:
            values += 1
            if not world.slots[slot].detail:
                topic.offered = False
                if topic.known_name == NONE:  # with no names, it cannot tell that the row stays
                    forget_row(world, d, domain)
            say(world, d, INFORM, domain, slot)
        d.flags[slot].due = False
