"""Values as text and as the integers that the simulator compares."""

from collections import ChainMap
from collections.abc import MutableMapping
from datetime import date
from decimal import Decimal

from parlour.sim.kernel.acts import DATE, DIGITS, KIND, NUMBER, NUMBER_SCALE, TEXT, TIME, UNKNOWN
from parlour.tables.values import format_time, parse_date, parse_number, parse_time
from parlour.tables.words import fold

from .spec import Slot

__all__ = ["Lexicon", "fold"]

_EMPTY = {"", "?", "unknown"}


def _figure(kind: str, text: str) -> int | None:
    """The code of a number, time or date, if the text is one."""
    if kind == "number":
        number = parse_number(text)
        return None if number is None else NUMBER + round(number * NUMBER_SCALE)
    if kind == "time":
        minutes = parse_time(text)
        return None if minutes is None else TIME + minutes
    day = parse_date(text) if kind == "date" else None
    return None if day is None else DATE + day.toordinal()


class Lexicon:
    """Numbers the distinct texts of a world. A child adds its own and leaves the parent alone."""

    def __init__(self, parent: "Lexicon | None" = None) -> None:
        self._codes: MutableMapping[str, int] = ChainMap({}, parent._codes) if parent else {}
        self._parent = parent
        self._texts: list[str] = []
        self._first: int = parent._first + len(parent._texts) if parent else TEXT

    def encode(self, slot: Slot, text: str) -> int:
        """Text that is not of the slot's kind stays text."""
        folded = fold(text)
        for alias, meaning in slot.aliases.items():
            if folded == fold(alias):
                text = meaning
                folded = fold(meaning)
        if not folded or (folded in _EMPTY and not slot.verbatim):
            return UNKNOWN
        figure = _figure(slot.kind, folded)
        if figure is not None:
            return figure
        if len(folded) == slot.digits and folded.isdecimal():
            return DIGITS + int(folded)
        new = self._first + len(self._texts)
        code = self._codes.setdefault(text if text == folded else folded, new)
        if code == new:
            self._texts.append(text)
        return code

    def has(self, code: int) -> bool:
        """False for text that only a child knows."""
        return not self._first + len(self._texts) <= code < DIGITS

    def encode_strictly(self, slot: Slot, text: str) -> int:
        """Raises ValueError for text that is not of the slot's kind, unless it allows strays."""
        code = self.encode(slot, text)
        if slot.kind != "text" and code // KIND == TEXT // KIND and not slot.strays:
            example = {"time": "14:30", "date": "2024-12-31"}.get(slot.kind, "1234.5")
            raise ValueError(f"{text!r} is not a {slot.kind} such as {example}")
        return code

    def decode(self, slot: Slot, code: int) -> str:
        """The text of a code; of a text value, its first spelling."""
        if code >= DATE + KIND:
            return f"{Decimal(code - NUMBER) / NUMBER_SCALE:f}"
        if code >= DATE:
            return date.fromordinal(code - DATE).isoformat()
        if code >= TIME:
            return format_time(code - TIME)
        if code >= DIGITS:
            return f"{code - DIGITS:0{slot.digits}}"
        if self._parent and code < self._first:
            return self._parent.decode(slot, code)
        return self._texts[code - self._first]
