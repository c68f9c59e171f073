"""What `train caption` can be told."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, Self

from parlour.decode.settings import Decoding
from parlour.errors import require_within
from parlour.learn.sequences.recipe import SequenceRecipe
from parlour.learn.sequences.schedule import Schedule
from parlour.learn.settings import Descent

if TYPE_CHECKING:
    from .task import Captioner


@dataclass(frozen=True)
class Caption(SequenceRecipe):
    """Describe a photo, or a scene's boxes."""

    name = "caption"
    finds_photos = True

    features: Literal["auto", "photos", "boxes"] = "auto"
    """What the model sees; photos if most of some caption file's are at hand."""
    model: str = "microsoft/resnet-50"
    """The network that looks at photos, by hub name or folder; or pixels, for a thumbnail."""
    every_step: bool = True
    """The LSTM sees the image at every step, not only at the start."""
    least_count: int = 4
    """Rarer words are unknown."""
    most_words: int = 8_857
    """The largest vocabulary."""
    epochs: int = 60
    learning: Descent = Descent(steps=3_000, batch=64, learning_rate=5e-3, l2=0.0)
    feeding: Schedule = Schedule("inverse-sigmoid")
    decoding: Decoding = Decoding(beam=3, most_tokens=24)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 10**6, "least_count", "most_words")

    def task(self) -> type["Captioner"]:
        from .task import Captioner

        return Captioner

    def as_in_the_paper(self) -> Self:
        return replace(
            self,
            features="photos",
            every_step=False,
            most_examples=75_000,
            least_count=1,
            dropout=0.0,
            epochs=50,
            learning=replace(self.learning, steps=10**6, learning_rate=1e-3),
            feeding=replace(self.feeding, schedule="inverse-sigmoid"),
        )

    def for_generated_data(self) -> Self:
        recipe = super().for_generated_data()
        return replace(recipe, model="pixels", learning=recipe.learning.scaled_to(1_200))
