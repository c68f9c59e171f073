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
from parlour.learn.learner import set_weights, weights_of
from parlour.learn.recipe import Callback, NewRun, Result
from parlour.learn.settings import Descent
from parlour.learn.supervised import Supervised
from parlour.learn.trainer import Trainer, Validation
from parlour.nets.device import chosen_device, device_of, seeded, to_device
from parlour.nets.matchers import BiEncoder, Classifier, CrossEncoder, Tagger
from parlour.nets.text import TextEncoder
from parlour.runs.folder import Run
from parlour.runs.intervals import wilson
from parlour.runs.plots import loss_curve
from parlour.runs.tensors import read_tensors, write_tensors
from parlour.tasks.concierge.recipe import TextExpert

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
    """The classifier that a run trained."""
    run.require_weights()
    recipe = run.recipe(TextExpert)
    model = _build(recipe, TextEncoder.open(str(run.folder / ENCODER), recipe.tokens, False))
    set_weights(model, read_tensors(run.weights)[0], run.weights)
    return model


def save_tuned(model: Classifier, original: Run, folder: Path, scores: dict[str, Any]) -> None:
    """Make a finished run of an expert that was fine-tuned after `original` trained it."""

    def write_files(draft: Path) -> None:
        model.encoder.describe_in(draft / ENCODER)
        write_tensors(draft / original.weights.name, weights_of(model))

    Run.create(folder, original.config, write_files, result={"eval": scores})


def read_examples(recipe: TextExpert, data: Sequence[Path]) -> tuple[Examples, Examples]:
    """Those to learn from and those to test on, which share no dialogue."""
    if not data:
        raise InputError("train expert needs --data CORPUS")
    place = ", ".join(map(str, data))
    learnt, tested = map(examples.exchanges, read_corpus(*data).hold_out())
    if recipe.labels == "reduced":
        train = examples.with_kinds(learnt)
        test = examples.with_kinds(tested)
        if not len(train.labels) and not len(test.labels):
            raise InputError(f"{place}: its replies have no acts, which --labels reduced needs")
    else:
        train = examples.true_pairs(learnt)
        test = examples.true_pairs(tested)
    if min(len(set(train.replies)), len(set(test.replies))) < 2:
        raise InputError(f"{place}: too few dialogues to learn from some and test on others")

    rng = np.random.default_rng(0)  # every model and seed meets the same test pairs
    test = test.take(rng.permutation(len(test.labels))[: max(2, recipe.test_pairs)])
    if recipe.labels == "none":
        test = examples.with_false_pairs(test, rng)
        if recipe.reading == "together":
            train = examples.with_false_pairs(train, rng)
    return train, test


def prepare(recipe: TextExpert) -> NewRun:
    """The corpus and the model are tried first, so that a bad one leaves no run behind."""
    recipe = replace(recipe, data=tuple(path.resolve() for path in recipe.data))
    if Path(recipe.model).is_dir():
        recipe = replace(recipe, model=str(Path(recipe.model).resolve()))
    read_examples(recipe, recipe.data)
    encoder = TextEncoder.open(recipe.model, recipe.tokens)
    return NewRun(recipe, lambda folder: encoder.describe_in(folder / ENCODER))


def learner_for(model: Classifier, shown: Examples, settings: Descent, seed: int) -> Supervised:
    """What trains the classifier on these examples."""

    def loss(rows: Array) -> torch.Tensor:
        utterances, replies, labels = shown.take(rows)
        return model.loss(utterances, replies, to_device(labels, device_of(model)))

    return Supervised.shuffling(model, loss, len(shown.labels), settings, seed)


def train(run: Run, recipe: TextExpert, callback: Callback) -> Result:
    """Fine-tune the encoder, and score its last weights on the held-out dialogues."""
    trainer = Trainer(run, recipe, callback)
    shown, test = read_examples(recipe, recipe.data)
    texts = ascii([*shown[:2], *test[:2]]).encode()
    trainer.require_same("data", ", ".join(map(str, recipe.data)), texts, shown.labels.tobytes())
    model = _build(recipe, TextEncoder.open(recipe.model, recipe.tokens))
    learner = learner_for(model, shown, recipe.learning, recipe.seed)
    only_the_loss = Validation(lambda progress: {}, metric=(), times=CURVE_POINTS)
    trainer.fit(model, learner, only_the_loss)

    scores = score(model, test)
    count = len(shown.labels)
    seen = recipe.learning.steps * min(recipe.learning.batch, count)
    facts = [
        ("examples", f"{seen:,} seen, of {count:,} in the training dialogues"),
        ("model", recipe.model),
        *((name, str(value)) for name, value in asdict(recipe.learning).items()),
    ]
    title = "expert on " + ", ".join(path.name for path in recipe.data)
    trainer.report(title, summarise_classifier(scores), loss_curve(trainer.history), facts)
    return {"seconds": trainer.seconds, "examples_seen": seen, "examples": count, "eval": scores}


def evaluate(run: Run, data: Sequence[Path] = ()) -> dict[str, Any]:
    """Score a run's classifier on the held-out dialogues of this corpus, or of its own."""
    recipe = run.recipe(TextExpert)
    _, test = read_examples(recipe, data or recipe.data)
    return score(load(run), test)


@torch.no_grad()
def score(model: Classifier, test: Examples) -> dict[str, Any]:
    """With several labels to an example, each counts as one decision."""
    starts = range(0, len(test.labels), 256)
    parts = [model(test.utterances[at : at + 256], test.replies[at : at + 256]) for at in starts]
    logits = torch.cat(parts).flatten().cpu()
    labels = torch.from_numpy(test.labels).flatten()
    said = logits > 0
    true = labels > 0
    hits = int((said & true).sum())
    right = int((said == true).sum())
    return {
        "n": len(labels),
        "loss": binary_cross_entropy_with_logits(logits, labels).item(),
        "accuracy": right / len(labels),
        "accuracy_ci95": list(wilson(right, len(labels))),
        "f1": 2 * hits / int(said.sum() + true.sum()),
        "precision": hits / max(1, int(said.sum())),
        "recall": hits / int(true.sum()),
    }
