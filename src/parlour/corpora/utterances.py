"""A corpus's labelled user turns, as a world keeps them and as understanding reads them."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from parlour.archives.archive import one_file
from parlour.corpora.records import USER, RecordedDialogue, checked_acts
from parlour.files import writing_lines

UTTERANCES = "utterances.jsonl"
Labelled = dict[str, Any]  # text, acts, and after: the agent's acts just before


def labelled_turns(dialogue: RecordedDialogue) -> list[Labelled]:
    """The user's turns that have both words and acts."""
    before = [[], *(turn.acts or [] for turn in dialogue.turns)]
    return [
        {"text": turn.text, "acts": turn.acts, "after": after}
        for turn, after in zip(dialogue.turns, before, strict=False)
        if turn.speaker == USER and turn.acts is not None and turn.text
    ]


def write_utterances(path: Path, dialogues: Iterable[RecordedDialogue]) -> bool:
    """A line for each dialogue. Returns whether there was any."""
    if labelled := [turns for turns in map(labelled_turns, dialogues) if turns]:
        with writing_lines(path, compressed=False) as file:
            file.writelines(json.dumps(turns) + "\n" for turns in labelled)
    return bool(labelled)


def read_utterances(path: Path) -> Iterator[list[Labelled]]:
    """The turns of each dialogue that `write_utterances` wrote."""

    def labelled(turns: list[Labelled]) -> list[Labelled]:
        return [
            {"text": t["text"].strip(), "acts": checked_acts(t["acts"])}
            | {"after": checked_acts(t.get("after", []))}
            for t in turns
        ]

    return one_file(path).records("expected a list of turns with text and acts", labelled)
