"""Train a run to its end, from wherever it stands."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import torch

from parlour.errors import InputError
from parlour.learn.dqfd import Learner
from parlour.runs.folder import Run
from parlour.runs.report import Section, write_report
from parlour.runs.tensors import read_tensors, write_tensors

from .agent import network_policy
from .evaluate import evaluate
from .practice import Dialogues, RuleExpert
from .sim.engine import ENV_VERSION
from .stored import recipe_of, world_of
from .summary import summarise


@dataclass(frozen=True)
class Status:
    share: float
    frames: int
    frames_per_second: float
    success: float  # at the last validation


def train(run: Run, show: Callable[[Status], None] = lambda status: None) -> dict[str, Any]:
    """Returns the run's result: its seconds and its score on the test goals."""
    with run.exclusive():
        if result := run.result:
            return result
        if run.config.get("env_version") != ENV_VERSION:
            raise InputError(f"{run.folder} was begun in another version of the environment")
        with _cpu(recipe_of(run).threads):
            return Training(run).finish(show)


@contextmanager
def _cpu(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(
        True
    )  # weight decay drives unused weights there, at ten times the cost
    try:
        yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(False)


class Training:
    def __init__(self, run: Run) -> None:
        self.started = time.monotonic()
        self.run, self.recipe = run, recipe_of(run)
        self.world, state_size = world_of(run)
        recipe, settings = self.recipe, self.recipe.learning
        dialogues = Dialogues(self.world, settings.episodes, state_size, recipe.seed, recipe.users)
        self.learner = Learner(dialogues, RuleExpert(dialogues), settings, recipe.seed)
        self.policy = network_policy(self.learner.online, state_size)
        self.history: list[dict[str, Any]] = []
        self.best: dict[str, Any] = {}  # weights
        self.acting_seconds = 0.0  # since pre-training, so that frames a second means one thing

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def finish(self, show: Callable[[Status], None]) -> dict[str, Any]:
        if self.run.checkpoint.exists():
            self._restore()
        else:
            self._validate()
        settings, recipe = self.recipe.learning, self.recipe
        rounds = math.ceil(settings.steps / settings.round_frames)
        updates = settings.pretrain + rounds * settings.round_updates
        saved = last_round = self.seconds
        for progress in self.learner.train():
            if progress.frames:
                self.acting_seconds += self.seconds - last_round
            last_round = self.seconds
            share = progress.updates / updates
            due = share * recipe.validations >= len(self.history)
            pretrained = progress.updates == settings.pretrain
            if due or pretrained or progress.frames >= settings.steps:
                self._validate()
            if self.seconds - saved >= recipe.checkpoint_seconds:
                self._save()
                saved = self.seconds
            show(Status(share, progress.frames, self._rate(), self.history[-1]["success"]))
        return self._score()

    def _rate(self) -> float:
        return self.learner.progress.frames / max(self.acting_seconds, 1e-9)

    def _validate(self) -> None:
        recipe = self.recipe
        scores = evaluate(
            self.world, self.policy, recipe.validation_dialogues, recipe.seed, recipe.users,
            split="validation",
        )  # fmt: skip
        point = asdict(self.learner.progress)
        point |= {key: scores[key] for key in ("n", "success", "success_ci95", "reward", "turns")}
        point |= {"seconds": round(self.seconds, 2), "frames_per_second": round(self._rate())}
        self.history.append(point)
        if self._best_point() is point:
            weights = self.learner.online.state_dict()
            self.best = {name: part.numpy().copy() for name, part in weights.items()}
            write_tensors(self.run.weights, self.best)
        self.run.write_metrics(self.history)

    def _best_point(self) -> dict[str, Any]:
        """The latest of the best: it has seen the most."""
        return max(self.history, key=lambda p: (p["success"], p["reward"], p["updates"]))

    def _save(self) -> None:
        arrays, values = self.learner.snapshot()
        arrays |= {f"best.{name}": part for name, part in self.best.items()}
        values |= {"history": self.history, "seconds": [self.seconds, self.acting_seconds]}
        write_tensors(self.run.checkpoint, arrays, values | {"recipe": self.run.config["settings"]})

    def _restore(self) -> None:
        arrays, values = read_tensors(self.run.checkpoint)
        if values["recipe"] != self.run.config["settings"]:
            raise InputError(f"{self.run.config_file}: the settings changed since the checkpoint")
        self.learner.restore(arrays, values)
        self.best = {name: arrays[f"best.{name}"] for name in self.learner.online.state_dict()}
        self.history, (seconds, self.acting_seconds) = values["history"], values["seconds"]
        self.started -= seconds

    def _score(self) -> dict[str, Any]:
        run, recipe, best = self.run, self.recipe, self._best_point()
        write_tensors(run.weights, self.best)
        run.write_metrics(self.history)
        self.learner.online.load_state_dict({k: torch.from_numpy(w) for k, w in self.best.items()})
        scores = evaluate(self.world, self.policy, recipe.test_dialogues, recipe.seed, recipe.users)
        progress = self.learner.progress
        facts = [
            ("played", f"{progress.frames:,} frames, at {self._rate():,.0f} a second"),
            ("learnt", f"{progress.updates:,} updates, in {self.seconds:,.0f} seconds in all"),
            ("kept", f"update {best['updates']:,}, the best on {best['n']:,} validation dialogues"),
            *((name, str(value)) for name, value in asdict(recipe.learning).items()),
        ]
        sections = [*summarise(self.world, self.policy, scores), Section("Training", (), facts)]
        title = f"{run.config['recipe']} on {self.world.spec.name}"
        write_report(run.report, title, sections, self.history)
        result = {"seconds": self.seconds, "frames_per_second": self._rate(), "eval": scores}
        run.finish(result)
        return result
