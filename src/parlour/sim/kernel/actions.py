"""From an action in the table to acts with values, and which actions are possible."""

from parlour.arrays import Array
from parlour.compiled import long_rule, rule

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
from .database import cell, require
from .layout import NOT_SEARCHED, SHORTLIST, Rules, listed, slots_of
from .state import Dialogue
from .tracker import find_matches, next_match


@rule
def fill(rules: Rules, d: Dialogue, action: int) -> None:
    clear(d.reply)
    for atom in listed(rules, rules.actions[action]):
        about = rules.atoms[atom]
        domain = d.now.focus if about.domain == BOOKING else about.domain
        slot = rules.atom_slot[atom, domain]
        if slot == EVERY:
            _fill_every(rules, d, about.intent, domain)
            continue
        value = NONE
        if slot != NO_SLOT and about.intent != REQUEST:
            value = _value(rules, d, about.intent, domain, slot, about.tag)
        append(d.reply, about.intent, domain, slot, value, atom)
    domain = d.now.focus
    if domain >= 0 and d.asides[domain].to_show > 1:
        key = rules.domains[domain].key
        if place_of(d.reply, INFORM, domain, key) or place_of(d.reply, RECOMMEND, domain, key):
            _show_others(rules, d, domain)


@long_rule
def _fill_every(rules: Rules, d: Dialogue, intent: int, domain: int) -> None:
    """One action answers all that was asked, or refuses all that was heard."""
    for slot in slots_of(rules, domain):
        is_due = d.flags[slot].open if intent == INFORM else is_definite(d.values[slot].heard)
        if is_due and rules.slots[slot].column and not place_of(d.reply, intent, domain, slot):
            value = _value(rules, d, intent, domain, slot, 1)
            append(d.reply, intent, domain, slot, value, rules.atom_of[intent, domain, slot])
    if intent == NO_OFFER:
        append(d.reply, intent, domain, NO_SLOT, NONE, rules.atom_of[intent, domain, NO_SLOT])


@long_rule
def _show_others(rules: Rules, d: Dialogue, domain: int) -> None:
    """Naming the row on offer to a user who asked to see several names the rest with it."""
    key, row = rules.domains[domain].key, d.topics[domain].shortlist[0]
    if key < 0 or d.topics[domain].count == 0:
        return
    find_matches(rules, d, domain)
    for _ in range(d.asides[domain].to_show - 1):
        require(rules, d, key, EXCLUDE, cell(rules, key, row))
        row = next_match(rules, d, domain, NOWHERE)
        if row == NOWHERE or is_full(d.reply):
            return
        add(d.reply, SELECT, domain, key, cell(rules, key, row))


@rule
def _value(rules: Rules, d: Dialogue, intent: int, domain: int, slot: int, tag: int) -> int:
    topic = d.topics[domain]
    if slot == CHOICE:
        return NUMBER + topic.count * NUMBER_SCALE
    if slot == REF:
        if intent != BOOK and intent != OFFER_BOOKED:
            return topic.reference
        if rules.domains[domain].bookable and topic.count > 0:
            return _new_reference(rules, d, topic.shortlist[0])
        return NONE
    about = rules.slots[slot]
    if intent in (NO_OFFER, NO_BOOK):
        return d.values[slot].heard
    if about.column:
        return cell(rules, slot, topic.shortlist[tag - 1]) if tag <= topic.count else NONE
    if about.detail or about.search != NOT_SEARCHED:
        return d.values[slot].heard
    # What a service supplies is fixed per dialogue and leaves the user's random stream alone.
    quantile = fraction(scramble(d.now.key, slot))
    if about.digits:
        return DIGITS + int(quantile * 10.0**about.digits)
    return outcome(rules, about.values, quantile)


@rule
def _new_reference(rules: Rules, d: Dialogue, row: int) -> int:
    opaque = not rules.summary[0].row_references
    serial = int(fraction(scramble(~d.now.key, d.now.turns)) * (KIND // ROW_LIMIT)) * opaque
    return REFERENCE + serial * ROW_LIMIT + row + 1


@rule
def write_mask(rules: Rules, d: Dialogue, mask: Array) -> None:
    focus = d.now.focus
    matches = min(d.topics[focus].count, SHORTLIST) if focus >= 0 else 0
    possible = rules.possible[focus, matches, 1]
    for action in range(len(mask)):
        mask[action] = possible[action]
    for domain in range(len(d.topics)):
        matches = d.topics[domain].count
        if domain != focus and matches < rules.domains[domain].deepest_tag:
            possible = rules.possible[domain, matches, 0]
            for action in range(len(mask)):
                mask[action] &= possible[action]
