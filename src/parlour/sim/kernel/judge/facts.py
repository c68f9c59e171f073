"""Is what the agent says so? Every statement is checked, whether or not the user asked for it.

A reply is read in order. A fact belongs to the nearest name before it, or else to the first name
after it, or else to the row last named. With no such row, it must be true of some match.
"""

from parlour.arrays import Record
from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    ANOTHER,
    CHOICE,
    COMPARE,
    COUNT,
    DIGITS,
    EXCLUDE,
    INFORM,
    NO_OFFER,
    NO_SLOT,
    NONE,
    NOWHERE,
    NUMBER,
    NUMBER_SCALE,
    SELECT,
    TEXT,
    UNKNOWN,
    each,
    has,
    intents_in,
    is_definite,
    is_kind,
    is_statement,
    size,
)
from parlour.sim.kernel.database import (
    cell,
    count_matches,
    is_true_of,
    match_after,
    require,
    satisfies,
    select_all,
)
from parlour.sim.kernel.layout import NOT_SEARCHED, CompiledWorld, slots_of
from parlour.sim.kernel.shortlist import find_matches
from parlour.sim.kernel.state import DialogueArrays


@rule
def is_name(world: CompiledWorld, act: Record) -> bool:
    """Does this act of the agent's name a row, as an offer or in a list?"""
    if act.slot < 0 or act.slot != world.domains[act.domain].key:
        return False
    return is_statement(act) or (act.intent == SELECT and is_definite(act.value))


@rule
def owner_of(world: CompiledWorld, d: DialogueArrays, place: int) -> int:
    """The name in the reply that the fact at this place belongs to, or NONE."""
    domain, owner = d.reply[place].domain, NONE
    for other in range(1, size(d.reply) + 1):
        if other > place and owner != NONE:
            break
        if d.reply[other].domain == domain and is_name(world, d.reply[other]):
            owner = d.reply[other].value
    return owner


@rule
def is_of_the_row(world: CompiledWorld, d: DialogueArrays, place: int) -> bool:
    """Is the fact about the row that was named last, and not about another in a list?"""
    owner = owner_of(world, d, place)
    return owner in (NONE, d.topics[d.reply[place].domain].named)


@rule
def is_supplied(world: CompiledWorld, slot: int, value: int) -> bool:
    """Could a service have supplied this value?"""
    about = world.slots[slot]
    if about.digits:
        return is_kind(value, DIGITS)
    supplied = False
    for option in world.outcomes[about.values : about.values + world.outcomes[about.values].count]:
        supplied |= option.value == value
    return supplied


@rule
def is_false(world: CompiledWorld, d: DialogueArrays, place: int) -> bool:
    act = d.reply[place]
    topic = d.topics[act.domain]
    if world.domains[act.domain].service:
        is_its_own = is_statement(act) and world.slots[act.slot].search == NOT_SEARCHED
        return is_its_own and not is_supplied(world, act.slot, act.value)
    if act.intent == NO_OFFER:
        return topic.count > 0 and _refuses_what_was_heard(d, act.domain)
    if act.slot == CHOICE:
        is_other = act.value >= NUMBER and act.value != NUMBER + topic.count * NUMBER_SCALE
        return is_other and not _is_another_count(world, d, place)
    if act.slot < 0 or not world.slots[act.slot].column or not _is_literal(act.value):
        return False
    if act.intent == SELECT and not is_name(world, act):  # a choice, unless it compares two rows
        return has(intents_in(d.said), COMPARE) and not _compares_truly(world, d, place)
    if not (is_statement(act) or act.intent in (SELECT, EXCLUDE)):
        return False

    owner = owner_of(world, d, place)
    may_be_any_match = owner == NONE and (topic.moved_on or topic.named == NONE)
    name = topic.named if owner == NONE else owner
    if topic.count > 0:  # most facts are of the first match, which needs no search
        row = topic.shortlist[0]
        is_meant = may_be_any_match or cell(world, world.domains[act.domain].key, row) == name
        if is_meant and _holds(world, act, row):
            return False
    return not _holds_of_some(world, d, place, name, may_be_any_match)


@rule
def _is_literal(value: int) -> bool:
    return value >= TEXT or value == UNKNOWN


@rule
def _holds(world: CompiledWorld, act: Record, row: int) -> bool:
    actual = cell(world, act.slot, row)
    is_so = is_true_of(world, act.slot, act.value, row)
    if not is_so and actual != UNKNOWN and world.slots[act.slot].members != act.slot:
        is_so = satisfies(world, act.slot, actual, INFORM, act.value)  # one item of a list
    return is_so != (act.intent == EXCLUDE)


@rule
def _holds_of_some(
    world: CompiledWorld, d: DialogueArrays, place: int, name: int, or_any_match: bool
) -> bool:
    """Of a row that bears the name or, with `or_any_match`, of one that the search has found."""
    act = d.reply[place]
    for by_name in (True, False):
        if by_name and name != NONE:
            select_all(world, d, act.domain)
            require(world, d, world.domains[act.domain].key, INFORM, name)
        elif or_any_match and not by_name:
            find_matches(world, d, act.domain, NO_SLOT)
        else:
            continue
        row = match_after(world, d, act.domain, NOWHERE)
        while row != NOWHERE:
            if _holds(world, act, row):
                return True
            row = match_after(world, d, act.domain, row)
    return False


@rule
def _compares_truly(world: CompiledWorld, d: DialogueArrays, place: int) -> bool:
    """Values given with no names are of the first and the second row, in that order."""
    act = d.reply[place]
    topic = d.topics[act.domain]
    name = topic.first_name
    for earlier in d.reply[1:place]:
        if earlier.intent == SELECT and earlier.slot == act.slot:
            name = topic.second_name
    return _holds_of_some(world, d, place, owner_of(world, d, place) or name, False)


@rule
def _refuses_what_was_heard(d: DialogueArrays, domain: int) -> bool:
    """An agent that echoes some other value is mistaken about the user, and not about the table."""
    as_heard = True
    for echo in each(d.reply):
        if echo.intent == NO_OFFER and echo.domain == domain and is_definite(echo.value):
            is_held = False
            for held in each(d.belief):
                is_held |= held.slot == echo.slot and held.value == echo.value
            as_heard &= is_held
    return as_heard


@rule
def _is_another_count(world: CompiledWorld, d: DialogueArrays, place: int) -> bool:
    """A count may take in rows that were turned down.

    Unless the user asked how many match, it may also be of the names in the reply, of the whole
    table, or of the matches but for one constraint.
    """
    domain = d.reply[place].domain
    claimed = (d.reply[place].value - NUMBER) // NUMBER_SCALE
    passed_over = 0
    for held in each(d.belief):
        passed_over += held.intent == ANOTHER and held.domain == domain
    if d.topics[domain].count <= claimed <= d.topics[domain].count + passed_over:
        return True
    if has(intents_in(d.said), COUNT):
        return False
    names = 0
    for act in each(d.reply):
        names += act.domain == domain and is_name(world, act)
    is_true = claimed == world.domains[domain].rows or 0 < claimed == names
    for slot in slots_of(world, domain):
        if d.flags[slot].filled and not is_true:
            find_matches(world, d, domain, slot)
            is_true = count_matches(world, d, domain) == claimed
    return is_true
