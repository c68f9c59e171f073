"""Corpora that come as JSON lists of dialogues. Each function converts one dialogue."""

from typing import Any

from parlour.archives.entry import ArchiveEntry
from parlour.corpora.records import SYSTEM, USER, RecordedDialogue, RecordedTurn, role, split_in

Json = dict[str, Any]


def unified(dialogue: Json, entry: ArchiveEntry) -> RecordedDialogue:
    """Convert from ConvLab-3's unified format."""
    turns = [
        RecordedTurn(role(turn["speaker"]), turn["utterance"].strip(), _unified_acts(turn))
        for turn in dialogue["turns"]
    ]
    return RecordedDialogue(str(dialogue["dialogue_id"]), turns, split_in(dialogue["data_split"]))


def _unified_acts(turn: Json) -> list[list[str]] | None:
    if "dialogue_acts" not in turn:
        return None
    return [
        [act["intent"], act["domain"], act["slot"], act.get("value", "")]
        for acts_of_a_kind in turn["dialogue_acts"].values()
        for act in acts_of_a_kind
    ]


def schema_guided(dialogue: Json, entry: ArchiveEntry) -> RecordedDialogue:
    """Convert from SGD, where the folder gives the split and each folder counts its ids anew."""
    folder = entry.path.parent.name
    split = split_in(folder)
    turns = [
        RecordedTurn(role(turn["speaker"]), turn["utterance"].strip(), _schema_guided_acts(turn))
        for turn in dialogue["turns"]
    ]
    return RecordedDialogue(f"{split or folder}/{dialogue['dialogue_id']}", turns, split)


def _schema_guided_acts(turn: Json) -> list[list[str]]:
    return [
        [action["act"], frame["service"], action["slot"], value]
        for frame in turn["frames"]
        for action in frame["actions"]
        for value in action["values"] or [""]
    ]


def taskmaster(dialogue: Json, entry: ArchiveEntry) -> RecordedDialogue:
    """Convert from Taskmaster, which has no acts."""
    turns = [
        RecordedTurn(role(turn["speaker"]), turn["text"].strip()) for turn in dialogue["utterances"]
    ]
    return RecordedDialogue(str(dialogue["conversation_id"]), turns)


def simulated(dialogue: Json, entry: ArchiveEntry) -> RecordedDialogue:
    """Convert from what `eval --save` writes."""
    split = split_in(dialogue.get("split", "test"))
    return RecordedDialogue(f"{entry.place} {dialogue['id']}", simulated_turns(dialogue), split)


def simulated_turns(transcript: Json) -> list[RecordedTurn]:
    """The turns of a simulated dialogue. They have words if the users spoke in words."""
    return [
        RecordedTurn(speaker, turn.get(f"{speaker}_text", ""), turn[speaker])
        for turn in transcript["turns"]
        for speaker in (USER, SYSTEM)
        if turn[speaker] is not None
    ]
