"""Stretches of the calendar in speech, each a range: "next week", "March 2020", "the nineties"."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from ..almanac import MONTHS
from ..mention import Value
from .dates import MONTH, STEP, STEPS, as_dates
from .quantities import quantity
from .rules import Found, Phrase, Rules

RULES = Rules()

_CUES = ("in", "during", "since", "before", "after", "until", "from", "between", "and", "to")
_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties"]
_DECADES += ["nineties"]


def _period(phrase: Phrase, low: list[Value], high: list[Value]) -> Found:
    return Found(phrase.first, phrase.end, tuple(low), until=tuple(high))


def _days(phrase: Phrase, first: date, length: relativedelta, any_year: bool = False) -> Found:
    last = first + length - timedelta(1)
    return _period(phrase, as_dates([first], any_year), as_dates([last], any_year))


def _years(phrase: Phrase, first: int, last: int) -> Found:
    low = [quantity(first), *as_dates([date(first, 1, 1)])]
    high = [quantity(last), *as_dates([date(last, 12, 31)])]
    return _period(phrase, low, high)


@RULES.on(rf"{STEP} (?P<unit>weekend|week|month|year)|the (?P<bare>weekend)")
def _relative(phrase: Phrase) -> Found | None:
    today = phrase.turn.today
    step = STEPS.get(phrase.part("step"), 0)
    unit = phrase.part("unit") or phrase.part("bare")
    monday = today + timedelta(7 * step - today.weekday())
    if unit == "weekend":
        return _days(phrase, monday + timedelta(5), relativedelta(days=2))
    if unit == "week":
        return _days(phrase, monday, relativedelta(weeks=1))
    if unit == "month":
        return _days(phrase, today + relativedelta(months=step, day=1), relativedelta(months=1))
    return _years(phrase, today.year + step, today.year + step)


@RULES.on(rf"{MONTH}(?:(?: ,| of)? (?P<year>[12]\d{{3}}))?")
def _month(phrase: Phrase) -> Found | None:
    today = phrase.turn.today
    name = phrase.part("month")
    month = MONTHS[name]
    if phrase.part("year"):
        return _days(phrase, date(int(phrase.part("year")), month, 1), relativedelta(months=1))
    if (len(name) == 3 or name == "march") and phrase.turn[phrase.first - 1].text not in _CUES:
        return None
    year = today.year if month >= today.month else today.year + 1
    return _days(phrase, date(year, month, 1), relativedelta(months=1), any_year=True)


@RULES.on(r"(?:1[89]|20)\d\d")
def _year(phrase: Phrase) -> Found | None:
    if phrase.turn[phrase.first - 1].text not in (*_CUES, "by", "than", "-"):
        return None
    return _days(phrase, date(int(phrase.part("whole")), 1, 1), relativedelta(years=1))


@RULES.on(
    r"(?:the )?(?P<digits>(?:1\d|20)\d0)(?: ')? s",
    rf"the (?:' )?(?P<digits>\d0)(?: ')? s|(?:the )?(?P<name>{'|'.join(_DECADES)})",
)
def _decade(phrase: Phrase) -> Found | None:
    first = int(phrase.part("digits") or 20 + 10 * _DECADES.index(phrase.part("name")))
    if first < 100:
        first += 2000 if first < 20 else 1900
    return _years(phrase, first, first + (99 if first % 100 == 0 and first < 2000 else 9))
