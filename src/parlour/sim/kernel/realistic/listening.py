"""What a realistic user makes of a reply: what it learns, what it must now say, and what irks it.

A slot that it must speak of is marked `due`. `turns.py` then says them all at once.
"""

from parlour.arrays import Record
from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    AFFIRM,
    ANOTHER,
    ANY,
    CANCELLED,
    CHOICE,
    CONFIRM,
    COUNT,
    DENY,
    GENERAL,
    INFORM,
    LOWEST,
    NO_BOOK,
    NO_OFFER,
    NO_SLOT,
    NONE,
    READ_BACK,
    RECOMMEND,
    REF,
    REFER,
    REFERENCE,
    REQUEST,
    SELECT,
    SHOW,
    TERMS,
    TIME,
    add,
    each,
    has,
    is_booking,
    is_kind,
    is_order,
    is_statement,
    place_of,
    size,
)
from parlour.sim.kernel.goals import FAILS, is_constraint
from parlour.sim.kernel.judge.facts import is_name, is_of_the_row, owner_of
from parlour.sim.kernel.layout import NOT_SEARCHED, CompiledWorld, slots_of
from parlour.sim.kernel.state import DialogueArrays
from parlour.sim.kernel.wishes import contradicts, forget_outcome, is_misheard, wish

from .traits import BOOKED, BROWSING, CALLED_OFF, CANCELLING, NO_RIVAL, ORDERED, annoy


@rule
def listen(world: CompiledWorld, d: DialogueArrays, domain: int, asked: int) -> bool:
    """Return whether the reply was of any use. `asked` is the intents of its own last turn."""
    is_useful = has(asked, TERMS)  # any answer will do
    is_useful |= _hear_names(world, d, domain, has(asked, SHOW))
    is_useful |= _hear_facts(world, d, domain)
    refusals, strays = 0, False
    for act in each(d.reply):
        if act.domain != domain:
            strays |= act.domain >= 0 and not d.topics[act.domain].raised
        elif act.intent in (NO_OFFER, NO_BOOK):
            refusals |= 1 << act.intent
        elif act.intent == CONFIRM and act.slot >= 0:
            _answer_check(world, d, act)
            is_useful = True
        elif act.intent in (REQUEST, SELECT) and act.slot >= 0 and not is_name(world, act):
            _hear_question(world, d, domain, act.slot)
            is_useful = True  # a needless question has its own price
        elif act.slot == CHOICE:
            is_useful |= has(asked, COUNT)
        else:
            is_useful |= _hear_outcome(d, act)
    if refusals:
        _hear_refusal(world, d, domain, has(refusals, NO_OFFER))
    if strays:
        annoy(d, world.behaviour[0].irrelevant)
    return is_useful or refusals != 0


