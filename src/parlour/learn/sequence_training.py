"""Begin a sequence task's run, train it to its end from wherever it stands, and score it."""

import math
import time
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.corpora.dataset import CHUNK, Dataset
from parlour.nets.arithmetic import autocast, dtype_of, keep_freed_memory
from parlour.runs.folder import LEXICON, MET, Run
from parlour.runs.measures import merit_by, summarise
from parlour.runs.plots import validation_curves
from parlour.runs.report import Section, write_report
from parlour.runs.tensors import write_tensors

from . import distributed as team
from .batches import POOL, Buckets, shuffled
from .checkpointer import Callback, Checkpointer, cpu_threads
from .learner import Progress
from .recipe import SequenceRecipe
from .scheduled_sampling import sequence_loss
from .sequence_scoring import evaluate, own_corpus
from .sequence_task import SequenceTask
from .supervised import Supervised


def begin(folder: Path, name: str, recipe: SequenceRecipe) -> tuple[Run, list[str]]:
    """The new run, and what its user should know of the data."""
    kind = SequenceTask.kind_of(recipe)
    kind.require_decoder(recipe.decoding)
    shelf = kind.corpus(recipe, recipe.data)
    shelf.require_splits(recipe.data, kind.groups)
    rows, learning = _training_rows(recipe, shelf), recipe.learning
    if recipe.epochs:
        most_steps = math.ceil(recipe.epochs * len(rows) / learning.batch)
        learning = learning.scaled_to(min(learning.steps, most_steps))
    recipe = replace(recipe, learning=learning, data=tuple(p.resolve() for p in recipe.data))

    def furnish(draft: Path) -> None:
        write_tensors(draft / LEXICON, {}, kind.lexicon_of(recipe, shelf, rows))
        write_tensors(draft / MET, {"marks": _marks_met(recipe, shelf, rows)})

    run = Run.of_recipe(folder, name, recipe, furnish, data_digest=shelf.facts["digest"])
    return run, shelf.facts["notes"]


def _training_rows(recipe: SequenceRecipe, shelf: Dataset) -> Array:
    return shelf.train[: recipe.most_examples or None]


def _marks_met(recipe: SequenceRecipe, shelf: Dataset, rows: Array) -> Array:
    drawn = min(len(rows), (recipe.learning.steps + POOL) * recipe.learning.batch)
    parts = (
        shelf.marks(rows[shuffled(len(rows), recipe.seed, start, min(drawn, start + CHUNK))])
        for start in range(0, drawn, CHUNK)
    )
    return np.unique(np.concatenate([shelf.marks(shelf.validation), *parts]))


class SequenceTraining:
    def __init__(self, run: Run, recipe: SequenceRecipe, callback: Callback) -> None:
        self.run, self.recipe, self.callback, self.session = (
            run,
            recipe,
            callback,
            Checkpointer(run),
        )
        self.task = SequenceTask.open(run, recipe, trained=False)
        self.shelf = own_corpus(run, self.task)
        self.merit = merit_by(self.task.validated_by)
        self.rows = _training_rows(recipe, self.shelf)
        self.epsilon = recipe.feeding.over(recipe.learning.steps)
        self.tally = self.session.notes.setdefault("tally", {"tokens": 0, "seconds": 0.0})

    def learner(self) -> Supervised:
        recipe, network, dtype = self.recipe, self.task.network, dtype_of(self.recipe.precision)
        keep_freed_memory()
        examples = partial(self.task.examples, self.shelf)
        buckets = Buckets(examples, self.rows, recipe.learning.batch, recipe.seed)

        def loss(update: int) -> Tensor:
            # All chance depends on the update's number alone, so a resumed run needs no more.
            batch, rng = buckets(update), np.random.default_rng([recipe.seed, update, 2])
            torch.manual_seed(int(rng.integers(2**63)))
            tokens = (batch.targets >= 0).sum(1)
            self.tally["tokens"] += int(tokens.sum())
            (rows, share), epsilon = team.own_rows(tokens), self.epsilon(update)
            with autocast(dtype):
                return share * sequence_loss(network, batch, recipe.feeding, epsilon, rng, rows)

        summed = team.summed(network, loss)
        return Supervised(network, summed, len(self.rows), recipe.learning, recipe.seed)

    def finish(self) -> dict[str, Any]:
        recipe, session, network = self.recipe, self.session, self.task.network.train()
        losses, last_round = session.notes.setdefault("losses", []), time.monotonic()
        for progress in session.rounds(self.learner(), recipe.checkpoint_seconds):
            self.tally["seconds"] += time.monotonic() - last_round
            losses.append(progress.loss)
            if progress.share * recipe.validations >= len(session.history) + 1:
                self._validate(progress, float(np.mean(losses)))
                losses.clear()
                network.train()
            self.callback.progress(progress.share, self._status(progress))
            last_round = time.monotonic()
        return self._conclude()

    def _status(self, progress: Progress) -> str:
        key, history = self.task.validated_by, self.session.history
        score = f"{key} {history[-1][key]:.3f}, " if history else ""
        return f"{score}loss {progress.loss:.2f}, {self._rate():,.0f} tokens a second"

    def _rate(self) -> float:
        return self.tally["tokens"] / self.tally["seconds"]

    def _validate(self, progress: Progress, loss: float) -> None:
        session, task, updates = self.session, self.task, progress.updates
        task.network.eval()
        task.forget_frozen()
        rows = self.shelf.validation[: self.recipe.validation_examples]
        point = {"updates": updates, "epoch": updates * self.recipe.learning.batch / len(self.rows)}
        point |= {"loss": loss, "epsilon": self.epsilon(updates), "n": len(rows)}
        point[task.validated_by] = task.validate(self.shelf, rows)
        session.record(point | {"seconds": round(session.seconds, 2)}, task.network, self.merit)

    def _conclude(self) -> dict[str, Any]:
        run, session, recipe, task = self.run, self.session, self.recipe, self.task
        best, key = session.return_to_best(task.network.eval(), self.merit), task.validated_by
        task.forget_frozen()
        self.callback.progress(1, "scoring")
        scored = evaluate(run, task, (), None, recipe.decoding, recipe.seed)
        scores = scored.scores | {"epochs_to_best": best["epoch"], f"validation_{key}": best[key]}
        facts = [
            ("learnt", f"{recipe.learning.steps:,} updates on {len(self.rows):,} examples"),
            ("kept", f"update {best['updates']:,}, the best on {best['n']:,} validation examples"),
            ("weights", f"{sum(part.numel() for part in task.network.parameters()):,}"),
            *((name, str(value)) for name, value in asdict(recipe.feeding).items()),
        ]
        samples = scored.outputs[:5]
        sections = [*summarise(scores, samples), Section("Training", (), facts)]
        title = f"{run.config['recipe']} on {scores['data']}"
        write_report(run.report, title, sections, validation_curves(session.history, key))
        result = {"eval": scores, "tokens_per_second": self._rate(), "samples": samples}
        return {"seconds": session.seconds, **result}


def train(run: Run, recipe: SequenceRecipe, callback: Callback) -> dict[str, Any]:
    return SequenceTraining(run, recipe, callback).finish()


def follow(run: Run, recipe: SequenceRecipe) -> None:
    """What all but the leader of a team do: the same updates, and nothing else."""
    if run.result is None:
        with cpu_threads(recipe.threads):
            training = SequenceTraining(run, recipe, Callback())
            training.task.network.train()
            for _ in training.session.rounds(training.learner(), math.inf):
                pass
