"""A number as a spreadsheet's format code shows it: 0.135 under `0.0%` is 13.5%."""

import math
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

from parlour.tables.grids import as_text

# Quoted text, an escaped character, a currency with its locale, a colour or condition, padding,
# the digits, or any other character.
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^]-]*)[^]]*]|\[[^]]*]|[_*].'
    r"|(?P<digits>[0#?][0#?,]*(?:\.[0#?]*,*)?|\.[0#?]+)|(?P<other>.)"
)


class _Format(NamedTuple):
    texts: list[str]  # before, between and after the runs of digits
    digits: list[str]
    is_percent: bool


def formatted(value: float, code: str) -> str:
    """Under a code that scales, or shows a fraction or a power, the number is given plainly."""
    form = _parsed(code)
    if form is None or not math.isfinite(value) or abs(value) >= 1e15:
        return as_text(value)
    number = Decimal(as_text(abs(value))).scaleb(2 if form.is_percent else 0)
    if len(form.digits) > 1:
        return _in_groups(number, form) or as_text(value)
    shown = _digits(number, form.digits[0])
    sign = "-" if value < 0 else ""
    return f"{sign}{form.texts[0].lstrip()}{shown}{form.texts[1]}".strip()


@lru_cache(maxsize=1024)
def _parsed(code: str) -> _Format | None:
    """Only the section for positive numbers is used, so that a minus is always a minus."""
    texts = [""]
    digits: list[str] = []
    is_percent = False
    for token in _TOKEN.finditer(code):
        other = token["other"] or ""
        if other == ";":
            break
        if other in ("E", "e", "/"):
            return None
        if token["digits"]:
            digits.append(token["digits"])
            texts.append("")
        else:
            texts[-1] += token["quoted"] or token["escaped"] or token["currency"] or other
            is_percent = is_percent or other == "%"
    if not digits or digits[-1].endswith(",") or len(digits[0].partition(".")[2]) > 10:
        return None
    return _Format(texts, digits, is_percent)


def _digits(number: Decimal, pattern: str) -> str:
    whole, _, fraction = pattern.partition(".")
    rounded = number.quantize(Decimal(1).scaleb(-len(fraction)), ROUND_HALF_UP)
    before, _, after = f"{rounded:{',' if ',' in whole else ''}f}".partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + (f".{after}" if after else "")


def _in_groups(number: Decimal, form: _Format) -> str | None:
    """A code such as a phone number, under `000-0000`. The groups are filled from the right."""
    pattern = "".join(form.digits)
    if "." in pattern or "," in pattern or number != int(number):
        return None
    left = str(int(number)).zfill(pattern.count("0"))
    shown = form.texts[-1]
    for group, text in zip(form.digits[:0:-1], form.texts[-2:0:-1], strict=True):
        shown = text + left[-len(group) :] + shown
        left = left[: -len(group)]
    return form.texts[0] + left + shown if left else None
