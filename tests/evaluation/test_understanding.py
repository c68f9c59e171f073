import json
from dataclasses import replace

import pytest
from helpers import acts

from parlour import InputError
from parlour.agent.wire import from_wire
from parlour.evaluation.nlu_scores import score_understanding

# What is said, its label, and what the NLU makes of it.
TURNS = [
    ("cheap inn", "Inform/Inn/Rate/60", "thank/general/none/none; AtMost/Inn/Rate/60"),
    ("book for two", "Inform/Inn/Guests/2", "Request/Inn/Ref/?; Inform/Inn/Guests/2"),
    ("sea view", "Inform/Inn/View/sea", "Affirm/general/none/none; Inform/Inn/View/garden"),
    ("phone?", "Request/Inn/Phone/?; Request/Inn/Fax/?", "Request/Inn/Phone/?"),
    ("", "Request/Inn/Address/?", ""),
    ("x" * 3_000, "Request/Inn/Address/?", "Request/Inn/Address/?"),
]


@pytest.fixture
def corpus(tmp_path):
    def labelled(text, label):
        keys = ("intent", "domain", "slot", "value")
        labels = [dict(zip(keys, act, strict=True)) for act in acts(label)]
        return {"speaker": "user", "utterance": text, "dialogue_acts": {"all": labels}}

    turns = [labelled(text, label) for text, label, _ in TURNS]
    dialogues = [
        {"dialogue_id": "a", "data_split": "test", "turns": turns},
        {"dialogue_id": "b", "data_split": "validation", "turns": turns[:1]},
    ]
    (tmp_path / "corpus.json").write_text(json.dumps(dialogues))
    return [tmp_path / "corpus.json"]


@pytest.mark.parametrize("confidence", [1.0, 0.55])
def test_an_act_is_right_only_whole_and_every_labelled_turn_counts(town, corpus, confidence):
    def nlu(text, state):
        heard = next(heard for said, _, heard in TURNS if said == text)
        return [replace(act, confidence=confidence) for act in from_wire(town, acts(heard))]

    scores = score_understanding(town, nlu, corpus)
    assert (scores["n"], len(scores["misses"])) == (6, 4)
    assert (scores["precision"], scores["recall"]) == (3 / 4, 3 / 7)
    assert score_understanding(town, nlu, corpus, "validation")["f1"] == 1
    with pytest.raises(InputError, match="no dialogues of the split train; it has test, valid"):
        score_understanding(town, nlu, corpus, "train")
