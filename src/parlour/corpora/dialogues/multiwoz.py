"""MultiWOZ: 2.0 and 2.1 in the original layout or ConvLab's, and 2.2 in the layout of SGD."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec

from parlour.archives.entry import ArchiveEntry
from parlour.corpora.records import SYSTEM, USER, RecordedDialogue, RecordedTurn, role, split_in
from parlour.errors import InputError, malformed

# The names of the files that hold dialogues. Only those before 2.2 give the users' goals.
DIALOGUES_WITH_GOALS = r"(data|train|val|test)\.json"
ANY_DIALOGUES = rf"{DIALOGUES_WITH_GOALS}|dialogues_\d+\.json"
_RELEASE = re.compile(r"multiwoz[ _-]?(\d\.\d)", re.I)
_ANNEXES = (
    "_db.json",
    "listfile.json",
    "dialog_acts.json",
    "dialogue_acts.json",
    "system_acts.json",
)

# What the earlier versions call the slots of 2.2's acts. The others only gain a capital.
_SLOTS = {
    "address": "Addr",
    "arriveby": "Arrive",
    "bookday": "Day",
    "bookpeople": "People",
    "bookstay": "Stay",
    "booktime": "Time",
    "departure": "Depart",
    "destination": "Dest",
    "duration": "Time",
    "entrancefee": "Fee",
    "leaveat": "Leave",
    "none": "none",
    "openhours": "Open",
    "postcode": "Post",
    "pricerange": "Price",
    "trainid": "Id",
}
_SLOTS_OF_ONE_DOMAIN = {("Train", "price"): "Ticket", ("Taxi", "type"): "Car"}


class _LoggedTurn(msgspec.Struct):
    """A turn without its belief state; those are nine tenths of the corpus."""

    text: str
    dialog_act: Any = None


class _LoggedDialogue(msgspec.Struct):
    goal: dict[str, Any]
    log: list[_LoggedTurn]


def is_multiwoz(members: dict[str, msgspec.Raw]) -> bool:
    """Tell whether a JSON object's members are dialogues in the original layout."""
    first = msgspec.json.decode(next(iter(members.values()), b"0"))
    return isinstance(first, dict) and "log" in first


def is_version_2_2(dialogue: dict[str, Any]) -> bool:
    """Tell 2.2's dialogues from SGD's, by ids that were once the names of files."""
    return str(dialogue.get("dialogue_id")).endswith(".json")


def is_annex(entry: ArchiveEntry) -> bool:
    """Tell whether this is a table, a list or the acts, which are read only when asked for."""
    return entry.name.endswith(_ANNEXES)


def newest_release(entries: list[ArchiveEntry], dialogue_files: str) -> list[ArchiveEntry]:
    """Keep the newest release that has such files. MultiWOZ's repository holds all since 1.0."""
    newest = max(
        (_release(entry) for entry in entries if re.fullmatch(dialogue_files, entry.name)),
        default="",
    )
    with_dialogues = {
        _release(entry) for entry in entries if re.fullmatch(ANY_DIALOGUES, entry.name)
    }
    others = with_dialogues - {newest, ""} if newest else set()
    return [entry for entry in entries if _release(entry) not in others]


def _release(entry: ArchiveEntry) -> str:
    named = _RELEASE.findall(entry.place)
    return named[-1] if named else ""


