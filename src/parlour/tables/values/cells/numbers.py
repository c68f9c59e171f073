"""A column of numbers as people write them, respelt as plain digits in one unit."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from statistics import median

from ..canonical import MAX_NUMBER, format_number
from ..headers import header_words, measure_of
from ..mention import Ambiguous
from ..units import DIMENSIONS, MONEY_SCALES, convert, units_named
from .durations import duration_unit, has_clock_hours, last_field, seconds_in
from .figures import FORMS, LETTER_SCALES, Affix, affix_of, decimal_marks, digits_of, match_cell

SAMPLE = 2_000  # cells by which a column's unit is chosen
MARK_SAMPLE = 20_000

_UNSURE = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_LEDGER_MINUS = re.compile(r".*\d-|\(.*\d.*\)")
_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_COUNTED = re.compile(
    r"\b(population|attendance|audience|crowd|count|number of|\w+[eo]rs|views|visits|likes|plays"
    r"|downloads|streams|votes|sales|copies|units|fans|tourists|residents|inhabitants)\b"
)
_NEVER_NEGATIVE = re.compile(
    r"\b(rank|seed|pos|position|place|no|number|year|age|size|capacity)\b|#"
)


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
        shown = decimal_marks(marked[:: 1 + len(marked) // MARK_SAMPLE])
        self.mark = shown.pop() if len(shown) == 1 else mark
        self._header = header
        self._is_english = is_english

        matches = list(filter(None, map(match_cell, sample)))
        bare = [match for match in matches if not match["before"] and not match["after"]]
        self._letter_scales = _letter_scales(matches, bare, header)
        self._has_clock_hours = has_clock_hours(sample, header)
        self._may_be_a_ledger = not _NEVER_NEGATIVE.search(header_words(header))
        self._ledger_cells = sum(bool(_LEDGER_MINUS.fullmatch(text)) for text in sample)
        self._last_field = last_field(sample, header)
        self._duration_unit = duration_unit(sample, header)

        affixes = filter(None, map(self._affix, matches))
        units = Counter(affix.unit for affix in affixes if affix.unit != "{}")
        self.unit = unit or self._duration_unit or self._commonest(units, len(bare))
        """As in world.toml, such as "${}" or "{} kg". Empty if the cells have none."""
        self._measure = measure_of(self.unit, header)
        self._takes_bare = bool(unit) or self._are_bare_cells_plain(units)
        self._usual = self._usual_cell()

    def read(self, text: str) -> str | None:
        """The cell as plain digits, or None if it is no number of this column."""
        if self._takes_bare and text.isdecimal() and text.isascii():
            return text if len(text) <= 12 else None
        if self._usual and (match := self._usual.fullmatch(text)):
            return match[match.lastindex or 0].replace(",", "")
        if self._duration_unit and (seconds := seconds_in(text, self._last_field)) is not None:
            return self._converted(seconds, "second")
        match = match_cell(text)
        if not match or not (affix := self._affix(match)):
            return None
        if not (plain := self._plain(match, text)):
            return None
        if affix.unit == "{}" and not self._takes_bare:
            return plain if Decimal(plain) == 0 else None
        if affix.scale > 1:
            plain = format_number(Decimal(plain) * affix.scale / self._measure.scale)
        if affix.unit == "{}" or _same_unit(affix.unit, self.unit):
            return plain if abs(float(plain)) < MAX_NUMBER else None
        return self._converted(Decimal(plain), _convertible(affix.unit, self.unit, self._header))

    def _usual_cell(self) -> re.Pattern[str] | None:
        """A pattern for the cells that need no more than their commas and unit taken off."""
        if self.mark != "." or self._duration_unit or self._measure.scale > 1:
            return None
        digits = r"(-?(?:[0-9]{1,12}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3})(?:\.[0-9]+)?)"
        before, _, after = (self.unit or "{}").partition("{}")
        usual = re.escape(before) + digits + re.escape(after)
        return re.compile(f"{usual}|{digits}" if self._takes_bare else usual)

    def _affix(self, match: re.Match[str]) -> Affix | None:
        if match["after"] == "h" and self._has_clock_hours:
            return None
        return affix_of(match["before"] or "", match["after"], self._letter_scales)

    def _plain(self, match: re.Match[str], text: str) -> str | None:
        digits = digits_of(match)
        if not FORMS[self.mark or "."].fullmatch(digits):
            return None
        is_ledger_minus = match["minus"] == "(" or text.endswith("-")
        is_year = _YEAR.fullmatch(digits) and not match["before"]
        if is_ledger_minus and (is_year or not self._may_be_a_ledger):
            return None  # (1999) is an aside, and 1998- an open span of years
        is_whole = digits.isdecimal() and not match["before"]
        if text.endswith("-") and is_whole and self._ledger_cells < 2:
            return None  # a lone 62- is as likely an open range
        if is_year and match["after"].istitle() and not units_named(match["after"]):
            return None  # 2012 Olympics
        if self._duration_unit and text.startswith("+"):
            return None  # the gap to a race's winner
        if self.mark is None and not self._is_english and _UNSURE.fullmatch(digits):
            raise Ambiguous(text, "may have thousands or decimals; say --decimal point or comma")
        if self.mark == ",":
            digits = digits.replace(".", "").replace(",", ".")
        sign = "-" if match["minus"] or match["later"] else ""
        return sign + digits.replace(",", "") + (match["power"] or "")

    def _converted(self, amount: Decimal, unit: str) -> str | None:
        if not unit or self._measure.unit in ("", DIMENSIONS[unit]):
            return None
        converted = convert(amount, unit, self._measure.unit)
        if converted is None or abs(converted) >= MAX_NUMBER:
            return None
        text = format_number(converted / self._measure.scale)
        return None if text == "0" and not converted.is_zero() else text

    def _commonest(self, units: Counter[str], bare: int) -> str:
        """The column's unit. A few cells do not give their unit to many bare ones."""
        if not units:
            return ""
        commonest = units.most_common(1)[0][0]
        name = _convertible(commonest, commonest, self._header)
        stated = measure_of("", self._header).unit
        if not bare or (name and name == stated):
            return commonest
        if name and stated not in ("", DIMENSIONS[name]):
            return ""  # the bare cells are in the header's unit
        is_money = DIMENSIONS.get(measure_of(commonest).unit) == "money"
        return commonest if is_money or units.total() >= bare else ""

    def _are_bare_cells_plain(self, units: Counter[str]) -> bool:
        """Beside 1:02.5, a bare 58.9 is seconds. Beside 500 g and 2 kg, a bare 3 is in doubt."""
        if not self.unit or self._measure.unit == measure_of("", self._header).unit:
            return True
        if self._duration_unit:
            return self._last_field == "second"
        names = {_convertible(unit, self.unit, self._header) for unit in units} - {""}
        dimension = DIMENSIONS.get(self._measure.unit)
        return dimension == "money" or sum(DIMENSIONS[name] == dimension for name in names) < 2


def _letter_scales(matches: list[re.Match[str]], bare: list[re.Match[str]], header: str) -> str:
    """The letters that scale a number here. Alone, 4K is a screen and 1.2m a length."""
    letters = {match["after"].strip() for match in matches}
    sizes = [len(digits_of(match).partition(".")[0].replace(",", "")) for match in bare]
    is_large = bool(sizes) and median(sizes) >= 6
    dimension = DIMENSIONS.get(measure_of("", header).unit)
    is_counted = is_large or _COUNTED.search(header_words(header))
    if dimension in ("money", "count") or (is_counted and not dimension):
        return "".join([*LETTER_SCALES, *MONEY_SCALES])
    is_mixed = "k" in letters or len(letters & LETTER_SCALES.keys()) > 1
    return "".join(LETTER_SCALES) if is_mixed else ""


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
