"""Goals beyond plain values: bounds, negations, alternatives, extremes and lists."""

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import (
    ANY,
    AT_LEAST,
    AT_MOST,
    EXCLUDE,
    HIGHEST,
    INFORM,
    LOWEST,
    NO_SLOT,
    NONE,
    TIME,
    UNKNOWN,
)
from .chance import below, happens, usual_value
from .database import cell, extreme_match
from .goals import FAILS, NO_DETOUR, can_be_met, is_constraint, is_simple, pick_slot, search_goal
from .layout import NOT_SEARCHED, SHORTLIST, CompiledWorld, slots_of
from .state import DialogueArrays, goal_domain

ATTEMPTS = 8


@rule
def draw_relations(world: CompiledWorld, d: DialogueArrays) -> None:
    for rank in range(d.now.goal_size):
        domain = goal_domain(d, rank)
        about = world.domains[domain]
        if _has_any(about.chances) and not about.service and d.topics[domain].detour == NO_DETOUR:
            _draw(world, d, domain)


@rule
def _has_any(chances: Record) -> bool:
    of_slots = chances.bounds + chances.negations + chances.alternatives + chances.indifference
    of_goals = chances.extremes + chances.lists + chances.no_match
    return of_slots + of_goals + chances.asks_at_once + chances.asks_to_book > 0


@rule
def _draw(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    about, listing = world.domains[domain], d.listings[domain]
    chances = about.chances
    listing.asks_to_book = d.topics[domain].wants_booking and happens(d.now, chances.asks_to_book)
    if about.key >= 0 and d.values[about.key].want != NONE:
        listing.asks_at_once = happens(d.now, chances.asks_at_once)
        return
    for slot in slots_of(world, domain):
        if is_constraint(world, d, slot) and world.slots[slot].search == INFORM:
            _loosen(world, d, domain, slot)
    if happens(d.now, chances.indifference):
        slot = pick_free_slot(world, d, domain, False)
        if slot != NO_SLOT:
            d.values[slot].want = ANY
    if happens(d.now, chances.extremes):
        _draw_extreme(world, d, domain)
    elif about.venue and happens(d.now, chances.lists):
        listing.wants_shown = 2 + below(d.now, SHORTLIST - 1)
    elif happens(d.now, chances.no_match):
        _draw_failing_choice(world, d, domain)


@rule
def _loosen(world: CompiledWorld, d: DialogueArrays, domain: int, slot: int) -> None:
    chances, goal, values = world.domains[domain].chances, d.relations[slot], d.values[slot]
    if world.slots[slot].ordered and values.want >= TIME and happens(d.now, chances.bounds):
        goal.relation = AT_LEAST if happens(d.now, 0.5) else AT_MOST
        return
    want, other = values.want, usual_value(world, d.now, slot)
    if other in (want, UNKNOWN):
        return
    if happens(d.now, chances.negations):
        values.want, goal.relation = other, EXCLUDE
        if not can_be_met(world, d, domain):
            values.want, goal.relation = want, INFORM
    elif happens(d.now, chances.alternatives):
        goal.other = other


@rule
def pick_free_slot(world: CompiledWorld, d: DialogueArrays, domain: int, ordered: bool) -> int:
    """At random, one that is searched and that the goal says nothing of."""
    picked, seen = NO_SLOT, 0
    for slot in slots_of(world, domain):
        about = world.slots[slot]
        is_free = d.values[slot].want == NONE and not d.flags[slot].requested
        suits = about.search != NOT_SEARCHED and slot != world.domains[domain].key
        if is_free and suits and (about.ordered or not ordered):
            seen += 1
            if below(d.now, seen) == 0:
                picked = slot
    return picked


@rule
def _draw_extreme(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    slot, order = (
        pick_free_slot(world, d, domain, True),
        HIGHEST if happens(d.now, 0.5) else LOWEST,
    )
    if slot != NO_SLOT:
        search_goal(world, d, domain)
        value = cell(world, slot, extreme_match(world, d, slot, order))
        if value >= TIME:
            d.values[slot].want, d.relations[slot].relation = value, order


@rule
def _draw_failing_choice(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    topic = d.topics[domain]
    for _ in range(ATTEMPTS):
        slot = pick_slot(world, d, domain, False)
        if slot == NO_SLOT or topic.detour != NO_DETOUR:
            return
        final, first = d.values[slot].want, usual_value(world, d.now, slot)
        if first != UNKNOWN and is_simple(world, d, slot, first):
            d.values[slot].want = first
            if not can_be_met(world, d, domain):
                topic.detour, topic.first_slot, topic.first_value = FAILS, slot, first
            d.values[slot].want = final
