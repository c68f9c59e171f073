"""Clock times in speech.

With no am or pm, an hour from 1 to 12 has two readings. From 1:00 to 7:59 the afternoon is the
likelier; from 8:00 to 11:59, the morning; 12 is noon. A leading zero means the 24-hour clock.
"""

import re
from functools import lru_cache

from ..canonical import format_time
from ..mention import Value
from .quantities import unit_at
from .rules import Found, Phrase, Rules, Utterance

RULES = Rules()

NOON = 12 * 60
_MORNING_FROM = 8 * 60
_SMALL_HOURS = 5 * 60  # "two at night" is before dawn

_HOUR = r"(?P<hour>\d\d?|noon|midday|midnight)"
_MINUTE = r"(?:[:.]| h | | oh | 0 )(?P<minute>[0-5]\d|(?<=oh )\d|(?<= 0 )\d)(?::00)?"
_BEFORE = r"(?:(?P<before>morning|afternoon|evening) (?:at )?)?"
_AFTER = (
    r"(?P<oclock> oclock)?"
    r"(?P<after>(?: am| pm)?(?: in the (?:morning|afternoon|evening)| at night| noon| midnight)?)"
)
_DAY_PART = re.compile(
    r"(?<!good )\b(morning|breakfast|afternoon|evening|tonight|dinner|supper|(?<=day )night"
    r"|(?<=tomorrow )night)\b"
)
_NAMED = {"noon": NOON, "midday": NOON, "midnight": 2 * NOON}


@RULES.on(
    rf"{_BEFORE}{_HOUR}(?:{_MINUTE})?{_AFTER}",
    rf"(?P<hour>\d\d?)(?P<minute>[0-5]\d){_AFTER}",
)
def _clock(phrase: Phrase) -> Found | None:
    turn = phrase.turn
    is_marked = bool(phrase.part("after") or phrase.part("oclock"))
    numerals = [
        token for token in turn.tokens[phrase.first : phrase.end] if token.text[0].isdigit()
    ]
    if any(token.is_a_count for token in numerals):
        return None
    is_cued = turn[phrase.first - 1].text in ("at", "by", "before", "after", "until", "around")
    is_compact = bool(numerals) and numerals[0].text.isdigit() and len(numerals[0].text) > 2
    if is_compact and not (is_marked or is_cued or numerals[0].text.startswith("0")):
        return None
    if is_compact and numerals[0].is_spelt:
        return None
    is_spaced = len(numerals) > 1 and " h " not in phrase.part("whole")
    if is_spaced and not (is_marked or is_cued or numerals[0].is_spelt):
        return None
    if phrase.part("before") and (turn.says(phrase.first - 1, "good") or _has_unit(phrase)):
        return None
    return phrase.means(*_times(phrase, int(phrase.part("minute") or 0)))


@RULES.on(
    r"(?:a )?(?P<minute>quarter|half|\d\d?)(?P<minutes> minutes?| mins?)?(?: -)?"
    rf" (?P<side>past|after|to|before|till|til)(?: -)? {_HOUR}{_AFTER}",
    rf"(?P<minute>half) {_HOUR}{_AFTER}",
)
def _past_or_to(phrase: Phrase) -> Found | None:
    said = phrase.part("minute")
    side = phrase.part("side")
    minutes = {"quarter": 15, "half": 30}.get(said) or int(said)
    is_back = side in ("to", "before", "till", "til")
    if not 0 < minutes <= 30 or (is_back and said == "half") or _has_unit(phrase):
        return None
    readings = _times(phrase, -minutes if is_back else minutes)
    if said.isalpha() or phrase.part("minutes") or side == "past":
        return phrase.means(*readings)
    # "Five to seven" may be a range, and "ten after six" a party and its time.
    before = phrase.turn[phrase.first - 1].text
    hour = phrase.part("hour")
    is_hour = hour in _NAMED or int(hour) <= 12
    if minutes not in (5, 10, 20, 25) or before in ("from", "between") or not is_hour:
        return None
    is_sure = before == "at" or (side == "to" and minutes > 12)
    return phrase.means(*readings, is_sure=is_sure)


def _has_unit(phrase: Phrase) -> bool:
    return not phrase.part("after") and bool(unit_at(phrase.turn, phrase.end)[1])


def _times(phrase: Phrase, minutes: int) -> list[Value]:
    """The readings of so many minutes after the phrase's hour."""
    hour = phrase.part("hour")
    if hour == "midnight":
        starts = [0] if minutes > 0 else [2 * NOON, 0]
    elif hour in _NAMED:
        starts = [_NAMED[hour]]
    else:
        starts = _hours(hour, phrase.part("after") or phrase.part("before"), minutes, phrase.turn)
    times = (start + minutes for start in starts)
    days = (time % (2 * NOON) if time < 0 else time for time in times if time <= 2 * NOON)
    return [Value("time", format_time(time)) for time in dict.fromkeys(days)]


def _hours(hour: str, half: str, minutes: int, turn: Utterance) -> list[int]:
    start = 60 * int(hour)
    if start > NOON or start == 0 or (hour.startswith("0") and not half):
        return [start]
    early = start % NOON
    late = early + NOON
    if half:
        return [_in_half(early, half)]
    parts = {_in_half(early, part) for part in _day_parts(turn.line)}
    is_late = late in parts if len(parts) == 1 else early + minutes < _MORNING_FROM
    return [late, early] if is_late else [early, late]


@lru_cache(1)
def _day_parts(line: str) -> set[str]:
    return set(_DAY_PART.findall(line))


def _in_half(early: int, half: str) -> int:
    """Place an hour of the 12-hour clock by the words beside it."""
    if half.startswith(("am", "in the morning", "morning", "breakfast")):
        return early
    if half.endswith("night") and not half.startswith("pm") and early < _SMALL_HOURS:
        return early or 2 * NOON
    return early + NOON
