"""The arrays that change while dialogues are played."""

from typing import NamedTuple

import numpy as np

from parlour.arrays import Array, Record
from parlour.compiled import rule, view

from .acts import ACT, GENERAL, NO_SLOT, NOWHERE, clear
from .layout import MAX_SHOWN, SHORTLIST, CompiledWorld, record

USER_CONFIG = record(
    noise="f4", change_of_mind="f4", another="f4", start_over="f4", interrupts="f4", variety="f4",
    patience="i2", acts_per_turn="i2", shuffle="?", books_first="?",
    realistic="?", tolerance="f4", mishearing="f4",
)  # fmt: skip

NOW = record(
    users=USER_CONFIG,
    index="i8", key="u8", chance="u8",  # which dialogue; its seed; its random stream
    turns="i4", acts="i4",  # the agent's
    goal_size="i4",
    pushed="i4", stalled="i4",  # user: items pushed this turn; turns without progress
    focus="i4", user_turns="i4",  # tracker: the domain last spoken of; the turns heard
    over="?", complete="?",
    realistic="?",  # goal: it wants a read-back before each booking, and the nearest time
    rank="i1", annoyance="f4",  # realistic user: which of the goal's domains it is at
    query="i1", query_slot="i2",  # tracker: COUNT, COMPARE or TERMS, if it was just asked
    confirmed="?",  # tracker: it has just heard a yes to a read-back
    features="i8",  # observed: a set of `moves.kinds.Feature`
    agreed="i1", agreed_in="i1",  # judge: the kind of read-back that has a yes, and its domain
    failure="i1", failed_in="i2",  # judge: the first fault, and its domain
)  # fmt: skip

# Per dialogue and domain.
TOPIC = record(
    # goal
    wanted="?", wants_booking="?", picky="?", restarts="?",
    detour="i1",  # why the first choice differs from the final one
    cancels="?",  # it books, and then calls that off
    first_slot="i2", full_slot="i2", change_slot="i2",
    goal="i2",  # entry k holds the k-th domain of the goal
    # user
    on_first="?", on_full="?", has_booking="?", said_any="?", declined="?",
    interruptions="i1",
    # realistic user
    opened="?", offered="?", on_change="?", idles="?", asks_terms="?",
    stage="i1", comparing="i1", showings="i1",
    compare_slot="i2", time_slot="i2",
    # tracker
    mentioned="?", changed="?", pinned="?", on_offer="?", to_book="?", to_cancel="?",
    count="i4", shortlist=("i4", SHORTLIST), passed_row="i4",
    # bookings
    booked="?", ever_booked="?", refused="?", booked_row="i4",
    # judge
    failure="i1", booked_right="?", right="i2", missed="i2", spurious="i2",
    raised="?",  # the user has spoken of it
    moved_on="?",  # the user has changed the search since the agent last named a row
    fault="i1",  # the first thing that no later turn can put right
    rival_order="i1", rival_slot="i2",  # what two rows were compared by
    # values, apart so that the flags above share a cache line
    first_value="i8", full_value="i8", change_value="i8",
    known_name="i8", turned_down="i8", chosen_name="i8",  # user
    offered_name="i8",  # tracker
    reference="i8", booked_name="i8",  # bookings
    named="i8", first_name="i8", second_name="i8",  # judge: the row, and the last two shown
)  # fmt: skip

# Per dialogue and slot. Flags are read every turn and values seldom, so they are kept apart.
FLAGS = record(
    requested="?",  # goal
    asked="?", answered="?", said_turn="i1",  # user
    due="?", seen="?", missed="?", tested="?", shrugged="?",  # realistic user
    filled="?", repeated="?", open="?", queried="?", told="?", enquired="?", doubt="i1",  # tracker
    settled="?", contradicted="?",  # judge
)  # fmt: skip

VALUES = record(
    want="i8",  # goal: the final constraint or booking detail
    heard="i8", heard_turn="i4",  # tracker
    ordered="i8",  # bookings: the detail that was booked
    answer="i8",  # judge
)  # fmt: skip

