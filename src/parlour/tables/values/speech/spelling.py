"""Write what somebody said as a value of one column."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from ..canonical import MAX_NUMBER, format_number, parse_date
from ..headers import Measure, measure_of
from ..mention import Mention, Value
from ..units import convert


def spellings(
    mention: Mention,
    kind: str,
    unit: str = "",
    header: str = "",
    *,
    within: tuple[str, str] | None = None,
    years: Iterable[int] | None = None,
) -> list[str]:
    """Every value that the mention may be in a column, the likeliest first.

    `kind` is the column's: "number", "time", "date" or "text". It may also be "weekday" or
    "ordinal". `unit` is as in world.toml; with none, the `header` may name one. Values `within`
    the column's lowest and highest come first. A date with no year is the next such date, or,
    given the `years` that the column has, that day in each of them.
    """
    measure = measure_of(unit, header)
    years = None if years is None else list(years)
    spelt = (text for value in mention.readings for text in _spelt(value, kind, measure, years))
    texts = list(dict.fromkeys(spelt))
    if within and len(texts) > 1:
        texts.sort(key=lambda text: not _is_within(text, kind, *within))
    return texts


def spell(
    mention: Mention,
    kind: str,
    unit: str = "",
    header: str = "",
    *,
    within: tuple[str, str] | None = None,
) -> str | None:
    """The likeliest of `spellings`, or None for another kind, dimension or currency."""
    return next(iter(spellings(mention, kind, unit, header, within=within)), None)


def _is_within(text: str, kind: str, low: str, high: str) -> bool:
    if kind == "number":
        return float(low) <= float(text) <= float(high)
    return low <= text <= high


def _spelt(value: Value, kind: str, measure: Measure, years: list[int] | None) -> Iterator[str]:
    if kind == "number" and value.kind in ("number", "duration"):
        amounts = _amounts(value, measure)
        yield from (format_number(amount) for amount in amounts if abs(amount) < MAX_NUMBER)
    elif kind == "date" and value.any_year and years is not None:
        days = (f"{year:04}{value.text[4:]}" for year in years)
        yield from filter(parse_date, days)
    elif kind == value.kind or (kind == "text" and value.kind == "weekday"):
        yield value.text
    elif kind == "text" and value.kind in ("number", "duration"):
        yield from map(format_number, _amounts(value, measure))


def _amounts(value: Value, measure: Measure) -> list[Decimal]:
    """A column that names no unit takes the number as it was said, and weeks as days."""
    amount: Decimal | None = Decimal(value.text)
    target = measure.unit or {"week": "day", "cent": "money", "penny": "money"}.get(value.unit)
    if value.unit and target:
        amount = convert(Decimal(value.text), value.unit, target)
    if amount is None:
        return []
    if measure.scale == 1:
        return [amount]
    # In a column of millions, "over 5" and "over 5 million" are the same.
    scaled = amount / measure.scale
    return [scaled, amount] if abs(scaled) >= Decimal("0.1") else [amount, scaled]
