"""Search, over sets of rows held as bits.

A constraint is a range of a column's sorted order, and a range is the difference of two prefixes.
Prefixes are stored as sets, so no search reads a cell and the cost is per 64 rows.
"""

import numpy as np
from numba import int64
from numba.extending import intrinsic

from parlour.arrays import Array, Record
from parlour.compiled import rule

from .acts import AT_LEAST, AT_MOST, DAY, EXCLUDE, INFORM, LOWEST, NOWHERE, TIME, UNKNOWN
from .layout import CompiledWorld
from .state import DialogueArrays

_ONE = np.uint64(1)


@intrinsic
def _ones(typing: Record, word: Record) -> Record:
    return int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@rule
def cell(world: CompiledWorld, slot: int, row: int) -> int:
    return world.cells[world.slots[slot].first_cell + row]


@rule
def relation_of(world: CompiledWorld, slot: int) -> int:
    """What it means to simply inform this slot."""
    return max(world.slots[slot].search, INFORM)


@rule
def item(world: CompiledWorld, slot: int, row: int) -> int:
    """What a row could be searched by: its cell or, of a list, one item."""
    return cell(world, world.slots[slot].members, row)


@rule
def satisfies(world: CompiledWorld, slot: int, value: int, relation: int, constraint: int) -> bool:
    if value == UNKNOWN:
        return world.slots[slot].empty_matches
    if relation == AT_LEAST:
        return value >= constraint
    if relation == AT_MOST:
        return value <= constraint and (value >= TIME or constraint < TIME)
    is_it = value == constraint
    if not is_it and world.slots[slot].members != slot:
        is_it = _has_item(world, slot, value, constraint)
    return is_it != (relation == EXCLUDE)


@rule
def _has_item(world: CompiledWorld, slot: int, whole: int, wanted: int) -> bool:
    members = world.slots[slot].members
    of_list, of_item = _level_from(world, slot, whole), _level_from(world, members, wanted)
    if world.levels[of_list].value != whole or world.levels[of_item].value != wanted:
        return False
    row = world.order[world.slots[slot].first_cell + world.levels[of_list].start]
    first = world.slots[members].first_cell + world.levels[of_item].start
    count = world.levels[of_item + 1].start - world.levels[of_item].start
    while count > 1:
        half = count // 2
        first += half * (world.order[first + half - 1] < row)
        count -= half
    return world.order[first] == row


@rule
def is_true_of(world: CompiledWorld, slot: int, value: int, row: int) -> bool:
    actual = cell(world, slot, row)
    return value == actual or (world.slots[slot].overnight and value + DAY == actual)


@rule
def select_all(world: CompiledWorld, d: DialogueArrays, domain: int) -> None:
    for word in range(world.domains[domain].words):
        d.matches[word] = world.available[domain, word]


@rule
def _level_from(world: CompiledWorld, slot: int, value: int) -> int:
    """The first of the column's levels that is not below the value."""
    first = world.slots[slot].first_level
    count = world.slots[slot].end_level - first + 1
    while count > 1:
        half = count // 2
        first += half * (world.levels[first + half - 1].value < value)
        count -= half
    return first


@rule
def _flip_rows(world: CompiledWorld, rows: Array, slot: int, start: int, end: int) -> None:
    first = world.slots[slot].first_cell
    for row in world.order[first + start : first + end]:
        rows[row >> 6] ^= _ONE << np.uint64(row & 63)


@rule
def _flip_levels(world: CompiledWorld, rows: Array, slot: int, first: int, end: int) -> None:
    low, high = world.levels[first], world.levels[end]
    if low.cut == high.cut:
        _flip_rows(world, rows, slot, low.start, high.start)
        return
    words = world.domains[world.slots[slot].domain].words
    below_low, below_high = world.bits[low.cut :], world.bits[high.cut :]
    for word in range(words):
        rows[word] ^= below_low[word] ^ below_high[word]
    for level in (low, high):
        _flip_rows(world, rows, slot, level.cut_start, level.start)


