"""A corpus's labelled user turns, as a world keeps them and as understanding reads them."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from parlour.corpora.archive import one_file
from parlour.corpora.records import USER, Dialogue
from parlour.errors import InputError
from parlour.files import open_lines

UTTERANCES = "utterances.jsonl"
Labelled = dict[str, Any]  # text, acts, and after: the agent's acts just before


def labelled_turns(dialogue: Dialogue) -> list[Labelled]:
    before = [[], *(turn.acts or [] for turn in dialogue.turns)]
    return [
        {"text": turn.text, "acts": turn.acts, "after": after}
        for turn, after in zip(dialogue.turns, before, strict=False)
        if turn.speaker == USER and turn.acts is not None and turn.text
    ]


def write_utterances(path: Path, dialogues: Iterable[Dialogue]) -> bool:
    """A line for each dialogue. Returns whether there was any."""
    if labelled := [turns for turns in map(labelled_turns, dialogues) if turns]:
        with open_lines(path, "w", compressed=False) as file:
            file.writelines(json.dumps(turns) + "\n" for turns in labelled)
    return bool(labelled)


def read_utterances(path: Path) -> Iterator[list[Labelled]]:
    for number, line in enumerate(one_file(path).lines(), 1):
        try:
            turns = json.loads(line) if line.strip() else []
            yield [
                {"text": t["text"].strip(), "acts": t["acts"], "after": t.get("after", [])}
                for t in turns
            ]
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            cause = f"expected a list of turns with text and acts ({error!r})"
            raise InputError(f"{path}, line {number}: {cause}") from None
