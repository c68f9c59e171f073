"""Search, over sets of rows held as bits.

A constraint is a range of a column's sorted order, and a range is the difference of two prefixes.
Prefixes are stored as sets, so no search reads a cell and the cost is per 64 rows.
"""

import numpy as np
from numba import int64
from numba.extending import intrinsic

from parlour.arrays import Array, Record
from parlour.compiled import long_rule, rule

from .acts import AT_LEAST, AT_MOST, DAY, EXCLUDE, INFORM, LOWEST, NOWHERE, TIME, UNKNOWN
from .layout import Rules
from .state import Dialogue

_ONE = np.uint64(1)


@intrinsic
def _ones(typing: Record, word: Record) -> Record:
    return int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@rule
def cell(rules: Rules, slot: int, row: int) -> int:
    return rules.cells[rules.slots[slot].first_cell + row]


@rule
def relation_of(rules: Rules, slot: int) -> int:
    """What it means to simply inform this slot."""
    return max(rules.slots[slot].search, INFORM)


@rule
def item(rules: Rules, slot: int, row: int) -> int:
    """What a row could be searched by: its cell or, of a list, one item."""
    return cell(rules, rules.slots[slot].members, row)


@rule
def satisfies(rules: Rules, slot: int, value: int, relation: int, constraint: int) -> bool:
    if value == UNKNOWN:
        return rules.slots[slot].empty_matches
    if relation == AT_LEAST:
        return value >= constraint
    if relation == AT_MOST:
        return value <= constraint and (value >= TIME or constraint < TIME)
    is_it = value == constraint
    if not is_it and rules.slots[slot].members != slot:
        is_it = _has_item(rules, slot, value, constraint)
    return is_it != (relation == EXCLUDE)


@long_rule
def _has_item(rules: Rules, slot: int, whole: int, wanted: int) -> bool:
    members = rules.slots[slot].members
    of_list, of_item = _level_from(rules, slot, whole), _level_from(rules, members, wanted)
    if rules.levels[of_list].value != whole or rules.levels[of_item].value != wanted:
        return False
    row = rules.order[rules.slots[slot].first_cell + rules.levels[of_list].start]
    first = rules.slots[members].first_cell + rules.levels[of_item].start
    count = rules.levels[of_item + 1].start - rules.levels[of_item].start
    while count > 1:
        half = count // 2
        first += half * (rules.order[first + half - 1] < row)
        count -= half
    return rules.order[first] == row


@rule
def is_true_of(rules: Rules, slot: int, value: int, row: int) -> bool:
    actual = cell(rules, slot, row)
    return value == actual or (rules.slots[slot].overnight and value + DAY == actual)


@rule
def select_all(rules: Rules, d: Dialogue, domain: int) -> None:
    table = rules.domains[domain]
    for word in range(table.words):
        d.matches[word] = ~np.uint64(0)
    d.matches[table.words - 1] >>= np.uint64(64 * table.words - table.rows)


@rule
def _level_from(rules: Rules, slot: int, value: int) -> int:
    """The first of the column's levels that is not below the value."""
    first = rules.slots[slot].first_level
    count = rules.slots[slot].end_level - first + 1
    while count > 1:
        half = count // 2
        first += half * (rules.levels[first + half - 1].value < value)
        count -= half
    return first


@rule
def _flip_rows(rules: Rules, rows: Array, slot: int, start: int, end: int) -> None:
    first = rules.slots[slot].first_cell
    for row in rules.order[first + start : first + end]:
        rows[row >> 6] ^= _ONE << np.uint64(row & 63)


@rule
def _flip_levels(rules: Rules, rows: Array, slot: int, first: int, end: int) -> None:
    low, high = rules.levels[first], rules.levels[end]
    if low.cut == high.cut:
        _flip_rows(rules, rows, slot, low.start, high.start)
        return
    words = rules.domains[rules.slots[slot].domain].words
    below_low, below_high = rules.bits[low.cut :], rules.bits[high.cut :]
    for word in range(words):
        rows[word] ^= below_low[word] ^ below_high[word]
    for level in (low, high):
        _flip_rows(rules, rows, slot, level.cut_start, level.start)


