"""What a text expert learns from: utterances and their replies."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parlour.arrays import Array
from parlour.corpora.records import USER, RecordedDialogue, RecordedTurn

KINDS = ("inform", "request", "other")
_INFORMING = {"inform", "recommend", "offer", "inform_count"}


class Examples(NamedTuple):
    utterances: list[str]
    replies: list[str]
    labels: Array  # [example], or [example, kind]

    def take(self, rows: Iterable[int]) -> "Examples":
        rows = list(rows)
        return Examples([*map(self.utterances.__getitem__, rows)],
                        [*map(self.replies.__getitem__, rows)], self.labels[rows])  # fmt: skip


def exchanges(dialogues: list[RecordedDialogue]) -> list[tuple[RecordedTurn, RecordedTurn]]:
    return [
        (turn, reply)
        for dialogue in dialogues
        for turn, reply in pairwise(dialogue.turns)
        if reply.speaker not in (USER, turn.speaker) and turn.text and reply.text
    ]


def true_pairs(pairs: list[tuple[RecordedTurn, RecordedTurn]]) -> Examples:
    labels = np.ones(len(pairs), np.float32)
    return Examples([turn.text for turn, _ in pairs], [reply.text for _, reply in pairs], labels)


def with_false_pairs(true: Examples, rng: np.random.Generator) -> Examples:
    """Give each utterance a second reply too: any other of the same split, worded differently."""
    count, replies = len(true.labels), np.array(true.replies, object)
    false = replies[rng.integers(count, size=count)]
    while (same := false == replies).any():
        false[same] = replies[rng.integers(count, size=same.sum())]
    labels = np.repeat(np.array([1, 0], np.float32), count)
    return Examples(true.utterances * 2, true.replies + false.tolist(), labels)


def kinds_of(intents: Iterable[str]) -> list[bool]:
    found = {"inform" if i in _INFORMING else i if i == "request" else "other"
             for i in map(str.lower, intents)}  # fmt: skip
    return [kind in found for kind in KINDS]


def with_kinds(pairs: list[tuple[RecordedTurn, RecordedTurn]]) -> Examples:
    labelled = [(turn, reply) for turn, reply in pairs if reply.acts]
    kinds = [kinds_of(act[0] for act in reply.acts or []) for _, reply in labelled]
    return true_pairs(labelled)._replace(labels=np.array(kinds, np.float32))
