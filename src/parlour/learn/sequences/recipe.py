"""What the recipes that learn to write sequences can be told."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from parlour.decode.settings import Decoding
from parlour.errors import InputError, require_within
from parlour.learn.recipe import Callback, KeyFlags, NewRun, Recipe, Result
from parlour.learn.settings import Descent
from parlour.runs.folder import Run

from .schedule import Schedule

if TYPE_CHECKING:
    from .task import SequenceTask


@dataclass(frozen=True)
class SequenceRecipe(Recipe):
    """A subclass gives its `name`, its defaults and its `task`."""

    is_distributed = True

    data: tuple[Path, ...] = ()
    """The corpus, as downloaded; generated data if left out."""
    width: int = 512
    """Units in each LSTM layer and embedding."""
    layers: int = 1
    """The decoder's LSTM layers."""
    dropout: float = 0.3
    """Share of the units dropped before and after the LSTM."""
    epochs: int = 0
    """End before --steps after this many passes over the data; 0, or giving --steps, does not."""
    most_examples: int = 0
    """Train on only so many; 0 for all."""
    validations: int = 10
    """How many times the model is scored to pick the best checkpoint."""
    validation_examples: int = 500
    """The most examples in each of those scores."""
    test_examples: int = 5_000
    """The most examples in the final score."""
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    """Of training: bf16 where the hardware has it. Decoding is always in fp32."""
    checkpoint_seconds: float = 60.0
    threads: int = 2
    learning: Descent = Descent()
    feeding: Schedule = Schedule()
    decoding: Decoding = Decoding()

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 2, 4096, "width")
        require_within(self, 1, 8, "layers")
        require_within(self, 0, 0.9, "dropout")
        require_within(self, 0, 10**12, "epochs", "most_examples")
        require_within(self, 1, 10**6, "validations", "validation_examples", "test_examples")
        if self.width % 2:
            raise InputError(f"--width must be even, not {self.width}")

    def task(self) -> type["SequenceTask"]:
        """The class that holds the corpus, the network and the score."""
        raise NotImplementedError

    def prepare(self, world: Path | None) -> NewRun:
        from .training import prepare

        return prepare(self)

    def train(self, run: Run, callback: Callback) -> Result:
        from .training import train

        return train(run, self, callback)

    def follow(self, run: Run) -> None:
        from .training import follow

        follow(run, self)

    @classmethod
    def defaults(cls, flags: KeyFlags) -> Self:
        recipe = cls()
        if flags.preset:
            recipe = recipe.as_in_the_paper()
        if not flags.data:
            recipe = recipe.for_generated_data()
        if flags.steps is None:
            return recipe
        return replace(recipe, epochs=0, learning=recipe.learning.scaled_to(flags.steps))

    def as_in_the_paper(self) -> Self:
        """The settings of `--preset paper`."""
        return self

    def for_generated_data(self) -> Self:
        """A smaller model and a shorter run, for when no corpus is given."""
        learning = replace(self.learning, steps=500, learning_rate=6e-3)
        return replace(self, width=128, dropout=0.0, validations=5, learning=learning)
