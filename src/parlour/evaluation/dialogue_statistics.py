"""The shape of dialogues, measured in one way for people and for simulated users."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.corpora.records import USER, RecordedTurn
from parlour.dialogue.acts import RELATIONS
from parlour.runs.intervals import resampled
from parlour.world.schema import NOT_BOOK

# In lower case, these are the names in MultiWOZ, SGD, the unified format and our transcripts.
_STATING = {intent.lower() for intent in RELATIONS}
_ASKING = {"request", "select"}
_NO_SLOT = {"", "none", NOT_BOOK.lower()}

_COUNTS = (
    *("dialogues", "agent_turns", "agent_asking_turns", "user_asking_turns"),
    *("domains", "opening_values", "values", "unasked_values"),
)
# Each statistic is one count over another.
STATISTICS = {
    "agent_turns": ("agent_turns", "dialogues"),
    "opening_values": ("opening_values", "domains"),
    "unasked_values": ("unasked_values", "values"),
    "agent_asking_turns": ("agent_asking_turns", "dialogues"),
    "user_asking_turns": ("user_asking_turns", "dialogues"),
}


def dialogue_statistics(dialogues: Iterable[Sequence[RecordedTurn]]) -> dict[str, Any]:
    """Means over dialogues whose turns are labelled with acts, with 95% intervals.

    - `agent_turns`: the agent's turns in a dialogue.
    - `opening_values`: the values in the first user turn that gives any for a domain.
    - `unasked_values`: the share of values whose slot the agent's last turn did not ask for.
    - `agent_asking_turns`: the agent's turns in a dialogue that ask for a slot or offer a choice.
    - `user_asking_turns`: the user's turns in a dialogue that ask for a slot.
    """
    counts = np.array([_counts(turns) for turns in dialogues])
    statistics: dict[str, Any] = {"n": len(counts)}
    for name, (part, whole) in STATISTICS.items():
        statistics |= resampled(name, counts, _ratio(part, whole))
    return statistics


def _ratio(part: str, whole: str) -> Callable[[Array], float]:
    return lambda total: total[_COUNTS.index(part)] / max(1, total[_COUNTS.index(whole)])


def _counts(turns: Sequence[RecordedTurn]) -> list[int]:
    counts = dict.fromkeys(_COUNTS, 0)
    counts["dialogues"] = 1
    opened: set[str] = set()
    asked: set[str] = set()  # without their domains, as MultiWOZ asks for details in "Booking"
    for turn in turns:
        if turn.speaker != USER:
            asked = {slot for _, slot in _places(turn, _ASKING)}
            counts["agent_turns"] += 1
            counts["agent_asking_turns"] += bool(asked)
            continue
        values = {place for place in _places(turn, _STATING) if place[1] not in _NO_SLOT}
        opening = [domain for domain, _ in values if domain not in opened]
        opened.update(opening)
        counts["domains"] += len(set(opening))
        counts["opening_values"] += len(opening)
        counts["values"] += len(values)
        counts["unasked_values"] += sum(slot not in asked for _, slot in values)
        counts["user_asking_turns"] += bool(_places(turn, {"request"}))
    return list(counts.values())


def _places(turn: RecordedTurn, intents: set[str]) -> set[tuple[str, str]]:
    """The domain and slot of each act that has one of these intents."""
    acts = turn.acts or []
    return {(domain, slot.lower()) for intent, domain, slot, _ in acts if intent.lower() in intents}
