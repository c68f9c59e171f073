"""`train expert`: train, score and load the classifier behind a text expert."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from parlour.arrays import Array
from parlour.corpora.dialogues import read_corpus
from parlour.errors import InputError
from parlour.evaluation.summary import summarise_classifier
from parlour.learn.checkpointer import Callback, Checkpointer
from parlour.learn.learner import set_weights, weights_of
from parlour.learn.settings import Descent
from parlour.learn.supervised import Supervised
from parlour.nets.device import chosen_device, device_of, seeded, sent
from parlour.nets.matchers import BiEncoder, Classifier, CrossEncoder, Tagger
from parlour.nets.text import TextEncoder
from parlour.runs.folder import Run
from parlour.runs.intervals import wilson
from parlour.runs.plots import loss_curve
from parlour.runs.report import Section, write_report
from parlour.runs.tensors import read_tensors, write_tensors
from parlour.tasks.concierge.recipe import TextExpert
from parlour.tasks.concierge.stored import create_run, recipe_of

from . import examples
from .examples import KINDS, Examples

ENCODER = "encoder"
CURVE_POINTS = 30


def _build(recipe: TextExpert, encoder: TextEncoder) -> Classifier:
    with seeded(recipe.seed):
        if recipe.labels == "reduced":
            return Tagger(encoder, len(KINDS)).to(chosen_device())
        kind = BiEncoder if recipe.reading == "apart" else CrossEncoder
        return kind(encoder).to(chosen_device())


def load(run: Run) -> Classifier:
    run.require_weights()
    recipe = recipe_of(run)
    model = _build(recipe, TextEncoder.open(str(run.folder / ENCODER), recipe.tokens, False))
    set_weights(model, read_tensors(run.weights)[0], run.weights)
    return model


def read_examples(recipe: TextExpert, data: Sequence[Path]) -> tuple[Examples, Examples]:
    """Those to learn from and those to test on, which share no dialogue."""
    if not data:
        raise InputError("train expert needs --data CORPUS")
    place = ", ".join(map(str, data))
    learnt, tested = map(examples.exchanges, read_corpus(*data).hold_out())
    if recipe.labels == "reduced":
        train, test = examples.with_kinds(learnt), examples.with_kinds(tested)
        if not len(train.labels) and not len(test.labels):
            raise InputError(f"{place}: its replies have no acts, which --labels reduced needs")
    else:
        train, test = examples.true_pairs(learnt), examples.true_pairs(tested)
    if min(len(set(train.replies)), len(set(test.replies))) < 2:
        raise InputError(f"{place}: too few dialogues to learn from some and test on others")

    rng = np.random.default_rng(0)  # every model and seed meets the same test pairs
    test = test.take(rng.permutation(len(test.labels))[: max(2, recipe.test_pairs)])
    if recipe.labels == "none":
        test = examples.with_false_pairs(test, rng)
        if recipe.reading == "together":
            train = examples.with_false_pairs(train, rng)
    return train, test


def create(folder: Path, recipe: TextExpert) -> Run:
    """The corpus and the model are tried first, so that a bad one leaves no run behind."""
    recipe = replace(recipe, data=tuple(path.resolve() for path in recipe.data))
    if Path(recipe.model).is_dir():
        recipe = replace(recipe, model=str(Path(recipe.model).resolve()))
    read_examples(recipe, recipe.data)
    encoder = TextEncoder.open(recipe.model, recipe.tokens)
    return create_run(folder, recipe, lambda draft: encoder.describe_in(draft / ENCODER))


def learner_for(model: Classifier, shown: Examples, settings: Descent, seed: int) -> Supervised:
    def loss(rows: Array) -> torch.Tensor:
        utterances, replies, labels = shown.take(rows)
        return model.loss(utterances, replies, sent(labels, device_of(model)))

    return Supervised.shuffling(model, loss, len(shown.labels), settings, seed)


def train(run: Run, recipe: TextExpert, callback: Callback) -> dict[str, Any]:
    session = Checkpointer(run)
    shown, test = read_examples(recipe, recipe.data)
    texts = ascii([*shown[:2], *test[:2]]).encode()
    session.require_same("data", ", ".join(map(str, recipe.data)), texts, shown.labels.tobytes())
    model = _build(recipe, TextEncoder.open(recipe.model, recipe.tokens))
    learner = learner_for(model, shown, recipe.learning, recipe.seed)
    losses = session.notes.setdefault("losses", [])
    for progress in session.rounds(learner, recipe.checkpoint_seconds):
        losses.append(progress.loss)
        callback.progress(
            progress.share, f"loss {np.mean(losses):.3f}, update {progress.updates:,}"
        )
        if progress.share * CURVE_POINTS >= len(session.history) + 1:
            point = {"updates": progress.updates, "loss": float(np.mean(losses))}
            session.history.append(point | {"seconds": round(session.seconds, 2)})
            run.write_metrics(session.history)
            losses.clear()

    write_tensors(run.weights, weights_of(model))
    scores = score(model, test)
    seen = recipe.learning.steps * min(recipe.learning.batch, len(shown.labels))
    facts = [
        ("examples", f"{seen:,} seen, of {len(shown.labels):,} in the training dialogues"),
        ("model", recipe.model),
        *((name, str(value)) for name, value in asdict(recipe.learning).items()),
    ]
    sections = [*summarise_classifier(scores), Section("Training", (), facts)]
    title = "expert on " + ", ".join(path.name for path in recipe.data)
    write_report(run.report, title, sections, loss_curve(session.history))
    counts = {"examples_seen": seen, "examples": len(shown.labels)}
    return {"seconds": session.seconds, **counts, "eval": scores}


@torch.no_grad()
def score(model: Classifier, test: Examples) -> dict[str, Any]:
    """With several labels to an example, each counts as one decision."""
    starts = range(0, len(test.labels), 256)
    parts = [model(test.utterances[at : at + 256], test.replies[at : at + 256]) for at in starts]
    logits, labels = torch.cat(parts).flatten().cpu(), torch.from_numpy(test.labels).flatten()
    said, true = logits > 0, labels > 0
    hits, right = int((said & true).sum()), int((said == true).sum())
    return {
        "n": len(labels),
        "loss": binary_cross_entropy_with_logits(logits, labels).item(),
        "accuracy": right / len(labels),
        "accuracy_ci95": list(wilson(right, len(labels))),
        "f1": 2 * hits / int(said.sum() + true.sum()),
        "precision": hits / max(1, int(said.sum())),
        "recall": hits / int(true.sum()),
    }
