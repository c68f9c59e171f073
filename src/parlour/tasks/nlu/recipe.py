"""What `train nlu` can be told."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

from parlour.errors import InputError, require_within
from parlour.learn.recipe import Callback, NewRun, Recipe, Result
from parlour.learn.settings import Descent
from parlour.runs.folder import Run

SHIPPED = "shipped"


@dataclass(frozen=True)
class Understanding(Recipe):
    """Train the NLU that reads text about any table."""

    name = "nlu"

    data: tuple[Path, ...] = ()
    """Folders or archives of corpora; docs/nlu.md lists those that it reads."""
    start: Annotated[str, arg(name="from")] = ""
    """A run of `train nlu` to go on from, or "shipped" for the weights that Parlour comes with."""
    leave_out: tuple[Path, ...] = ()
    """Sets of cases whose tables must not be trained on."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """An uncased BERT encoder, by hub name or folder. With --from, that run's is used."""
    held_out: int = 1_000
    """Turns to validate and calibrate on, and as many again to score."""
    learning: Descent = Descent(steps=6_000, batch=27, learning_rate=2e-4, l2=0.0)
    checkpoint_seconds: float = 60.0
    """The most training that a kill can lose."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 100_000, "held_out")

    @property
    def start_run(self) -> Path | None:
        """The run of --from; None stands for the shipped weights."""
        return None if self.start == SHIPPED else Path(self.start)

    def prepare(self, world: Path | None) -> NewRun:
        from parlour.nlu.encoder import open_encoder
        from parlour.nlu.model import model_folder, read_card

        from .data import read_sources

        if not self.data:
            raise InputError("train nlu needs --data, with corpora that docs/nlu.md lists")
        recipe = replace(
            self,
            data=tuple(path.resolve() for path in self.data),
            leave_out=tuple(path.resolve() for path in self.leave_out),
        )
        if self.start:
            folder = model_folder(self.start_run)
            start = str(self.start_run.resolve()) if self.start_run else SHIPPED
            recipe = replace(recipe, start=start, encoder=read_card(folder).encoder)
        elif Path(self.encoder).is_dir():
            recipe = replace(recipe, encoder=str(Path(self.encoder).resolve()))
        open_encoder(recipe.encoder)
        sources = read_sources(recipe.data, recipe.leave_out)
        counts = {name: len(examples) for name, examples in sources.items()}
        notes = [f"{name}: {count:,} turns" for name, count in counts.items()]
        return NewRun(recipe, config={"turns": counts}, notes=notes)

    def train(self, run: Run, callback: Callback) -> Result:
        from .training import train

        return train(run, self, callback)
