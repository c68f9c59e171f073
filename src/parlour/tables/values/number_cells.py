"""A column of numbers as people write them, respelt as plain digits in one unit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from .canonical import MAX_NUMBER, format_number
from .duration_cells import is_duration_header, last_field, named_parts, seconds_in
from .headers import measure_of
from .mention import Ambiguous
from .units import DIMENSIONS, MONEY_SCALES, SCALES, convert, units_named

SAMPLE = 2_000  # cells by which a column's unit is chosen
MARK_SAMPLE = 20_000

_SIGN = r"[A-Z]{0,2}[$€£¥₹₩₽₺₱]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|Rs\.?"
_CELL = re.compile(
    rf"(?P<minus>[-(]?)\+?(?P<before>(?:{_SIGN}) ?)?(?P<later>-?)"
    r"(?P<digits>[0-9](?:[0-9.,]|[' ](?=[0-9]{3}(?![0-9])))*|[.,][0-9]+)"
    r"(?P<power>[eE][+-]?[0-9][0-9]?)?(?P<after>[^0-9()]{0,24}2?)(?P<close>\)?)"
)
_FORMS = {
    ".": re.compile(r"[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d*)?|\d*\.?\d*"),
    ",": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?|\d*,?\d*"),
}
_PLAIN = re.compile(r"-?[0-9]{1,12}\.[0-9]+")
_UNSURE = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_PLAINER = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}  # full-width forms
_PLAINER |= str.maketrans(dict(zip("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '", strict=True)))
_LETTER_SCALES = {"K": 10**3, "M": 10**6, "B": 10**9}
# Glued to digits, these are more often a label: flat 4C, the 1990s, 5G, 1080p.
_LABELS = {"c", "C", "f", "F", "G", "H", "p", "P", "s", "S", "t", "T", "v", "w", "M", '"'}
_NOT_UNITS = re.compile(
    r"[ap]\.?m\.?|bce?|ad|ce|noon|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
    r"|plus|max|min\.|or|and|to",
    re.IGNORECASE,
)


class _Affix(NamedTuple):
    """What the text around a cell's digits means."""

    unit: str
    """As in world.toml, and without the scale: "${}" for "$3.5k"."""
    scale: int


def _match(text: str) -> re.Match[str] | None:
    if not text.isascii():
        text = text.translate(_PLAINER)
    if text[-1:] == "-" and text[-2:-1].isdigit() and not re.fullmatch(r"(19|20)\d\d-", text):
        text = f"-{text[:-1]}"  # a ledger's minus may trail, but 1998- is an open span of years
    match = _CELL.fullmatch(text)
    if not match or (match["minus"] == "(") != bool(match["close"]):
        return None
    return None if match["minus"] and match["later"] else match


def _digits(match: re.Match[str]) -> str:
    return match["digits"].replace(" ", "").replace("'", "")


