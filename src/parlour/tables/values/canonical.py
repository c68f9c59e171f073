"""Numbers, times and dates as a world's own files spell them."""

import re
from datetime import date
from decimal import Decimal

MAX_NUMBER = 10**12
PLACES = 6  # a world compares numbers to this many decimal places
MAX_HOUR = 47  # a timetable's day runs on past midnight

_NUMBER = re.compile(r"[+-]?(\d{1,12}(\.\d*)?|\.\d+)(e[+-]?\d\d?)?", re.ASCII | re.IGNORECASE)
_TIME = re.compile(
    r"(?P<hour>\d\d?)(?::(?P<minute>[0-5]?\d)(?::00)?)? ?(?:(?P<half>[ap])\.?m\.?)?", re.ASCII
)


def parse_number(text: str) -> Decimal | None:
    """Read plain digits, with no unit and no grouping."""
    if not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text)
    return number if abs(number) < MAX_NUMBER else None


def parse_time(text: str) -> int | None:
    """Read "14:30" or "2:30 pm" as minutes since midnight. A bare hour is not a time."""
    match = _TIME.fullmatch(text.lower())
    if not match or not (match["minute"] or match["half"]):
        return None
    hour = int(match["hour"])
    if hour > (12 if match["half"] else MAX_HOUR):
        return None
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    return 60 * hour + int(match["minute"] or 0)


def parse_date(text: str) -> date | None:
    """Read an ISO date."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def format_number(number: Decimal | int, places: int = PLACES) -> str:
    """Write a number to so many places at most, with no exponent and no trailing zeros."""
    text = f"{Decimal(number):.{places}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def format_time(minutes: int) -> str:
    """Write minutes since midnight as HH:MM."""
    return f"{minutes // 60:02}:{minutes % 60:02}"
