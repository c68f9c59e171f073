"""The rule expert. It sees what the tracker holds, never the goal."""

from parlour.compiled import rule

from .acts import (
    BOOK,
    GENERAL,
    INFORM,
    NO_OFFER,
    NO_SLOT,
    NONE,
    NOWHERE,
    RECOMMEND,
    REF,
    REQMORE,
    REQUEST,
    append,
    clear,
    each,
    is_definite,
    size,
)
from .layout import NOT_SEARCHED, Rules, listed, slots_of
from .state import Dialogue


@rule
def advise(rules: Rules, d: Dialogue) -> int:
    clear(d.plan)
    if d.now.focus != GENERAL:
        _plan_turn(rules, d, d.now.focus)
    if size(d.plan) == 0:
        _intend(rules, d, REQMORE, GENERAL, NO_SLOT)
    return _closest_action(rules, d)


@rule
def _intend(rules: Rules, d: Dialogue, intent: int, domain: int, slot: int) -> None:
    atom = rules.atom_of[intent, domain, slot]
    if atom != NOWHERE:
        append(d.plan, intent, domain, slot, NONE, atom)


@rule
def _plan_turn(rules: Rules, d: Dialogue, domain: int) -> None:
    """List what is worth saying, the most urgent first."""
    about, topic = rules.domains[domain], d.topics[domain]
    if topic.count == 0:
        _plan_no_offer(rules, d, domain)
        return
    for slot in slots_of(rules, domain):
        if _is_needed(rules, d, domain, slot):
            _intend(rules, d, REQUEST, domain, slot)
    if size(d.plan) > 0:
        return

    # The name goes first: a user who has all its answers leaves.
    unnamed = about.venue and not topic.on_offer
    if unnamed:
        _intend(rules, d, INFORM if _has_open_requests(rules, d, domain) else RECOMMEND, domain,
                about.key)  # fmt: skip
    for slot in slots_of(rules, domain):
        flags = d.flags[slot]
        supplied = about.service and rules.slots[slot].search == NOT_SEARCHED and not flags.told
        if (flags.open or supplied) and not (unnamed and slot == about.key):
            _intend(rules, d, INFORM, domain, slot)
    if topic.to_book:
        answers = size(d.plan)
        for slot in slots_of(rules, domain):
            if rules.slots[slot].detail and not is_definite(d.values[slot].heard):
                _intend(rules, d, REQUEST, domain, slot)
        if size(d.plan) == answers:
            _intend(rules, d, BOOK, domain, REF)


@rule
def _plan_no_offer(rules: Rules, d: Dialogue, domain: int) -> None:
    """Repeat the constraints, so that a misheard one gets corrected."""
    can_refuse = rules.atom_of[NO_OFFER, domain, NO_SLOT] != NOWHERE
    oldest = NO_SLOT
    for slot in slots_of(rules, domain):
        if rules.slots[slot].column and is_definite(d.values[slot].heard):
            if can_refuse:
                _intend(rules, d, NO_OFFER, domain, slot)
            elif oldest == NO_SLOT or d.values[slot].heard_turn < d.values[oldest].heard_turn:
                oldest = slot
    if size(d.plan) == 0:
        # Where the vocabulary has no way to say so, ask for each constraint again in turn.
        _intend(rules, d, NO_OFFER if can_refuse else REQUEST, domain, oldest)


@rule
def _is_needed(rules: Rules, d: Dialogue, domain: int, slot: int) -> bool:
    need = rules.slots[slot].need
    if need == 0 or d.flags[slot].filled or d.flags[slot].open:
        return False
    for other in slots_of(rules, domain):
        identifies = other == rules.domains[domain].key
        if (identifies or rules.slots[other].need == need) and is_definite(d.values[other].heard):
            return False
    return True


@rule
def _has_open_requests(rules: Rules, d: Dialogue, domain: int) -> bool:
    found = False
    for slot in slots_of(rules, domain):
        found |= d.flags[slot].open
    return found


@rule
def _closest_action(rules: Rules, d: Dialogue) -> int:
    """The action that says the most urgent thing and most of the rest, and nothing else.

    What it leaves out is still open in the tracker, so later turns play the remainder.
    """
    best, best_cover = NOWHERE, -1
    for action in listed(rules, rules.atoms[d.plan[1].atom].containing):
        cover = 0
        for atom in listed(rules, rules.actions[action]):
            planned = False
            for act in each(d.plan):
                planned |= act.atom == atom
            if planned:
                cover += 2
            elif rules.atoms[atom].intent == REQMORE:
                cover -= 1  # a courtesy costs less than another turn
            else:
                cover = -1
                break
        if cover > best_cover:
            best, best_cover = action, cover
        if best_cover == 2 * size(d.plan):
            break
    return best
