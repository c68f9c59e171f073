"""Numbers, times and dates as people write them in cells, respelt as a world has them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from dateutil import parser

from parlour.world.lexicon import minutes_of

Respelling = Callable[[str], str | None]  # None for a cell that is not of the kind

_CURRENCY = r"(?:[A-Z]{1,2})?[$€£¥₹₩₽]|USD|EUR|GBP|CHF"
_GLUED = r"%|°[CF]?|[kmc]?[gml]|[kMGT]B|k?W|L|h|min|ft|in|lbs?|oz|mi|m2|m²"
_NUMBER = re.compile(
    rf"(?P<minus>[-\u2212(]?)\+?(?P<before>(?:{_CURRENCY})\s?)?(?P<later>-?)"
    r"(?P<digits>\d(?:[\d.,]|['\u2019 \u00a0\u202f](?=\d{3}\b))*|[.,]\d+)(?P<power>[eE][+-]?\d\d?)?"
    rf"(?P<after>\s?(?:{_CURRENCY}|{_GLUED})|\s[^\W\d]{{2,12}})?\)?",
    re.ASCII,
)
_GROUPED = {".": re.compile(r"\d{1,3}(,\d\d)*(,\d{3})+(\.\d*)?|\d*\.?\d*")}
_GROUPED[","] = re.compile(r"\d{1,3}(\.\d{3})+(,\d*)?|\d*,?\d*")
_NARROWED = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width digits and marks
_UNSURE = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
PLAIN_DATE = re.compile(
    rf"\d{{4}}([-/.])\d\d?\1\d\d?|(?:[a-z]+day,? )?(?:{_DAY}(?: of)?[ -]{_MONTH},?[ -](?:\d\d)?\d\d"
    rf"|{_MONTH} {_DAY},? \d{{4}})",
    re.IGNORECASE,
)
_MOMENT = re.compile(
    r"(.{6,}?\d)(?:T|,? )(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[APap][Mm])?)(Z| UTC|)"
)


class Ambiguous(Exception):
    """With the cell, and the cause."""


def _digits(match: re.Match[str]) -> str:
    return re.sub(r"[^\d.,]", "", match["digits"])


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """Those that some cell leaves no doubt of."""
    marks = set()
    for match in filter(None, map(_NUMBER.fullmatch, texts)):
        fitting = [mark for mark, form in _GROUPED.items() if form.fullmatch(_digits(match))]
        marks |= {*fitting} if len(fitting) == 1 else set()
    return marks


def unit_of(texts: Iterable[str]) -> str:
    """The commonest, as in "${}" or "{} kg"."""
    units = Counter(_unit(match) for match in filter(None, map(_NUMBER.fullmatch, texts)))
    del units["{}"]
    return next(iter(dict(units.most_common(1))), "")


def _unit(match: re.Match[str]) -> str:
    return f"{match['before'] or ''}{{}}{match['after'] or ''}".replace("\u00a0", " ")


def numbers(mark: str | None, unit: str, is_english: bool) -> Respelling:
    """A cell in another unit is no number of this column. With no mark, 1.234 may be in doubt."""

    def respelt(text: str) -> str | None:
        if text.isascii() and text.isdecimal():
            return text if len(text) <= 12 else None
        text = re.sub(r"^(\d.*)-$", r"-\1", text.translate(_NARROWED))  # a minus may trail
        if not (match := _NUMBER.fullmatch(text)) or (match["minus"] == "(") != text.endswith(")"):
            return None
        digits, own = _digits(match), _unit(match).rstrip("s")
        if own not in ("{}", unit.rstrip("s")) or not _GROUPED[mark or "."].fullmatch(digits):
            return None
        if mark is None and not is_english and _UNSURE.fullmatch(digits):
            raise Ambiguous(text, "may have thousands or decimals; say --decimal point or comma")
        digits = (
            digits.replace(".", "").replace(",", ".") if mark == "," else digits.replace(",", "")
        )
        plain = "-" * bool(match["minus"] or match["later"]) + digits + (match["power"] or "")
        return plain if abs(float(plain)) < 10**12 else None

    return respelt


def time_of(text: str) -> str | None:
    minutes = minutes_of(re.sub(r"(?<=\d)h(\d\d|$)", lambda m: f":{m[1] or '00'}", text.lower()))
    return None if minutes is None else "{:02}:{:02}".format(*divmod(minutes, 60))


def date_order(texts: Iterable[str]) -> str | None:
    """Where some cell shows it."""
    for match in filter(None, map(_NUMERIC_DATE.fullmatch, texts)):
        if int(match[1]) > 12 or (match[2] == "." and int(match[3]) <= 12):
            return "day-first"
        if int(match[3]) > 12:
            return "month-first"
    return None


def dates(order: str | None) -> Respelling:
    def respelt(text: str) -> str | None:
        match = _NUMERIC_DATE.fullmatch(text)
        if match and match[2] == "." and len(match[4]) + len(match[3]) < 4:
            return None  # a version, such as 1.2.10
        if not match and not PLAIN_DATE.fullmatch(text):
            return None
        if match and order is None and int(match[1]) != int(match[3]):
            raise Ambiguous(text, "may be either way round; say --dates day-first or month-first")
        try:
            day = parser.parse(text, dayfirst=bool(match) and order == "day-first")
        except (ValueError, OverflowError):
            return None
        is_as_told = not match or day.day == int(match[1 if order == "day-first" else 3])
        return day.date().isoformat() if is_as_told else None

    return respelt


def moment_of(text: str) -> tuple[str, str] | None:
    """A date and a time that share a cell, apart."""
    match = _MOMENT.fullmatch(text)
    if match and (_NUMERIC_DATE.fullmatch(match[1]) or PLAIN_DATE.fullmatch(match[1])):
        return match[1], re.sub(r"\.0+\b", "", match[2])
    return None
