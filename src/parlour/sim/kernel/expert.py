"""The rule expert of the table of acts. It sees what the tracker holds, never the goal."""

from parlour.compiled import rule

from .acts import (
    BOOK,
    EVERY,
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
    place_of,
    size,
)
from .layout import NOT_SEARCHED, WHICH_DAY, CompiledWorld, listed, slots_of
from .state import DialogueArrays

MAX_CONFIRMED = 16


@rule
def advise(world: CompiledWorld, d: DialogueArrays, confirms: bool) -> int:
    """Plan what is worth saying, the most urgent first, and pick the action closest to that."""
    clear(d.plan)
    domain, confirmations = d.now.focus, 0
    if domain != GENERAL and d.topics[domain].count == 0:
        _plan_no_offer(world, d, domain, confirms)
    elif domain != GENERAL and not _plan_questions(world, d, domain):
        if confirms:
            _plan_confirmations(world, d, domain)
            confirmations = size(d.plan)
        _plan_answers(world, d, domain)
    if size(d.plan) == 0:
        _intend(world, d, REQMORE, GENERAL, NO_SLOT)

    action, covered = _closest_action(world, d)
    if confirmations and covered < size(d.plan):
        # A user who has its answers leaves, so they wait until all is confirmed.
        d.plan[0].value = confirmations
        action, covered = _closest_action(world, d)
    return action


@rule
def _intend(world: CompiledWorld, d: DialogueArrays, intent: int, domain: int, slot: int) -> None:
    atom = world.atom_of[intent, domain, slot]
    if atom != NOWHERE and not place_of(d.plan, intent, domain, slot):
        append(d.plan, intent, domain, slot, NONE, atom)


@rule
def _or_every(world: CompiledWorld, intent: int, domain: int, slot: int) -> int:
    is_column = slot < 0 or world.slots[slot].column
    return EVERY if is_column and world.atom_of[intent, domain, EVERY] != NOWHERE else slot


@rule
def _plan_questions(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Ask for what is needed, unless the user has just passed over that to ask its own."""
    interrupted = asked = False
    for act in each(d.heard):
        interrupted |= act.intent == REQUEST
    for slot in slots_of(world, domain):
        if is_needed(world, d, domain, slot):
            asked |= place_of(d.reply, REQUEST, domain, slot) > 0
            _intend(world, d, REQUEST, domain, slot)
    if interrupted and asked and not world.domains[domain].service:
        clear(d.plan)
    return size(d.plan) > 0


@rule
def _plan_confirmations(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """State every search value, heard or not, and every detail, for the user to correct."""
    about, topic = world.domains[domain], d.topics[domain]
    if about.venue and not topic.on_offer:
        _intend(world, d, INFORM, domain, about.key)
    by_name = about.key >= 0 and is_definite(d.values[about.key].heard)
    # There are not turns enough to state every column of a wide table.
    is_wide = about.end_slot - about.first_slot > MAX_CONFIRMED
    for slot in slots_of(world, domain):
        if d.flags[slot].told:
            continue
        heard = is_definite(d.values[slot].heard)
        may_be_lost = not (about.service or by_name or is_wide or slot == about.key)
        if world.slots[slot].detail and heard and topic.to_book:
            _intend(world, d, BOOK, domain, slot)
        elif world.slots[slot].search != NOT_SEARCHED and (heard or may_be_lost):
            _intend(world, d, INFORM, domain, slot)


@rule
def _plan_answers(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    about, topic = world.domains[domain], d.topics[domain]
    if about.venue and not topic.on_offer:  # first, since a user who has its answers leaves
        alone = size(d.plan) == 0 and not _has_open_requests(world, d, domain)
        _intend(world, d, RECOMMEND if alone else INFORM, domain, about.key)
    for slot in slots_of(world, domain):
        flags = d.flags[slot]
        supplied = about.service and world.slots[slot].search == NOT_SEARCHED and not flags.told
        if flags.open or supplied:
            _intend(world, d, INFORM, domain, _or_every(world, INFORM, domain, slot))
    if topic.to_book:
        answers = size(d.plan)
        for slot in slots_of(world, domain):
            if world.slots[slot].detail and not is_definite(d.values[slot].heard):
                _intend(world, d, REQUEST, domain, slot)
            elif world.slots[slot].itinerary >= WHICH_DAY and not d.flags[slot].told:
                _intend(world, d, INFORM, domain, slot)
        if size(d.plan) == answers:
            _intend(world, d, BOOK, domain, REF)


@rule
def _plan_no_offer(world: CompiledWorld, d: DialogueArrays, domain: int, confirms: bool) -> None:
    """Repeat the constraints, so that a misheard one gets corrected."""
    can_refuse = world.atom_of[NO_OFFER, domain, NO_SLOT] != NOWHERE
    oldest = NO_SLOT
    for slot in slots_of(world, domain):
        if world.slots[slot].column and is_definite(d.values[slot].heard):
            if can_refuse:
                _intend(world, d, NO_OFFER, domain, _or_every(world, NO_OFFER, domain, slot))
            if oldest == NO_SLOT or d.values[slot].heard_turn < d.values[oldest].heard_turn:
                oldest = slot
    # A user hangs up on a refusal that leaves out the misheard value, so first hear each twice.
    doubtful = confirms and oldest != NO_SLOT and not d.flags[oldest].repeated
    if doubtful and world.atom_of[REQUEST, domain, oldest] != NOWHERE:
        clear(d.plan)
        _intend(world, d, REQUEST, domain, oldest)
    if size(d.plan) == 0:
        # Where the vocabulary has no way to say so, ask for each constraint again in turn.
        intent = NO_OFFER if can_refuse else REQUEST
        _intend(world, d, intent, domain, _or_every(world, intent, domain, oldest))


@rule
def is_needed(world: CompiledWorld, d: DialogueArrays, domain: int, slot: int) -> bool:
    need = world.slots[slot].need
    if need == 0 or d.flags[slot].filled or d.flags[slot].open:
        return False
    for other in slots_of(world, domain):
        identifies = other == world.domains[domain].key
        if (identifies or world.slots[other].need == need) and is_definite(d.values[other].heard):
            return False
    return True


@rule
def _has_open_requests(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    found = False
    for slot in slots_of(world, domain):
        found |= d.flags[slot].open
    return found


@rule
def _closest_action(world: CompiledWorld, d: DialogueArrays) -> tuple[int, int]:
    """The action that says the most urgent thing and most of the rest, and nothing else.

    What it leaves out is still open in the tracker, so later turns play the remainder.
    """
    best, best_cover = NOWHERE, -1
    for action in listed(world, world.atoms[d.plan[1].atom].containing):
        cover = 0
        for atom in listed(world, world.actions[action]):
            planned = False
            for act in each(d.plan):
                planned |= act.atom == atom
            if planned:
                cover += 2
            elif world.atoms[atom].intent == REQMORE:
                cover -= 1  # a courtesy costs less than another turn
            else:
                cover = -1
                break
        if cover > best_cover:
            best, best_cover = action, cover
        if best_cover == 2 * size(d.plan):
            break
    return best, (best_cover + 1) // 2
