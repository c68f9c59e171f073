"""Values as text and as the integers that the simulator compares."""

import re
import unicodedata
from collections import ChainMap
from collections.abc import MutableMapping
from datetime import date
from decimal import Decimal

from parlour.sim.kernel.acts import DATE, DIGITS, KIND, NUMBER, NUMBER_SCALE, TEXT, TIME, UNKNOWN

from .spec import Slot

_TIME = re.compile(r"(\d{1,2})(?::([0-5]?\d)(?::00)?)? ?(?:([ap])\.?m\.?)?", re.ASCII)
_NUMBER = re.compile(r"[+-]?(\d{1,12}(\.\d*)?|\.\d+)(e[+-]?\d\d?)?", re.ASCII)
_EMPTY = {"", "?", "unknown"}


def fold(text: str) -> str:
    """Spellings that differ only in case, spacing or Unicode form are one value."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def minutes_of(text: str) -> int | None:
    match = _TIME.fullmatch(text)
    if not match or not (match[2] or match[3]):
        return None
    hour = int(match[1])
    if hour > (12 if match[3] else 47):
        return None
    if match[3]:
        hour = hour % 12 + 12 * (match[3] == "p")
    return 60 * hour + int(match[2] or 0)


def _day(text: str) -> int | None:
    try:
        return date.fromisoformat(text).toordinal()
    except ValueError:
        return None


class Lexicon:
    """Numbers the distinct texts of a world. A child adds its own and leaves the parent alone."""

    def __init__(self, parent: "Lexicon | None" = None) -> None:
        self._codes: MutableMapping[str, int] = ChainMap({}, parent._codes) if parent else {}
        self._parent, self._texts = parent, list[str]()
        self._first: int = parent._first + len(parent._texts) if parent else TEXT

    def encode(self, slot: Slot, text: str) -> int:
        """Text that is not of the slot's kind stays text."""
        folded = fold(text)
        for alias, meaning in slot.aliases.items():
            if folded == fold(alias):
                text, folded = meaning, fold(meaning)
        if folded in _EMPTY:
            return UNKNOWN
        if slot.kind == "time" and (minutes := minutes_of(folded)) is not None:
            return TIME + minutes
        if slot.kind == "number" and _NUMBER.fullmatch(folded) and abs(Decimal(folded)) < 10**12:
            return NUMBER + round(Decimal(folded) * NUMBER_SCALE)
        if slot.kind == "date" and (day := _day(folded)):
            return DATE + day
        if len(folded) == slot.digits and folded.isdecimal():
            return DIGITS + int(folded)
        new = self._first + len(self._texts)
        if (code := self._codes.setdefault(text if text == folded else folded, new)) == new:
            self._texts.append(text)
        return code

    def has(self, code: int) -> bool:
        """False for text that only a child knows."""
        return not self._first + len(self._texts) <= code < DIGITS

    def encode_strictly(self, slot: Slot, text: str) -> int:
        code = self.encode(slot, text)
        if slot.kind != "text" and code // KIND == TEXT // KIND and not slot.strays:
            example = {"time": "14:30", "date": "2024-12-31"}.get(slot.kind, "1234.5")
            raise ValueError(f"{text!r} is not a {slot.kind} such as {example}")
        return code

    def decode(self, slot: Slot, code: int) -> str:
        if code >= DATE + KIND:
            return f"{Decimal(code - NUMBER) / NUMBER_SCALE:f}"
        if code >= DATE:
            return date.fromordinal(code - DATE).isoformat()
        if code >= TIME:
            return "{:02}:{:02}".format(*divmod(code - TIME, 60))
        if code >= DIGITS:
            return f"{code - DIGITS:0{slot.digits}}"
        if self._parent and code < self._first:
            return self._parent.decode(slot, code)
        return self._texts[code - self._first]
