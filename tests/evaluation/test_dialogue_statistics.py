import pytest

from parlour.corpora.dialogues.task_oriented import simulated_turns
from parlour.corpora.records import SYSTEM, USER, RecordedTurn
from parlour.evaluation.dialogue_statistics import dialogue_statistics

TURNS = [
    ([["Inform", "Inn", "none", "none"]], [["Select", "Inn", "Area", "quay"]]),
    (
        [["Inform", "Inn", "Area", "quay"], ["AtMost", "Inn", "Price", "80"]],
        [["Request", "Booking", "Day", "?"]],
    ),
    (
        [["Inform", "Inn", "Day", "friday"], ["Request", "Inn", "Phone", "?"]],
        [["Inform", "Inn", "Phone", "555"]],
    ),
    ([["Inform", "Ferry", "Day", "friday"], ["Inform", "Ferry", "NotBook", "none"]], None),
]
EXPECTED = {
    "agent_turns": 3,
    "opening_values": 1.5,
    "unasked_values": 0.5,
    "agent_asking_turns": 2,
    "user_asking_turns": 1,
}


def test_a_transcript_is_counted_as_defined():
    transcript = {"turns": [{"user": user, "system": system} for user, system in TURNS]}
    figures = dialogue_statistics([simulated_turns(transcript)])
    assert {name: figures[name] for name in EXPECTED} == pytest.approx(EXPECTED)


def test_the_case_of_a_corpus_s_labels_does_not_matter():
    turns = [
        RecordedTurn(speaker, "", [[intent.upper(), *rest] for intent, *rest in acts])
        for pair in TURNS
        for speaker, acts in zip((USER, SYSTEM), pair, strict=True)
        if acts
    ]
    figures = dialogue_statistics([turns, turns])
    assert figures["n"] == 2
    assert {name: figures[name] for name in EXPECTED} == pytest.approx(EXPECTED)
