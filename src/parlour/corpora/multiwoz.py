"""MultiWOZ 2.0 and 2.1, in the original layout or ConvLab's."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parlour.errors import InputError

from .download import Entry, list_download

_UNUSED = ("metadata", "span_info", "text")  # nine tenths of the corpus's size


@dataclass(frozen=True)
class Conversation:
    goal: dict[str, Any]
    system_turns: list[list[list[str]]]  # acts: [intent, domain, slot, value]


class MultiWoz:
    def __init__(self, *paths: Path) -> None:
        self.place = ", ".join(map(str, paths))
        self.files = list_download(*paths)
        self._parsed: dict[str, Any] = {}

    def table(self, domain: str) -> list[dict[str, Any]]:
        entry = self.files.get(f"{domain}_db.json")
        if entry is None:
            raise InputError(f"{self.place}: not a MultiWOZ download: no {domain}_db.json in it")
        data = entry.read()
        # Some releases have lines of notes above the list.
        rows = _parse(entry, data[max(0, data.find(b"[")) :])
        if not (rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
            raise InputError(f"{entry.place}: expected a list of rows")
        return rows

    def words(self, *names: str) -> list[str] | None:
        """The contents of the first of these lists that the download has."""
        for name in names:
            if entry := self.files.get(name):
                return entry.read().decode("utf-8-sig", errors="replace").split()
        return None

    def split(self, name: str) -> list[Conversation]:
        """The "train" or "val" dialogues; none if they cannot be told from the test split."""
        if f"{name}.json" in self.files:
            return self._conversations(f"{name}.json", None)
        val, test = (self._ids(split) for split in ("val", "test"))
        if "data.json" not in self.files or test is None:
            return []
        everything = {_id(key) for key in self._json("data.json")} - test
        chosen = everything & (val or set()) if name == "val" else everything - (val or set())
        return self._conversations("data.json", chosen)

    def _ids(self, split: str) -> set[str] | None:
        listed = self.words(*(f"{split}listfile{ending}" for ending in ("", ".txt", ".json")))
        return None if listed is None else {_id(name) for name in listed}

    def _json(self, name: str) -> dict[str, Any]:
        if name not in self._parsed:
            entry = self.files[name]
            self._parsed[name] = _parse(entry, entry.read())
            if not isinstance(self._parsed[name], dict):
                raise InputError(f"{entry.place}: expected dialogues by their ids")
        return self._parsed[name]

    def _conversations(self, name: str, chosen: set[str] | None) -> list[Conversation]:
        conversations = []
        for key, dialogue in self._json(name).items():
            if chosen is not None and _id(key) not in chosen:
                continue
            try:
                turns = [
                    _acts(turn.get("dialog_act") or self._listed_acts(key, number))
                    for number, turn in enumerate(dialogue["log"][1::2], 1)
                ]
                conversations.append(Conversation(dict(dialogue["goal"]), turns))
            except (KeyError, TypeError, ValueError, AttributeError):
                place = self.files[name].place
                raise InputError(f"{place}: {key} is not a dialogue with goal and log") from None
        return conversations

    def _listed_acts(self, key: str, turn: int) -> Any:
        """Version 2.0 keeps the system's acts in a file of their own."""
        for name in ("dialogue_acts.json", "system_acts.json"):
            if name in self.files:
                return self._json(name).get(_id(key), {}).get(str(turn))
        return None


def _id(key: str) -> str:
    return key.removesuffix(".json")


def _acts(groups: Any) -> list[list[str]]:
    if not isinstance(groups, dict):  # "No Annotation"
        return []
    return [
        [group.partition("-")[2], group.partition("-")[0], slot, value]
        for group, pairs in groups.items()
        for slot, value in pairs
    ]


def _parse(entry: Entry, data: bytes) -> Any:
    def slim(part: dict[str, Any]) -> dict[str, Any]:
        if "metadata" in part:
            return {key: value for key, value in part.items() if key not in _UNUSED}
        return part

    try:
        return json.loads(data, object_hook=slim)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{entry.place}: not JSON, or cut short: {error}") from None
