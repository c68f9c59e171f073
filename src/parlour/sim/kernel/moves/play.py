"""From a move to the agent's acts."""

from parlour.compiled import rule
from parlour.sim.kernel.actions import value_of
from parlour.sim.kernel.acts import (
    ANOTHER,
    BOOK,
    CANCELLED,
    CHOICE,
    COMPARE,
    CONFIRM,
    COUNT,
    GENERAL,
    INFORM,
    NO_OFFER,
    NO_SLOT,
    NONE,
    NOWHERE,
    NUMBER,
    NUMBER_SCALE,
    OFFER_BOOK,
    PARDON,
    READ_BACK,
    RECOMMEND,
    REF,
    REQMORE,
    REQUEST,
    SELECT,
    TERMS,
    TO_BOOK,
    TO_CANCEL,
    TO_CHANGE,
    UNKNOWN,
    add,
    append,
    clear,
    each,
    is_definite,
    is_full,
    place_of,
    size,
)
from parlour.sim.kernel.database import cell, match_after
from parlour.sim.kernel.expert import is_needed
from parlour.sim.kernel.layout import NOT_SEARCHED, CompiledWorld, listed, slots_of
from parlour.sim.kernel.shortlist import find_matches, ranking, was_just_heard
from parlour.sim.kernel.state import DialogueArrays

from .kinds import RANKED, Part
from .observe import has_not_come_up, is_doubted

DESCRIBED = 3
SAMPLED = 16  # matches, to tell how well a slot splits them
MIN_SOUGHT = 0.1  # a slot that fewer goals constrain is no part of a description


@rule
def play(world: CompiledWorld, d: DialogueArrays, move: int) -> None:
    clear(d.reply)
    domain = d.now.focus
    if move & Part.PARDON:
        add(d.reply, PARDON, GENERAL, NO_SLOT, 1)
    elif domain >= 0:
        if move & Part.ANSWER and d.now.query:
            _answer_query(world, d, domain)
        elif move & (Part.ANSWER | Part.OFFER) and d.topics[domain].count > 0:
            _tell(world, d, domain, move)
        if move & (Part.ASK | Part.ASK_DETAILS):
            _ask(world, d, domain, move)
        if move & (Part.CONFIRM | Part.REFUSE):
            _repeat_constraints(world, d, domain, move & Part.CONFIRM != 0)
        if move & (Part.READ_BACK | Part.COMMIT):
            _state_order(world, d, domain, move & Part.COMMIT != 0)
    if size(d.reply) == 0:
        _put(world, d, REQMORE, GENERAL, NO_SLOT, NONE)


@rule
def _put(
    world: CompiledWorld, d: DialogueArrays, intent: int, domain: int, slot: int, value: int
) -> None:
    append(d.reply, intent, domain, slot, value, world.atom_of[intent, domain, slot])


@rule
def _state(world: CompiledWorld, d: DialogueArrays, intent: int, domain: int, slot: int) -> None:
    _put(world, d, intent, domain, slot, value_of(world, d, intent, domain, slot, 1))


@rule
def _tell(world: CompiledWorld, d: DialogueArrays, domain: int, move: int) -> None:
    about, topic = world.domains[domain], d.topics[domain]
    row, key = topic.shortlist[0], about.key
    name = cell(world, key, row) if key >= 0 else NONE
    is_known = topic.on_offer or about.service or (key < 0 and topic.pinned)
    is_new = not is_known and (key < 0 or name != topic.offered_name)
    may_be_a_namesake = not (is_known or is_new)  # so say that it has what was just asked for
    introduces = not is_known or move & Part.OFFER != 0
    if introduces and not about.service:
        is_answer = d.flags[key].open if key >= 0 else False
        _put(world, d, INFORM if is_answer else RECOMMEND, domain, key, name)
    order, ranked_by = ranking(d, domain)
    for slot in slots_of(world, domain):
        kind, flags = world.slots[slot], d.flags[slot]
        if kind.detail or (slot == key and (introduces or not flags.open)):
            continue
        if about.service:
            is_echoed = move & Part.DESCRIBE != 0 or (move & Part.ECHO != 0 and flags.doubt > 0)
            is_echoed &= is_definite(d.values[slot].heard) and not flags.told
            is_news = introduces if kind.search == NOT_SEARCHED else is_echoed
        else:
            is_news = introduces and (kind.itinerary != 0 or (order != 0 and slot == ranked_by))
            is_news |= move & Part.ECHO != 0 and is_doubted(d, slot)
            is_news |= may_be_a_namesake and flags.filled and was_just_heard(d, slot)
            is_news &= (is_new or not flags.told) and cell(world, slot, row) != UNKNOWN
        if flags.open or is_news or move & Part.RECITE:
            _state(world, d, INFORM, domain, slot)
    if move & Part.DESCRIBE and not about.service:
        _describe(world, d, domain, is_new)


@rule
def _describe(world: CompiledWorld, d: DialogueArrays, domain: int, is_new: bool) -> None:
    told = 0
    for slot in listed(world, world.domains[domain].features):
        if told == DESCRIBED or world.slots[slot].sought < MIN_SOUGHT:
            break
        flags, value = d.flags[slot], cell(world, slot, d.topics[domain].shortlist[0])
        is_news = (is_new or not flags.told) and not flags.filled and value != UNKNOWN
        if is_news and not (world.slots[slot].wordy or place_of(d.reply, INFORM, domain, slot)):
            _put(world, d, INFORM, domain, slot, value)
            told += 1


