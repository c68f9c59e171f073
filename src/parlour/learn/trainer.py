"""The one trainer: it validates, keeps the best weights, checkpoints and reports, for any recipe.

A recipe plugs in with a frozen dataclass and a function:

    @dataclass(frozen=True)
    class Tag(Recipe):                          # in a module that does not import torch
        '''Tag words.'''                        # its line in `parlour train --help`

        name = "tag"
        data: tuple[Path, ...] = ()             # each field is a flag
        learning: Descent = Descent(steps=500)  # as is each field of a group

        def prepare(self, world):               # check the inputs; say what the new folder holds
            return NewRun(self, write_files=..., config={"data_digest": ...})

        def train(self, run, callback):
            from .training import train
            return train(run, self, callback)

    def train(run, recipe, callback):           # called again by `parlour resume`
        trainer = Trainer(run, recipe, callback)
        learner = Supervised.shuffling(network, loss, len(examples), recipe.learning, recipe.seed)
        validation = Validation(lambda progress: {"f1": ..., "n": ...}, metric=("f1",), times=10)
        trainer.fit(network, learner, validation)  # leaves the best weights in network and run
        scores = {"measure": "f1", "data": ..., "n": ..., "f1": ..., "f1_ci95": [...]}
        trainer.report("tag", summarise(scores, []), validation_curves(trainer.history, "f1"))
        return {"seconds": trainer.seconds, "eval": scores, "samples": []}

Then list the class in `parlour.recipes`. A run resumes to the same weights if all its chance
comes from `learner.rng` or from the number of the update: seed dropout from one of them inside the
loss. Any other state that must survive a kill goes into `trainer.notes`.
"""

import math
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import nn

from parlour.errors import InputError
from parlour.files import drop_drafts
from parlour.runs.folder import Run
from parlour.runs.measures import LOWER_IS_BETTER
from parlour.runs.report import Section, write_report
from parlour.runs.tensors import write_tensors

from .checkpoint import Checkpoint, Point
from .learner import Learner, Progress, set_weights, weights_of
from .recipe import Callback, Recipe, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Validation:
    """How a network is scored while it trains. Each score is a line of metrics.jsonl."""

    score: Callable[[Progress], Point]
    metric: tuple[str, ...]  # the keys that pick the best weights; with none, the last are kept
    times: int
    starts_early: bool = False  # score before training too, and more often early than late

    def is_due(self, share: float, points: int) -> bool:
        """Whether to score at this share of the run, when the history has so many points."""
        if self.starts_early:
            return math.sqrt(share) * self.times >= points
        return share * self.times >= points + 1

    def best_of(self, history: Sequence[Point]) -> Point:
        """Of equals it is the latest, which has seen the most data."""

        def rank(point: Point) -> list[float]:
            keys = (*self.metric, "updates")
            return [-point[key] if key in LOWER_IS_BETTER else point[key] for key in keys]

        return max(history, key=rank)