class MultiWoz:
    """A download's files by name. Of two with one name, the less deeply buried counts."""

    def __init__(self, entries: list[ArchiveEntry]) -> None:
        entries = newest_release(entries, DIALOGUES_WITH_GOALS)
        self.files = {entry.name: entry for entry in reversed(entries)}

    def table(self, domain: str) -> list[dict[str, Any]] | None:
        """Return the rows of a domain's database, if the download has it."""
        entry = self.files.get(f"{domain}_db.json")
        if entry is None:
            return None
        data = entry.read()
        with malformed(f"{entry.place}: not JSON, or cut short"):
            rows = json.loads(data[max(0, data.find(b"[")) :])  # notes may stand above the list
        if not (rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
            raise InputError(f"{entry.place}: expected a list of rows")
        return rows

    def words(self, *names: str) -> list[str] | None:
        """Return the contents of the first of these lists that the download has."""
        for name in names:
            if entry := self.files.get(name):
                return entry.read().decode("utf-8-sig", errors="replace").split()
        return None

    def training_dialogues(self) -> list[RecordedDialogue]:
        """Return the train split, or else the validation split; never what may be the test's."""
        for name in ("train.json", "data.json", "val.json"):
            if entry := self.files.get(name):
                dialogues = list(self.dialogues(entry, entry.members()))
                for split in ("train", "validation"):
                    if chosen := [dialogue for dialogue in dialogues if dialogue.split == split]:
                        return chosen
        return []

    def dialogues(
        self, entry: ArchiveEntry, members: dict[str, msgspec.Raw]
    ) -> Iterator[RecordedDialogue]:
        """Yield the dialogues of a file in the original layout."""
        decoder = msgspec.json.Decoder(_LoggedDialogue)
        key = "its content"
        with malformed(lambda: f"{entry.place}: {key} is not a dialogue with goal and log"):
            for key, text in members.items():
                name = key.removesuffix(".json")
                dialogue = decoder.decode(text)
                turns = [self._turn(name, n, turn) for n, turn in enumerate(dialogue.log)]
                split = split_in(entry.name) or self._split_of(name)
                yield RecordedDialogue(name, turns, split, goal=dialogue.goal)

    def version_2_2(self, dialogue: dict[str, Any], entry: ArchiveEntry) -> RecordedDialogue:
        """Convert a dialogue of 2.2. Its acts are in `dialog_acts.json`, and get 2.1's names."""
        labels = self._acts_of_2_2.get(dialogue["dialogue_id"], {})
        turns = []
        for number, turn in enumerate(dialogue["turns"]):
            acts = _acts(labels.get(str(number), {}).get("dialog_act"))
            for act in acts or ():
                act[2] = _earlier_name(act[1], act[2])
            text = " ".join(turn["utterance"].split())
            turns.append(RecordedTurn(role(turn["speaker"]), text, acts))
        name = dialogue["dialogue_id"].removesuffix(".json")
        return RecordedDialogue(name, turns, split_in(entry.path.parent.name))

    def _turn(self, dialogue: str, number: int, turn: _LoggedTurn) -> RecordedTurn:
        speaker = SYSTEM if number % 2 else USER
        groups = turn.dialog_act
        if groups is None and speaker == SYSTEM:
            groups = self._system_acts.get(dialogue, {}).get(str(number // 2 + 1))
        return RecordedTurn(speaker, " ".join(turn.text.split()), _acts(groups))

    @cached_property
    def _acts_of_2_2(self) -> dict[str, Any]:
        entry = self.files.get("dialog_acts.json")
        return entry.json() if entry else {}

    @cached_property
    def _system_acts(self) -> dict[str, Any]:
        """Version 2.0 keeps them in a file of their own."""
        entry = self.files.get("dialogue_acts.json") or self.files.get("system_acts.json")
        return entry.json() if entry else {}

    @cached_property
    def _listed_splits(self) -> dict[str, str]:
        splits: dict[str, str] = {}
        for name in ("val", "test"):
            listed = self.words(*(f"{name}listfile{ending}" for ending in ("", ".txt", ".json")))
            splits |= {key.removesuffix(".json"): split_in(name) for key in listed or []}
        return splits

    @cached_property
    def _unlisted_split(self) -> str:
        """Without the list of test dialogues, any might be one."""
        return "train" if "test" in self._listed_splits.values() else ""

    def _split_of(self, dialogue: str) -> str:
        return self._listed_splits.get(dialogue, self._unlisted_split)


def _acts(groups: Any) -> list[list[str]] | None:
    """Flatten {"Hotel-Inform": [[slot, value], ...]}. An unlabelled turn has a string, or none."""
    if not isinstance(groups, dict):
        return None
    acts = []
    for group, pairs in groups.items():
        domain, _, intent = group.partition("-")
        acts += [[intent, domain, slot, value] for slot, value in pairs]
    return acts


def _earlier_name(domain: str, slot: str) -> str:
    return _SLOTS_OF_ONE_DOMAIN.get((domain, slot)) or _SLOTS.get(slot) or slot.capitalize()
