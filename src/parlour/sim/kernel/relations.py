"""Goals beyond plain values: bounds, negations, alternatives, extremes and lists."""

from parlour.compiled import long_rule, rule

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
from .layout import NOT_SEARCHED, SHORTLIST, Rules, slots_of
from .state import Dialogue, goal_domain

ATTEMPTS = 8


@long_rule
def draw_manners(rules: Rules, d: Dialogue) -> None:
    for rank in range(d.now.goal_size):
        domain = goal_domain(d, rank)
        if not rules.domains[domain].service and d.topics[domain].detour == NO_DETOUR:
            _draw(rules, d, domain)


@long_rule
def _draw(rules: Rules, d: Dialogue, domain: int) -> None:
    about, aside = rules.domains[domain], d.asides[domain]
    manners = about.manners
    aside.asks_to_book = d.topics[domain].wants_booking and happens(d.now, manners.asks_to_book)
    if about.key >= 0 and d.values[about.key].want != NONE:
        aside.asks_at_once = happens(d.now, manners.asks_at_once)
        return
    for slot in slots_of(rules, domain):
        if is_constraint(rules, d, slot) and rules.slots[slot].search == INFORM:
            _loosen(rules, d, domain, slot)
    if happens(d.now, manners.indifference):
        slot = _pick_free_slot(rules, d, domain, False)
        if slot != NO_SLOT:
            d.values[slot].want = ANY
    if happens(d.now, manners.extremes):
        _draw_extreme(rules, d, domain)
    elif about.venue and happens(d.now, manners.lists):
        aside.wants_shown = 2 + below(d.now, SHORTLIST - 1)
    elif happens(d.now, manners.no_match):
        _draw_failing_choice(rules, d, domain)


@long_rule
def _loosen(rules: Rules, d: Dialogue, domain: int, slot: int) -> None:
    manners, nuance, values = rules.domains[domain].manners, d.nuances[slot], d.values[slot]
    if rules.slots[slot].ordered and values.want >= TIME and happens(d.now, manners.bounds):
        nuance.relation = AT_LEAST if happens(d.now, 0.5) else AT_MOST
        return
    want, other = values.want, usual_value(rules, d.now, slot)
    if other in (want, UNKNOWN):
        return
    if happens(d.now, manners.negations):
        values.want, nuance.relation = other, EXCLUDE
        if not can_be_met(rules, d, domain):
            values.want, nuance.relation = want, INFORM
    elif happens(d.now, manners.alternatives):
        nuance.other = other


@rule
def _pick_free_slot(rules: Rules, d: Dialogue, domain: int, ordered: bool) -> int:
    """At random, one that is searched and that the goal says nothing of."""
    picked, seen = NO_SLOT, 0
    for slot in slots_of(rules, domain):
        about = rules.slots[slot]
        is_free = d.values[slot].want == NONE and not d.flags[slot].requested
        suits = about.search != NOT_SEARCHED and slot != rules.domains[domain].key
        if is_free and suits and (about.ordered or not ordered):
            seen += 1
            if below(d.now, seen) == 0:
                picked = slot
    return picked


@long_rule
def _draw_extreme(rules: Rules, d: Dialogue, domain: int) -> None:
    slot, order = (
        _pick_free_slot(rules, d, domain, True),
        HIGHEST if happens(d.now, 0.5) else LOWEST,
    )
    if slot != NO_SLOT:
        search_goal(rules, d, domain)
        value = cell(rules, slot, extreme_match(rules, d, slot, order))
        if value >= TIME:
            d.values[slot].want, d.nuances[slot].relation = value, order


@long_rule
def _draw_failing_choice(rules: Rules, d: Dialogue, domain: int) -> None:
    topic = d.topics[domain]
    for _ in range(ATTEMPTS):
        slot = pick_slot(rules, d, domain, False)
        if slot == NO_SLOT or topic.detour != NO_DETOUR:
            return
        final, first = d.values[slot].want, usual_value(rules, d.now, slot)
        if first != UNKNOWN and is_simple(rules, d, slot, first):
            d.values[slot].want = first
            if not can_be_met(rules, d, domain):
                topic.detour, topic.first_slot, topic.first_value = FAILS, slot, first
            d.values[slot].want = final
