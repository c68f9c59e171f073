"""The names of months and weekdays, and which dates exist."""

from datetime import date

from dateutil.parser import parserinfo

MONTHS = {name.lower(): n for n, names in enumerate(parserinfo.MONTHS, 1) for name in names}
WEEKDAY_NAMES = [names[-1].lower() for names in parserinfo.WEEKDAYS]
WEEKDAYS = {name.lower(): n for n, names in enumerate(parserinfo.WEEKDAYS) for name in names}
WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}


def date_of(year: int, month: int, day: int) -> date | None:
    """That date, if the calendar has it."""
    try:
        return date(year, month, day)
    except ValueError:
        return None
