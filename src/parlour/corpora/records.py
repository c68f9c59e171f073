"""The one record that every dialogue corpus is read into."""

import re
from dataclasses import dataclass, field
from typing import Any

USER, SYSTEM = "user", "system"
_SPLITS = {"train": "train", "dev": "validation", "val": "validation", "test": "test"}
_SPLITS |= {"valid": "validation", "validation": "validation"}


@dataclass(frozen=True)
class RecordedTurn:
    speaker: str  # USER or SYSTEM, or a name where neither side serves the other
    text: str
    acts: list[list[str]] | None = None  # [intent, domain, slot, value]; None if not labelled

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise TypeError(f"a turn's text is {self.text!r:.40}")
        if self.acts is not None:
            checked_acts(self.acts)


def checked_acts(acts: list[list[Any]]) -> list[list[Any]]:
    for act in acts if isinstance(acts, list) else [acts]:
        match act:
            case [str(), str(), str(), str() | int() | float() | None]:
                continue
        raise TypeError(f"the act {act!r:.80} is not [intent, domain, slot, value]")
    return acts


@dataclass(frozen=True)
class RecordedDialogue:
    id: str
    turns: list[RecordedTurn]
    split: str = ""  # train, validation or test, where the corpus says
    group: str = ""  # dialogues that share one, such as a film's scenes, stay in one split
    goal: dict[str, Any] = field(default_factory=dict)


def split_in(name: str) -> str:
    """The split that a file or folder is named after, if any."""
    return next((_SPLITS[w] for w in re.split(r"[^a-z]+", name.lower()) if w in _SPLITS), "")


def role(speaker: str) -> str:
    return USER if speaker.lower() == USER else SYSTEM
