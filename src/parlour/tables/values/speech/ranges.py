"""Two values that are the ends of a range, and what each end takes from the other."""

from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from ..almanac import MONTHS, date_of
from ..canonical import parse_time
from ..mention import Value
from ..units import DIMENSIONS, MONEY_SCALES
from .dates import as_dates
from .quantities import quantity
from .rules import Found, Utterance

Ends = tuple[list[Value], list[Value]]
_LINKS = ("-", "to", "until", "till", "til", "through", "thru", "~", "up to", "or")
_DAY = 24 * 60


def as_pair(turn: Utterance, low: Found, high: Found) -> tuple[Found, Found] | None:
    """The two with what they share, if they are a range's ends or a choice: "7 or 8pm"."""
    link = " ".join(token.text for token in turn.tokens[low.end : high.first])
    before = [turn[low.first - step].text for step in (1, 2, 3)]
    is_between = link in ("and", "&") and "between" in before[:2]
    is_change = link == "to" and not {"change", "move", "switch", "moved"}.isdisjoint(before)
    if is_change or not (is_between or link in _LINKS):
        return None
    if link == "or" and (low.until or high.until):
        return None
    high = high.at_its_end
    amounts = _amounts(turn, low, high)
    if _falls(*amounts) and is_between and not _of_kind(low, "time"):
        low, high = high, low
        amounts = (amounts[1], amounts[0])
    parts = [_times(low, high, is_range=link != "or"), _dates(turn, low, high)]
    if (
        link == "or"
        and _of_kind(low, "date")
        and not (_bare_day(turn, low) or _bare_day(turn, high))
    ):
        return None
    if link == "or" or not _falls(*amounts):
        parts.insert(0, amounts)
    parts += [(_of_kind(low, kind), _of_kind(high, kind)) for kind in ("weekday", "ordinal")]
    lows = [value for own, other in parts if other for value in own]
    highs = [value for other, own in parts if other for value in own]
    if not lows:
        return None
    return low._replace(readings=tuple(lows)), high._replace(readings=tuple(highs))


def _of_kind(found: Found, *kinds: str) -> list[Value]:
    return [value for value in found.readings if value.kind in kinds]


def _falls(lows: list[Value], highs: list[Value]) -> bool:
    if not lows or not highs or lows[0].unit != highs[0].unit:
        return False
    return Decimal(lows[0].text) > Decimal(highs[0].text)


def _amounts(turn: Utterance, low: Found, high: Found) -> Ends:
    """Share a scale and a unit: "1-2k", "$10-20", "600-1100 dollars"."""
    lows = _of_kind(low, "number", "duration")
    highs = _of_kind(high, "number", "duration")
    if not lows or not highs:
        return [], []
    unit = lows[0].unit
    if DIMENSIONS.get(unit) == "money" and not highs[-1].unit:
        highs = highs[-1:]  # the m of "$1-2m"
    scaled = Decimal(lows[0].text) * _scale(turn, high, highs[0])
    is_smaller = abs(scaled) <= abs(Decimal(highs[0].text))
    if len(lows) == 1 and _scale(turn, low, lows[0]) == 1 and is_smaller:
        lows = [quantity(scaled, unit)]
    if not unit:
        shared = [quantity(Decimal(lows[0].text), own.unit) for own in highs if own.unit]
        return shared or lows, highs
    if not highs[0].unit:
        return lows, [quantity(Decimal(highs[0].text), own.unit) for own in lows]
    dimensions = {DIMENSIONS.get(own.unit) for own in lows}
    if dimensions.isdisjoint(DIMENSIONS.get(own.unit) for own in highs):
        return [], []
    return lows, highs


def _scale(turn: Utterance, found: Found, value: Value) -> int:
    """What multiplies the number in these words: 1,000 for "2k", and a million for "$2m"."""
    for place in range(found.first, found.end):
        if amount := turn[place].amount:
            letter = MONEY_SCALES.get(turn[place + 1].text)
            if letter and amount * letter == Decimal(value.text):
                return letter
            return turn[place].scale
    return 1


def _times(low: Found, high: Found, is_range: bool) -> Ends:
    """Pair the readings that make the shortest range: "11 to 1pm" starts in the morning."""
    lows = _of_kind(low, "time")
    highs = _of_kind(high, "time")
    if not lows or not highs:
        return [], []

    def length(start: Value, end: Value) -> int:
        forward = ((parse_time(end.text) or 0) - (parse_time(start.text) or 0)) % _DAY
        return (forward or _DAY) if is_range else min(forward, _DAY - forward)

    if len(highs) < len(lows):
        return [min(lows, key=lambda start: length(start, highs[0]))], highs
    pairs = [(start, min(highs, key=lambda end: length(start, end))) for start in lows]
    pairs.sort(key=lambda pair: is_range and pair[0].text > pair[1].text)  # not over midnight
    return [start for start, _ in pairs], list(dict.fromkeys(end for _, end in pairs))


def _dates(turn: Utterance, low: Found, high: Found) -> Ends:
    """Share a month and a year ("3-5 March"), and keep the end after the start."""
    lows = _of_kind(low, "date")
    highs = _of_kind(high, "date")
    low_day = _bare_day(turn, low)
    high_day = _bare_day(turn, high)
    if low_day and highs and _names_month(turn, high):
        end = date.fromisoformat(highs[0].text)
        month = end - relativedelta(months=1 if low_day > end.day else 0)
        return as_dates([date_of(month.year, month.month, low_day)], highs[0].any_year), highs
    if high_day and lows and (highs or _names_month(turn, low)):
        start = date.fromisoformat(lows[0].text)
        month = start + relativedelta(months=1 if high_day < start.day else 0)
        return lows, as_dates([date_of(month.year, month.month, high_day)], lows[0].any_year)
    if not lows or not highs:
        return [], []
    start = date.fromisoformat(lows[0].text)
    end = date.fromisoformat(highs[0].text)
    if lows[0].any_year and (start > end or not highs[0].any_year):
        start += relativedelta(year=end.year)
        start -= relativedelta(years=1 if start > end else 0)
        return as_dates([start], highs[0].any_year), highs
    if highs[0].any_year and not lows[0].any_year:
        end += relativedelta(year=start.year)
        return lows, as_dates([end + relativedelta(years=1 if end < start else 0)])
    if high.readings[0].kind == "weekday" and end <= start:
        return lows, as_dates([start + timedelta((end - start).days % 7 or 7)])
    return lows, highs


def _bare_day(turn: Utterance, found: Found) -> int | None:
    """The day in "3" or "the 3rd"."""
    first = found.readings[0]
    is_bare = found.end - found.first == (2 if turn.says(found.first, "the") else 1)
    if is_bare and first.kind in ("number", "ordinal") and first.text.isdecimal():
        return int(first.text) if int(first.text) <= 31 else None
    return None


def _names_month(turn: Utterance, found: Found) -> bool:
    return any(token.text in MONTHS for token in turn.tokens[found.first : found.end])
