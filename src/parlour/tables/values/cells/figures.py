"""The shape of one cell that holds a number: its sign, digits, scale and unit."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..almanac import MONTHS
from ..units import DIMENSIONS, MONEY_SCALES, SCALES, units_named

_SIGN = r"[A-Z]{0,2}[$€£¥₹₩₽₺₱]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|Rs\.?"
_CELL = re.compile(
    rf"(?P<minus>[-(]?)\+?(?P<before>(?:{_SIGN}) ?)?(?P<later>-?)"
    r"(?P<digits>[0-9](?:[0-9]|[.,](?=[0-9])|[' ](?=[0-9]{3}(?![0-9])))*|[.,][0-9]+)"
    r"(?P<power>[eE][+-]?[0-9][0-9]?)?(?P<after>[^0-9()]{0,24}2?)(?P<close>\)?)"
)
FORMS = {
    ".": re.compile(r"[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d*)?|\d*\.?\d*"),
    ",": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*,?\d*"),
}
_PLAINER = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}  # full-width forms
_PLAINER |= str.maketrans(dict(zip("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '", strict=True)))
LETTER_SCALES = {"K": 10**3, "M": 10**6, "B": 10**9}
# Glued to digits, these are more often a label: flat 4C, the 1990s, 5G, 1080p.
_LABELS = {"c", "C", "f", "F", "G", "H", "p", "P", "s", "S", "t", "T", "v", "w", "M", '"'}
_NOT_UNITS = {
    *MONTHS,
    "am",
    "pm",
    "noon",
    "bc",
    "bce",
    "ad",
    "ce",
    "plus",
    "max",
    "or",
    "and",
    "to",
}


class Affix(NamedTuple):
    """What the text around a cell's digits means."""

    unit: str
    """As in world.toml, and without the scale: "${}" for "$3.5k"."""
    scale: int


def match_cell(text: str) -> re.Match[str] | None:
    """Part a cell into its sign, its digits and the text around them."""
    if not text.isascii():
        text = text.translate(_PLAINER)
    if text[-1:] == "-" and text[-2:-1].isdigit():
        text = f"-{text[:-1]}"  # a ledger's minus may trail
    match = _CELL.fullmatch(text)
    if not match or (match["minus"] == "(") != bool(match["close"]):
        return None
    return None if match["minus"] and match["later"] else match


def digits_of(match: re.Match[str]) -> str:
    """The digits with their points and commas, and no other grouping."""
    return match["digits"].replace(" ", "").replace("'", "")


@lru_cache(4096)
def affix_of(before: str, after: str, letter_scales: str) -> Affix | None:
    """Read the text around the digits. None if it makes the cell something other than a number.

    `letter_scales` are the letters that stand for thousands or millions in this column.
    """
    word = re.match(r" ?([A-Za-z]*)", after)
    assert word
    rest = after[word.end() :]
    is_money = bool(before) or "money" in map(DIMENSIONS.get, units_named(rest))
    scale = SCALES.get(word[1].lower()) if word[1] not in ("K", "mil") or is_money else None
    if is_money:
        scale = scale or MONEY_SCALES.get(word[1].lower())
    elif len(word[1]) == 1 and word[1] in letter_scales:
        scale = LETTER_SCALES[word[1].upper()]
    if scale:
        after = rest
    name = after.strip()
    is_known = bool(units_named(name)) and after not in _LABELS and name.strip(".") != ""
    is_word = re.fullmatch(r" [^\W\d_]{2,12}", after) and name.lower() not in _NOT_UNITS
    is_rate = before and re.fullmatch(r" ?(/ ?| per )[a-z]{1,12}", after)
    if name and not (is_known or is_word or is_rate or after == '"'):
        return None
    return Affix(f"{before}{{}}{after.rstrip()}", scale or 1)


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks, "." or ",", that some cell leaves no doubt of."""
    marks = set()
    for match in filter(None, map(match_cell, texts)):
        if affix_of(match["before"] or "", match["after"], "".join(LETTER_SCALES)):
            fitting = [mark for mark, form in FORMS.items() if form.fullmatch(digits_of(match))]
            if len(fitting) == 1:
                marks.add(fitting[0])
    return marks
