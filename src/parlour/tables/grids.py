"""What every format is read into: rows of text, before anything is known of a header."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

Row = tuple[int, list[str]]  # with the number of its last line


class Reference(NamedTuple):
    """What a foreign key points at."""

    table: str
    column: str


@dataclass(frozen=True)
class Grid:
    """The cells of one text file, sheet or database table."""

    name: str
    place: str
    rows: Iterator[Row]
    separator: str = ""
    """Of a text file."""
    is_plain: bool = False
    """The first row is the header, and the rest are records."""
    hidden_columns: frozenset[int] = frozenset()
    references: Mapping[str, Reference] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What the owner should know of how it was read."""


def as_text(value: object) -> str:
    """A typed cell as a spreadsheet would show it if it had no format."""
    match value:
        case str():
            return value
        case None | bytes():
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"
        case Decimal():
            return f"{value:f}"
        case datetime() | time():
            return str(value.replace(tzinfo=None)).removesuffix(":00")
        case timedelta():
            return _duration(value)
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)


def _duration(length: timedelta) -> str:
    """In words, since 1:30 would pass for a time of day."""
    sign = "-" if length < timedelta() else ""
    minutes, seconds = divmod(round(abs(length).total_seconds(), 3), 60)
    hours, minutes = divmod(minutes, 60)
    parts = {"h": hours, "min": minutes, "s": seconds}
    said = " ".join(f"{count:g} {unit}" for unit, count in parts.items() if count)
    return sign + (said or "0 min")
