"""What a user wants. Every goal drawn here can be met."""

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import (
    ANY,
    AT_LEAST,
    AT_MOST,
    EXCLUDE,
    INFORM,
    NO_SLOT,
    NONE,
    NOWHERE,
    NUMBER,
    NUMBER_SCALE,
    TIME,
    UNKNOWN,
    VENUE_OF,
    is_kind,
    is_order,
)
from .chance import any_value, below, happens, outcome, uniform, usual_value
from .database import cell, item, mark, match_after, relation_of, require, select_all
from .layout import EARLIER, JUST_BEFORE, NOT_SEARCHED, CompiledWorld, listed, slots_of
from .state import DialogueArrays, goal_domain

NO_DETOUR, FAILS, SECOND_THOUGHTS = range(3)  # why a first choice is given up
ATTEMPTS = 100
NEAR_ENOUGH = 120  # minutes


@rule
def draw_goal(world: CompiledWorld, d: DialogueArrays) -> None:
    for domain in listed(world, outcome(world, world.summary[0].orders, uniform(d.now))):
        d.topics[d.now.goal_size].goal = domain
        d.now.goal_size += 1
        _draw_domain(world, d, domain)
    point_at_venues(world, d, True)
    for link in world.links:
        _apply_link(world, d, link)
    for rank in range(d.now.goal_size):
        _draw_refusal(world, d, goal_domain(d, rank))


@rule
def draw_quirks(world: CompiledWorld, d: DialogueArrays) -> None:
    for rank in range(d.now.goal_size):
        _draw_quirks(world, d, goal_domain(d, rank))


@rule
def is_constraint(world: CompiledWorld, d: DialogueArrays, slot: int) -> bool:
    return d.values[slot].want != NONE and not world.slots[slot].detail


@rule
def wanted_relation(world: CompiledWorld, d: DialogueArrays, slot: int) -> int:
    """Who wants the cheapest is content with any row at the price that the goal notes."""
    relation = d.relations[slot].relation
    return INFORM if is_order(relation) else relation or relation_of(world, slot)


