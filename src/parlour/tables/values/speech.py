"""Find the values in a turn: run every rule, keep the longest readings, and pair up ranges."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from . import counts, dates, periods, times
from .mention import Mention
from .quantities import find_quantities
from .ranges import as_range
from .rules import Found, Utterance


def find_values(text: str, now: datetime) -> list[Mention]:
    """Every span of the text that may be a value, in order, with all its readings.

    Spans overlap only where the words can be grouped in two ways, as "five to seven" can.
    """
    turn = Utterance(text, now)
    found = list(find_quantities(turn))
    for rules in (counts.RULES, times.RULES, dates.RULES, periods.RULES):
        found += rules.find(turn)
    longest = list(_longest(found))
    inner = {place for own in longest for place in range(own.first + 1, own.end)}
    others = [own for own in found if not own.is_sure and own.first not in inner]
    mentions = [*_paired(turn, longest), *(_mention(turn, own) for own in others)]
    return sorted(mentions, key=lambda mention: mention.start)


def _longest(found: list[Found]) -> Iterator[Found]:
    """From the left, the longest span at each place, with the readings of every rule for it."""
    starting = defaultdict(list)
    for own in found:
        if own.is_sure:
            starting[own.first].append(own)
    end = 0
    for first in sorted(starting):
        if first >= end:
            end = max(own.end for own in starting[first])
            best = [own for own in starting[first] if own.end == end]
            readings = dict.fromkeys(value for own in best for value in own.readings)
            yield best[-1]._replace(readings=tuple(readings))


def _paired(turn: Utterance, found: list[Found]) -> Iterator[Mention]:
    place = 0
    while place < len(found):
        own = found[place]
        ends = as_range(turn, own, found[place + 1]) if place + 1 < len(found) else None
        place += 2 if ends else 1
        if not ends and own.until:
            ends = (own, own._replace(readings=own.until))
        if ends:
            low, high = (_mention(turn, end) for end in ends)
            yield Mention(low.start, low.end, low.readings, "low")
            yield Mention(high.start, high.end, high.readings, "high")
        else:
            yield _mention(turn, own)


def _mention(turn: Utterance, found: Found) -> Mention:
    return Mention(turn[found.first].start, turn[found.end - 1].end, found.readings)
