"""What every recipe can be told, and what those that learn to write sequences can."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal, Self

from parlour.decode.settings import Decoding
from parlour.errors import InputError, require_within

from .schedule import Schedule
from .settings import Descent

Preset = Literal["paper"] | None


@dataclass(frozen=True)
class Recipe:
    # Code is named as module:name, and imported only to be used, as it loads torch.
    trainer: ClassVar[str]
    finds_photos: ClassVar[bool] = False  # beside its data

    seed: int = 0
    """Seeds the weights, the order of the examples and the goals."""
    preset: Preset = None
    """The source's own settings; for a policy, ConvLab-2's state alone."""
    checkpoint_seconds: float = 10.0
    """The most training that a kill can lose."""
    threads: int = 1
    """Threads for the network. Weights repeat exactly for a given number."""

    def __post_init__(self) -> None:
        require_within(self, 0, 2**63 - 1, "seed")
        require_within(self, 0, 10**6, "checkpoint_seconds")
        require_within(self, 1, 256, "threads")


@dataclass(frozen=True)
class SequenceRecipe(Recipe):
    task: ClassVar[str]  # its class
    beginner = "parlour.learn.sequence_training:begin"  # makes the run's folder
    trainer = "parlour.learn.sequence_training:train"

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

    @classmethod
    def defaults(cls, preset: Preset, steps: int | None, has_data: bool) -> Self:
        recipe = cls().as_in_the_paper() if preset else cls()
        recipe = recipe if has_data else recipe.for_generated_data()
        if steps is None:
            return recipe
        return replace(recipe, epochs=0, learning=recipe.learning.scaled_to(steps))

    def as_in_the_paper(self) -> Self:
        return self

    def for_generated_data(self) -> Self:
        learning = replace(self.learning, steps=500, learning_rate=6e-3)
        return replace(self, width=128, dropout=0.0, validations=5, learning=learning)
