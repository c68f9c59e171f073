"""Values as text and as the integers that the simulator compares."""

import re
import unicodedata
from collections import ChainMap
from collections.abc import MutableMapping
from decimal import Decimal

from ..sim.acts import DIGITS, KIND, NUMBER, NUMBER_SCALE, TEXT, TIME, UNKNOWN
from .spec import Slot

_TIME = re.compile(r"(\d{1,2})(?::([0-5]?\d)(?::00)?)? ?(?:([ap])\.?m\.?)?", re.ASCII)
_NUMBER = re.compile(r"[+-]?(\d{1,12}(\.\d*)?|\.\d+)(e[+-]?\d\d?)?", re.ASCII)
_EMPTY = {"", "?", "unknown"}


def fold(text: str) -> str:
    """Spellings that differ only in case, spacing or Unicode form are one value."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _minutes(text: str) -> int | None:
    match = _TIME.fullmatch(text)
    if not match or not (match[2] or match[3]):
        return None
    hour = int(match[1])
    if hour > (12 if match[3] else 47):
        return None
    if match[3]:
        hour = hour % 12 + 12 * (match[3] == "p")
    return 60 * hour + int(match[2] or 0)


class Lexicon:
    """Numbers the distinct texts of a world. A child adds its own and leaves the parent alone."""

    def __init__(self, parent: "Lexicon | None" = None) -> None:
        self._codes: MutableMapping[str, int] = ChainMap({}, parent._codes) if parent else {}
        self._texts: MutableMapping[int, str] = ChainMap({}, parent._texts) if parent else {}
        self._next: int = parent._next if parent else TEXT

    def encode(self, slot: Slot, text: str) -> int:
        """Text that is not of the slot's kind stays text."""
        folded = fold(text)
        for alias, meaning in slot.aliases.items():
            if folded == fold(alias):
                text, folded = meaning, fold(meaning)
        if folded in _EMPTY:
            return UNKNOWN
        if slot.kind == "time" and (minutes := _minutes(folded)) is not None:
            return TIME + minutes
        if slot.kind == "number" and _NUMBER.fullmatch(folded) and abs(Decimal(folded)) < 10**12:
            return NUMBER + round(Decimal(folded) * NUMBER_SCALE)
        if len(folded) == slot.digits and folded.isdecimal():
            return DIGITS + int(folded)
        code = self._codes.setdefault(folded, self._next)
        if code == self._next:
            self._texts[code] = text
            self._next += 1
        return code

    def encode_strictly(self, slot: Slot, text: str) -> int:
        code = self.encode(slot, text)
        if slot.kind != "text" and code // KIND == TEXT // KIND:
            example = "14:30" if slot.kind == "time" else "1234.5"
            raise ValueError(f"{text!r} is not a {slot.kind} such as {example}")
        return code

    def decode(self, slot: Slot, code: int) -> str:
        if code >= TIME + KIND:
            return f"{Decimal(code - NUMBER) / NUMBER_SCALE:f}"
        if code >= TIME:
            return "{:02}:{:02}".format(*divmod(code - TIME, 60))
        if code >= DIGITS:
            return f"{code - DIGITS:0{slot.digits}}"
        return self._texts[code]
