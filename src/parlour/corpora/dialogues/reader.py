"""Recognise a dialogue corpus by its content, read it, and set part of it aside."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parlour.archives.archive import Entry, list_download
from parlour.corpora.records import RecordedDialogue
from parlour.errors import InputError, malformed

from . import personachat, screenplay, task_oriented
from .multiwoz import MultiWoz, is_multiwoz

HELD_OUT = 0.1  # of the groups, where a corpus has no test split

# A JSON format is known by the keys of its dialogues.
JSON_FORMATS: list[tuple[str, set[str], Callable[[dict[str, Any], str], RecordedDialogue]]] = [
    ("unified", {"data_split", "turns"}, task_oriented.unified),
    ("sgd", {"services", "turns"}, task_oriented.schema_guided),
    ("taskmaster", {"conversation_id", "utterances"}, task_oriented.taskmaster),
    ("simulated", {"goal", "turns", "verdict"}, task_oriented.simulated),
    ("personachat", {"persona", "dialogue"}, personachat.from_json),
]


@dataclass(frozen=True)
class Corpus:
    format: str
    dialogues: list[RecordedDialogue]

    def hold_out(self) -> tuple[list[RecordedDialogue], list[RecordedDialogue]]:
        """Dialogues to learn from and dialogues to test on, whatever the seed."""
        tested = {_group(d) for d in self.dialogues if d.split == "test"}
        groups = {_group(d) for d in self.dialogues}
        if not tested or tested == groups:
            ranked = sorted(groups, key=self._rank().__getitem__)
            tested = set(ranked[: max(1, round(HELD_OUT * len(ranked)))])
        learnt = [d for d in self.dialogues if _group(d) not in tested]
        return learnt, [d for d in self.dialogues if _group(d) in tested]

    def _rank(self) -> dict[str, bytes]:
        """By their words, so that the split does not depend on where the files are."""
        words = {_group(d): " ".join(turn.text for turn in d.turns) for d in self.dialogues}
        return {
            g: hashlib.sha256(text.encode(errors="replace")).digest() for g, text in words.items()
        }


def _group(dialogue: RecordedDialogue) -> str:
    return dialogue.group or dialogue.id


def read_corpus(*paths: Path) -> Corpus:
    entries = list_download(*paths)
    multiwoz, formats, dialogues = (
        MultiWoz(entries),
        set(),
        dict[tuple[str, str], RecordedDialogue](),
    )
    for entry in entries:
        for name, dialogue in _read(entry, multiwoz):
            formats.add(name)
            dialogues.setdefault((name, dialogue.id), dialogue)  # downloads repeat themselves
    if not dialogues:
        empty = not any(entry.read().strip(b" \r\n\t[]{}") for entry in entries) and entries
        cause = (
            "it is empty" if empty else "no dialogues in a known format; docs/corpora.md lists them"
        )
        raise InputError(f"{', '.join(map(str, paths))}: {cause}")
    return Corpus(" + ".join(sorted(formats)), list(dialogues.values()))


def is_simulated(entry: Entry) -> bool:
    return (
        entry.name.endswith(".jsonl")
        and re.match(rb'{"id": \d+, "goal"', entry.glance()) is not None
    )


def _read(entry: Entry, multiwoz: MultiWoz) -> Iterable[tuple[str, RecordedDialogue]]:
    if entry.name.endswith(".txt"):
        text = entry.text()
        if personachat.is_parlai(text):
            return (("personachat", d) for d in personachat.from_parlai(text, entry.place))
        if entry.name != "script_clean.txt":  # ScriptBase-J's second copy of a film
            return (("scripts", d) for d in screenplay.from_script(text, entry.place))
    if is_simulated(entry):
        return _listed(entry, [*entry.records("not JSON Lines, or cut short", lambda r: r)])
    is_data = not entry.name.endswith(("_db.json", "listfile.json"))  # MultiWOZ's are not all JSON
    if not (entry.name.endswith(".json") and is_data):
        return ()
    if not ((opening := entry.glance().strip()) or entry.read().strip()):
        raise InputError(f"{entry.place}: it is empty")
    with malformed(f"{entry.place}: not JSON"):
        if opening[:1] == b"{" and is_multiwoz(members := entry.members()):
            return (("multiwoz", dialogue) for dialogue in multiwoz.dialogues(entry, members))
    content = entry.json()
    return _listed(entry, content if isinstance(content, list) else [content])


def _listed(entry: Entry, records: list[Any]) -> Iterator[tuple[str, RecordedDialogue]]:
    for name, keys, convert in JSON_FORMATS:
        if records and isinstance(records[0], dict) and keys <= set(records[0]):
            for number, record in enumerate(records, 1):
                with malformed(f"{entry.place}: dialogue {number} is not in {name}'s format"):
                    dialogue = convert(record, entry.place)
                yield name, dialogue
            return
