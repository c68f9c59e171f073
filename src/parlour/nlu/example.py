"""A labelled turn, with the tables that it was said about: what the NLU is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from parlour.dialogue.acts import Act

Kind = Literal["text", "number", "time", "date", "flag", "list", "description"]


@dataclass(frozen=True)
class SlotSchema:
    name: str
    """As acts have it."""
    words: str
    """As people would say it."""
    kind: Kind = "text"
    values: Sequence[str] = ()
    """Its distinct cells as acts spell them or, for a list, its distinct items."""
    unit: str = ""
    """As in `world.toml`, such as "${}" or "{} kg"."""
    is_key: bool = False
    is_detail: bool = False
    """A booking detail, not a column."""


@dataclass(frozen=True)
class DomainSchema:
    name: str
    noun: str
    slots: Sequence[SlotSchema]


@dataclass(frozen=True)
class Example:
    domains: Sequence[DomainSchema]
    text: str
    acts: Sequence[Act]
    """An act with a value, and an Unknown, has in `words` the part of the text that gave it."""
    system_text: str = ""
    system_acts: Sequence[Act] = ()
    now: datetime = datetime(2027, 1, 4, 9)
