"""Prepare a sequence task's run, train it and score it."""

import math
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.corpora.dataset import CHUNK, Dataset
from parlour.learn import distributed
from parlour.learn.checkpoint import Point
from parlour.learn.learner import Progress
from parlour.learn.recipe import Callback, NewRun, Result
from parlour.learn.supervised import Supervised
from parlour.learn.trainer import Trainer, Validation, cpu_threads
from parlour.nets.arithmetic import autocast, dtype_of, keep_freed_memory
from parlour.runs.folder import LEXICON, MET, Run
from parlour.runs.measures import summarise
from parlour.runs.plots import validation_curves
from parlour.runs.tensors import write_tensors

from .batches import POOL, Buckets, shuffled
from .recipe import SequenceRecipe
from .scheduled_sampling import sequence_loss
from .scoring import evaluate, own_corpus
from .task import SequenceTask


def prepare(recipe: SequenceRecipe) -> NewRun:
    """Read the corpus, and fix the run's length and lexicon by it."""
    task = recipe.task()
    task.require_decoder(recipe.decoding)
    dataset = task.corpus(recipe, recipe.data)
    dataset.require_splits(recipe.data, task.groups)
    rows = training_rows(recipe, dataset)
    learning = recipe.learning
    if recipe.epochs:
        max_steps = math.ceil(recipe.epochs * len(rows) / learning.batch)
        learning = learning.scaled_to(min(learning.steps, max_steps))
    recipe = replace(recipe, learning=learning, data=tuple(path.resolve() for path in recipe.data))

    def write_files(folder: Path) -> None:
        write_tensors(folder / LEXICON, {}, task.lexicon_of(recipe, dataset, rows))
        write_tensors(folder / MET, {"marks": _marks_met(recipe, dataset, rows)})

    config = {"data_digest": dataset.facts["digest"]}
    return NewRun(recipe, write_files, config, dataset.facts["notes"])


def train(run: Run, recipe: SequenceRecipe, callback: Callback) -> Result:
    """Train with scheduled sampling, and score the best weights on the test split."""
    trainer = Trainer(run, recipe, callback)
    task = SequenceTask.open(run, recipe, trained=False)
    dataset = own_corpus(run, task)
    learner = learner_for(task, dataset)
    examples = learner.progress.shown
    epsilon = recipe.feeding.over(recipe.learning.steps)
    key = task.validated_by

    def validate(progress: Progress) -> Point:
        task.forget_frozen()
        rows = dataset.validation[: recipe.validation_examples]
        return {
            "epoch": progress.updates * recipe.learning.batch / examples,
            "epsilon": epsilon(progress.updates),
            "n": len(rows),
            key: task.validate(dataset, rows),
        }

    best = trainer.fit(task.network, learner, Validation(validate, (key,), recipe.validations))

    callback.progress(1, "scoring")
    task.forget_frozen()
    scored = evaluate(run, task, (), None, recipe.decoding, recipe.seed)
    scores = scored.scores | {"epochs_to_best": best["epoch"], f"validation_{key}": best[key]}
    samples = scored.outputs[:5]
    facts = [
        ("learnt", f"{recipe.learning.steps:,} updates on {examples:,} examples"),
        ("kept", f"update {best['updates']:,}, the best on {best['n']:,} validation examples"),
        ("weights", f"{sum(part.numel() for part in task.network.parameters()):,}"),
        *((name, str(value)) for name, value in asdict(recipe.feeding).items()),
    ]
    curves = validation_curves(trainer.history, key)
    trainer.report(f"{recipe.name} on {scores['data']}", summarise(scores, samples), curves, facts)
    return {
        "seconds": trainer.seconds,
        "eval": scores,
        "tokens_per_second": learner.progress.per_second(learner.progress.tokens),
        "samples": samples,
    }


def follow(run: Run, recipe: SequenceRecipe) -> None:
    """Under torchrun, make the updates that rank 0 makes."""
    with cpu_threads(recipe.threads):
        trainer = Trainer(run, recipe)
        task = SequenceTask.open(run, recipe, trained=False)
        trainer.follow(learner_for(task, own_corpus(run, task)))


def learner_for(task: SequenceTask, dataset: Dataset) -> Supervised:
    """Put the task's network in training mode, and return what trains it."""
    recipe = task.recipe
    network = task.network.train()
    rows = training_rows(recipe, dataset)
    batch_at = Buckets(partial(task.examples, dataset), rows, recipe.learning.batch, recipe.seed)
    epsilon = recipe.feeding.over(recipe.learning.steps)
    dtype = dtype_of(recipe.precision)
    keep_freed_memory()

    def loss(update: int) -> Tensor:
        # Each batch and its random draws are derived from the seed and the update number.
        batch = batch_at(update)
        rng = np.random.default_rng([recipe.seed, update, 2])
        torch.manual_seed(int(rng.integers(2**63)))
        tokens = (batch.targets >= 0).sum(1)
        learner.progress.tokens += int(tokens.sum())
        own, share = distributed.shard(tokens)
        with autocast(dtype):
            return share * sequence_loss(network, batch, recipe.feeding, epsilon(update), rng, own)

    summed = distributed.all_reduced(network, loss)
    learner = Supervised(network, summed, len(rows), recipe.learning, recipe.seed)
    return learner


def training_rows(recipe: SequenceRecipe, dataset: Dataset) -> Array:
    """The rows of the training split that the recipe uses."""
    return dataset.train[: recipe.most_examples or None]


def _marks_met(recipe: SequenceRecipe, dataset: Dataset, rows: Array) -> Array:
    """Hashes of all that the run will be trained or validated on."""
    drawn = min(len(rows), (recipe.learning.steps + POOL) * recipe.learning.batch)
    parts = (
        dataset.marks(rows[shuffled(len(rows), recipe.seed, start, min(drawn, start + CHUNK))])
        for start in range(0, drawn, CHUNK)
    )
    return np.unique(np.concatenate([dataset.marks(dataset.validation), *parts]))
