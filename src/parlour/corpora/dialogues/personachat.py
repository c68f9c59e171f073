"""Persona-Chat, as ParlAI's numbered lines or XPersona's JSON."""

import re
from collections.abc import Iterator
from typing import Any

from parlour.archives.entry import ArchiveEntry
from parlour.corpora.records import RecordedDialogue, RecordedTurn, split_in
from parlour.errors import InputError

_PERSONA = re.compile(r"(your|partner's) persona:")


def is_parlai(text: str) -> bool:
    """Tell whether a text opens as ParlAI's files do."""
    return bool(re.match(r"\s*1 (your persona:|partner's persona:|[^\n]*\t)", text))


def from_parlai(text: str, entry: ArchiveEntry) -> Iterator[RecordedDialogue]:
    """Yield the dialogues of a file, each of which numbers its lines from 1."""
    split = split_in(entry.name)
    texts: list[str] = []
    for line_number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        number, _, rest = line.partition(" ")
        if number == "1" and texts:
            yield _dialogue(texts, split)
            texts = []
        if not number.isdecimal() or not (_PERSONA.match(rest) or "\t" in rest):
            cause = "expected a number, then a persona or two utterances; is it cut short?"
            raise InputError(f"{entry.place}, line {line_number}: {cause}")
        if not _PERSONA.match(rest):
            texts += rest.split("\t")[:2]  # candidate replies may follow
    if texts:
        yield _dialogue(texts, split)


def from_json(dialogue: dict[str, Any], entry: ArchiveEntry) -> RecordedDialogue:
    """Convert one of XPersona's dialogues."""
    texts = [text for exchange in dialogue["dialogue"] for text in exchange]
    return _dialogue(texts, split_in(entry.name))


def _dialogue(texts: list[str], split: str) -> RecordedDialogue:
    """A download repeats each dialogue with other personas, so its words are its id."""
    texts = [text.strip() for text in texts if text.strip() != "__SILENCE__"]
    turns = [RecordedTurn("AB"[number % 2], text) for number, text in enumerate(texts)]
    return RecordedDialogue("\n".join(texts), turns, split, group="\n".join(texts[:4]))