@rule
def _answer_query(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    topic, slot, key = d.topics[domain], d.now.query_slot, world.domains[domain].key
    if d.now.query == TERMS:
        add(d.reply, TERMS, domain, NO_SLOT, NONE)
    elif d.now.query == COUNT:
        _put(world, d, INFORM, domain, CHOICE, NUMBER + topic.count * NUMBER_SCALE)
    elif d.now.query == COMPARE and min(slot, key, topic.passed_row, topic.count - 1) >= 0:
        for row in (topic.passed_row, topic.shortlist[0]):
            add(d.reply, SELECT, domain, key, cell(world, key, row))
            add(d.reply, INFORM, domain, slot, cell(world, slot, row))


@rule
def _ask(world: CompiledWorld, d: DialogueArrays, domain: int, move: int) -> None:
    """Needed slots come two at a time, as "from where and to where?" does."""
    questions = 2 if move & Part.ASK_MORE else 1
    asked = groups = 0
    for slot in slots_of(world, domain):
        about = world.slots[slot]
        if move & Part.ASK_DETAILS:
            is_due = about.detail and not is_definite(d.values[slot].heard)
        else:
            is_due = asked < 2 * questions and is_needed(world, d, domain, slot)
            is_due = is_due and not groups >> about.need & 1
        if is_due:
            _put(world, d, REQUEST, domain, slot, NONE)
            asked += 1
            groups |= 1 << about.need
    if move & Part.ASK and asked == 0 and not world.domains[domain].service:
        _ask_to_narrow(world, d, domain, questions)


@rule
def _ask_to_narrow(world: CompiledWorld, d: DialogueArrays, domain: int, questions: int) -> None:
    """Ask for the slots that split the matches best, weighed by how often users care."""
    count = d.topics[domain].count
    if size(d.reply) == 0:
        _put(world, d, INFORM, domain, CHOICE, NUMBER + count * NUMBER_SCALE)
    _sample_matches(world, d, domain)
    for _ in range(questions):
        best, best_score = NO_SLOT, 0.0
        for slot in listed(world, world.domains[domain].features)[:RANKED]:
            is_said = place_of(d.reply, INFORM, domain, slot) + place_of(
                d.reply, REQUEST, domain, slot
            )
            if has_not_come_up(d, domain, slot) and not is_said:
                score = world.slots[slot].sought * _impurity(world, d, slot)
                if score > best_score:
                    best, best_score = slot, score
        if best != NO_SLOT:
            _put(world, d, REQUEST, domain, best, NONE)


@rule
def _sample_matches(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """Note some matches in `plan`, spread over the table, whose rows may be sorted."""
    find_matches(world, d, domain, NO_SLOT)
    is_few = d.topics[domain].count <= SAMPLED
    stride = 0 if is_few else world.domains[domain].rows // (2 * SAMPLED)
    clear(d.plan)
    row = match_after(world, d, domain, NOWHERE)
    while row != NOWHERE and not is_full(d.plan):
        add(d.plan, INFORM, domain, NO_SLOT, row)
        row = match_after(world, d, domain, row + stride)


@rule
def _impurity(world: CompiledWorld, d: DialogueArrays, slot: int) -> float:
    """Gini's, from pairs of the sample: the chance that two matches differ in the slot."""
    rows, differing = each(d.plan), 0
    for place in range(len(rows)):
        other = rows[(place + len(rows) // 2) % len(rows)]
        differing += cell(world, slot, rows[place].value) != cell(world, slot, other.value)
    return differing / max(1, len(rows))


@rule
def _repeat_constraints(world: CompiledWorld, d: DialogueArrays, domain: int, checks: bool) -> None:
    """All of them in a refusal, so that a misheard one gets corrected; or the one to check."""
    doubted, worst = NO_SLOT, 0
    for slot in slots_of(world, domain):
        if is_doubted(d, slot) and not world.slots[slot].detail and d.flags[slot].doubt > worst:
            doubted, worst = slot, d.flags[slot].doubt
    if checks and doubted != NO_SLOT and world.domains[domain].service:
        add(d.reply, CONFIRM, domain, doubted, d.values[doubted].heard)
    for held in each(d.belief):
        is_said = held.domain == domain and held.intent != ANOTHER and size(d.reply) < SAMPLED
        if is_said and (held.slot == doubted or not checks):
            _put(world, d, CONFIRM if checks else NO_OFFER, domain, held.slot, held.value)
    if not checks and size(d.reply) == 0:
        _put(world, d, NO_OFFER, domain, NO_SLOT, NONE)


@rule
def _state_order(world: CompiledWorld, d: DialogueArrays, domain: int, commits: bool) -> None:
    topic = d.topics[domain]
    if topic.to_cancel:
        if commits:
            add(d.reply, CANCELLED, domain, NO_SLOT, topic.reference)
        else:
            add(d.reply, READ_BACK, domain, NO_SLOT, TO_CANCEL)
        return
    if topic.count == 0 or not world.domains[domain].bookable:
        return
    intent, key = BOOK if commits else OFFER_BOOK, world.domains[domain].key
    if not commits:
        add(d.reply, READ_BACK, domain, NO_SLOT, TO_CHANGE if topic.booked else TO_BOOK)
    for slot in slots_of(world, domain):
        about = world.slots[slot]
        is_known = about.column and cell(world, slot, topic.shortlist[0]) != UNKNOWN
        if about.detail or slot == key or (about.itinerary != 0 and is_known and not commits):
            _state(world, d, intent, domain, slot)
    if commits:
        _state(world, d, BOOK, domain, REF)
