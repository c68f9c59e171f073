"""The one judge. It follows what both sides say, then checks it against the goal and the tables.

It never looks inside the user, so saved dialogues get the same verdict as live ones.
"""

from parlour.arrays import Record
from parlour.compiled import long_rule, rule

from .acts import (
    ANOTHER,
    DIGITS,
    EXCLUDE,
    INFORM,
    NONE,
    NOWHERE,
    RESTART,
    SELECT,
    SHOW,
    VENUE_OF,
    add,
    each,
    is_definite,
    is_full,
    is_kind,
    is_order,
    is_statement,
)
from .database import cell, count_matches, is_true_of, match_after, require
from .goals import search_goal
from .layout import CompiledWorld, slots_of
from .state import DialogueArrays, goal_domain

SUCCESS_REWARD, TURN_COST, ACT_COST = 80.0, 1.0, 0.25

REASONS = (
    "success",
    "request not answered",
    "booking not made",
    "no venue named",
    "venue does not meet the goal",
    "answer not true of the row",
    "booked another row",
    "wrong booking details",
    "wrong places or time",
    "unwanted booking",
    "too few shown",
)
(
    SUCCESS,
    UNANSWERED,
    NOT_BOOKED,
    UNNAMED,
    WRONG_VENUE,
    UNTRUE,
    WRONG_ROW_BOOKED,
    WRONG_DETAILS,
    WRONG_ORDER,
    UNWANTED_BOOKING,
    TOO_FEW_SHOWN,
) = range(len(REASONS))


@rule
def hear_user(world: CompiledWorld, d: DialogueArrays) -> None:
    for act in each(d.said):
        if act.domain < 0:
            continue
        domain, key = act.domain, world.domains[act.domain].key
        topic = d.topics[domain]
        constrains = act.intent <= EXCLUDE and act.slot >= 0 and not world.slots[act.slot].detail
        if constrains or is_order(act.intent) or act.intent == ANOTHER or act.intent == RESTART:
            _unsettle(world, d, domain)
        d.listings[domain].is_showing |= act.intent == SHOW
        if constrains and act.intent == INFORM and act.slot == key and is_definite(act.value):
            topic.named = act.value
        if act.intent == ANOTHER and topic.named != NONE and not is_full(d.rejected):
            add(d.rejected, EXCLUDE, domain, key, topic.named)


@rule
def hear_agent(world: CompiledWorld, d: DialogueArrays) -> None:
    for act in each(d.reply):
        if act.slot >= 0 and act.slot == world.domains[act.domain].key and is_definite(act.value):
            is_shown = is_statement(act) or act.intent == SELECT
            if is_shown and d.listings[act.domain].is_showing:
                _note_shown(d, act)
        if is_statement(act) and act.slot == world.domains[act.domain].key:
            topic = d.topics[act.domain]
            if topic.named != act.value and topic.named != NONE:
                _unsettle(world, d, act.domain)
            topic.named = act.value
    for act in each(d.reply):
        if is_statement(act):
            flags, values = d.flags[act.slot], d.values[act.slot]
            if not flags.settled:
                flags.contradicted = False
            elif values.answer != act.value and world.slots[act.slot].column:
                flags.contradicted = True
            flags.settled, values.answer = True, act.value


@rule
def _note_shown(d: DialogueArrays, act: Record) -> None:
    is_new = not is_full(d.shown)
    for earlier in each(d.shown):
        is_new &= earlier.slot != act.slot or earlier.value != act.value
    if is_new:
        add(d.shown, SELECT, act.domain, act.slot, act.value)


