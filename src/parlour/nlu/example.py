"""A labelled turn, with the tables that it was said about: what the NLU is trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from parlour.dialogue.acts import Act, Intent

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
    is_open: bool = False
    """It takes any words, as a taxi's destination does. `values` are only the known ones."""
    synonyms: Sequence[str] = ()
    """Other words for the slot."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other words for its values."""
    role: str = ""
    """For the ends of a trip, "origin" or "destination"."""
    bound: str = ""
    """What a plain value of it means, if "at least" or "at most"."""


@dataclass(frozen=True)
class DomainSchema:
    name: str
    noun: str
    slots: Sequence[SlotSchema]
    synonyms: Sequence[str] = ()


@dataclass(frozen=True)
class Example:
    domains: Sequence[DomainSchema]
    text: str
    acts: Sequence[Act]
    """An act with a value, and an Unknown, has in `words` the part of the text that gave it."""
    system_text: str = ""
    system_acts: Sequence[Act] = ()
    now: datetime = datetime(2027, 1, 4, 9)
    domain: str = ""
    """The domain last spoken of, where there are several."""
    unlabelled: frozenset[Intent] = frozenset()
    """Intents that its source does not mark, so that their absence teaches nothing."""
