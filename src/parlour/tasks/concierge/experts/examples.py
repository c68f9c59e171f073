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
    """Utterances with a reply and a label each."""

    utterances: list[str]
    replies: list[str]
    labels: Array  # [example], or [example, kind]

    def take(self, rows: Iterable[int]) -> "Examples":
        """Only these rows."""
        rows = list(rows)
        utterances = [self.utterances[row] for row in rows]
        replies = [self.replies[row] for row in rows]
        return Examples(utterances, replies, self.labels[rows])


def exchanges(dialogues: list[RecordedDialogue]) -> list[tuple[RecordedTurn, RecordedTurn]]:
    """Each turn with the reply that the other side gave it."""
    return [
        (turn, reply)
        for dialogue in dialogues
        for turn, reply in pairwise(dialogue.turns)
        if reply.speaker not in (USER, turn.speaker) and turn.text and reply.text
    ]


def true_pairs(pairs: list[tuple[RecordedTurn, RecordedTurn]]) -> Examples:
    """The exchanges, all labelled as true."""
    labels = np.ones(len(pairs), np.float32)
    return Examples([turn.text for turn, _ in pairs], [reply.text for _, reply in pairs], labels)


def with_false_pairs(true: Examples, rng: np.random.Generator) -> Examples:
    """Give each utterance a second reply too: any other of the same split, worded differently."""
    count = len(true.labels)
    replies = np.array(true.replies, object)
    false = replies[rng.integers(count, size=count)]
    while (same := false == replies).any():
        false[same] = replies[rng.integers(count, size=same.sum())]
    labels = np.repeat(np.array([1, 0], np.float32), count)
    return Examples(true.utterances * 2, true.replies + false.tolist(), labels)


def kinds_of(intents: Iterable[str]) -> list[bool]:
    """Which of the KINDS are among these intents."""
    found = {_kind_of(intent.lower()) for intent in intents}
    return [kind in found for kind in KINDS]


def _kind_of(intent: str) -> str:
    if intent in _INFORMING:
        return "inform"
    return "request" if intent == "request" else "other"


def with_kinds(pairs: list[tuple[RecordedTurn, RecordedTurn]]) -> Examples:
    """The exchanges whose reply has acts, labelled with the kinds of those."""
    labelled = [(turn, reply) for turn, reply in pairs if reply.acts]
    kinds = [kinds_of(act[0] for act in reply.acts or []) for _, reply in labelled]
    return true_pairs(labelled)._replace(labels=np.array(kinds, np.float32))
