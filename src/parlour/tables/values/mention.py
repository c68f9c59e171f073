"""What the grammar gives back."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Value:
    """One reading of some words."""

    kind: Literal["number", "duration", "ordinal", "time", "date", "weekday"]
    text: str
    """Such as "2.5", "19:45", "2027-01-22" or "friday". The ordinal "-1" is the last."""
    unit: str = ""
    """Of a number or a duration: a name from `units.py`, such as "kilogram" or "person"."""
    any_year: bool = False
    """The speaker gave a day and a month but no year. `text` is the next such date."""


@dataclass(frozen=True)
class Mention:
    """Words that may stand for a value. They are `text[start:end]` of the turn."""

    start: int
    end: int
    readings: tuple[Value, ...]
    """The likeliest first."""
    bound: Literal["low", "high"] | None = None
    """Which end of a range it is. Both ends of a period, such as "next week", have one span."""


class Ambiguous(Exception):
    """A cell has two readings, and nothing in its table chooses between them."""

    def __init__(self, text: str, cause: str) -> None:
        super().__init__(text, cause)
        self.text = text
        self.cause = cause
