"""Corpora that come as JSON lists of dialogues."""

from pathlib import PurePosixPath
from typing import Any

from parlour.corpora.records import SYSTEM, USER, RecordedDialogue, RecordedTurn, role, split_in

Json = dict[str, Any]


def unified(dialogue: Json, place: str) -> RecordedDialogue:
    """ConvLab-3's unified format."""

    def acts(turn: Json) -> list[list[str]] | None:
        if "dialogue_acts" not in turn:
            return None
        listed = [act for kind in turn["dialogue_acts"].values() for act in kind]
        return [[a["intent"], a["domain"], a["slot"], a.get("value", "")] for a in listed]

    turns = [
        RecordedTurn(role(t["speaker"]), t["utterance"].strip(), acts(t)) for t in dialogue["turns"]
    ]
    return RecordedDialogue(str(dialogue["dialogue_id"]), turns, split_in(dialogue["data_split"]))


def schema_guided(dialogue: Json, place: str) -> RecordedDialogue:
    def acts(turn: Json) -> list[list[str]]:
        return [
            [action["act"], frame["service"], action["slot"], value]
            for frame in turn["frames"]
            for action in frame["actions"]
            for value in action["values"] or [""]
        ]

    split = split_in(PurePosixPath(place).parent.name)
    turns = [
        RecordedTurn(role(t["speaker"]), t["utterance"].strip(), acts(t)) for t in dialogue["turns"]
    ]
    return RecordedDialogue(f"{split}/{dialogue['dialogue_id']}", turns, split)


def taskmaster(dialogue: Json, place: str) -> RecordedDialogue:
    turns = [
        RecordedTurn(role(turn["speaker"]), turn["text"].strip()) for turn in dialogue["utterances"]
    ]
    return RecordedDialogue(str(dialogue["conversation_id"]), turns)


def simulated(dialogue: Json, place: str) -> RecordedDialogue:
    """As `eval --save` writes them. They have words if the users spoke in words."""
    turns = [
        RecordedTurn(speaker, turn.get(f"{speaker}_text", ""), turn[speaker])
        for turn in dialogue["turns"]
        for speaker in (USER, SYSTEM)
        if turn[speaker] is not None
    ]
    return RecordedDialogue(
        f"{place} {dialogue['id']}", turns, split_in(dialogue.get("split", "test"))
    )