@rule
def forget_row(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """What it has learnt may not hold of the next row."""
    forget_outcome(world, d, domain)
    for slot in slots_of(world, domain):
        d.flags[slot].seen = d.flags[slot].missed = False
    if d.topics[domain].stage == ORDERED:
        d.topics[domain].stage = BROWSING


@rule
def _hear_names(world: CompiledWorld, d: DialogueArrays, domain: int, wants_list: bool) -> bool:
    topic, key = d.topics[domain], world.domains[domain].key
    names, is_offer = 0, False
    for act in each(d.reply):
        if act.domain == domain:
            names += is_name(world, act)
            is_of_a_row = is_statement(act) and not world.slots[act.slot].detail
            is_of_a_row |= act.intent == RECOMMEND
            is_offer |= is_of_a_row and (act.slot == key or not world.domains[domain].venue)
    if wants_list and names > 1:
        topic.showings = 0
    if not is_offer:
        if names > 1 and not (topic.offered or wants_list):
            pick(world, d, domain, 1)
        return names > 1

    is_news = not topic.offered or topic.named != topic.known_name
    if topic.chosen_name not in (NONE, topic.named):
        add(d.said, INFORM, domain, key, topic.chosen_name)
        annoy(d, world.behaviour[0].ignored)
    elif topic.named == topic.turned_down != NONE:
        add(d.said, ANOTHER, domain, NO_SLOT, NONE)
        annoy(d, world.behaviour[0].ignored)
    elif topic.named != topic.known_name:
        forget_row(world, d, domain)
        topic.known_name = topic.named
    else:
        _recall_misses(world, d, domain)
    topic.offered = size(d.said) == 0
    return is_news or wants_list


@rule
def _recall_misses(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """The same row is offered again. What it missed before, it still misses."""
    for slot in slots_of(world, domain):
        is_retold = place_of(d.reply, INFORM, domain, slot) > 0
        if d.flags[slot].missed and not is_retold:
            d.flags[slot].due = contradicts(world, d, domain, slot, d.values[slot].answer)
            annoy(d, world.behaviour[0].ignored if d.flags[slot].due else 0.0)


@rule
def pick(world: CompiledWorld, d: DialogueArrays, domain: int, position: int) -> None:
    """Say "the first one" or "the second one"."""
    topic = d.topics[domain]
    add(d.said, REFER, domain, NO_SLOT, position)
    name = topic.first_name if position == 1 else topic.second_name
    if name != topic.known_name:
        forget_row(world, d, domain)
    topic.known_name, topic.offered = name, False


@rule
def _hear_facts(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    behaviour, topic = world.behaviour[0], d.topics[domain]
    is_useful = is_ignored = False
    misses = unwanted = 0
    for place in range(1, size(d.reply) + 1):
        act = d.reply[place]
        if act.domain != domain or not is_statement(act):
            continue
        slot, flags = act.slot, d.flags[act.slot]
        is_awaited = flags.tested or (flags.asked and not flags.answered)
        unwanted += not (is_awaited or _is_apt(world, d, act))
        if topic.chosen_name not in (NONE, topic.named) or not is_of_the_row(world, d, place):
            continue
        is_useful |= is_awaited
        if _misses(world, d, act):
            is_ignored |= flags.said_turn > 0 or not is_constraint(world, d, slot)
            misses += 1
            flags.missed = world.slots[slot].column
            flags.due = flags.said_turn > 0 or misses <= behaviour.corrections
        else:
            flags.seen, flags.missed = True, False
        flags.tested, flags.answered = False, flags.requested
    if misses:
        annoy(d, behaviour.ignored if is_ignored else behaviour.missed)
    if unwanted > behaviour.takes_in:
        annoy(d, behaviour.overlong * (unwanted - behaviour.takes_in))
        for slot in slots_of(
            world, domain
        ):  # nor does it take in answers that it has yet to ask for
            d.flags[slot].answered &= d.flags[slot].asked
    return is_useful or misses > 0


@rule
def _is_apt(world: CompiledWorld, d: DialogueArrays, act: Record) -> bool:
    """A name, a part of a booking, or news of an itinerary or of something that the user said."""
    about, flags = world.slots[act.slot], d.flags[act.slot]
    if act.slot == world.domains[act.domain].key or act.intent not in (INFORM, RECOMMEND):
        return True
    return not flags.seen and (about.itinerary != 0 or flags.said_turn > 0)


@rule
def _misses(world: CompiledWorld, d: DialogueArrays, act: Record) -> bool:
    about = world.slots[act.slot]
    if about.detail:
        is_ordering = d.topics[act.domain].stage == ORDERED
        return is_ordering and act.value != wish(d, act.domain, act.slot)
    if is_order(d.relations[act.slot].relation):
        return False  # with no table, it cannot tell whether this is the cheapest
    if world.domains[act.domain].service and d.values[act.slot].want == NONE:
        return about.search != NOT_SEARCHED  # a part of the order that it never gave
    return contradicts(world, d, act.domain, act.slot, act.value)


@rule
def _hear_question(world: CompiledWorld, d: DialogueArrays, domain: int, slot: int) -> None:
    behaviour, topic, need = world.behaviour[0], d.topics[domain], world.slots[slot].need
    for other in slots_of(world, domain):  # "when do you leave?" "I must be there by nine."
        will_do = need and world.slots[other].need == need and d.values[other].want > ANY
        if will_do and d.values[slot].want <= ANY:
            slot = other
    flags = d.flags[slot]
    if world.slots[slot].detail and topic.stage != ORDERED:
        annoy(d, behaviour.needless)
    elif d.values[slot].want != NONE:
        flags.due = True
        annoy(d, behaviour.repeated if flags.said_turn > 0 else 0.0)
    else:
        flags.due = not topic.offered  # with a row before it, it passes over the question
        annoy(d, behaviour.repeated if flags.shrugged else behaviour.needless)
        flags.shrugged = True


@rule
def _answer_check(world: CompiledWorld, d: DialogueArrays, act: Record) -> None:
    """Answer "did you say the north?"."""
    is_wrong = is_misheard(d, act)
    if size(d.said) == 0:
        add(d.said, AFFIRM, GENERAL, NO_SLOT, NONE)
        annoy(d, world.behaviour[0].needless)
    if is_wrong:
        d.flags[act.slot].due = True
        if d.said[1].intent == AFFIRM:
            d.said[1].intent = DENY


@rule
def _hear_outcome(d: DialogueArrays, act: Record) -> bool:
    topic = d.topics[act.domain]
    if act.intent == CANCELLED and topic.stage >= BOOKED:
        topic.stage = CALLED_OFF if topic.stage == CANCELLING else BROWSING
        return True
    is_booked = is_booking(act) and act.slot == REF and is_kind(act.value, REFERENCE)
    if is_booked and topic.stage == ORDERED:
        topic.stage, topic.chosen_name = BOOKED, topic.known_name
        return True
    return act.intent == READ_BACK


@rule
def _hear_refusal(world: CompiledWorld, d: DialogueArrays, domain: int, of_search: bool) -> None:
    """Put right what was misheard; or else give up a first choice; or else say it all again."""
    topic, is_corrected = d.topics[domain], False
    topic.offered &= not of_search
    for echo in each(d.reply):
        is_refusal = echo.domain == domain and echo.intent in (NO_OFFER, NO_BOOK)
        if is_refusal and echo.slot >= 0 and is_misheard(d, echo):
            d.flags[echo.slot].due = is_corrected = True
    if is_corrected:
        annoy(d, world.behaviour[0].ignored)
    elif of_search and topic.on_first and topic.detour == FAILS:
        topic.on_first, d.flags[topic.first_slot].due = False, True
    elif not of_search and topic.on_full:
        topic.on_full, d.flags[topic.full_slot].due = False, True
    else:
        annoy(d, world.behaviour[0].irrelevant)
        for slot in slots_of(world, domain):
            is_of_search = not world.slots[slot].detail
            d.flags[slot].due |= d.flags[slot].said_turn > 0 and is_of_search == of_search


@rule
def choose_the_better(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Having asked which of two rows is better, take that one. Return False if it was not told."""
    topic = d.topics[domain]
    first = second = NONE
    for place in range(1, size(d.reply) + 1):
        act = d.reply[place]
        if act.slot == topic.compare_slot and (is_statement(act) or act.intent == SELECT):
            owner = owner_of(world, d, place)
            if owner == topic.first_name or (owner == NONE and first == NONE):
                first = act.value
            elif second == NONE:
                second = act.value
    if first == NONE and second == NONE:
        return False
    takes_first = first >= TIME  # one value alone is taken to be the winner's
    if first >= TIME and second >= TIME:
        is_lowest = world.slots[topic.compare_slot].better == LOWEST
        takes_first = first <= second if is_lowest else first >= second
    pick(world, d, domain, 1 if takes_first else 2)
    topic.comparing, topic.turned_down, topic.chosen_name = NO_RIVAL, NONE, topic.known_name
    return True
