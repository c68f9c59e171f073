"""`train nlu`, on a tiny encoder of its own and a few turns in each corpus's format."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import torch

from parlour.cli import main
from parlour.dialogue.acts import Intent
from parlour.errors import InputError
from parlour.learn.learner import set_weights
from parlour.nlu.features import Featurizer
from parlour.nlu.model import SHIPPED, WEIGHTS, model_folder, open_model
from parlour.nlu.weights_file import load_weights
from parlour.runs.folder import Run
from parlour.tasks.nlu.data import read_sources
from parlour.tasks.nlu.generated import generate
from parlour.tasks.nlu.loss import stacked
from parlour.tasks.nlu.network import NluNetwork


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    with closing(sqlite3.connect(folder / "zoo.sqlite")) as database, database:
        database.execute("CREATE TABLE animal (name, legs)")
        database.execute("INSERT INTO animal VALUES ('Emu', 2), ('Yak', 4), ('Ant', 6)")
    questions = {
        "How many animals have over 3 legs?": "SELECT count(*) FROM animal WHERE legs > 3",
        "Which has the most legs?": "SELECT name FROM animal ORDER BY legs DESC LIMIT 1",
        "Count them by their legs": "SELECT count(*) FROM animal GROUP BY legs",
    }
    records = [{"db_id": "zoo", "SpiderQuestion": q, "query": sql} for q, sql in questions.items()]
    (folder / "train_spider.json").write_text(json.dumps(records))
    remarks = {"train": [["indeed so", "yes"], ["tell me a pun", "tell_joke"]]}
    (folder / "data_oos_plus.json").write_text(json.dumps(remarks))
    return folder


def test_sql_becomes_acts_or_is_left_out(corpora):
    examples = read_sources([corpora], [])["spider"]
    assert [{(act.intent, act.slot, act.value) for act in own.acts} for own in examples] == [
        {(Intent.COUNT, "", ""), (Intent.ABOVE, "legs", "3")},
        {(Intent.REQUEST, "name", ""), (Intent.HIGHEST, "legs", "")},
    ]


def test_tables_that_cases_use_are_left_out(corpora, tmp_path):
    (tmp_path / "cases.jsonl").write_text('{"table": "zoo/animal.csv"}\n')
    assert "spider" not in read_sources([corpora], [tmp_path])


def test_data_with_no_known_corpus_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of these corpora"):
        read_sources([tmp_path], [])


def test_a_tiny_training_learns_and_another_goes_on_from_it(corpora, tiny_encoder, tmp_path):
    common = ["train", "nlu", "--data", str(corpora), "--held-out", "20", "--json"]
    flags = ["--encoder", str(tiny_encoder), "--steps", "32", "--learning-rate", "2e-3"]
    assert main([*common, *flags, "--batch", "12", "--out", str(tmp_path / "first")]) == 0
    history = Run(tmp_path / "first").read_metrics()
    assert history[-1]["loss"] < 0.7 * history[0]["loss"]
    assert open_model(model_folder(tmp_path / "first")).card.temperatures

    flags = ["--from", str(tmp_path / "first"), "--steps", "1"]
    assert main([*common, *flags, "--out", str(tmp_path / "second")]) == 0
    assert Run(tmp_path / "second").read_metrics()[0]["loss"] < 0.8 * history[0]["loss"]


def test_the_shipped_graph_computes_what_the_network_does():
    model = open_model(SHIPPED)
    network = NluNetwork(model.encoder)
    set_weights(network, load_weights(SHIPPED / WEIGHTS, model.encoder), SHIPPED)
    errors, sizes = [], []
    for example in generate(12, seed=1):
        featurizer = Featurizer(example.domains, model.encoder, {})
        turn = featurizer(example.text, example.system_acts, "", example.now)
        with torch.inference_mode():
            exact = network(stacked([turn.arrays]))._asdict()
        for head in ("turn", "slots", "accept"):
            served = model(turn)[head] * model.card.temperatures.get(head, 1)
            expected = exact[head][0].numpy()
            errors.append(np.abs(served - expected).mean())
            sizes.append(np.abs(expected).mean())
    # Rounding to 8 bits costs a few hundredths of a logit's size; how much varies with the CPU.
    assert np.mean(errors) < 0.05 * np.mean(sizes)
    assert (np.array(errors) < 0.2 + 0.2 * np.array(sizes)).all()
