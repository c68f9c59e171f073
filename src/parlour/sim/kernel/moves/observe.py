"""The state and the mask of a policy that plays moves. Both come from the tracker alone."""

from parlour.arrays import Array
from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    ANOTHER,
    ANY,
    COMPARE,
    CONFIRM,
    EXCLUDE,
    NO_OFFER,
    NO_SLOT,
    REFER,
    REQUEST,
    SHOW,
    VERIFY,
    each,
    is_definite,
    is_order,
    is_statement,
)
from parlour.sim.kernel.expert import is_needed
from parlour.sim.kernel.layout import CompiledWorld, listed, slots_of
from parlour.sim.kernel.state import DialogueArrays

from .kinds import FEATURES, FIRST_DOMAIN_AT, RANKED, SITUATIONS, Feature


@rule
def observe(world: CompiledWorld, d: DialogueArrays, state: Array, mask: Array) -> None:
    domain, features = d.now.focus, _of_the_turns(d)
    if domain >= 0:
        features |= _of_the_search(world, d, domain) | _of_the_order(world, d, domain)
    d.now.features = features
    for position in range(FEATURES):
        state[position] = (features >> position) & 1
    for position in range(FEATURES, len(state)):
        state[position] = 0
    if domain >= 0:
        state[FIRST_DOMAIN_AT + domain] = 1
        for rank, slot in enumerate(listed(world, world.domains[domain].features)[:RANKED]):
            flags, at = d.flags[slot], FEATURES + rank
            state[at], state[at + RANKED] = flags.filled, flags.enquired
            state[at + 2 * RANKED], state[at + 3 * RANKED] = flags.told, is_doubted(d, slot)
    playable = world.playable[features % SITUATIONS]
    for move in range(len(mask)):
        mask[move] = playable[move]


@rule
def is_doubted(d: DialogueArrays, slot: int) -> bool:
    flags = d.flags[slot]
    return flags.filled and flags.doubt > 0 and not flags.told and d.values[slot].heard != ANY


@rule
def has_not_come_up(d: DialogueArrays, domain: int, slot: int) -> bool:
    flags, topic = d.flags[slot], d.topics[domain]
    return not (flags.filled or flags.enquired or flags.open or (flags.told and topic.on_offer))


@rule
def _flag(feature: Feature, is_on: bool) -> int:
    return feature.value if is_on else 0


@rule
def _of_the_turns(d: DialogueArrays) -> int:
    features, is_blank = 0, d.now.realistic  # a live turn of that kind never reaches the policy
    for act in each(d.heard):
        is_blank &= act.intent in (VERIFY, COMPARE)
        has_value = act.intent <= EXCLUDE and act.slot >= 0
        features |= _flag(Feature.HEARD_OPENING, act.intent <= EXCLUDE and act.slot == NO_SLOT)
        features |= _flag(Feature.HEARD_VALUE, has_value and act.value != ANY)
        features |= _flag(Feature.HEARD_INDIFFERENCE, has_value and act.value == ANY)
        features |= _flag(Feature.HEARD_IT_AGAIN, has_value and d.flags[act.slot].repeated)
        wants_another = act.intent in (ANOTHER, REFER, SHOW) or is_order(act.intent)
        features |= _flag(Feature.HEARD_ANOTHER, wants_another)
    for act in each(d.reply):
        features |= _flag(Feature.SAID_FACTS, is_statement(act))
        features |= _flag(Feature.SAID_QUESTION, act.intent in (REQUEST, CONFIRM))
        features |= _flag(Feature.SAID_REFUSAL, act.intent == NO_OFFER)
    features |= _flag(Feature.HEARD_NOTHING, is_blank)
    turns = d.now.turns
    features |= _flag(Feature.TURNS_3, turns >= 3) | _flag(Feature.TURNS_7, turns >= 7)
    return features | _flag(Feature.TURNS_12, turns >= 12)


@rule
def _of_the_search(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    about, topic = world.domains[domain], d.topics[domain]
    constraints = doubt = 0
    is_asked, is_needy = d.now.query != 0, False
    for slot in slots_of(world, domain):
        flags = d.flags[slot]
        is_asked |= flags.open
        is_needy |= is_needed(world, d, domain, slot)
        if flags.filled and not world.slots[slot].detail:
            constraints += d.values[slot].heard != ANY
            doubt = max(doubt, flags.doubt if is_doubted(d, slot) else 0)
    is_by_name = about.key >= 0 and is_definite(d.values[about.key].heard)
    sought = 0.0
    if not (about.service or is_by_name):
        for slot in listed(world, about.features):
            if has_not_come_up(d, domain, slot):
                sought = world.slots[slot].sought
                break

    features = Feature.DOMAIN.value | _flag(Feature.MATCH, topic.count > 0)
    features |= _flag(Feature.QUESTION, is_asked) | _flag(Feature.ON_OFFER, topic.on_offer)
    features |= _flag(Feature.NEEDY, is_needy) | _flag(Feature.BY_NAME, is_by_name)
    features |= _flag(Feature.CAN_ASK, is_needy or (sought > 0 and topic.count > 1))
    features |= _flag(Feature.SERVICE, about.service) | _flag(Feature.TRIP, about.trip)
    features |= _scale(Feature.MATCHES_2, topic.count, (2, 4, 10, 40))
    features |= _scale(Feature.CONSTRAINTS_1, constraints, (1, 2, 3, 4))
    features |= _flag(Feature.DOUBT, doubt > 0) | _scale(Feature.DOUBT_2, doubt, (2, 3))
    return features | _scale(Feature.SOUGHT_15, int(100 * sought), (15, 40, 70))


@rule
def _scale(first: Feature, amount: int, steps: tuple[int, ...]) -> int:
    """One feature for each step that the amount reaches, from `first` on."""
    features, feature = 0, first.value
    for step in steps:
        features |= feature if amount >= step else 0
        feature *= 2
    return features


@rule
def _of_the_order(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    topic, wants_read_back = d.topics[domain], d.now.realistic
    # With no read-back to tell it, a trip's day and time must come in an offer first.
    is_told = wants_read_back or topic.on_offer or not world.domains[domain].trip
    is_booking = topic.to_book and topic.count > 0 and is_told
    is_whole = True
    for slot in slots_of(world, domain):
        is_whole &= not world.slots[slot].detail or is_definite(d.values[slot].heard)
    is_ready = topic.to_cancel or (is_booking and is_whole)
    features = _flag(Feature.ORDERING, topic.to_cancel or is_booking)
    features |= _flag(Feature.READY, is_ready) | _flag(Feature.BOOKED, topic.booked)
    return features | _flag(Feature.AGREED, is_ready and (d.now.confirmed or not wants_read_back))
