"""Bring a checkpoint of format 1, as releases up to 0.3.0 wrote it, to format 2.

Format 1 held the simulator's and the replay buffer's arrays as raw bytes. The layouts below are a
frozen copy of those releases' own, and must never follow the live ones.
"""

from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.runs.records import by_field


def _record(fields: str, **special: Any) -> np.dtype:
    """From words such as `turns:i4`. A bare name is a flag, unless `special` has its type."""
    parts = (word.partition(":") for word in fields.split())
    return np.dtype([(name, code or special.get(name, "?")) for name, _, code in parts], align=True)


_USERS = _record(
    "noise:f4 change_of_mind:f4 another:f4 start_over:f4 interrupts:f4 variety:f4 "
    "patience:i2 acts_per_turn:i2 shuffle books_first"
)
_NOW = _record(
    "users index:i8 key:u8 chance:u8 turns:i4 acts:i4 goal_size:i4 pushed:i4 stalled:i4 "
    "focus:i4 user_turns:i4 over complete failure:i1 failed_in:i2",
    users=_USERS,
)
_TOPIC = _record(
    "wanted wants_booking picky restarts detour:i1 first_slot:i2 full_slot:i2 goal:i2 "
    "on_first on_full has_booking said_any declined interruptions:i1 "
    "mentioned changed pinned on_offer to_book count:i4 shortlist booked refused booked_row:i4 "
    "failure:i1 booked_right right:i2 missed:i2 spurious:i2 first_value:i8 full_value:i8 "
    "known_name:i8 turned_down:i8 offered_name:i8 reference:i8 booked_name:i8 named:i8",
    shortlist=("i4", 5),
)
_FLAGS = _record(
    "requested asked answered said_turn:i1 filled repeated open queried told settled contradicted"
)
_LISTING = _record(
    "wants_shown:i2 asks_at_once asks_to_book asked_to_see order:i2 order_slot:i2 to_show:i2 "
    "is_showing"
)
_ACT = _record("value:i8 intent:i2 domain:i2 slot:i2 atom:i2")
_ACT_LISTS = ("agenda", "said", "heard", "reply", "belief", "plan", "rejected", "shown")

_DIALOGUE_VECTORS: dict[str, Any] = {
    "now": _NOW,
    "matches": "u8",
    "marked": "u8",
    "actions": "i8",
    "rewards": "f8",
    "ended": "?",
    "succeeded": "?",
    "advice": "i8",
}
_DIALOGUE_TABLES: dict[str, Any] = {  # a row for each dialogue
    "topics": _TOPIC,
    "flags": _FLAGS,
    "values": _record("want:i8 heard:i8 heard_turn:i4 ordered:i8 answer:i8"),
    "nuances": _record("relation:i8 other:i8"),
    "asides": _LISTING,
    **dict.fromkeys(_ACT_LISTS, _ACT),
    "states": "i1",
    "masks": "?",
}
_RENAMED = {"nuances": "relations", "asides": "listings"}
_REPLAY_VECTORS: dict[str, Any] = {
    "steps": _record("reward:f4 action:i4 successor:i4 ended"),
    "cursor": _record("size:i8 next:i8 protected:i8 top_priority:f8"),
    "tree": "f8",
    "latest": "i8",
}
_REPLAY_TABLES = dict.fromkeys(["states", "next_states", "legal", "next_legal", "allowed"], "u1")


def from_format_1(arrays: dict[str, Array], values: dict[str, Any]) -> None:
    """Rewrite, in place, what `read_tensors` gave."""
    if "dialogues.now" in arrays:
        _name_fields(arrays, "dialogues.", _DIALOGUE_VECTORS, _DIALOGUE_TABLES)
    if "replay.steps" in arrays:
        _name_fields(arrays, "replay.", _REPLAY_VECTORS, _REPLAY_TABLES)
    notes = values["notes"]
    values["losses"] = notes.pop("losses", [])
    values["progress"]["seconds"] = notes.pop("playing", 0.0)
    values["progress"] |= notes.pop("tally", {})  # a sequence model's tokens and seconds


def _name_fields(
    arrays: dict[str, Array], prefix: str, vectors: dict[str, Any], tables: dict[str, Any]
) -> None:
    """Each table has as many rows as the first vector has entries."""
    typed = {name: arrays.pop(prefix + name).view(dtype) for name, dtype in vectors.items()}
    rows = len(next(iter(typed.values())))
    for name, dtype in tables.items():
        if prefix + name in arrays:  # those that a world never used were left out
            table = arrays.pop(prefix + name).view(dtype)
            typed[_RENAMED.get(name, name)] = table.reshape(rows, -1)
    arrays |= by_field(typed, prefix)
