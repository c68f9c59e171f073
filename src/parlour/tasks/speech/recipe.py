"""What `train speech` can be told."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from parlour.decode.settings import Decoding
from parlour.errors import require_within
from parlour.learn.sequences.recipe import SequenceRecipe
from parlour.learn.sequences.schedule import Schedule
from parlour.learn.settings import Descent

if TYPE_CHECKING:
    from .task import Recogniser


@dataclass(frozen=True)
class Speech(SequenceRecipe):
    """Label each 10 ms of a recording with its phone."""

    name = "speech"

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

    def task(self) -> type["Recogniser"]:
        from .task import Recogniser

        return Recogniser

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
