"""From an action in the table to acts with values, and which actions are possible."""

from parlour.compiled import Array, rule

from .acts import (
    BOOK,
    BOOKING,
    CHOICE,
    DIGITS,
    KIND,
    NO_BOOK,
    NO_OFFER,
    NO_SLOT,
    NONE,
    NUMBER,
    NUMBER_SCALE,
    OFFER_BOOKED,
    REF,
    REFERENCE,
    REQUEST,
    ROW_LIMIT,
    append,
    clear,
)
from .chance import fraction, outcome, scramble
from .database import cell
from .layout import NOT_SEARCHED, SHORTLIST, Rules, listed
from .state import Dialogue


@rule
def fill(rules: Rules, d: Dialogue, action: int) -> None:
    clear(d.reply)
    for atom in listed(rules, rules.actions[action]):
        about = rules.atoms[atom]
        domain = d.now.focus if about.domain == BOOKING else about.domain
        slot = rules.atom_slot[atom, domain]
        value = NONE
        if slot != NO_SLOT and about.intent != REQUEST:
            value = _value(rules, d, about.intent, domain, slot, about.tag)
        append(d.reply, about.intent, domain, slot, value, atom)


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
