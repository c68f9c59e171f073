"""Split a turn into tokens, with each numeral as one token in digits.

"Two and a half thousand" becomes 2500 and "twenty-second" becomes 22nd, so that the rules for
quantities, times and dates need not know how a number was written.
"""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from text_to_num import alpha2digit, text2num

from ..canonical import format_number
from ..units import SCALES

MAX_WORDS = 40  # of one numeral

_TOKEN = re.compile(
    r"""(?<![a-z])[ap]\.m\b\.? | o['\u2019 ]?clock | (?<![a-z])[a-z]{1,2}\$
    | \d+(?:st|nd|rd|th)\b | \d{4}-\d\d?-\d\d?(?!\d) | \d\d?-\d\d?-\d{4}(?!\d)
    | [1-9]\d{0,2}(?:[ ]000|[\u00a0\u202f]\d{3})+(?!\d)
    | \d+(?:[.,:/]\d+)* | (?<![\w.])\.\d+ | [\u00bc-\u00be\u2150-\u215e]
    | (?:usd|eur|gbp|rs|x|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?=\d)
    | (?<=\d)(?:h|hr|ft|x)(?=\d) | (?<=\d)m(?=\d\d)
    | [^\W\d_]+(?:['\u2019][a-z]+|\d[^\W_]*)? | \S""",
    re.VERBOSE | re.IGNORECASE,
)
_PLAIN = re.compile(r"\d{1,15}(\.\d{1,15})?|\.\d{1,15}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d\d){0,3}(,\d{3}){1,4}(\.\d{1,15})?")
_CONTINENTAL = re.compile(r"\d{1,9},\d\d?|\d{1,3}(\.\d{3}){1,4},\d\d?|\d{1,3}(\.\d{3}){2,4}|0,\d+")
_SAME = {"a.m": "am", "a.m.": "am", "p.m": "pm", "p.m.": "pm", "o'clock": "oclock"}
_SAME |= {"o clock": "oclock", "\u2212": "-", "\u2013": "-", "\u2014": "-", "an": "a"}
_FRACTIONS = {"half": Decimal("0.5"), "quarter": Decimal("0.25"), "1/2": Decimal("0.5")}
_FRACTIONS |= {"1/4": Decimal("0.25"), "3/4": Decimal("0.75")}
_HALF = Decimal("0.5")
_VAGUE = ("a", "half", "quarter", "couple", "pair", "dozen", "point")


class Token(NamedTuple):
    """A word, a mark or a numeral, and where the turn has it."""

    text: str
    start: int
    end: int
    amount: Decimal | None = None
    scale: int = 1
    """Of a numeral's last word, which the low end of "two to three hundred" shares."""
    first_word: str = ""
    """Of a numeral, as it was written."""

    @property
    def is_spelt(self) -> bool:
        """Whether it is a numeral in words."""
        return self.first_word.isalpha()

    @property
    def is_a_count(self) -> bool:
        """Whether it is said as no hour or day is: "a couple", "two dozen"."""
        return self.scale > 1 or self.first_word in _VAGUE


def tokens_of(text: str) -> list[Token]:
    """Split a turn into lower-case tokens, and join the words of each numeral."""
    tokens = [Token(_plain(found[0]), *found.span()) for found in _TOKEN.finditer(text)]
    words = [token.text for token in tokens]
    joined = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        length = 1
        if _may_open(words[at]):
            ahead = [*words[at : at + MAX_WORDS], "", "", "", ""]
            is_range = words[at - 1 : at] == ["between"] and words[at:].count("and") == 1
            length, token = _joined(ahead, token, is_range)
        joined.append(token._replace(end=tokens[at + length - 1].end) if length > 1 else token)
        at += length
    return joined


def _plain(word: str) -> str:
    if word[0].isdecimal() and (" " in word or not word.isascii()):
        word = "".join(str(unicodedata.decimal(c, c)) for c in word if not c.isspace())
    word = word.lower().replace("\u2019", "'")
    return _SAME.get(word, word)


@lru_cache(4096)
def _in_digits(words: str) -> str:
    return alpha2digit(words, "en", 0)


def _cardinal(word: str) -> int | None:
    is_other = word in ("o", "oh") or word.endswith("s")  # text2num reads "ones" as 1
    digits = _in_digits(word) if word.isalpha() and not is_other else ""
    return int(digits) if digits.isdecimal() else None


def _may_open(word: str) -> bool:
    return word in _VAGUE or word[-1].isnumeric() or (word.isalpha() and _in_digits(word) != word)


def _joined(words: list[str], first: Token, is_range: bool) -> tuple[int, Token]:
    """The numeral that opens `words`, and how many of them it takes."""
    if ordinal := _ordinal(words):
        return ordinal[0], first._replace(text=ordinal[1], first_word=first.text)
    if not (number := _number(words, is_range)):
        return 1, first
    length, amount, scale = number
    is_as_typed = length == 1 and _PLAIN.fullmatch(first.text)  # "07" and "7.30" may be times
    text = first.text if is_as_typed else format_number(amount)
    return length, Token(text, first.start, first.end, amount, scale, first.text)


