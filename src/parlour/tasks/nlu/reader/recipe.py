"""What `train reader` can be told."""

from dataclasses import dataclass, replace
from pathlib import Path

from parlour.errors import InputError
from parlour.learn.recipe import Callback, NewRun, Recipe, Result
from parlour.learn.settings import Descent
from parlour.runs.folder import Run


@dataclass(frozen=True)
class ReplyReading(Recipe):
    """Train the reader of agents' replies."""

    name = "reader"

    data: tuple[Path, ...] = ()
    """Folders or archives with SGD, and perhaps MultiWOZ; see docs/reader.md."""
    learning: Descent = Descent(steps=8_000, batch=48, learning_rate=4e-3, l2=0.0)
    checkpoint_seconds: float = 60.0
    """The most training that a kill can lose."""

    def prepare(self, world: Path | None) -> NewRun:
        from parlour.nlu.encoder import open_encoder

        from .data import corpus_files

        if not self.data:
            raise InputError("train reader needs --data, with the Schema-Guided Dialogue corpus")
        recipe = replace(self, data=tuple(path.resolve() for path in self.data))
        corpus_files(recipe.data)
        open_encoder()
        return NewRun(recipe)

    def train(self, run: Run, callback: Callback) -> Result:
        from .training import train

        return train(run, self, callback)
