"""The arrays that describe a world. `world.compile` fills them; the rules only read them."""

from typing import NamedTuple

import numpy as np

from parlour.arrays import Array
from parlour.compiled import rule, view

SHORTLIST = 5  # matches that an act's tag can point at; also where the state stops counting
MAX_SHOWN = 10
NOT_SEARCHED = -1
NEVER, BARE, WITH_DOMAIN = range(3)  # how a user may say "the same ..."
NO_PART, ROUTE, WHICH_DAY, WHAT_TIME = range(4)  # a column's part in a trip's itinerary
ANY_ORDER, EARLIER, JUST_BEFORE = range(3)  # where a link's source stands in the goal


def record(**fields: object) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


CHANCES = record(
    bounds="f8", negations="f8", alternatives="f8", indifference="f8", extremes="f8", lists="f8",
    no_match="f8", asks_at_once="f8", asks_to_book="f8",
    change_of_mind="f4", another="f4", start_over="f4",
)  # fmt: skip

DOMAIN = record(
    first_slot="i4", end_slot="i4",
    key="i4",  # the slot that names a row, or NO_SLOT
    rows="i4", words="i4",  # a set of rows takes this many 64-bit words
    service="?",  # has no table: an order is made from the search slots
    venue="?",  # its row must be named
    bookable="?", first_choice_fails="?",
    trip="?",  # some of its columns say where or when a row takes place
    variants="?",  # rows of one name are turned down together
    chances=CHANCES,
    deepest_tag="i4",
    book="f8", refuse="f8",
    constraint_sets="i4",  # a distribution over lists of slots
    features="i4",  # a list of the slots that goals constrain, the likeliest first, but for the key
    # positions in the state
    booked_at="i4", count_at="i4", focus_at="i4", offer_at="i4", refused_at="i4", to_book_at="i4",
    asked_at="i4",
)  # fmt: skip

SLOT = record(
    domain="i4",
    search="i4",  # INFORM (equal), AT_LEAST, AT_MOST or NOT_SEARCHED
    detail="?",  # part of a booking
    column="?",
    ordered="?",  # of numbers, times or dates
    members="i4",  # the slot itself or, if its cells are lists, a record that indexes their items
    empty_matches="?", overnight="?",
    together="?",  # drawn from the same row as the domain's other such slots
    same="i1",
    wordy="?",  # its cells are too long to tell unasked
    itinerary="i1",
    better="i1",  # LOWEST or HIGHEST, if users compare rows by it
    sought="f4",  # the share of the domain's goals that constrain it
    need="i4",  # slots that share a number above 0: an agent needs one of them
    venue_back="i4",  # 1: filled by the goal's last earlier venue; 2: by the one before
    kin="i4",  # the next slot of the same name, in a ring
    digits="i4",
    request="f8",
    values="i4",  # a distribution, or NOWHERE to draw from the table
    first_cell="i8",  # into `cells` and `order`
    first_level="i8", end_level="i8",
    filled_at="i4", open_at="i4", told_at="i4", repeated_at="i4",  # positions in the state
)  # fmt: skip

# One distinct value of a column. `order[start:]` holds the rows with this value or a greater one;
# `bits[cut:]` is the set of the rows in `order[:cut_start]`, the nearest such set that was stored.
LEVEL = record(value="i8", start="i4", cut_start="i4", cut="i8")

# A distribution starts at its first outcome, which knows how many there are.
OUTCOME = record(value="i8", cumulative="f4", count="i4")

LINK = record(
    target="i4", source="i4", plus="i4", replaces="i4", when_slot="i4", order="i4",
    when_value="i8", chance="f8",
)  # fmt: skip

ATOM = record(intent="i4", domain="i4", tag="i4", position="i4", containing="i4")

SUMMARY = record(
    orders="i4", terminated_at="i4", room="i4", row_references="?",
    plays_moves="?",  # its actions are moves, and its state is theirs
)  # fmt: skip


class CompiledWorld(NamedTuple):
    summary: Array  # one SUMMARY
    domains: Array
    slots: Array  # and after them the records of lists' items
    # the database
    cells: Array  # every column's values, in file order
    order: Array  # every column's rows, sorted by value
    levels: Array
    bits: Array
    available: Array  # [domain, word]: the set of rows that a search starts from
    # goals
    outcomes: Array
    links: Array
    lists: Array  # runs of integers, each after its length
    behaviour: Array  # one record, with the fields of `sim.behaviour.Behaviour`
    # vocabularies
    atoms: Array
    atom_slot: Array  # [atom, domain] -> slot
    atom_of: Array  # [intent, domain, slot] -> atom with tag 1
    heard_at: Array  # [intent, domain, slot] -> position in the state
    actions: Array  # [action] -> its atoms, in `lists`; or a Move
    possible: Array  # [domain, matches, is the focus, action]
    playable: Array  # [situation, move]


@view
def listed(world: CompiledWorld, start: int) -> Array:
    return world.lists[start + 1 : start + 1 + world.lists[start]]


@rule
def slots_of(world: CompiledWorld, domain: int) -> range:
    """The `max` tells the compiler that no index in the range counts from the end."""
    return range(max(0, world.domains[domain].first_slot), world.domains[domain].end_slot)
