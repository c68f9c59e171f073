"""Cells that hold a length of time in several parts: "1h 30m", "2:05:30", "1:43.453"."""

import re
from decimal import Decimal

from ..headers import DURATION, header_words

_AMOUNT = r"\d{1,6}(?:\.\d{1,6})?"
_PARTS = re.compile(
    rf"(?:(?P<day>{_AMOUNT}) ?(?:d|days?),? ?)?"
    rf"(?:(?P<hour>{_AMOUNT}) ?(?:h|hrs?|hours?)\.?,? ?(?:and )?)?"
    rf"(?:(?P<minute>{_AMOUNT}) ?(?:m|mins?|minutes?)\.?,? ?(?:and )?)?"
    rf"(?:(?P<second>{_AMOUNT}) ?(?:s|secs?|seconds?)\.?)?",
    re.ASCII | re.IGNORECASE,
)
_COLONS = re.compile(
    r"(?:(?P<hour>\d{1,4}):(?=[0-5]\d:))?(?P<first>\d{1,4}):(?P<last>[0-5]\d(?:\.\d{1,6})?)",
    re.ASCII,
)
_FRENCH = re.compile(r"(\d{1,4}) ?h ?([0-5]\d)", re.ASCII)  # 1h30 is a clock time too
_DAWN = 8  # a column of clock times seldom ends before this hour
_SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
_CLOCK = re.compile(
    r"\b(start|end|depart|arriv|open|clos|begin|leav|stamp|created|updated|kick|sunrise|sunset)"
)
_IN_SECONDS = re.compile(r"\b(m?m:ss|min|mins|minutes|laps?|pace|track|song)\b")
_IN_MINUTES = re.compile(r"\b(h?h:mm|h|hrs?|hours|flight|journey|travel)\b")


def has_clock_hours(texts: list[str], header: str) -> bool:
    """Whether a column's "9h" and "14h30" are times of day, as in French."""
    header = header_words(header)
    if DURATION.search(header):
        return False
    hours = [int(match[1]) for match in map(_FRENCH.fullmatch, texts) if match]
    return bool(_CLOCK.search(header)) or _DAWN <= max(hours, default=0) <= 24


def may_be_durations(texts: list[str], header: str) -> bool:
    """Whether cells such as "3:45" may be lengths of time, and so are not to be read as clocks."""
    if DURATION.search(header_words(header)):
        return True
    matches = [match for match in map(_COLONS.fullmatch, texts) if match and not match["hour"]]
    firsts = [match["first"] for match in matches]
    is_padded = any(first.startswith("0") and len(first) == 2 for first in firsts)
    fills_a_day = 12 < max(map(int, firsts), default=0) < 30
    is_uneven = any(Decimal(match["last"]) % 5 for match in matches)
    is_clock = is_padded or fills_a_day or _CLOCK.search(header_words(header))
    return is_uneven and not is_clock


def last_field(texts: list[str], header: str) -> str | None:
    """What the 45 in a column's "3:45" counts: "second" or "minute".

    None if the cells may be clock times, or if nothing tells hours from minutes.
    """
    header = header_words(header)
    matches = [match for match in map(_COLONS.fullmatch, texts) if match]
    is_named = DURATION.search(header) is not None
    if not matches:
        has_french = any(map(_FRENCH.fullmatch, texts))
        return "minute" if has_french and not has_clock_hours(texts, header) else None
    if _CLOCK.search(header) and not is_named:
        return None
    long = [match for match in matches if match["hour"]]
    if any("." in match["last"] for match in matches if not match["hour"]):
        return "second"
    if long:
        has_seconds = any(Decimal(match["last"]) for match in long)
        # Padded hours below 24, as in 09:15:42, are how a log writes the time of day.
        is_clock = all(len(match["hour"]) == 2 and int(match["hour"]) < 24 for match in long)
        is_clock = is_clock or max(int(match["hour"]) for match in long) in range(12, 24)
        return "second" if is_named or (has_seconds and not is_clock) else None
    if is_named and _IN_MINUTES.search(header):
        return "minute"
    if _IN_SECONDS.search(header) or (is_named and max(int(m["first"]) for m in matches) > 47):
        return "second"
    return None


def duration_unit(texts: list[str], header: str) -> str:
    """The smallest unit of a column that has durations in several parts, or nothing."""
    last = last_field(texts, header)
    parts = [own for own in map(named_parts, texts) if own]
    units = {unit for own in parts for unit in own} | {last}
    has_several = any(len(own) > 1 for own in parts) or {"hour", "minute"} <= units
    if not last and not has_several:
        return ""
    if "second" in units:
        return "{} s"
    return "{} min" if "minute" in units else "{} h"


def named_parts(text: str) -> dict[str, Decimal]:
    """The parts of "1h 30m" by unit, the largest first; nothing for any other text."""
    match = _PARTS.fullmatch(text)
    parts = match.groupdict().items() if match else ()
    return {unit: Decimal(amount) for unit, amount in parts if amount}


def seconds_in(text: str, last: str | None) -> Decimal | None:
    """The length of a cell in several parts. `last` is the column's `last_field`."""
    if last and (match := _COLONS.fullmatch(text)):
        rest = 60 * int(match["first"]) + Decimal(match["last"])
        return 3600 * int(match["hour"]) + rest if match["hour"] else rest * _SECONDS[last]
    if last and (match := _FRENCH.fullmatch(text)):
        return Decimal(3600 * int(match[1]) + 60 * int(match[2]))
    parts = named_parts(text)
    if not parts:
        return None
    return sum((amount * _SECONDS[unit] for unit, amount in parts.items()), Decimal(0))
