"""Numbers in speech, with their signs, currencies and units."""

from collections.abc import Iterator
from decimal import Decimal

from ..canonical import format_number
from ..mention import Value
from ..units import DIMENSIONS, MONEY_SCALES, convert, units_named
from .rules import Found, Utterance

_PARTS = {("half", "a"): "0.5", ("a", "half"): "0.5", ("half",): "0.5", ("1/2",): "0.5"}
_PARTS |= {("a", "quarter", "of", "a"): "0.25", ("quarter", "of", "a"): "0.25", ("1/4",): "0.25"}
_PARTS |= {("3", "quarters", "of", "a"): "0.75", ("3/4",): "0.75", ("a",): "1"}
_OPEN_A_PART = {words[0] for words in _PARTS}
_SMALLER = {"hour": "minute", "minute": "second", "foot": "inch", "pound": "ounce"}
_SMALLER |= {"stone": "pound", "week": "day", "day": "hour", "year": "month"}
_SMALLER |= {"kilogram": "gram", "meter": "centimeter"}
_SMALLER |= {"dollar": "cent", "euro": "cent", "sterling": "penny"}
_ALSO_WORDS = (["in"], ["t"], ["s"], ["v"], ["p"], ["real"])  # "4 in the centre", "2 t shirts"
_BANKNOTES = {"fiver": 5, "tenner": 10}
_NOT_A_SUM = ("p", "pence", "penny", "cent", "cents", "pound", "pounds", "real", "rand")


def quantity(amount: Decimal | int, unit: str = "") -> Value:
    """An amount as a reading. One in a unit of time is a duration."""
    text = format_number(amount, places=15)  # so that 1h 20m, in hours, converts back to 80 min
    return Value("duration" if DIMENSIONS.get(unit) == "time" else "number", text, unit)


def find_quantities(turn: Utterance) -> Iterator[Found]:
    """Every number, with the words around it that give its sign and its unit."""
    for place, token in enumerate(turn.tokens):
        if token.amount is not None:
            yield _around(turn, place, token.amount)
        if token.text in _OPEN_A_PART:
            yield from _parts(turn, place)
        if token.text in _BANKNOTES:
            first = place - 1 if turn.says(place - 1, "a") else place
            yield Found(first, place + 1, (quantity(_BANKNOTES[token.text], "sterling"),))
        if token.text in ("fortnight", "fortnights"):
            count = turn[place - 1].amount
            first = place - 1 if count or turn.says(place - 1, "a") else place
            yield Found(first, place + 1, (quantity(2 * (count or 1), "week"),))


def unit_at(turn: Utterance, place: int) -> tuple[int, list[str]]:
    """Where the unit that starts here ends, and what it may be."""
    start = place + 1 if turn[place].text in ("-", "of") else place
    if turn[place].text == "'" and turn[place].end == turn[place + 1].start:
        return (place + 1, ["foot"]) if turn[place + 1].amount is not None else (place, [])
    for end in range(min(start + 3, len(turn.tokens)), start, -1):
        words = [token.text for token in turn.tokens[start:end]]
        is_run_on = "." in words or (words[1:][-1:] == ["s"] and "/" not in words)
        if (names := units_named("".join(words))) and not is_run_on:
            is_glued = turn[start].start == turn[start - 1].end
            is_word = words in _ALSO_WORDS and not is_glued and turn[end].text[:1] not in ".,?!"
            is_prefix = not words[0].isalpha() and not is_glued and turn[end].amount is not None
            is_quote = words == ['"'] and turn.line.count('"', 0, turn.offsets[start]) % 2
            if not (is_word or is_prefix or is_quote):
                return end, names
    return place, []


