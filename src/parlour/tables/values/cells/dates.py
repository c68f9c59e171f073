"""A column of dates or clock times as people write them, respelt as ISO dates and HH:MM."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from ..almanac import MONTHS, WEEKDAYS, date_of
from ..canonical import format_time, parse_time
from ..headers import header_words
from ..mention import Ambiguous
from .durations import may_be_durations

SAMPLE = 2_000
NEAR_YEARS = 5  # a two-digit year up to this far ahead is in this century
FAR_YEARS = 20  # one further ahead than this is in the last

_NUMERIC = re.compile(
    r"(?P<one>\d\d?)([/.-]| / |\. )(?P<other>\d\d?)\2(?P<year>\d{4}|\d\d)", re.ASCII
)
_WEEKDAY = rf"(?:(?:{'|'.join(WEEKDAYS)})\.?,? )?"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(form, re.ASCII | re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})([-/.]| [-/] )(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"{_WEEKDAY}{_DAY}(?: of|\.)?[ /-]?{_MONTH}(?: ?,)?[ /-]?(?P<year>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}{_MONTH}[ -]{_DAY}(?: ?, ?|[ -])(?P<year>\d{{4}})",
    )
]
_MOMENT = re.compile(
    r"(.{5,40}?\d)(?:T|,? | at )(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[APap][Mm])?)"
    r"(?:Z| UTC|\+00:00)?"
)
_PAST = re.compile(r"\b(birth\w*|born|dob|died|death|founded|built|opened|joined|hired|released)\b")
_FUTURE = re.compile(r"\b(expir\w*|due|until|matur\w*|deadline|renew\w*|best before|use by)\b")


def read_time(text: str) -> str | None:
    """A cell such as "2:30 pm", "7.30pm", "14h30" or "noon" as HH:MM."""
    text = text.lower().replace("\u202f", " ").replace("\u00a0", " ")
    text = {"noon": "12:00", "midday": "12:00"}.get(text, text)
    if "h" in text:
        text = re.sub(r"(?<=\d)h(\d\d|$)", lambda match: f":{match[1] or '00'}", text)
    if "." in text:
        text = re.sub(r"^(\d\d?)\.(?=\d\d ?[ap])", r"\1:", text)
    minutes = None if re.search(r":\d\b", text) else parse_time(text)  # 2:1 is a score
    return None if minutes is None else format_time(minutes)


class TimeCells:
    """Reads the cells of one column as clock times, unless they may be lengths of time."""

    def __init__(self, texts: Sequence[str], header: str = "") -> None:
        self._is_in_doubt = may_be_durations(list(texts[:: 1 + len(texts) // SAMPLE]), header)

    def read(self, text: str) -> str | None:
        """The cell as HH:MM, or None."""
        return None if self._is_in_doubt and not text[-1:].isalpha() else read_time(text)


def date_order(texts: Iterable[str]) -> str | None:
    """Either "day-first" or "month-first", if some cell shows which."""
    has_dots = False
    for match in filter(None, map(_NUMERIC.fullmatch, texts)):
        if int(match["one"]) > 12 >= int(match["other"]):
            return "day-first"
        if int(match["other"]) > 12 >= int(match["one"]):
            return "month-first"
        has_dots = has_dots or "." in match[2]
    return "day-first" if has_dots else None


def split_moment(text: str) -> tuple[str, str] | None:
    """The date and the time that share a cell, each as it was written."""
    match = _MOMENT.fullmatch(text)
    if match and any(form.fullmatch(match[1]) for form in (*_FORMS, _NUMERIC)):
        return match[1], re.sub(r"\.0+\b", "", match[2])
    return None


class DateCells:
    """Reads the cells of one column as dates.

    `order` is "day-first" or "month-first"; with none, the column's distinct `texts` may show it.
    The `header` and `today` decide the century of a two-digit year.
    """

    def __init__(
        self,
        texts: Sequence[str],
        header: str = "",
        *,
        order: str | None = None,
        today: date | None = None,
    ) -> None:
        self.order = order or date_order(texts)
        self._this_year = (today or date.today()).year
        self._is_past = _PAST.search(header_words(header)) is not None
        self._is_future = _FUTURE.search(header_words(header)) is not None

    def read(self, text: str) -> str | None:
        """The cell as an ISO date, or None if it is not a whole date."""
        if match := _NUMERIC.fullmatch(text):
            return self._numeric(match)
        for form in _FORMS:
            if match := form.fullmatch(text):
                month = MONTHS.get(match["month"].lower()) or int(match["month"])
                return self._iso(match, month, int(match["day"]))
        return None

    def _numeric(self, match: re.Match[str]) -> str | None:
        if match[2] == "." and len(match["other"]) + len(match["year"]) < 4:
            return None  # a version, such as 1.2.10
        one = int(match["one"])
        other = int(match["other"])
        if self.order is None and one != other and 0 < min(one, other) <= max(one, other) <= 12:
            cause = "may be either way round; say --dates day-first or month-first"
            raise Ambiguous(match[0], cause)
        if self.order == "month-first" or (self.order is None and other > 12):
            return self._iso(match, one, other)
        return self._iso(match, other, one)

    def _iso(self, match: re.Match[str], month: int, day: int) -> str | None:
        if not date_of(2000, month, day):
            return None
        year = int(match["year"])
        if len(match["year"]) == 2:
            year = self._in_full(year, match[0])
        found = date_of(year, month, day)
        return found.isoformat() if found else None

    def _in_full(self, year: int, text: str) -> int:
        late = 2000 + year
        early = 1900 + year
        ahead = late - self._this_year
        if ahead <= 0:
            return late
        if self._is_past or (ahead > FAR_YEARS and not self._is_future):
            return early
        if ahead <= (FAR_YEARS if self._is_future else NEAR_YEARS):
            return late
        raise Ambiguous(text, f"may be in {early} or {late}; write its year in full")
