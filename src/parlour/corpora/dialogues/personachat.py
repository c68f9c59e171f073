"""Persona-Chat, as ParlAI's numbered lines or XPersona's JSON."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from parlour.corpora.records import RecordedDialogue, RecordedTurn, split_in
from parlour.errors import InputError

_PERSONA = re.compile(r"(your|partner's) persona:")


def is_parlai(text: str) -> bool:
    return bool(re.match(r"\s*1 (your persona:|partner's persona:|[^\n]*\t)", text))


def from_parlai(text: str, place: str) -> Iterator[RecordedDialogue]:
    said: list[str] = []
    for line_number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        number, _, rest = line.partition(" ")
        if number == "1" and said:
            yield _dialogue(said, place)
            said = []
        if not number.isdecimal() or not (_PERSONA.match(rest) or "\t" in rest):
            cause = "expected a number, then a persona or two utterances; is it cut short?"
            raise InputError(f"{place}, line {line_number}: {cause}")
        if not _PERSONA.match(rest):
            said += rest.split("\t")[:2]  # candidate replies may follow
    if said:
        yield _dialogue(said, place)


def from_json(dialogue: dict[str, Any], place: str) -> RecordedDialogue:
    return _dialogue([text for exchange in dialogue["dialogue"] for text in exchange], place)


def _dialogue(said: list[str], place: str) -> RecordedDialogue:
    """A download repeats each dialogue with other personas, so its words are its id."""
    said = [text.strip() for text in said if text.strip() != "__SILENCE__"]
    turns = [RecordedTurn("AB"[number % 2], text) for number, text in enumerate(said)]
    split = split_in(PurePosixPath(place).name)
    return RecordedDialogue("\n".join(said), turns, split, group="\n".join(said[:4]))