def _around(turn: Utterance, place: int, amount: Decimal) -> Found:
    first = place
    end = place + 1
    if _is_minus(turn, first - 1):
        first -= 1
        amount = -amount
    names = _currency_before(turn, first)
    if names:
        first -= 1
        if _is_minus(turn, first - 1):
            first -= 1
            amount = -amount
        if turn[end].text in MONEY_SCALES:
            amount *= MONEY_SCALES[turn[end].text]
            end += 1
        after, again = unit_at(turn, end)
        if again and convert(amount, again[0], names[0]) == amount:  # "$20 dollars"
            end = after
        return Found(first, end, (quantity(amount, names[0]),))
    after, names = unit_at(turn, end + 1)
    if turn[end].text in MONEY_SCALES and names and DIMENSIONS[names[0]] == "money":
        return Found(first, after, (quantity(amount * MONEY_SCALES[turn[end].text], names[0]),))
    end, names = unit_at(turn, end)
    found = _with_unit(turn, first, end, amount, names)
    if turn.says(found.end, "below", "0") or turn.says(found.end, "below", "freezing"):
        below = tuple(quantity(-amount, value.unit) for value in found.readings)
        return Found(first, found.end + 2, below)
    if turn[place + 1].text == "m" and found.end == place + 2:
        return found._replace(readings=(*found.readings, quantity(amount * MONEY_SCALES["m"])))
    return found


def _is_minus(turn: Utterance, place: int) -> bool:
    """A dash is a sign if it touches the number, and does not join it to what came before."""
    mark = turn[place]
    before = turn[place - 1]
    if mark.text != "-":
        return mark.text in ("minus", "negative")
    is_joint = before.text[-1:].isalnum() and before.end == mark.start
    is_joint = is_joint or before.text[-1:].isdigit() or before.text in ("%", "°", "am", "pm")
    is_joint = is_joint or (turn[place - 2].amount is not None and bool(units_named(before.text)))
    return mark.end == turn[place + 1].start and not is_joint


def _currency_before(turn: Utterance, place: int) -> list[str]:
    sign = turn[place - 1]
    closes_another = turn[place - 2].amount is not None and turn[place - 2].end == sign.start
    is_word = sign.text.isalpha() and (len(sign.text) > 3 or turn[place - 2].amount is not None)
    if closes_another or is_word or sign.text in _NOT_A_SUM:
        return []
    return [name for name in units_named(sign.text) if DIMENSIONS[name] == "money"]


def _parts(turn: Utterance, place: int) -> Iterator[Found]:
    """Amounts with no numeral, which need a unit: "a week", "half an hour"."""
    is_rate = turn[place - 1].amount is not None or bool(units_named(turn[place - 1].text))
    for words, amount in _PARTS.items():
        if words[0] == turn[place].text and turn.says(place, *words):
            end, names = unit_at(turn, place + len(words))
            is_letter = words == ("a",) and len(turn[end - 1].text) < 2
            if names and not is_letter and not (is_rate and words == ("a",)):
                yield _with_unit(turn, place, end, Decimal(amount), names)


def _with_unit(turn: Utterance, first: int, end: int, amount: Decimal, names: list[str]) -> Found:
    """Take in what follows the unit: "an hour and a half", "1h 30m", "5 foot 10"."""
    if names and turn.says(end, "and", "a", "half"):
        amount += Decimal("0.5")
        end += 3
    sums = [(*_with_smaller(turn, end, amount, name), name) for name in names or [""]]
    end = max(own_end for own_end, _, _ in sums)
    readings = (quantity(total, name) for own_end, total, name in sums if own_end == end)
    return Found(first, end, tuple(readings))


def _with_smaller(turn: Utterance, end: int, amount: Decimal, unit: str) -> tuple[int, Decimal]:
    place = end + 1 if turn[end].text == "and" else end
    part = turn[place].amount
    if unit not in _SMALLER or part is None:
        return end, amount
    smaller = _SMALLER[unit]
    after, names = unit_at(turn, place + 1)
    is_implied = place == end and not names and not turn[after].text.isalpha()
    if smaller in names or (is_implied and unit not in ("day", "week", "year", "kilogram")):
        after, part = _with_smaller(turn, after, part, smaller)
        share = convert(part, smaller, unit)
        if share is not None and share < 1:
            return after, amount + share
    return end, amount
