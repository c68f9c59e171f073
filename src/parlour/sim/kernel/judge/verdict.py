"""At the end, the judge checks what was said and booked against the goal and the tables."""

from parlour.compiled import rule
from parlour.sim.kernel.acts import (
    AT_LEAST,
    DAY,
    EXCLUDE,
    GIVE_UP,
    HIGHEST,
    INFORM,
    LOWEST,
    NO_SLOT,
    NONE,
    NOWHERE,
    VENUE_OF,
    each,
    is_kind,
)
from parlour.sim.kernel.database import (
    beats,
    cell,
    count_matches,
    extreme_match,
    is_true_of,
    match_after,
    require,
)
from parlour.sim.kernel.goals import NEAR_ENOUGH, search_goal, timed_slot, wanted_relation
from parlour.sim.kernel.layout import CompiledWorld, slots_of
from parlour.sim.kernel.state import DialogueArrays, goal_domain

from .facts import is_supplied
from .following import blame
from .reasons import (
    GAVE_UP,
    NOT_BOOKED,
    NOT_PREFERRED,
    SUCCESS,
    TOO_FEW_SHOWN,
    UNANSWERED,
    UNNAMED,
    UNTRUE,
    UNWANTED_BOOKING,
    WRONG_DETAILS,
    WRONG_ORDER,
    WRONG_ROW_BOOKED,
    WRONG_VENUE,
)


@rule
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
def pass_verdict(world: CompiledWorld, d: DialogueArrays) -> None:
    for act in each(d.said):
        if act.intent == GIVE_UP and act.domain >= 0:
            blame(d, act.domain, GAVE_UP)
    for domain in range(len(d.topics)):
        topic = d.topics[domain]
        topic.failure = _judge_domain(world, d, domain) if topic.wanted else SUCCESS
        if topic.failure == SUCCESS and topic.booked and (topic.cancels or not topic.wants_booking):
            topic.failure = UNWANTED_BOOKING
        if topic.fault != SUCCESS and (topic.failure <= UNNAMED or topic.fault == GAVE_UP):
            topic.failure = topic.fault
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
    if topic.cancels:
        row_booked = topic.ever_booked
    topic.booked_right = row_booked and details_right and not (topic.cancels and topic.booked)

    if unanswered:
        return UNANSWERED
    if topic.wants_booking and topic.reference == NONE and not (topic.cancels and row_booked):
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
    if d.now.realistic and not about.service and not _is_preferred(world, d, domain, row):
        return NOT_PREFERRED
    return SUCCESS


@rule
def _is_preferred(world: CompiledWorld, d: DialogueArrays, domain: int, row: int) -> bool:
    """It must be the better of two rows that were compared, or else near the time wanted."""
    if d.topics[domain].rival_order:
        return _is_the_better(world, d, domain)
    slot = timed_slot(world, d, domain)
    if slot == NO_SLOT:
        return True
    _search_acceptable(world, d, domain)
    order = LOWEST if wanted_relation(world, d, slot) == AT_LEAST else HIGHEST
    nearest = extreme_match(world, d, slot, order)
    time, told = cell(world, slot, row), d.values[slot].answer
    if (
        d.topics[domain].booked_row == NOWHERE and told != NONE
    ):  # rows may share a name, or lack one
        is_past_midnight = (
            world.slots[slot].overnight and cell(world, slot, nearest) - told > DAY // 2
        )
        time = told + DAY if is_past_midnight else told
    return abs(time - cell(world, slot, nearest)) <= NEAR_ENOUGH


@rule
def _is_the_better(world: CompiledWorld, d: DialogueArrays, domain: int) -> bool:
    """Where rows share a name, the agent has the benefit of the doubt."""
    topic, key = d.topics[domain], world.domains[domain].key
    slot, order = topic.rival_slot, topic.rival_order
    rival_name = topic.first_name if topic.named == topic.second_name else topic.second_name
    search_goal(world, d, domain)
    require(world, d, key, INFORM, topic.named)
    own = extreme_match(world, d, slot, order)
    search_goal(world, d, domain)
    require(world, d, key, INFORM, rival_name)
    rival = extreme_match(world, d, slot, HIGHEST if order == LOWEST else LOWEST)
    return rival == NOWHERE or not beats(world, slot, order, rival, own)


@rule
def _search_acceptable(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    search_goal(world, d, domain)
    for venue in each(d.rejected):
        if venue.domain == domain:
            require(world, d, venue.slot, EXCLUDE, venue.value)


@rule
def _row_spoken_of(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    """Of the rows that meet the goal and bear the name, the one that suits the agent best."""
    topic, key = d.topics[domain], world.domains[domain].key
    _search_acceptable(world, d, domain)
    if topic.named != NONE:
        require(world, d, key, INFORM, topic.named)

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
    return is_supplied(world, slot, answer)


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
