"""From the tracker's constraints to the matches, and the first few of them in order."""

from parlour.arrays import Record
from parlour.compiled import rule

from .acts import (
    ANOTHER,
    AT_LEAST,
    AT_MOST,
    EXCLUDE,
    HIGHEST,
    INFORM,
    LOWEST,
    NO_SLOT,
    NOWHERE,
    TIME,
    each,
    is_kind,
    size,
)
from .database import (
    beats,
    cell,
    count_matches,
    drop_row,
    is_match,
    keep_marked,
    mark,
    match_after,
    require,
    select_all,
)
from .layout import SHORTLIST, CompiledWorld, slots_of
from .state import DialogueArrays


@rule
def find_matches(world: CompiledWorld, d: DialogueArrays, domain: int, but_for: int) -> None:
    """Search by all that was heard, leaving out the slot `but_for` unless that is NO_SLOT."""
    select_all(world, d, domain)
    about = world.domains[domain]
    for place in range(1, size(d.belief) + 1):
        held = d.belief[place]
        if held.domain != domain or held.slot == but_for != NO_SLOT:
            continue
        slot = held.slot
        if held.intent == ANOTHER and about.variants and not d.flags[about.key].filled:
            require(world, d, about.key, EXCLUDE, cell(world, about.key, held.value))
        elif held.intent == ANOTHER:
            drop_row(d, held.value)
        elif held.intent != INFORM:
            require(world, d, slot, held.intent, held.value)
        elif _is_last_alternative(d, place):
            for other in each(d.belief):
                if other.slot == slot and other.intent == INFORM:
                    mark(world, d, slot, INFORM, other.value)
            keep_marked(world, d, slot)


@rule
def _is_last_alternative(d: DialogueArrays, place: int) -> bool:
    last = True
    for later in d.belief[place + 1 : size(d.belief) + 1]:
        last &= later.slot != d.belief[place].slot or later.intent != INFORM
    return last


@rule
def ranking(d: DialogueArrays, domain: int) -> tuple[int, int]:
    """The order that the user asked for, and its slot. Failing that, the nearest in time leads."""
    listing = d.listings[domain]
    order, slot = int(listing.order), int(listing.order_slot)
    if not listing.order:
        for held in each(d.belief):
            is_bound = held.intent == AT_LEAST or held.intent == AT_MOST
            if is_bound and held.domain == domain and is_kind(held.value, TIME):
                order, slot = LOWEST if held.intent == AT_LEAST else HIGHEST, held.slot
    return order, slot


@rule
def search(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    find_matches(world, d, domain, NO_SLOT)
    topic = d.topics[domain]
    topic.count = count_matches(world, d, domain)
    order, slot = ranking(d, domain)
    # Once the agent has spoken of a row, that row stays first for as long as it matches.
    spoken_of = topic.shortlist[0]
    kept = topic.pinned and is_match(d, spoken_of)
    listed = _rank_matches(world, d, domain, order, slot)
    if kept and (d.listings[domain].order or (order and was_just_heard(d, slot))):
        kept = cell(world, slot, spoken_of) == cell(world, slot, topic.shortlist[0])
    if kept:
        put_first(topic, listed, spoken_of)
    else:
        withdraw_offer(world, d, domain, spoken_of, topic.shortlist[0] if listed else NOWHERE)


@rule
def was_just_heard(d: DialogueArrays, slot: int) -> bool:
    return d.values[slot].heard_turn == d.now.user_turns


@rule
def _rank_matches(
    world: CompiledWorld, d: DialogueArrays, domain: int, order: int, slot: int
) -> int:
    """Fill the shortlist in one pass over the matches, and return its length."""
    shortlist, listed = d.topics[domain].shortlist, 0
    row = match_after(world, d, domain, NOWHERE)
    while row != NOWHERE and (order or listed < SHORTLIST):
        place = listed
        while order and place and beats(world, slot, order, row, shortlist[place - 1]):
            if place < SHORTLIST:
                shortlist[place] = shortlist[place - 1]
            place -= 1
        if place < SHORTLIST:
            shortlist[place] = row
        listed = min(listed + 1, SHORTLIST)
        row = match_after(world, d, domain, row)
    return listed


@rule
def put_first(topic: Record, listed: int, row: int) -> None:
    moved = row
    for place in range(listed):
        topic.shortlist[place], moved = moved, topic.shortlist[place]
        if moved == row:
            break


@rule
def withdraw_offer(
    world: CompiledWorld, d: DialogueArrays, domain: int, old: int, new: int
) -> None:
    """What was told of the old row stands where the new agrees; other answers are owed again."""
    topic = d.topics[domain]
    still_told = False
    for slot in slots_of(world, domain):
        flags = d.flags[slot]
        if topic.pinned and flags.told and world.slots[slot].column:
            flags.told = new != NOWHERE and cell(world, slot, old) == cell(world, slot, new)
            flags.open |= flags.queried and not flags.told
            still_told |= flags.told
    topic.pinned, topic.on_offer = still_told, False
