"""Dates and weekdays in speech, read against the dialogue's clock. A week starts on Monday."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from ..almanac import MONTHS, WEEKDAY_NAMES, WEEKDAYS, date_of
from ..canonical import format_time
from ..mention import Value
from .quantities import quantity, unit_at
from .rules import Found, Phrase, Rules

RULES = Rules()

STEPS = {"this": 0, "next": 1, "last": -1, "the following": 1, "the previous": -1}

MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
STEP = rf"(?P<step>{'|'.join(STEPS)})"
_NAME = rf"(?P<weekday>{'|'.join(WEEKDAYS)})(?:s|'s)?"
_ON = rf"(?:{_NAME}(?: [,.])? )?"
_DAY = r"(?P<day>\d\d?)(?P<th>st|nd|rd|th)?"
_YEAR = r"(?:(?: ,| of| -)? (?:(?P<year>[12]\d{3})|(?P<step>this|next|last) year))?"
_NEAR = {"today": 0, "tonight": 0, "tomorrow": 1, "tmrw": 1, "tomorow": 1, "tommorow": 1}
_NEAR |= {"tommorrow": 1, "yesterday": -1, "last night": -1}
_BASE = rf"(?:(?P<near>{'|'.join(_NEAR)}|now)(?:'s)?|{_NAME})"
_SPAN = (
    r"(?P<count>a|\d{1,3}) (?:of )?(?P<unit>day|week|fortnight|month|year)s?(?:'s| ')?(?: time)?"
)
_WEEK = timedelta(7)


def as_dates(days: Iterable[date | None], any_year: bool = False) -> list[Value]:
    """Dates as readings."""
    return [Value("date", day.isoformat(), any_year=any_year) for day in days if day]


def _with_weekday(phrase: Phrase, days: list[date], any_year: bool = False) -> Found | None:
    """A weekday that the date does not fall on is left as a mention of its own."""
    if phrase.part("weekday"):
        days = [day for day in days if day.weekday() == WEEKDAYS[phrase.part("weekday")]]
    weekdays = [Value("weekday", WEEKDAY_NAMES[day.weekday()]) for day in days]
    return phrase.means(*as_dates(days, any_year), *weekdays)


def _coming(today: date, name: str) -> date:
    return today + timedelta((WEEKDAYS[name] - today.weekday()) % 7)


def _next_date(today: date, month: int, day: int) -> list[date]:
    days = (date_of(year, month, day) for year in range(today.year, today.year + 9))
    return [own for own in days if own and own >= today][:1]


@RULES.on(
    rf"{_ON}(?:the )?{_DAY}(?: of| -)? {MONTH}{_YEAR}",
    rf"{_ON}{MONTH}(?: \.| the| -)? {_DAY}{_YEAR}",
)
def _day_and_month(phrase: Phrase) -> Found | None:
    turn = phrase.turn
    month = MONTHS[phrase.part("month")]
    day = int(phrase.part("day"))
    after = turn[phrase.end].text
    if year := phrase.part("year") or phrase.part("step"):
        number = turn.today.year + STEPS[year] if year in STEPS else int(year)
        stated = date_of(number, month, day)
        return _with_weekday(phrase, [stated]) if stated else phrase.means_nothing()
    if not phrase.part("th"):
        # "For 2 jan 14" has a party before its date, and "may 4 people" has no date.
        if turn[phrase.end - 1].text in MONTHS:
            is_day = after.rstrip("stndrh").isdigit() and len(after) <= 4
            if is_day and not _counts_something(phrase, phrase.end + 1):
                return None
        elif _counts_something(phrase, phrase.end):
            return None
    if days := _next_date(turn.today, month, day):
        return _with_weekday(phrase, days, any_year=True)
    return phrase.means_nothing() if 0 < day <= 31 else None


def _counts_something(phrase: Phrase, place: int) -> bool:
    is_time = phrase.turn[place].text in ("am", "pm", "oclock")
    return is_time or bool(unit_at(phrase.turn, place)[1])


@RULES.on(
    rf"{_ON}(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)(?:(?: of)? (?:{STEP}|the) month)?",
    rf"{_NAME} the (?P<day>\d\d?)",
)
def _day_of_month(phrase: Phrase) -> Found | None:
    today = phrase.turn.today
    if (
        phrase.turn[phrase.first].is_spelt
        and int(phrase.part("day")) < 4
        and "month" not in phrase.part("whole")
    ):
        return None  # "first class"
    steps = [STEPS[phrase.part("step")]] if phrase.part("step") else range(3)
    months = (today + relativedelta(months=step) for step in steps)
    days = filter(None, (date_of(own.year, own.month, int(phrase.part("day"))) for own in months))
    return _with_weekday(phrase, [day for day in days if day >= today or phrase.part("step")][:1])


@RULES.on(rf"{_ON}(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)")
def _year_first(phrase: Phrase) -> Found | None:
    day = date_of(*(int(phrase.part(name)) for name in ("year", "month", "day")))
    return _with_weekday(phrase, [day] if day else [])


@RULES.on(
    rf"{_ON}(?P<one>\d\d?)(?:/|[-.](?=\d+[-.]))(?P<other>\d\d?)(?:[-/.](?P<year>\d{{4}}|\d\d))?"
)
def _either_way_round(phrase: Phrase) -> Found | None:
    today = phrase.turn.today
    one = int(phrase.part("one"))
    other = int(phrase.part("other"))
    orders = dict.fromkeys([(other, one), (one, other)])
    if not phrase.part("year"):
        days = sorted(day for order in orders for day in _next_date(today, *order))
        return _with_weekday(phrase, days, any_year=True)
    year = int(phrase.part("year"))
    if year < 100:
        year += 2000 if 2000 + year <= today.year + 10 else 1900
    return _with_weekday(phrase, list(filter(None, (date_of(year, *order) for order in orders))))


@RULES.on(
    rf"(?:(?:the )?day (?P<side>after|before) )?(?P<near>{'|'.join(_NEAR)})(?:'s)?",
    r"this(?= (?:morning|afternoon|evening) )(?: \w+)",
)
def _near_day(phrase: Phrase) -> Found | None:
    days = (
        _NEAR.get(phrase.part("near"), 0) + {"after": 1, "before": -1, "": 0}[phrase.part("side")]
    )
    return _with_weekday(phrase, [phrase.turn.today + timedelta(days)])


@RULES.on(rf"(?:(?P<step>this coming|this|coming|next|last) )?{_NAME}(?P<later> after next)?")
def _weekday(phrase: Phrase) -> Found | None:
    today = phrase.turn.today
    name = phrase.part("weekday")
    day = _coming(today, name)
    step = phrase.part("step")
    if name in ("sun", "sat", "wed") and phrase.turn[phrase.first - 1].text in ("the", "a", "i"):
        return None
    if step == "last":
        days = [day - _WEEK]
    elif phrase.part("later"):
        days = [day + (2 * _WEEK if day == today else _WEEK)]
    elif day == today:
        days = {"": [day, day + _WEEK], "this": [day]}.get(step, [day + _WEEK])
    elif step == "next" and day.weekday() > today.weekday():
        days = [day, day + _WEEK]  # people differ on a "next Friday" that is said on a Monday
    else:
        days = [day]
    return phrase.means(Value("weekday", WEEKDAY_NAMES[day.weekday()]), *as_dates(days))


@RULES.on(rf"{_NAME}(?: ,| of)? {STEP} week", rf"{STEP} week(?:'s)?(?: ,| on)? {_NAME}")
def _weekday_of_week(phrase: Phrase) -> Found | None:
    today = phrase.turn.today
    days = WEEKDAYS[phrase.part("weekday")] - today.weekday() + 7 * STEPS[phrase.part("step")]
    return _with_weekday(phrase, [today + timedelta(days)])


@RULES.on(
    rf"(?:in )?{_SPAN} (?:from|after|on) (?:this |next )?{_BASE}",
    rf"(?P<count>a) (?P<unit>week|fortnight) {_BASE}",
    rf"(?P<within>in) {_SPAN}",
    rf"{_SPAN} (?P<ago>ago)",
)
def _counted_from(phrase: Phrase) -> Found | None:
    day = phrase.turn.today + timedelta(_NEAR.get(phrase.part("near"), 0))
    count = int(phrase.part("count").replace("a", "1"))
    unit = phrase.part("unit")
    if unit == "fortnight":
        unit = "week"
        count *= 2
    is_stay = unit == "day" or " from " in phrase.part("whole")
    if phrase.part("weekday"):
        day = _coming(day, phrase.part("weekday"))
    day += relativedelta(**{f"{unit}s": -count if phrase.part("ago") else count})
    readings = [*as_dates([day]), Value("weekday", WEEKDAY_NAMES[day.weekday()])]
    if phrase.part("within"):
        readings.append(quantity(count, unit))
    # "For a week from Friday" is a length of stay and its first day.
    if is_stay and phrase.turn.says(phrase.first - 1, "for") and phrase.part("near") != "now":
        return phrase.means(*readings, is_sure=False)
    return phrase.means(*readings)


@RULES.on(r"in (?P<count>half a|a|\d{1,3}(?:\.\d+)?) (?:of )?(?P<unit>hour|minute|min)s?")
def _soon(phrase: Phrase) -> Found | None:
    count = Decimal({"half a": "0.5", "a": "1"}.get(phrase.part("count"), phrase.part("count")))
    unit = "hour" if phrase.part("unit") == "hour" else "minute"
    then = phrase.turn.now + timedelta(**{f"{unit}s": float(count)})
    return phrase.means(Value("time", format_time(60 * then.hour + then.minute)), is_sure=False)