@rule
def mark(rules: Rules, d: Dialogue, slot: int, relation: int, value: int) -> None:
    """Add the rows that stand in this relation to the value; calls must not overlap."""
    about = rules.slots[slot]
    if about.members != slot:
        _mark_items(rules, d, slot, relation, value)
        return
    first = about.first_level + (rules.levels[about.first_level].value == UNKNOWN)
    end = about.end_level
    at = max(first, _level_from(rules, slot, value))
    past = at + (at < end and rules.levels[at].value == value)
    if relation == EXCLUDE:
        _flip_levels(rules, d.marked, slot, first, end)
    if relation == AT_LEAST:
        past = end
    if relation == AT_MOST:
        at = _level_from(rules, slot, TIME)  # stray text among numbers meets no bound
    _flip_levels(rules, d.marked, slot, at, past)


@long_rule
def _mark_items(rules: Rules, d: Dialogue, slot: int, relation: int, value: int) -> None:
    """A row may have several of the items asked for, so its bit is set and not flipped."""
    about, members = rules.slots[slot], rules.slots[slot].members
    at = _level_from(rules, members, value)
    if rules.levels[at].value == value and value != UNKNOWN:
        first = rules.slots[members].first_cell
        for row in rules.order[first + rules.levels[at].start : first + rules.levels[at + 1].start]:
            d.marked[row >> 6] |= _ONE << np.uint64(row & 63)
    if relation == EXCLUDE:
        known = about.first_level + (rules.levels[about.first_level].value == UNKNOWN)
        _flip_levels(rules, d.marked, slot, known, about.end_level)


@rule
def keep_marked(rules: Rules, d: Dialogue, slot: int) -> None:
    about = rules.slots[slot]
    if about.empty_matches and rules.levels[about.first_level].value == UNKNOWN:
        _flip_levels(rules, d.marked, slot, about.first_level, about.first_level + 1)
    for word in range(rules.domains[about.domain].words):
        d.matches[word] &= d.marked[word]
        d.marked[word] = 0


@rule
def require(rules: Rules, d: Dialogue, slot: int, relation: int, value: int) -> None:
    unreadable_bound = (relation in (AT_LEAST, AT_MOST)) and value < TIME
    if not unreadable_bound:
        mark(rules, d, slot, relation, value)
        keep_marked(rules, d, slot)


@rule
def drop_row(d: Dialogue, row: int) -> None:
    d.matches[row >> 6] &= ~(_ONE << np.uint64(row & 63))


@rule
def is_match(d: Dialogue, row: int) -> bool:
    return (d.matches[row >> 6] >> np.uint64(row & 63)) & _ONE != 0


@rule
def count_matches(rules: Rules, d: Dialogue, domain: int) -> int:
    count = 0
    for word in range(rules.domains[domain].words):
        count += _ones(d.matches[word])
    return count


@rule
def match_after(rules: Rules, d: Dialogue, domain: int, row: int) -> int:
    """The next match in file order; pass NOWHERE for the first."""
    start = row + 1
    unseen = ~np.uint64(0) << np.uint64(start & 63)
    for word in range(start >> 6, rules.domains[domain].words):
        left = d.matches[word] & unseen
        if left:
            return 64 * word + _ones(~left & (left - _ONE))  # the zeros below the lowest one
        unseen = ~np.uint64(0)
    return NOWHERE


@long_rule
def extreme_match(rules: Rules, d: Dialogue, slot: int, order: int) -> int:
    """The first of the matches with the LOWEST or HIGHEST value. Those that have none come last."""
    domain = rules.slots[slot].domain
    best = row = match_after(rules, d, domain, NOWHERE)
    while row != NOWHERE:
        value, to_beat = cell(rules, slot, row), cell(rules, slot, best)
        is_better = value < to_beat if order == LOWEST else value > to_beat
        if value >= TIME and (is_better or to_beat < TIME):
            best = row
        row = match_after(rules, d, domain, row)
    return best
