"""Cells that hold a length of time in several parts: "1h 30m", "2:05:30", "1:43.453"."""

import re
from decimal import Decimal

from .headers import DURATION, header_words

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
_SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
_CLOCK = re.compile(
    r"\b(start|end|depart|arriv|open|clos|begin|leav|stamp|created|updated|kick|sunrise|sunset)"
)
_IN_SECONDS = re.compile(r"\b(m?m:ss|min|mins|minutes|laps?|pace|track|song)\b")
_IN_MINUTES = re.compile(r"\b(h?h:mm|h|hrs?|hours|flight|journey|travel)\b")


def is_duration_header(header: str) -> bool:
    """Whether a header says that its column holds lengths of time."""
    return DURATION.search(header_words(header)) is not None


def last_field(texts: list[str], header: str) -> str | None:
    """What the 45 in a column's "3:45" counts: "second" or "minute".

    None if the cells may be clock times, or if nothing tells hours from minutes.
    """
    header = header_words(header)
    matches = [match for match in map(_COLONS.fullmatch, texts) if match]
    is_named = DURATION.search(header) is not None
    if not matches:
        return "minute" if is_named and any(map(_FRENCH.fullmatch, texts)) else None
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
