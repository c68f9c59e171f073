"""What a column's unit, or else its header, says that its numbers measure."""

import re
from functools import lru_cache
from typing import NamedTuple

from .units import DIMENSIONS, MONEY_SCALES, SCALES, units_named

DURATION = re.compile(
    r"\b(duration|length|runtime|elapsed|laps?|pace|takes"
    r"|(run|running|journey|travel|flight|race|prep|cook|cooking|total|wait) time)\b"
)
_MONEY = re.compile(r"\b(price|cost|fare|fee|rent|salary|wage|budget|revenue|deposit)s?\b")
_WEIGHT = re.compile(r"\b(weight|mass|load)\b")
_SIZE = re.compile(r"\b(size|screen|display|width|height|length|depth|diameter)\b")
_MEASURED = {"weight": "mass", "temperature": "temperature", "temp": "temperature"}
_MEASURED |= dict.fromkeys(("distance", "height", "width", "depth"), "length")
_RATE = re.compile(r"(\bper\b|/).*")
# As a header's last word these are a unit only beside a word that calls for one.
_NEEDS = {"min": DURATION, "s": DURATION, "in": _SIZE, "c": re.compile("temp")}
_NEEDS |= {"f": re.compile("temp"), "l": re.compile("volume|capacity|engine|size|tank")}
_NOT_UNITS = {"year", "month", "week", "day", "night", "hour", "second", "p", "t", "v", "degree"}


class Measure(NamedTuple):
    """A column in "$ millions" has the unit "dollar" and the scale 1,000,000."""

    unit: str = ""
    """Empty if nothing names one. A column's own word, such as "seats", counts things."""
    scale: int = 1


def header_words(header: str) -> str:
    """Part "weightKg" and "weight_kg" into lower-case words."""
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", header).lower().strip()


@lru_cache(4096)
def measure_of(unit: str, header: str = "") -> Measure:
    """Read a unit such as "${}" or "{} kg", or failing that a header such as "Weight (kg)"."""
    header = header_words(header)
    brackets = re.findall(r"[(\[]([^)\]]*)", header)
    written = unit.replace("{}", " ").strip().lower()
    name = _unit_in(written, header) if written else _unit_of_header(header, brackets)
    scale = _scale_in([written, *brackets, *re.findall(r"\b[a-z]+(?:ions|sands)\b", header)])
    if written and not name and scale == 1:
        name = "person"
    return Measure(name, scale)


def _unit_of_header(header: str, brackets: list[str]) -> str:
    for bracket in brackets:
        if name := _unit_in(bracket.removeprefix("in "), header):
            return name
    if _MONEY.search(header):
        named = (name for word in _pieces(header) for name in units_named(word))
        return next((n for n in named if DIMENSIONS[n] == "money" and n != "penny"), "money")
    words = _pieces(_RATE.sub("", re.sub(r"[(\[].*", "", header)))
    if words[-1:] == ["stay"]:
        return "day"
    if "%" in words:
        return "percent"
    for ending in (words[-2:], words[-1:]):
        spelling = " ".join(ending)
        is_called_for = spelling not in _NEEDS or _NEEDS[spelling].search(header)
        is_lone_letter = len(header) == 1
        is_unit = is_called_for and not is_lone_letter and spelling not in _NOT_UNITS
        if is_unit and units_named(spelling):
            return _likeliest(units_named(spelling), header)
    return _MEASURED.get(words[-1], "") if words else ""


def _unit_in(text: str, header: str) -> str:
    """The unit of "km/h", of "$ per night" and of "£m"."""
    if names := units_named(text):
        return _likeliest(names, header)
    pieces = _pieces(_RATE.sub("", text))
    names = [name for piece in pieces for name in units_named(piece)]
    money = [name for name in names if DIMENSIONS[name] == "money"]
    return _likeliest(money or names, header) if names else ""


def _likeliest(names: list[str], header: str) -> str:
    """A pound is money and an m is a metre, unless the header says otherwise."""
    if "pound" in names and _WEIGHT.search(header):
        return "pound"
    if "minute" in names and DURATION.search(header) and not _SIZE.search(header):
        return "minute"
    return names[0]


def _scale_in(texts: list[str]) -> int:
    for text in texts:
        pieces = _pieces(_RATE.sub("", text))
        has_money = any(DIMENSIONS[n] == "money" for piece in pieces for n in units_named(piece))
        for piece in pieces:
            if piece in ("000", "1000"):
                return 1000
            if piece != "k" or has_money:
                scales = SCALES | MONEY_SCALES if has_money else SCALES
                if scale := scales.get(piece.removesuffix("s")):
                    return scale
    return 1


def _pieces(text: str) -> list[str]:
    """Digits that follow a letter are part of its word, as in m2 or J2000, but not in x1000."""
    return re.findall(r"[a-z]{0,2}\$|\bx(?=\d)|°?[^\W\d]+\d*|\d+|[^\w\s.,'-]", text)
