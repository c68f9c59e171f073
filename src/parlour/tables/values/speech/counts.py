"""Counts and positions in speech: "me and two friends", "the last but one", "one fifty"."""

import re
from decimal import Decimal

from ..mention import Value
from .quantities import quantity, unit_at
from .rules import Found, Phrase, Rules

RULES = Rules()

ORDINAL = r"\d{1,9}(?:st|nd|rd|th)"
_ONE = (
    "wife|husband|partner|spouse|girlfriend|boyfriend|fianc[eé]e?|friend|mate|colleague|coworker"
    "|boss|client|mum|mom|mother|dad|father|sister|brother|son|daughter|cousin|aunt|uncle|niece"
    "|nephew|grandma|grandpa|neighbou?r|kid|child|baby|toddler|teen|teenager|adult|guest|other"
    "|senior|student|infant|person|date|buddy"
)
_SEVERAL = rf"(?:{_ONE})s?|children|babies|people|parents|buddies|more"
_MEMBER = (
    rf"(?:me|myself|i|(?:(?:my|our|his|her|the) )?\d\d? (?:of )?(?:my )?(?:other )?(?:{_SEVERAL})"
    rf"|(?:my|our|his|her|a|the) (?:best |little )?(?:{_ONE}|parents)|(?:{_ONE}))"
)


def _people(phrase: Phrase, count: int) -> Found | None:
    return phrase.means(quantity(count, "person"))


@RULES.on(rf"{_MEMBER}(?: (?:, and|,|and|plus|with|&|\+) {_MEMBER}){{1,8}}")
def _party(phrase: Phrase) -> Found | None:
    members = re.split(r" (?:, and|,|and|plus|with|&|\+) ", phrase.part("whole"))
    selves = sum(member in ("me", "myself", "i") for member in members)
    # In "for 2 people and I want...", the speaker starts a new clause.
    if members[-1] == "i" and (selves > 1 or re.search(r"\d|^a ", members[0])):
        return None
    is_left_open = phrase.turn[phrase.end].text in ("and", "plus", "with") and re.match(
        rf"(?:my|our|the|some) (?:{_SEVERAL}|family) ",
        phrase.turn.line[phrase.turn.offsets[phrase.end + 1] :],
    )
    if selves > 1 or is_left_open:
        return None
    return _people(phrase, sum(map(_size, members)))


def _size(member: str) -> int:
    if digits := re.search(r"\d+", member):
        return int(digits[0])
    return 2 if member.endswith("parents") else 1


@RULES.on(r"(?:just|only)(?: for)? (?:me|myself)|(?:by|for) myself|on my own|me alone")
def _alone(phrase: Phrase) -> Found | None:
    has_company = phrase.turn[phrase.end].text in ("and", "plus", "with", "&", "+")
    return None if has_company else _people(phrase, 1)


@RULES.on(r"(?:me|myself) (?:plus|\+) (?P<others>\d\d?)")
def _plus(phrase: Phrase) -> Found | None:
    return _people(phrase, 1 + int(phrase.part("others")))


@RULES.on(r"(?P<count>\d{1,3}|both) of us")
def _of_us(phrase: Phrase) -> Found | None:
    return _people(phrase, int(phrase.part("count").replace("both", "2")))


@RULES.on(r"(?:which|that|this|no|another|each|every|the other) 1")
def _pronoun(phrase: Phrase) -> Found | None:
    """The "one" of "which one" counts nothing. In "no, one" it does, comma or not."""
    turn = phrase.turn
    is_answer = turn[phrase.first].text == "no" and not turn.says(phrase.end, "else")
    if turn[phrase.end - 1].first_word != "one" or is_answer or unit_at(turn, phrase.end)[1]:
        return None
    return phrase.means_nothing()


@RULES.on(r"a single")
def _single(phrase: Phrase) -> Found | None:
    return phrase.means(quantity(1), is_sure=False)


@RULES.on(r"[1-9]\d? [1-9]\d")
def _in_pairs(phrase: Phrase) -> Found | None:
    """Prices and years in words: "two fifty", "nineteen ninety-five"."""
    high, low = phrase.turn.tokens[phrase.first : phrase.end]
    if not (high.is_spelt and low.is_spelt):
        return None
    end, names = unit_at(phrase.turn, phrase.end)
    amounts = (Decimal(high.text + low.text), Decimal(f"{high.text}.{low.text}"))
    readings = (quantity(amount, name) for amount in amounts for name in names or [""])
    return Found(phrase.first, end, tuple(readings))


@RULES.on(rf"(?:the )?(?P<place>{ORDINAL})(?: 1)?")
def _position(phrase: Phrase) -> Found | None:
    return _without_digit(phrase).means(Value("ordinal", str(int(phrase.part("place")[:-2]))))


def _without_digit(phrase: Phrase) -> Phrase:
    """The word "one" belongs to "the second one", but a digit after an ordinal is a number."""
    is_digit = phrase.turn[phrase.end - 1].first_word == "1" and not phrase.part("skipped")
    has_unit = phrase.turn[phrase.end - 1].text == "1" and unit_at(phrase.turn, phrase.end)[1]
    return phrase._replace(end=phrase.end - 1) if is_digit or has_unit else phrase


@RULES.on(
    rf"(?:the )?(?P<place>{ORDINAL}|next)(?: -)?(?: to| from)?(?: -)?(?: the)?"
    r" (?:last|end|bottom)(?: 1)?",
    r"(?:the )?(?:last(?: 1)? but (?P<skipped>\d)|(?P<place>penultimate)|last|final)(?: 1)?",
)
def _position_from_the_end(phrase: Phrase) -> Found | None:
    place = phrase.part("place")
    if place[:1].isdigit():
        count = int(place[:-2])
    else:
        count = 2 if place else 1 + int(phrase.part("skipped") or 0)
    return _without_digit(phrase).means(Value("ordinal", str(-count)))
