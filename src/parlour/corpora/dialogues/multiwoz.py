"""MultiWOZ 2.0 and 2.1, in the original layout or ConvLab's."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec

from parlour.archives.archive import Entry
from parlour.corpora.records import SYSTEM, USER, RecordedDialogue, RecordedTurn, split_in
from parlour.errors import InputError, malformed


class _Said(msgspec.Struct):
    """Without its belief state; those are nine tenths of the corpus."""

    text: str
    dialog_act: Any = None


class _Logged(msgspec.Struct):
    goal: dict[str, Any]
    log: list[_Said]


def is_multiwoz(members: dict[str, msgspec.Raw]) -> bool:
    first = msgspec.json.decode(next(iter(members.values()), b"0"))
    return isinstance(first, dict) and "log" in first


class MultiWoz:
    def __init__(self, entries: list[Entry]) -> None:
        self.files = {entry.name: entry for entry in reversed(entries)}

    def table(self, domain: str) -> list[dict[str, Any]] | None:
        if (entry := self.files.get(f"{domain}_db.json")) is None:
            return None
        rows = entry.json(skip=max(0, entry.read().find(b"[")))  # notes may stand above the list
        if not (rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
            raise InputError(f"{entry.place}: expected a list of rows")
        return rows

    def words(self, *names: str) -> list[str] | None:
        """The contents of the first of these lists that the download has."""
        for name in names:
            if entry := self.files.get(name):
                return entry.read().decode("utf-8-sig", errors="replace").split()
        return None

    def training_dialogues(self) -> list[RecordedDialogue]:
        """The train split or, failing that, the validation split; never what may be the test's."""
        for name in ("train.json", "data.json", "val.json"):
            if entry := self.files.get(name):
                dialogues = list(self.dialogues(entry, entry.members()))
                for split in ("train", "validation"):
                    if chosen := [dialogue for dialogue in dialogues if dialogue.split == split]:
                        return chosen
        return []

    def dialogues(
        self, entry: Entry, members: dict[str, msgspec.Raw]
    ) -> Iterator[RecordedDialogue]:
        key, decode = "its content", msgspec.json.Decoder(_Logged).decode
        with malformed(lambda: f"{entry.place}: {key} is not a dialogue with goal and log"):
            for key, text in members.items():
                name, dialogue = key.removesuffix(".json"), decode(text)
                turns = [self._turn(name, n, turn) for n, turn in enumerate(dialogue.log)]
                split = split_in(entry.name) or self._split_of(name)
                yield RecordedDialogue(name, turns, split, goal=dialogue.goal)

    def _turn(self, dialogue: str, number: int, turn: _Said) -> RecordedTurn:
        groups = turn.dialog_act
        if groups is None and number % 2:
            groups = self._system_acts.get(dialogue, {}).get(str(number // 2 + 1))
        acts = None
        if isinstance(groups, dict):  # or else "No Annotation"
            acts = [
                [intent, domain, slot, value]
                for group, pairs in groups.items()
                for domain, _, intent in [group.partition("-")]
                for slot, value in pairs
            ]
        return RecordedTurn(SYSTEM if number % 2 else USER, " ".join(turn.text.split()), acts)

    @cached_property
    def _system_acts(self) -> dict[str, Any]:
        """Version 2.0 keeps them in a file of their own."""
        entry = self.files.get("dialogue_acts.json") or self.files.get("system_acts.json")
        return entry.json() if entry else {}

    @cached_property
    def _listed(self) -> dict[str, str]:
        splits: dict[str, str] = {}
        for name in ("val", "test"):
            listed = self.words(*(f"{name}listfile{ending}" for ending in ("", ".txt", ".json")))
            splits |= {key.removesuffix(".json"): split_in(name) for key in listed or []}
        return splits

    def _split_of(self, dialogue: str) -> str:
        """Without the list of test dialogues, any might be one."""
        return self._listed.get(dialogue, "train" if self._knows_test else "")

    @cached_property
    def _knows_test(self) -> bool:
        return "test" in self._listed.values()