def _ordinal(words: list[str]) -> tuple[int, str] | None:
    for length in (3, 2, 1):
        if words[length - 1].endswith(("st", "nd", "rd", "th")) and words[0].isalpha():
            digits = _in_digits(" ".join(word for word in words[:length] if word != "-"))
            if re.fullmatch(r"\d+(st|nd|rd|th)", digits):
                return length, digits
    return None


def _number(words: list[str], is_range: bool) -> tuple[int, Decimal, int] | None:
    """A sum of terms that fall in size: "two million", "three hundred thousand", "and five"."""
    if not (term := _term(words, 0, is_range)):
        return None
    at, total, scale = term
    while scale >= 1000:
        has_and = words[at] == "and"
        if has_and and is_range:
            break
        start = at + 1 if has_and else at
        term = _term(words, start, is_range)
        is_smaller = term and term[1] < scale and (words[start].isalpha() or term[2] > 1)
        if not term or not is_smaller or words[start] in ("a", "half"):
            break
        at, amount, scale = term
        total += amount
    return at, total, scale


def _term(words: list[str], at: int, is_range: bool) -> tuple[int, Decimal, int] | None:
    """A small number and the scales that multiply it."""
    if not (small := _digits(words, at) or _vague(words, at) or _spelt(words, at)):
        return None
    at, amount = _with_fraction(words, *small)
    scale = 1
    if words[at] == "hundred":
        at += 1
        amount *= 100
        scale = 100
        start = at + 1 if words[at] == "and" and not is_range else at
        rest = _spelt(words, start)
        if rest and rest[1] and words[rest[0]] != "hundred":
            at = rest[0]
            amount += rest[1]
            scale = 1
    if words[at] in SCALES and words[at] != "hundred":
        scale = SCALES[words[at]]
        amount *= scale
        at += 1
        if words[at : at + 3] == ["and", "a", "half"]:
            amount += scale * _HALF
            at += 3
    return at, amount, scale


def _digits(words: list[str], at: int) -> tuple[int, Decimal] | None:
    word = words[at]
    if _PLAIN.fullmatch(word) or _GROUPED.fullmatch(word):
        return at + 1, Decimal(word.replace(",", ""))
    if _CONTINENTAL.fullmatch(word):
        return at + 1, Decimal(word.replace(".", "").replace(",", "."))
    if len(word) == 1 and 0 < unicodedata.numeric(word, 0) < 1:
        return at + 1, Decimal(unicodedata.numeric(word))
    return None


def _vague(words: list[str], at: int) -> tuple[int, Decimal] | None:
    """The numbers in "a hundred", "half a dozen", "a quarter of a million" and "a couple"."""
    if words[at] == "a":
        at += 1
    word = words[at]
    if word in SCALES and (words[at - 1] == "a" or word == "dozen" or _cardinal(word)):
        return at, Decimal(1)
    if word == "point" and _spelt(words, at + 1):
        return at, Decimal(0)
    if word in ("couple", "pair"):
        is_scaled = words[at + 1] == "of" and words[at + 2] in SCALES
        return at + (2 if is_scaled else 1), Decimal(2)
    if word in _FRACTIONS:
        for link in (["of", "a"], ["a"], []):
            end = at + 1 + len(link)
            if words[at + 1 : end] == link and words[end] in SCALES:
                return end, _FRACTIONS[word]
    return None


def _spelt(words: list[str], at: int) -> tuple[int, Decimal] | None:
    """A number below a hundred, in words."""
    first = _cardinal(words[at])
    if first is None or first >= 100:
        return None
    last = at + 2 if words[at + 1] == "-" else at + 1
    if first >= 20 and 0 < (_cardinal(words[last]) or 0) < 10:
        return last + 1, Decimal(text2num(f"{words[at]} {words[last]}", "en"))
    return at + 1, Decimal(first)


def _with_fraction(words: list[str], at: int, amount: Decimal) -> tuple[int, Decimal]:
    """Add "and a half", "1/2" or "point two five"."""
    if words[at : at + 2] == ["and", "a"] and words[at + 2] in _FRACTIONS:
        return at + 3, amount + _FRACTIONS[words[at + 2]]
    if words[at] in ("1/2", "1/4", "3/4"):
        return at + 1, amount + _FRACTIONS[words[at]]
    if len(words[at]) == 1 and 0 < unicodedata.numeric(words[at], 0) < 1:
        return at + 1, amount + Decimal(unicodedata.numeric(words[at]))
    if words[at] != "point":
        return at, amount
    end = at + 1
    decimals = ""
    while part := ((end + 1, Decimal(0)) if words[end] == "oh" else _spelt(words, end)):
        end = part[0]
        decimals += str(part[1])
    return (end, amount + Decimal(f"0.{decimals}")) if decimals else (at, amount)
