"""The records that every dialogue corpus is read into, and the count of what is skipped."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

USER = "user"
SYSTEM = "system"
_SPLITS = {
    "train": "train",
    "dev": "validation",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "test": "test",
}


@dataclass(frozen=True)
class RecordedTurn:
    """What one speaker said, with its labels if the corpus has them."""

    speaker: str  # USER or SYSTEM, or a name where neither side serves the other
    text: str
    acts: list[list[str]] | None = None  # [intent, domain, slot, value]; None if not labelled

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f"a turn's text is {self.text!r:.40}")
        if self.acts is not None:
            checked_acts(self.acts)


def checked_acts(acts: list[list[Any]]) -> list[list[Any]]:
    """Return the acts, or raise a TypeError for one of another shape."""
    for act in acts if isinstance(acts, list) else [acts]:
        match act:
            case [str(), str(), str(), str() | int() | float() | None]:
                continue
        raise TypeError(f"the act {act!r:.80} is not [intent, domain, slot, value]")
    return acts


@dataclass(frozen=True)
class RecordedDialogue:
    """A dialogue of a corpus."""

    id: str
    turns: list[RecordedTurn]
    split: str = ""  # train, validation or test, where the corpus says
    group: str = ""  # dialogues that share one, such as a film's scenes, stay in one split
    goal: dict[str, Any] = field(default_factory=dict)


class Skipped:
    """Counts what a reader left out, so that the user can be told."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.first_place: dict[str, str] = {}

    def add(self, what: str, count: int = 1, place: str = "") -> None:
        """Count some things of a kind, which `what` names in the plural."""
        self.counts[what] += count
        self.first_place.setdefault(what, place)

    def notes(self) -> list[str]:
        """Return a sentence for each kind."""
        notes = []
        for what, count in self.counts.items():
            if count:
                place = self.first_place[what]
                first = f"; the first is {place}" if place else ""
                notes.append(f"Skipped {count:,} {what}{first}")
        return notes


def split_in(name: str) -> str:
    """Return the split that a file or folder is named after, if any."""
    words = re.split(r"[^a-z]+", name.lower())
    return next((_SPLITS[word] for word in words if word in _SPLITS), "")


def role(speaker: str) -> str:
    """Return USER or SYSTEM, whatever a corpus calls the agent."""
    return USER if speaker.lower() == USER else SYSTEM
