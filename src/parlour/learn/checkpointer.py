"""A learner at work on a run: the clock, the history and the checkpoints."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import torch
from torch import nn

from parlour.arrays import Array
from parlour.errors import InputError
from parlour.files import drop_drafts
from parlour.runs.folder import Run
from parlour.runs.report import Section
from parlour.runs.tensors import read_tensors, write_tensors

from .learner import Learner, Progress, set_weights, weights_of
from .recipe import Recipe

Metric = Callable[[dict[str, Any]], Any]  # of a point in the history; higher is better


@dataclass(frozen=True)
class Callback:
    """Whoever is told how training goes."""

    progress: Callable[[float, str], object] = lambda share, text: None
    notice: Callable[[Section], object] = lambda section: None


@contextmanager
def cpu_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # weight decay drives unused weights there, where sums are slow
    try:
        yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(False)


def train(run: Run, recipe: Recipe, callback: Callback = Callback()) -> dict[str, Any]:
    """To its end, from wherever it stands."""
    with run.exclusive(), cpu_threads(recipe.threads), torch.random.fork_rng(devices=[]):
        if not (result := run.result):
            for folder in (run.folder, *run.folder.glob("*/")):
                drop_drafts(folder)
            run.finish(result := resolve_name(recipe.trainer)(run, recipe, callback))
        return result


class Checkpointer:
    """`history`, `notes` and `best` are the caller's to fill; checkpoints keep them."""

    def __init__(self, run: Run) -> None:
        self.run, self._started = run, time.monotonic()
        self.history: list[dict[str, Any]] = []
        self.notes: dict[str, Any] = {}
        self.best: dict[str, Array] = {}
        cure = "; restore it, or move it away and resume to train from the start"
        self._saved = read_tensors(run.checkpoint, cure) if run.checkpoint.exists() else None
        if self._saved:
            arrays, values = self._saved
            if values["settings"] != run.config["settings"]:
                raise InputError(f"{run.config_file}: the settings changed since the checkpoint")
            self.history, self.notes = values["history"], values["notes"]
            self.best = {name: arrays[f"best.{name}"] for name in values["best"]}
            self._started -= values["seconds"]
        self.resumed = self._saved is not None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def require_same(self, name: str, place: object, *content: bytes) -> None:
        """What is read again on resuming must be what the checkpoint was learnt from."""
        sums = [*map(zlib.crc32, content)]
        if self.notes.setdefault("inputs", {}).setdefault(name, sums) != sums:
            raise InputError(f"{place}: changed since {self.run.checkpoint} was written")

    def rounds(self, learner: Learner, checkpoint_seconds: float) -> Iterator[Progress]:
        if self._saved:
            learner.restore(*self._saved, self.run.checkpoint)
            self._saved = None
        saved_at = self.seconds
        for progress in learner.train():
            yield progress
            if self.seconds - saved_at >= checkpoint_seconds:
                self._save(learner)
                saved_at = self.seconds

    def record(self, point: dict[str, Any], network: nn.Module, merit: Metric) -> None:
        """Add a validation to the history, and keep the weights if it is the best."""
        self.history.append(point)
        if self._best_point(merit) is point:
            self.best = weights_of(network)
            write_tensors(self.run.weights, self.best)
        self.run.write_metrics(self.history)

    def return_to_best(self, network: nn.Module, merit: Metric) -> dict[str, Any]:
        """The files are written again, as a kill may have left them ahead of the checkpoint."""
        write_tensors(self.run.weights, self.best)
        self.run.write_metrics(self.history)
        set_weights(network, self.best, self.run.weights)
        return self._best_point(merit)

    def _best_point(self, merit: Metric) -> dict[str, Any]:
        """Of equals, the latest: it has seen the most."""
        return max(self.history, key=lambda point: (merit(point), point["updates"]))

    def _save(self, learner: Learner) -> None:
        arrays, values = learner.snapshot()
        arrays |= {f"best.{name}": part for name, part in self.best.items()}
        values |= {"history": self.history, "notes": self.notes, "best": list(self.best)}
        values |= {"seconds": self.seconds, "settings": self.run.config["settings"]}
        write_tensors(self.run.checkpoint, arrays, values)