class Trainer:
    """Trains one network of a run, from its checkpoint if it has one."""

    def __init__(self, run: Run, recipe: Recipe, callback: Callback = Callback()) -> None:
        self.run = run
        self.recipe = recipe
        self.callback = callback
        self.resumed = run.checkpoint.exists()
        self._checkpoint = Checkpoint.read(run) if self.resumed else Checkpoint()
        self._started = time.monotonic() - self._checkpoint.seconds
        self.history = self._checkpoint.history
        self.notes = self._checkpoint.notes  # the recipe's own JSON values

    @property
    def seconds(self) -> float:
        """Spent on the run so far, before any kill too."""
        return time.monotonic() - self._started

    def require_same(self, name: str, place: object, *content: bytes) -> None:
        """Refuse to resume from an input that is not the one the checkpoint was trained on."""
        sums = [zlib.crc32(part) for part in content]
        if self.notes.setdefault("inputs", {}).setdefault(name, sums) != sums:
            raise InputError(f"{place}: changed since {self.run.checkpoint} was written")

    def fit(self, network: nn.Module, learner: Learner, validation: Validation) -> Point:
        """Train to the end. Return the best point, whose weights the network and run then hold.

        The network trains in the mode that it comes in. It is validated, and left, in eval mode.
        """
        if self.resumed:
            self._checkpoint.restore(learner, self.run)
        elif validation.starts_early:
            self._validate(network, learner.progress, validation)
        saved_at = self.seconds
        with self._curve_log() as log:
            log(self.history)
            for progress in _timed(learner):
                self._checkpoint.losses.append(progress.loss)
                if validation.is_due(progress.share, len(self.history)):
                    self._validate(network, progress, validation)
                    log(self.history)
                self.callback.progress(progress.share, self._status(progress, validation))
                if self.seconds - saved_at >= self.recipe.checkpoint_seconds:
                    self._checkpoint.write(self.run, learner, self.seconds)
                    saved_at = self.seconds

        # Both files are written again, as a kill may have left them ahead of the checkpoint.
        best = self._checkpoint.best if validation.metric else weights_of(network)
        write_tensors(self.run.weights, best)
        self.run.write_metrics(self.history)
        set_weights(network.eval(), best, self.run.weights)
        return validation.best_of(self.history)

    def follow(self, learner: Learner) -> None:
        """Make the updates of `fit` and nothing else, as every rank but 0 does."""
        if self.resumed:
            self._checkpoint.restore(learner, self.run)
        for _ in learner.train():
            pass

    def report(
        self,
        title: str,
        sections: Sequence[Section],
        figure: "Figure",
        facts: Sequence[tuple[str, str]] = (),
    ) -> None:
        """Write the run's page: its scores, its curves, and facts about its training."""
        training = Section("Training", (), [*facts, ("took", f"{self.seconds:,.0f} seconds")])
        write_report(self.run.report, title, [*sections, training], figure)

    def _curve_log(self) -> AbstractContextManager[Callable[[Sequence[Point]], None]]:
        if not self.recipe.tensorboard:
            return nullcontext(lambda history: None)
        from .tensorboard import curve_writer

        return curve_writer(self.run.folder)

    def _validate(self, network: nn.Module, progress: Progress, validation: Validation) -> None:
        losses = self._checkpoint.losses
        point: Point = {"updates": progress.updates, "loss": float(np.mean(losses or [0.0]))}
        losses.clear()
        with _eval_mode(network):
            point |= validation.score(progress)
        point["seconds"] = round(self.seconds, 2)
        self.history.append(point)
        if validation.metric and validation.best_of(self.history) is point:
            self._checkpoint.best = weights_of(network)
            write_tensors(self.run.weights, self._checkpoint.best)
        self.run.write_metrics(self.history)

    def _status(self, progress: Progress, validation: Validation) -> str:
        parts = [f"update {progress.updates:,}", f"loss {progress.loss:.3f}"]
        if validation.metric and self.history:
            key = validation.metric[0]
            parts.insert(0, f"{key} {self.history[-1][key]:.3f}")
        for unit, count in (("frames", progress.frames), ("tokens", progress.tokens)):
            if count:
                parts.append(f"{progress.per_second(count):,.0f} {unit} a second")
        return ", ".join(parts)


def train_run(run: Run, recipe: Recipe, callback: Callback = Callback()) -> Result:
    """Train a run to its end from wherever it stands, and return its result."""
    with run.exclusive(), cpu_threads(recipe.threads), torch.random.fork_rng(devices=[]):
        if result := run.result:
            return result
        for folder in (run.folder, *run.folder.glob("*/")):
            drop_drafts(folder)
        result = recipe.train(run, callback)
        run.finish(result)
        return result


@contextmanager
def cpu_threads(threads: int) -> Iterator[None]:
    """Give torch this many threads, and flush denormal numbers to zero."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # weight decay drives unused weights there, where sums are slow
    try:
        yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(False)


def _timed(learner: Learner) -> Iterator[Progress]:
    """The learner's rounds, with the time of those that play frames or read tokens added up."""
    started = time.monotonic()
    for progress in learner.train():
        if progress.frames or progress.tokens:
            progress.seconds += time.monotonic() - started
        yield progress
        started = time.monotonic()


@contextmanager
def _eval_mode(network: nn.Module) -> Iterator[None]:
    """Each module gets its own mode back, as a frozen encoder may train without dropout."""
    modes = {module: module.training for module in network.modules()}
    network.eval()
    yield
    for module, mode in modes.items():
        module.training = mode