@rule
def mark(world: CompiledWorld, d: DialogueArrays, slot: int, relation: int, value: int) -> None:
    """Add the rows that stand in this relation to the value; calls must not overlap."""
    about = world.slots[slot]
    if about.members != slot:
        _mark_items(world, d, slot, relation, value)
        return
    first = about.first_level + (world.levels[about.first_level].value == UNKNOWN)
    end = about.end_level
    at = max(first, _level_from(world, slot, value))
    past = at + (at < end and world.levels[at].value == value)
    if relation == EXCLUDE:
        _flip_levels(world, d.marked, slot, first, end)
    if relation == AT_LEAST:
        past = end
    if relation == AT_MOST:
        at = _level_from(world, slot, TIME)  # stray text among numbers meets no bound
    _flip_levels(world, d.marked, slot, at, past)


@rule
def _mark_items(
    world: CompiledWorld, d: DialogueArrays, slot: int, relation: int, value: int
) -> None:
    """A row may have several of the items asked for, so its bit is set and not flipped."""
    about, members = world.slots[slot], world.slots[slot].members
    at = _level_from(world, members, value)
    if world.levels[at].value == value and value != UNKNOWN:
        first = world.slots[members].first_cell
        for row in world.order[first + world.levels[at].start : first + world.levels[at + 1].start]:
            d.marked[row >> 6] |= _ONE << np.uint64(row & 63)
    if relation == EXCLUDE:
        known = about.first_level + (world.levels[about.first_level].value == UNKNOWN)
        _flip_levels(world, d.marked, slot, known, about.end_level)


@rule
def keep_marked(world: CompiledWorld, d: DialogueArrays, slot: int) -> None:
    about = world.slots[slot]
    if about.empty_matches and world.levels[about.first_level].value == UNKNOWN:
        _flip_levels(world, d.marked, slot, about.first_level, about.first_level + 1)
    for word in range(world.domains[about.domain].words):
        d.matches[word] &= d.marked[word]
        d.marked[word] = 0


@rule
def require(world: CompiledWorld, d: DialogueArrays, slot: int, relation: int, value: int) -> None:
    unreadable_bound = (relation in (AT_LEAST, AT_MOST)) and value < TIME
    if not unreadable_bound:
        mark(world, d, slot, relation, value)
        keep_marked(world, d, slot)


@rule
def drop_row(d: DialogueArrays, row: int) -> None:
    d.matches[row >> 6] &= ~(_ONE << np.uint64(row & 63))


@rule
def is_match(d: DialogueArrays, row: int) -> bool:
    return (d.matches[row >> 6] >> np.uint64(row & 63)) & _ONE != 0


@rule
def count_matches(world: CompiledWorld, d: DialogueArrays, domain: int) -> int:
    count = 0
    for word in range(world.domains[domain].words):
        count += _ones(d.matches[word])
    return count


@rule
def match_after(world: CompiledWorld, d: DialogueArrays, domain: int, row: int) -> int:
    """The next match in file order; pass NOWHERE for the first."""
    start = row + 1
    unseen = ~np.uint64(0) << np.uint64(start & 63)
    for word in range(start >> 6, world.domains[domain].words):
        left = d.matches[word] & unseen
        if left:
            return 64 * word + _ones(~left & (left - _ONE))  # the zeros below the lowest one
        unseen = ~np.uint64(0)
    return NOWHERE


@rule
def beats(world: CompiledWorld, slot: int, order: int, row: int, rival: int) -> bool:
    """Is the row's value lower, for LOWEST, or else higher? Rows that have none come last."""
    value, to_beat = cell(world, slot, row), cell(world, slot, rival)
    is_better = value < to_beat if order == LOWEST else value > to_beat
    return value >= TIME and (is_better or to_beat < TIME)


@rule
def extreme_match(world: CompiledWorld, d: DialogueArrays, slot: int, order: int) -> int:
    """The first of the matches with the LOWEST or HIGHEST value."""
    domain = world.slots[slot].domain
    best = row = match_after(world, d, domain, NOWHERE)
    while row != NOWHERE:
        if beats(world, slot, order, row, best):
            best = row
        row = match_after(world, d, domain, row)
    return best
