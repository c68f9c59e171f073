"""What `train parse` can be told."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, Self

from parlour.decode.settings import Decoding
from parlour.learn.sequences.recipe import SequenceRecipe
from parlour.learn.settings import Descent

if TYPE_CHECKING:
    from .task import Parser


@dataclass(frozen=True)
class Parse(SequenceRecipe):
    """Turn a sentence into its tree."""

    name = "parse"

    cursor: bool = True
    """Besides attending, the decoder reads the word that it has reached."""
    spelling: bool = True
    """A word's embedding includes its ending and its shape."""
    direction: Literal["both", "backward"] = "both"
    """Which way the encoder reads."""
    epochs: int = 20
    learning: Descent = Descent(steps=3_000, batch=32, learning_rate=3e-3, l2=0.0)
    decoding: Decoding = Decoding(beam=5)

    def task(self) -> type["Parser"]:
        from .task import Parser

        return Parser

    def as_in_the_paper(self) -> Self:
        return replace(
            self,
            cursor=False,
            spelling=False,
            direction="backward",
            epochs=30,
            learning=replace(self.learning, steps=10**6, learning_rate=2e-3),
            feeding=replace(self.feeding, schedule="inverse-sigmoid"),
            decoding=Decoding(beam=10, unconstrained=True),
        )
