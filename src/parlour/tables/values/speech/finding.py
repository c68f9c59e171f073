"""Find the values in a turn: run every rule, keep the longest readings, and pair up ranges."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from ..mention import Mention
from . import counts, dates, periods, times
from .quantities import find_quantities
from .ranges import as_pair
from .rules import Found, Utterance

_PICK_THE_START = ("before", "since", "earlier", "older")
_PICK_THE_END = ("after", "until", "till", "by", "later", "newer")
_ONWARDS = ("onward", "onwards")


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
    mentions = list(_paired(turn, [own for own in longest if own.readings]))
    mentions += [mention for own in others for mention in _alone(turn, own)]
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
            if best[-1].until and end > first + 1:
                best = best[-1:]  # the 1990s are no seconds
            readings = dict.fromkeys(value for own in best for value in own.readings)
            yield best[-1]._replace(readings=tuple(readings))


def _paired(turn: Utterance, found: list[Found]) -> Iterator[Mention]:
    place = 0
    while place < len(found):
        own = found[place]
        pair = as_pair(turn, own, found[place + 1]) if place + 1 < len(found) else None
        if pair:
            is_range = not turn.says(own.end, "or")
            yield _mention(turn, pair[0], "low" if is_range else None)
            yield _mention(turn, pair[1], "high" if is_range else None)
        else:
            yield from _alone(turn, own)
        place += 2 if pair else 1


def _alone(turn: Utterance, found: Found) -> Iterator[Mention]:
    """A period is a range, unless a word picks one end: "before March", "after the 90s"."""
    before = turn[found.first - 1].text
    if before == "than":
        before = turn[found.first - 2].text
        if turn[found.first - 3].text in ("no", "not"):
            before = "until" if before in _PICK_THE_END else "since"
    if not found.until or before in _PICK_THE_START or turn[found.end].text in _ONWARDS:
        yield _mention(turn, found)
    elif before in _PICK_THE_END:
        yield _mention(turn, found.at_its_end)
    else:
        if found.timeless:
            yield _mention(turn, found._replace(readings=found.timeless))
        start = tuple(value for value in found.readings if value not in found.timeless)
        yield _mention(turn, found._replace(readings=start), "low")
        yield _mention(turn, found._replace(readings=found.until), "high")


def _mention(turn: Utterance, found: Found, bound: Literal["low", "high"] | None = None) -> Mention:
    return Mention(turn[found.first].start, turn[found.end - 1].end, found.readings, bound)
