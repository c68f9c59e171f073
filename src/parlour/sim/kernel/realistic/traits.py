"""What a realistic user will do in each domain besides finding a row, and how far it has come."""

from parlour.compiled import rule
from parlour.sim.kernel.acts import ANY, NO_SLOT, NONE, is_order
from parlour.sim.kernel.chance import below, happens, uniform, usual_value
from parlour.sim.kernel.goals import NO_DETOUR, is_constraint, pick_slot, timed_slot
from parlour.sim.kernel.layout import CompiledWorld, slots_of
from parlour.sim.kernel.state import DialogueArrays, goal_domain

BROWSING, ORDERED, BOOKED, CANCELLING, CALLED_OFF = range(5)  # a topic's `stage`
NO_RIVAL, WANTS_A_RIVAL, SEEKS_A_RIVAL, ASKED_WHICH = range(4)  # its `comparing`


@rule
def draw_traits(world: CompiledWorld, d: DialogueArrays) -> None:
    behaviour = world.behaviour[0]
    d.now.users.tolerance *= 0.5 + uniform(d.now)
    d.now.users.books_first |= happens(d.now, behaviour.books_first)
    for rank in range(d.now.goal_size):
        domain = goal_domain(d, rank)
        topic = d.topics[domain]
        topic.on_first = topic.detour != NO_DETOUR
        topic.on_full = topic.full_slot != NO_SLOT
        topic.time_slot = NO_SLOT if world.domains[domain].service else timed_slot(world, d, domain)
        topic.idles = not world.domains[domain].service and happens(d.now, behaviour.idles)
        if topic.picky and happens(d.now, behaviour.compares):
            _draw_comparison(world, d, domain)
        if topic.wants_booking:
            topic.asks_terms = happens(d.now, behaviour.asks_terms)
            topic.cancels = happens(d.now, behaviour.cancels)
            if not (topic.cancels or topic.on_full) and happens(d.now, behaviour.changes):
                _draw_change(world, d, domain)


@rule
def _draw_comparison(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """It asks for a second row, as a picky user does, but then takes the better of the two."""
    topic, seen = d.topics[domain], 0
    for slot in slots_of(world, domain):
        is_settled = d.values[slot].want > ANY and not d.relations[slot].relation
        if world.slots[slot].better and not is_settled:
            seen += 1
            if below(d.now, seen) == 0:
                topic.compare_slot = slot
    if seen:
        topic.picky, topic.comparing = False, WANTS_A_RIVAL


@rule
def _draw_change(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    topic = d.topics[domain]
    slot = pick_slot(world, d, domain, True)
    value = NONE if slot == NO_SLOT else usual_value(world, d.now, slot)
    if value != NONE and value != d.values[slot].want:
        topic.on_change, topic.change_slot, topic.change_value = True, slot, value


@rule
def is_unsaid(world: CompiledWorld, d: DialogueArrays, slot: int) -> bool:
    """Is this a constraint that the user has kept to itself?"""
    return is_constraint(world, d, slot) and d.flags[slot].said_turn == 0


@rule
def is_unsettled(world: CompiledWorld, d: DialogueArrays, slot: int) -> bool:
    """Is it one that the row may miss, for all that the user knows?"""
    is_seen = d.flags[slot].seen and not is_order(d.relations[slot].relation)
    return is_unsaid(world, d, slot) and d.values[slot].want != ANY and not is_seen


@rule
def annoy(d: DialogueArrays, amount: float) -> None:
    d.now.annoyance += amount