@long_rule
def _showed_enough(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """As many names that meet the goal as were asked for, or else all that there are."""
    key, fitting = world.domains[domain].key, 0
    search_goal(world, d, domain)
    for name in each(d.shown):
        if name.domain == domain:
            before = count_matches(world, d, domain)
            require(world, d, key, EXCLUDE, name.value)
            fitting += count_matches(world, d, domain) < before
    return fitting >= d.listings[domain].wants_shown or count_matches(world, d, domain) == 0


@rule
def _unsettle(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    """The talk may now be of another row, so a new answer replaces the old without blame."""
    for slot in slots_of(world, domain):
        d.flags[slot].settled = False


@rule
def pass_verdict(world: CompiledWorld, d: DialogueArrays) -> None:
    for domain in range(len(d.topics)):
        topic = d.topics[domain]
        topic.failure = _judge_domain(world, d, domain) if topic.wanted else SUCCESS
        if topic.failure == SUCCESS and topic.booked and not topic.wants_booking:
            topic.failure = UNWANTED_BOOKING
        topic.spurious += _unasked_answers(world, d, domain)
    # The goal's domains come first, so that the reason is the earliest thing that went wrong.
    for rank in range(d.now.goal_size + len(d.topics)):
        domain = goal_domain(d, rank) if rank < d.now.goal_size else rank - d.now.goal_size
        if d.topics[domain].failure != SUCCESS:
            d.now.failure, d.now.failed_in = d.topics[domain].failure, domain
            return


@rule
def _judge_domain(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    about, topic = world.domains[domain], d.topics[domain]
    row = NOWHERE if about.service else _row_spoken_of(world, d, domain)
    unanswered = untrue = 0
    for slot in slots_of(world, domain):
        if d.flags[slot].requested:
            if d.values[slot].answer == NONE:
                unanswered += 1
            elif _is_true(world, d, slot, row):
                topic.right += 1
            else:
                untrue += 1
    topic.missed, topic.spurious = unanswered + untrue, untrue
    row_booked, details_right = _is_booked(world, d, domain, row), _details_right(world, d, domain)
    topic.booked_right = row_booked and details_right

    if unanswered:
        return UNANSWERED
    if topic.wants_booking and topic.reference == NONE:
        return NOT_BOOKED
    if about.venue and topic.named == NONE:
        return UNNAMED
    if not about.service and row == NOWHERE:
        return WRONG_VENUE
    if untrue:
        return UNTRUE
    if topic.wants_booking and not row_booked:
        return WRONG_ROW_BOOKED
    if not details_right:
        return WRONG_ORDER if about.service else WRONG_DETAILS
    if d.listings[domain].wants_shown and not _showed_enough(world, d, domain):
        return TOO_FEW_SHOWN
    return SUCCESS


@rule
def _row_spoken_of(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    """Of the rows that meet the goal and bear the name, the one that suits the agent best."""
    topic, key = d.topics[domain], world.domains[domain].key
    search_goal(world, d, domain)
    if topic.named != NONE:
        require(world, d, key, INFORM, topic.named)
    for venue in each(d.rejected):
        if venue.domain == domain:
            require(world, d, key, EXCLUDE, venue.value)

    best, fewest_faults = NOWHERE, 1 << 30
    row = match_after(world, d, domain, NOWHERE)
    while row != NOWHERE and fewest_faults > 0:
        faults = int(topic.booked_row != NOWHERE and topic.booked_row != row)
        for slot in slots_of(world, domain):
            answer = d.values[slot].answer
            if d.flags[slot].requested and answer != NONE:
                faults += 2 * (not is_true_of(world, slot, answer, row))
        if faults < fewest_faults:
            best, fewest_faults = row, faults
        row = match_after(world, d, domain, row)
    return best


@rule
def _is_true(world: CompiledWorld, d: DialogueArrays, slot: int, row: int) -> bool:
    about, answer = world.slots[slot], d.values[slot].answer
    if about.column:
        consistent = row != NOWHERE and not d.flags[slot].contradicted
        return consistent and is_true_of(world, slot, answer, row)
    if about.digits:
        return is_kind(answer, DIGITS)
    supplied = False
    for option in world.outcomes[about.values : about.values + world.outcomes[about.values].count]:
        supplied |= option.value == answer
    return supplied


@rule
def _is_booked(world: CompiledWorld, d: DialogueArrays, domain: int, row: int) -> bool:
    topic, key = d.topics[domain], world.domains[domain].key
    if topic.reference == NONE or row == NOWHERE:
        return False
    if topic.booked_row != NOWHERE or world.summary[0].row_references:
        return topic.booked_row == row
    # An opaque reference that the desk did not issue stands for the row named when it was given.
    return key >= 0 and cell(world, key, row) == topic.booked_name


@rule
def _details_right(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    right = True
    for slot in slots_of(world, domain):
        if not world.slots[slot].column:
            want, ordered = d.values[slot].want, d.values[slot].ordered
            if is_kind(want, VENUE_OF) and ordered != want:
                right &= ordered != NONE and ordered == d.topics[want - VENUE_OF].named
            elif want != NONE:
                right &= ordered == want
    return right


@rule
def _unasked_answers(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    count = 0
    for slot in slots_of(world, domain):
        about, values = world.slots[slot], d.values[slot]
        if values.answer != NONE and not about.detail and slot != world.domains[domain].key:
            count += values.want == NONE and not d.flags[slot].requested
    return count
