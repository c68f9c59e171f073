"""What `train speech` can be told."""

from dataclasses import dataclass, replace
from typing import Self

from parlour.decode.settings import Decoding
from parlour.errors import require_within
from parlour.learn.recipe import SequenceRecipe
from parlour.learn.schedule import Schedule
from parlour.learn.settings import Descent


@dataclass(frozen=True)
class Speech(SequenceRecipe):
    """Label each 10 ms of a recording with its phone."""

    task = "parlour.tasks.speech.task:Recogniser"

    context: int = 5
    """Frames heard on either side of each."""
    piece: int = 40
    """Train on pieces of about so many frames; 0 for whole recordings."""
    width: int = 250
    layers: int = 2
    epochs: int = 40
    learning: Descent = Descent(steps=5_000, batch=8, learning_rate=3e-3, l2=0.0)
    feeding: Schedule = Schedule("always-sampling", first_epsilon=0.25, last_epsilon=0.0)
    decoding: Decoding = Decoding(beam=10)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 0, 50, "context")
        require_within(self, 0, 10**5, "piece")

    def as_in_the_paper(self) -> Self:
        learning = replace(self.learning, steps=10**6, batch=16)
        feeding = Schedule("linear", first_epsilon=0.25, last_epsilon=0.0)
        return replace(
            self,
            context=0,
            piece=0,
            dropout=0.0,
            epochs=20,
            validations=20,
            learning=learning,
            feeding=feeding,
        )