# The parts of a goal beyond plain values. All zeros mean none of it.
GOAL_RELATION = record(
    relation="i8",  # per slot: how a row must stand to `want`, if not as the slot is searched
    other="i8",  # a value that would do as well
)  # fmt: skip

LISTING = record(
    wants_shown="i2", asks_at_once="?", asks_to_book="?",  # per domain. goal
    asked_to_see="?",  # user
    order="i2", order_slot="i2", to_show="i2",  # tracker: LOWEST, HIGHEST or 0
    is_showing="?",  # judge
)  # fmt: skip


class DialogueArrays(NamedTuple):
    """One dialogue or, with a leading axis on all but the two sets of rows, a batch of them."""

    now: Record
    topics: Array
    flags: Array
    values: Array
    relations: Array
    listings: Array
    # lists of acts
    agenda: Array  # what the user has yet to say, top last
    said: Array  # the user's turn
    heard: Array  # the same, after noise
    reply: Array  # the agent's turn
    belief: Array  # the tracker's constraints
    plan: Array  # what the rule expert would like to say
    rejected: Array  # the venues that the user turned down
    shown: Array  # the names given when the user asked to see several
    # sets of rows, overwritten by each search
    matches: Array
    marked: Array


def allocate(world: CompiledWorld, count: int, room: int) -> DialogueArrays:
    """Make a batch whose turns hold at most `room` acts."""
    domains, slots = len(world.domains), len(world.slots)
    words = max(1, world.domains["words"].max())

    def acts(capacity: int) -> Array:
        return np.zeros((count, 1 + capacity), ACT)

    return DialogueArrays(
        now=np.zeros(count, NOW),
        topics=np.zeros((count, domains), TOPIC),
        flags=np.zeros((count, slots), FLAGS),
        values=np.zeros((count, slots), VALUES),
        relations=np.zeros((count, slots), GOAL_RELATION),
        listings=np.zeros((count, domains), LISTING),
        # The user stacks each item once at most.
        agenda=acts(2 * slots + 7 * domains + 1),
        said=acts(room),
        heard=acts(room),
        reply=acts(room),
        belief=acts(slots + 2 * room),
        plan=acts(room),
        rejected=acts(room),
        shown=acts(MAX_SHOWN * domains),
        matches=np.zeros(words, np.uint64),
        marked=np.zeros(words, np.uint64),
    )


@view
def one_of(batch: DialogueArrays, i: int) -> DialogueArrays:
    return DialogueArrays(
        batch.now[i],
        batch.topics[i],
        batch.flags[i],
        batch.values[i],
        batch.relations[i],
        batch.listings[i],
        batch.agenda[i],
        batch.said[i],
        batch.heard[i],
        batch.reply[i],
        batch.belief[i],
        batch.plan[i],
        batch.rejected[i],
        batch.shown[i],
        batch.matches,
        batch.marked,
    )


@rule
def zero(records: Array) -> None:
    raw = records.view(np.uint8)
    for byte in range(len(raw)):
        raw[byte] = 0


@rule
def wipe(world: CompiledWorld, d: DialogueArrays) -> None:
    """Make this a dialogue with no goal in which nothing has been said."""
    zero(d.topics)
    zero(d.flags)
    zero(d.values)
    zero(d.listings)
    zero(d.relations)
    for acts in (d.agenda, d.said, d.heard, d.reply, d.belief, d.rejected, d.shown):
        clear(acts)
    now = d.now
    now.turns = now.user_turns = now.acts = now.goal_size = now.pushed = now.stalled = 0
    now.rank = now.query = now.agreed = now.failure = 0
    now.annoyance = 0.0
    now.over = now.complete = now.realistic = now.confirmed = False
    now.focus = GENERAL
    for domain in range(len(d.topics)):
        topic = d.topics[domain]
        topic.first_slot = topic.full_slot = topic.change_slot = NO_SLOT
        topic.booked_row = topic.passed_row = NOWHERE
        topic.count = 1 if world.domains[domain].service else world.domains[domain].rows
        for place in range(SHORTLIST):
            topic.shortlist[place] = place


@rule
def goal_domain(d: DialogueArrays, rank: int) -> int:
    return d.topics[rank].goal