@rule
def timed_slot(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    """The goal's one bound on a time, which a row had best be near; or NO_SLOT."""
    found, claims = NO_SLOT, 0
    for slot in slots_of(world, domain):
        relation = wanted_relation(world, d, slot)
        if is_kind(d.values[slot].want, TIME) and relation in (AT_LEAST, AT_MOST):
            found = slot
            claims += 1
        claims += is_order(d.relations[slot].relation)
    return found if claims == 1 else NO_SLOT


@rule
def search_goal(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    """Leave the rows that meet the goal in `matches`, and return the first."""
    select_all(world, d, domain)
    for slot in slots_of(world, domain):
        want, other = d.values[slot].want, d.relations[slot].other
        if is_constraint(world, d, slot) and want != ANY:
            if other != NONE and other != want and wanted_relation(world, d, slot) == INFORM:
                mark(world, d, slot, INFORM, other)
            require(world, d, slot, wanted_relation(world, d, slot), want)
    return match_after(world, d, domain, NOWHERE)


@rule
def can_be_met(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    return world.domains[domain].service or search_goal(world, d, domain) != NOWHERE


@rule
def _draw_domain(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    about, topic = world.domains[domain], d.topics[domain]
    topic.wanted = True
    topic.wants_booking = happens(d.now, about.book)
    for attempt in range(ATTEMPTS):
        # In a sparse table, values drawn apart may never match: then take them all from one row.
        last_resort = attempt == ATTEMPTS - 1
        constrained = outcome(world, about.constraint_sets, uniform(d.now))
        _draw_constraints(world, d, domain, constrained, last_resort)
        has_purpose = _draw_requests(world, d, domain, last_resort) or topic.wants_booking
        if has_purpose and _repair(world, d, domain, constrained):
            break
    if topic.wants_booking:
        for slot in slots_of(world, domain):
            if world.slots[slot].detail:
                d.values[slot].want = usual_value(world, d.now, slot)


@rule
def _draw_constraints(
    world: CompiledWorld, d: DialogueArrays, domain: int, constrained: int, from_one_row: bool
) -> None:
    for slot in slots_of(world, domain):
        d.values[slot].want = NONE
    row = below(d.now, world.domains[domain].rows)
    last_place = NONE
    for slot in listed(world, constrained):
        about = world.slots[slot]
        for _ in range(ATTEMPTS):
            if about.column and (about.together or from_one_row):
                value = item(world, slot, row)
            else:
                value = usual_value(world, d.now, slot)
            if not about.venue_back or value != last_place:
                break
        if about.venue_back:
            last_place = value
        d.values[slot].want = NONE if value == UNKNOWN else value


@rule
def _draw_requests(
    world: CompiledWorld, d: DialogueArrays, domain: int, at_least_one: bool
) -> bool:
    found = False
    for slot in slots_of(world, domain):
        chance = world.slots[slot].request
        if at_least_one and not found and chance > 0:
            chance = 1.0
        d.flags[slot].requested = d.values[slot].want == NONE and happens(d.now, chance)
        found |= d.flags[slot].requested
    return found


@rule
def _repair(world: CompiledWorld, d: DialogueArrays, domain: int, constrained: int) -> bool:
    """If nothing matches, change one constraint until something does."""
    topic, slots = d.topics[domain], listed(world, constrained)
    slot, first = NO_SLOT, NONE
    for _ in range(1 + ATTEMPTS):
        if can_be_met(world, d, domain):
            if slot != NO_SLOT and world.domains[domain].first_choice_fails:
                topic.detour, topic.first_slot, topic.first_value = FAILS, slot, first
            return True
        if slot != NO_SLOT:
            d.values[slot].want = first
        slot = slots[below(d.now, len(slots))]
        first, other = d.values[slot].want, any_value(world, d.now, slot)
        if first != NONE and other != UNKNOWN:
            d.values[slot].want = other
    return False


@rule
def point_at_venues(world: CompiledWorld, d: DialogueArrays, even_if_given: bool) -> None:
    """A ride goes to the goal's last earlier venue, from the one before that."""
    last = second_last = NOWHERE
    for rank in range(d.now.goal_size):
        domain = goal_domain(d, rank)
        if world.domains[domain].service:
            for slot in slots_of(world, domain):
                back = world.slots[slot].venue_back
                venue = last if back == 1 else second_last if back == 2 else NOWHERE
                if venue != NOWHERE and (even_if_given or d.values[slot].want == NONE):
                    d.values[slot].want = VENUE_OF + venue
        if world.domains[domain].venue:
            last, second_last = domain, last


@rule
def _rank_of(d: DialogueArrays, domain: int) -> int:
    rank = 0
    while goal_domain(d, rank) != domain:
        rank += 1
    return rank


@rule
def _apply_link(world: CompiledWorld, d: DialogueArrays, link: Record) -> None:
    domain = world.slots[link.target].domain
    if not d.topics[domain].wanted or d.topics[domain].detour != NO_DETOUR:
        return
    target, value = d.values[link.target], d.values[link.source].want
    if value == NONE or (target.want == NONE and link.replaces == NO_SLOT):
        return
    distance = _rank_of(d, domain) - _rank_of(d, world.slots[link.source].domain)
    if (link.order == EARLIER and distance < 0) or (link.order == JUST_BEFORE and distance != 1):
        return
    if link.when_slot != NO_SLOT and d.values[link.when_slot].want != link.when_value:
        return
    if not happens(d.now, link.chance):
        return
    if link.plus != NO_SLOT:
        steps = (d.values[link.plus].want - NUMBER) // NUMBER_SCALE
        value = _count_on(world, link.target, value, steps)
    before, target.want = target.want, value
    if link.replaces != NO_SLOT:
        d.values[link.replaces].want = NONE
    elif not can_be_met(world, d, domain):
        target.want = before


@rule
def _count_on(world: CompiledWorld, slot: int, value: int, steps: int) -> int:
    """Step through the slot's listed values, in a circle: friday + 3 is monday."""
    first = world.slots[slot].values
    count = world.outcomes[first].count
    for place in range(count):
        if world.outcomes[first + place].value == value:
            return world.outcomes[first + (place + steps) % count].value
    return value


@rule
def pick_slot(world: CompiledWorld, d: DialogueArrays, domain: int, detail: bool) -> int:
    """One of the goal's booking details, or of its constraints, at random."""
    picked, seen = NO_SLOT, 0
    for slot in slots_of(world, domain):
        if d.values[slot].want > UNKNOWN and world.slots[slot].detail == detail:
            seen += 1
            if below(d.now, seen) == 0:
                picked = slot
    return picked


@rule
def is_simple(world: CompiledWorld, d: DialogueArrays, slot: int, value: int) -> bool:
    """Could the user say this value for the slot, and then take it back by saying another?"""
    goal = d.relations[slot]
    is_bound = goal.relation == AT_LEAST or goal.relation == AT_MOST
    return goal.other == NONE and goal.relation != EXCLUDE and (value >= TIME or not is_bound)


@rule
def _draw_refusal(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    topic = d.topics[domain]
    if topic.wants_booking and happens(d.now, world.domains[domain].refuse):
        for _ in range(ATTEMPTS):
            slot = pick_slot(world, d, domain, True)
            value = usual_value(world, d.now, slot)
            if value != d.values[slot].want:
                topic.full_slot, topic.full_value = slot, value
                return


@rule
def _draw_quirks(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    about, topic = world.domains[domain], d.topics[domain]
    users, chances = d.now.users, about.chances
    is_plain = d.listings[domain].wants_shown == 0
    for slot in slots_of(world, domain):
        is_plain &= not is_order(d.relations[slot].relation)
    if about.service or not is_plain:
        return
    topic.restarts = happens(d.now, max(users.start_over, chances.start_over))
    if happens(d.now, max(users.change_of_mind, chances.change_of_mind)) or topic.restarts:
        _draw_second_thoughts(world, d, domain)
    if about.venue and happens(d.now, max(users.another, chances.another)):
        first_name = cell(world, about.key, search_goal(world, d, domain))
        require(world, d, about.key, EXCLUDE, first_name)
        topic.picky = match_after(world, d, domain, NOWHERE) != NOWHERE


@rule
def _draw_second_thoughts(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """Find a first choice that has matches too, which the user will give up anyway."""
    topic = d.topics[domain]
    for _ in range(ATTEMPTS):
        slot = pick_slot(world, d, domain, False)
        if topic.detour != NO_DETOUR or slot == NO_SLOT:
            return
        final, first = d.values[slot].want, usual_value(world, d.now, slot)
        is_new = first != final and first != UNKNOWN and is_simple(world, d, slot, first)
        if is_new and world.slots[slot].search != NOT_SEARCHED:
            d.values[slot].want = first
            if can_be_met(world, d, domain):
                topic.detour, topic.first_slot, topic.first_value = SECOND_THOUGHTS, slot, first
            d.values[slot].want = final
