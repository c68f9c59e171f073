"""Recognise a dialogue corpus by its content, read it, and set part of it aside."""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parlour.archives.archive import list_download
from parlour.archives.entry import ArchiveEntry
from parlour.corpora.dataset import HELD_OUT
from parlour.corpora.records import RecordedDialogue, Skipped
from parlour.errors import InputError, malformed, printable

from . import multiwoz, personachat, screenplay, task_oriented
from .multiwoz import MultiWoz

Converter = Callable[[dict[str, Any], ArchiveEntry], RecordedDialogue]
Found = Iterator[tuple[str, RecordedDialogue]]  # each after the name of its format

# A JSON format is known by the keys of its dialogues.
JSON_FORMATS: list[tuple[str, set[str], Converter]] = [
    ("unified", {"data_split", "turns"}, task_oriented.unified),
    ("sgd", {"services", "turns"}, task_oriented.schema_guided),
    ("taskmaster", {"conversation_id", "utterances"}, task_oriented.taskmaster),
    ("simulated", {"goal", "turns", "verdict"}, task_oriented.simulated),
    ("personachat", {"persona", "dialogue"}, personachat.from_json),
]
_KEYS = {"log"}.union(*(keys for _, keys, _ in JSON_FORMATS))
_MENTIONS_DIALOGUES = re.compile(rf'"({"|".join(_KEYS)}|dialogue_id)"\s*:')


@dataclass(frozen=True)
class Corpus:
    """The dialogues of a download."""

    format: str
    dialogues: list[RecordedDialogue]

    def hold_out(self) -> tuple[list[RecordedDialogue], list[RecordedDialogue]]:
        """Return dialogues to learn from and dialogues to test on, whatever the seed."""
        groups = {_group(dialogue) for dialogue in self.dialogues}
        tested = {_group(dialogue) for dialogue in self.dialogues if dialogue.split == "test"}
        if not tested or tested == groups:
            # By their words, so that the split does not depend on where the files are.
            hashes = {_group(dialogue): _hash(dialogue) for dialogue in self.dialogues}
            ranked = sorted(groups, key=lambda group: hashes[group])
            tested = set(ranked[: max(1, round(HELD_OUT * len(ranked)))])
        train = [dialogue for dialogue in self.dialogues if _group(dialogue) not in tested]
        test = [dialogue for dialogue in self.dialogues if _group(dialogue) in tested]
        return train, test


def _group(dialogue: RecordedDialogue) -> str:
    return dialogue.group or dialogue.id


def _hash(dialogue: RecordedDialogue) -> bytes:
    words = " ".join(turn.text for turn in dialogue.turns)
    return hashlib.sha256(words.encode(errors="replace")).digest()


def read_corpus(*paths: Path) -> Corpus:
    """Read every dialogue under these paths, each once.

    A damaged file of dialogues is refused. Other unreadable files are skipped, with a warning.
    """
    entries = multiwoz.newest_release(list_download(*paths), multiwoz.ANY_DIALOGUES)
    download = MultiWoz(entries)
    dialogues: dict[tuple[str, str], RecordedDialogue] = {}
    skipped = Skipped()
    faults = []
    for entry in entries:
        try:
            for name, dialogue in _read(entry, download):
                dialogues.setdefault((name, dialogue.id), dialogue)  # downloads repeat themselves
        except InputError as error:
            if not _is_side_file(entry):
                raise
            skipped.add("files that cannot be read", place=str(error))
            faults.append(error)
    if dialogues:
        for note in skipped.notes():
            logging.getLogger(__name__).warning(printable(note))
        formats = sorted({name for name, _ in dialogues})
        return Corpus(" + ".join(formats), list(dialogues.values()))
    if faults:
        raise faults[0]
    cause = "no dialogues in a known format; docs/corpora.md lists them"
    if entries and not any(entry.read().strip(b" \r\n\t[]{}") for entry in entries):
        cause = "it is empty"
    raise InputError(f"{', '.join(map(str, paths))}: {cause}")


def is_simulated(entry: ArchiveEntry) -> bool:
    """Tell whether `eval --save` wrote this file."""
    if not entry.name.endswith(".jsonl"):
        return False
    return re.match(rb'{"id": \d+, "goal"', entry.glance()) is not None


def _is_side_file(entry: ArchiveEntry) -> bool:
    """Tell whether a file opens with something, but with no sign of dialogues."""
    head = entry.glance().decode("latin-1").strip()
    return bool(head) and not (_MENTIONS_DIALOGUES.search(head) or personachat.is_parlai(head))


def _read(entry: ArchiveEntry, download: MultiWoz) -> Found:
    if entry.name.endswith(".txt"):
        yield from _from_text(entry)
    elif is_simulated(entry):
        records = entry.records("not JSON Lines, or cut short", lambda record: record)
        yield from _from_records(entry, list(records), download)
    elif entry.name.endswith(".json") and not multiwoz.is_annex(entry):
        yield from _from_json(entry, download)


def _from_text(entry: ArchiveEntry) -> Found:
    if entry.name == "script_clean.txt":  # ScriptBase-J's second copy of a film
        return
    text = entry.text()
    if personachat.is_parlai(text):
        yield from (("personachat", found) for found in personachat.from_parlai(text, entry))
    else:
        yield from (("scripts", found) for found in screenplay.from_script(text, entry.place))


def _from_json(entry: ArchiveEntry, download: MultiWoz) -> Found:
    opening = entry.glance().strip()
    if not (opening or entry.read().strip()):
        raise InputError(f"{entry.place}: it is empty")
    if not opening.startswith(b"{"):
        content = entry.json()
        yield from _from_records(entry, content if isinstance(content, list) else [], download)
        return
    members = entry.members()
    with malformed(f"{entry.place}: not JSON"):
        if multiwoz.is_multiwoz(members):
            yield from (("multiwoz", found) for found in download.dialogues(entry, members))
        elif any(keys <= members.keys() for _, keys, _ in JSON_FORMATS):  # one dialogue alone
            record = {key: json.loads(bytes(text)) for key, text in members.items()}
            yield from _from_records(entry, [record], download)


def _from_records(entry: ArchiveEntry, records: list[Any], download: MultiWoz) -> Found:
    if not (records and isinstance(records[0], dict)):
        return
    matches = [(name, convert) for name, keys, convert in JSON_FORMATS if keys <= records[0].keys()]
    if not matches:
        return
    name, convert = matches[0]
    if name == "sgd" and multiwoz.is_version_2_2(records[0]):
        name = "multiwoz"
        convert = download.version_2_2
    for number, record in enumerate(records, 1):
        with malformed(f"{entry.place}: dialogue {number} is not in {name}'s format"):
            dialogue = convert(record, entry)
        yield name, dialogue