@lru_cache(4096)
def _affix(before: str, after: str, has_letter_scales: bool) -> _Affix | None:
    """None if the text around the digits makes the cell something other than a number."""
    word = re.match(r" ?([A-Za-z]*)", after)
    assert word
    rest = after[word.end() :]
    is_money = bool(before) or "money" in map(DIMENSIONS.get, units_named(rest))
    scale = SCALES.get(word[1].lower()) if word[1] not in ("K", "mil") or is_money else None
    if is_money:
        scale = scale or MONEY_SCALES.get(word[1].lower())
    elif has_letter_scales:
        scale = scale or _LETTER_SCALES.get(word[1])
    if scale:
        after = rest
    name = after.strip()
    is_known = bool(units_named(name)) and after not in _LABELS and name.strip(".") != ""
    is_word = re.fullmatch(r" [^\W\d_]{2,12}", after) and not _NOT_UNITS.fullmatch(name)
    is_rate = before and re.fullmatch(r" ?(/ ?| per )[a-z]{1,12}", after)
    if name and not (is_known or is_word or is_rate or after == '"'):
        return None
    return _Affix(f"{before}{{}}{after.rstrip()}", scale or 1)


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks, "." or ",", that some cell leaves no doubt of."""
    marks = set()
    for match in filter(None, map(_match, texts)):
        if _affix(match["before"] or "", match["after"], True):
            fitting = [mark for mark, form in _FORMS.items() if form.fullmatch(_digits(match))]
            if len(fitting) == 1:
                marks.add(fitting[0])
    return marks


class NumberCells:
    """Reads the cells of one column as numbers in one unit.

    `texts` are the column's distinct cells. The decimal `mark` holds unless they show their own;
    with neither, 1,234 is read the English way if `is_english`, and is otherwise `Ambiguous`.
    Given a `unit`, cells are converted to it; otherwise the column's commonest is chosen.
    """

    def __init__(
        self,
        texts: Sequence[str],
        header: str = "",
        *,
        mark: str | None = None,
        unit: str = "",
        is_english: bool = True,
    ) -> None:
        sample = [text for text in texts[:: 1 + len(texts) // SAMPLE] if text]
        marked = [text for text in texts if "," in text or "." in text]
        own = decimal_marks(marked[:: 1 + len(marked) // MARK_SAMPLE])
        self.mark = own.pop() if len(own) == 1 else mark
        self._header = header
        self._is_english = is_english
        matches = list(filter(None, map(_match, sample)))
        letters = {match["after"].strip().replace("k", "K") for match in matches}
        self._has_letter_scales = len(letters & _LETTER_SCALES.keys()) > 1
        self._last_field = last_field(sample, header)
        self._duration_unit = self._unit_of_durations(sample)
        self.unit = unit or self._duration_unit or self._commonest_unit(matches)
        """As in world.toml, such as "${}" or "{} kg". Empty if the cells have none."""
        self._measure = measure_of(self.unit, header)
        # Beside 1:02.5, a bare 58.9 is seconds. Beside 1h 30m, a bare 2 could be anything.
        self._takes_bare = bool(unit) or not self._duration_unit or self._last_field == "second"

    def read(self, text: str) -> str | None:
        """The cell as plain digits, or None if it is no number of this column."""
        if self._takes_bare:
            if text.isascii() and text.isdecimal():
                return text if len(text) <= 12 else None
            if self.mark == "." and _PLAIN.fullmatch(text):
                return text
        if self._duration_unit and (seconds := seconds_in(text, self._last_field)) is not None:
            return self._converted(seconds, "second")
        match = _match(text)
        if not match:
            return None
        affix = _affix(match["before"] or "", match["after"], self._has_letter_scales)
        if not affix or not (plain := self._plain(match, text)):
            return None
        if affix.unit == "{}" and not self._takes_bare:
            return None
        if affix.scale > 1:
            plain = format_number(Decimal(plain) * affix.scale / self._measure.scale)
        if affix.unit == "{}" or _same_unit(affix.unit, self.unit):
            return plain if abs(float(plain)) < MAX_NUMBER else None
        return self._converted(Decimal(plain), _convertible(affix.unit, self.unit, self._header))

    def _plain(self, match: re.Match[str], text: str) -> str | None:
        digits = _digits(match)
        if not _FORMS[self.mark or "."].fullmatch(digits):
            return None
        if self.mark is None and not self._is_english and _UNSURE.fullmatch(digits):
            raise Ambiguous(text, "may have thousands or decimals; say --decimal point or comma")
        if self.mark == ",":
            digits = digits.replace(".", "").replace(",", ".")
        sign = "-" if match["minus"] or match["later"] else ""
        return sign + digits.replace(",", "") + (match["power"] or "")

    def _converted(self, amount: Decimal, unit: str) -> str | None:
        if not unit or not self._measure.unit:
            return None
        converted = convert(amount, unit, self._measure.unit)
        if converted is None or abs(converted) >= MAX_NUMBER:
            return None
        text = format_number(converted)
        return None if text == "0" and amount and not converted.is_zero() else text

    def _unit_of_durations(self, sample: list[str]) -> str:
        """The smallest unit in a column that has durations in several parts, or nothing."""
        parts = [own for own in map(named_parts, sample) if own]
        units = {unit for own in parts for unit in own} | {self._last_field}
        has_several = any(len(own) > 1 for own in parts) or {"hour", "minute"} <= units
        is_named = "minute" in units and is_duration_header(self._header)
        is_named = is_named and measure_of("{}m", self._header).unit == "minute"
        if not (self._last_field or has_several or is_named):
            return ""
        return "{} s" if "second" in units else "{} min" if "minute" in units else "{} h"

    def _commonest_unit(self, matches: list[re.Match[str]]) -> str:
        affixes = (_affix(m["before"] or "", m["after"], self._has_letter_scales) for m in matches)
        units = Counter(affix.unit for affix in affixes if affix and affix.unit != "{}")
        if not units:
            return ""
        commonest = units.most_common(1)[0][0]
        name = _convertible(commonest, commonest, self._header)
        stated = measure_of("", self._header).unit
        has_bare = any(not match["before"] and not match["after"] for match in matches)
        if has_bare and name and stated not in ("", "money", name):
            return ""  # the bare cells are in the header's unit
        return commonest


def _same_unit(one: str, other: str) -> bool:
    """Whether two units differ only by a plural or a space."""
    if one == other:
        return True
    one, other = (unit.replace(" ", "") for unit in (one, other))
    return min(len(one), len(other)) > 4 and one.removesuffix("s") == other.removesuffix("s")


@lru_cache(4096)
def _convertible(unit: str, target: str, header: str) -> str:
    """The name of a cell's unit, if it is a known one and no more: "$20/day" is not."""
    before, _, after = unit.partition("{}")
    target_before, _, target_after = target.partition("{}")
    is_rate = target and not units_named(target_before + target_after)
    is_bits = re.search(r"[KMGT]b$", after)
    if is_rate or is_bits:
        return ""
    names = units_named(before + after)
    dimension = DIMENSIONS.get(measure_of(target, header).unit)
    return next((name for name in names if DIMENSIONS[name] == dimension), next(iter(names), ""))
