"""From an action in the table to acts with values, and which actions are possible."""

from parlour.arrays import Array
from parlour.compiled import rule

from .acts import (
    BOOK,
    BOOKING,
    CHOICE,
    DIGITS,
    EVERY,
    EXCLUDE,
    INFORM,
    KIND,
    NO_BOOK,
    NO_OFFER,
    NO_SLOT,
    NONE,
    NOWHERE,
    NUMBER,
    NUMBER_SCALE,
    OFFER_BOOKED,
    RECOMMEND,
    REF,
    REFERENCE,
    REQUEST,
    ROW_LIMIT,
    SELECT,
    add,
    append,
    clear,
    is_definite,
    is_full,
    place_of,
)
from .chance import fraction, outcome, scramble
from .database import cell, extreme_match, match_after, require
from .layout import NOT_SEARCHED, SHORTLIST, CompiledWorld, listed, slots_of
from .shortlist import find_matches, ranking
from .state import DialogueArrays


@rule
def fill(world: CompiledWorld, d: DialogueArrays, action: int) -> None:
    clear(d.reply)
    for atom in listed(world, world.actions[action]):
        about = world.atoms[atom]
        domain = d.now.focus if about.domain == BOOKING else about.domain
        slot = world.atom_slot[atom, domain]
        if slot == EVERY:
            _fill_every(world, d, about.intent, domain)
            continue
        value = NONE
        if slot != NO_SLOT and about.intent != REQUEST:
            value = value_of(world, d, about.intent, domain, slot, about.tag)
        append(d.reply, about.intent, domain, slot, value, atom)


@rule
def show_as_asked(world: CompiledWorld, d: DialogueArrays) -> None:
    domain = d.now.focus
    if domain >= 0 and d.listings[domain].to_show > 1:
        key = world.domains[domain].key
        if place_of(d.reply, INFORM, domain, key) or place_of(d.reply, RECOMMEND, domain, key):
            _show_others(world, d, domain)


@rule
def _fill_every(world: CompiledWorld, d: DialogueArrays, intent: int, domain: int) -> None:
    """One action answers all that was asked, or refuses all that was heard."""
    for slot in slots_of(world, domain):
        is_due = d.flags[slot].open if intent == INFORM else is_definite(d.values[slot].heard)
        if is_due and world.slots[slot].column and not place_of(d.reply, intent, domain, slot):
            value = value_of(world, d, intent, domain, slot, 1)
            append(d.reply, intent, domain, slot, value, world.atom_of[intent, domain, slot])
    if intent == NO_OFFER:
        append(d.reply, intent, domain, NO_SLOT, NONE, world.atom_of[intent, domain, NO_SLOT])


@rule
def _show_others(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """Naming the row on offer to a user who asked to see several names the rest with it."""
    key, row = world.domains[domain].key, d.topics[domain].shortlist[0]
    if key < 0 or d.topics[domain].count == 0:
        return
    find_matches(world, d, domain, NO_SLOT)
    order, slot = ranking(d, domain)
    for _ in range(d.listings[domain].to_show - 1):
        require(world, d, key, EXCLUDE, cell(world, key, row))
        if order:
            row = extreme_match(world, d, slot, order)
        else:
            row = match_after(world, d, domain, NOWHERE)
        if row == NOWHERE or is_full(d.reply):
            return
        add(d.reply, SELECT, domain, key, cell(world, key, row))


@rule
def value_of(
    world: CompiledWorld, d: DialogueArrays, intent: int, domain: int, slot: int, tag: int
) -> int:
    """What an act of the agent's says, from the tag-th match or from what was heard."""
    topic = d.topics[domain]
    if slot == CHOICE:
        return NUMBER + topic.count * NUMBER_SCALE
    if slot == REF:
        if intent != BOOK and intent != OFFER_BOOKED:
            return topic.reference
        if world.domains[domain].bookable and topic.count > 0:
            return _new_reference(world, d, topic.shortlist[0])
        return NONE
    about = world.slots[slot]
    if intent in (NO_OFFER, NO_BOOK):
        return d.values[slot].heard
    if about.column:
        return cell(world, slot, topic.shortlist[tag - 1]) if tag <= topic.count else NONE
    if about.detail or about.search != NOT_SEARCHED:
        return d.values[slot].heard
    # What a service supplies is fixed per dialogue and leaves the user's random stream alone.
    quantile = fraction(scramble(d.now.key, slot))
    if about.digits:
        return DIGITS + int(quantile * 10.0**about.digits)
    return outcome(world, about.values, quantile)


@rule
def _new_reference(world: CompiledWorld, d: DialogueArrays, row: int) -> int:
    opaque = not world.summary[0].row_references
    serial = int(fraction(scramble(~d.now.key, d.now.turns)) * (KIND // ROW_LIMIT)) * opaque
    return REFERENCE + serial * ROW_LIMIT + row + 1


@rule
def write_mask(world: CompiledWorld, d: DialogueArrays, mask: Array) -> None:
    focus = d.now.focus
    matches = min(d.topics[focus].count, SHORTLIST) if focus >= 0 else 0
    possible = world.possible[focus, matches, 1]
    for action in range(len(mask)):
        mask[action] = possible[action]
    for domain in range(len(d.topics)):
        matches = d.topics[domain].count
        if domain != focus and matches < world.domains[domain].deepest_tag:
            possible = world.possible[domain, matches, 0]
            for action in range(len(mask)):
                mask[action] &= possible[action]
