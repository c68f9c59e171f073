"""What `train chat` can be told."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, Self

from parlour.corpora.replies.pairs import MAX_TURNS
from parlour.decode.settings import Decoding
from parlour.errors import require_within
from parlour.learn.sequences.recipe import SequenceRecipe
from parlour.learn.settings import Descent

if TYPE_CHECKING:
    from .task import Chatter

HUB = "hf:"
HUB_DECODING = Decoding("greedy", length_power=1.0)
JUDGE = "sentence-transformers/all-MiniLM-L6-v2"
WORD_OVERLAP = "words"


@dataclass(frozen=True)
class Chat(SequenceRecipe):
    """Reply to what was just said."""

    name = "chat"

    architecture: Literal["plain", "target-attention", "glimpse"] = "target-attention"
    """Besides the prompt, attend to nothing, to the decoder's outputs, or to the encoded reply."""
    glimpse: int = 10
    """K: tokens that the glimpse model writes before it reads them."""
    subwords: int = 4_096
    """The size of the vocabulary."""
    turns: int = 2
    """Earlier turns in a prompt."""
    prompt_tokens: int = 32
    """A longer prompt keeps its end."""
    reply_tokens: int = 64
    """A longer reply keeps its beginning."""
    judge: str = JUDGE
    """The sentence encoder that scores relevance, by hub name or folder; or words, for overlap."""
    width: int = 256
    dropout: float = 0.2
    epochs: int = 12
    validation_examples: int = 2_000
    test_examples: int = 1_000
    learning: Descent = Descent(steps=7_000, batch=64, learning_rate=6e-3, l2=0.0)
    decoding: Decoding = Decoding("stochastic-beam", length_power=1.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 1024, "glimpse", "prompt_tokens", "reply_tokens")
        require_within(self, 300, 65_536, "subwords")
        require_within(self, 1, MAX_TURNS, "turns")

    def task(self) -> type["Chatter"]:
        from .task import Chatter

        return Chatter

    def as_in_the_paper(self) -> Self:
        decoding = Decoding("stochastic-beam", back_off=40)
        return replace(self, architecture="glimpse", glimpse=10, decoding=decoding)

    def for_generated_data(self) -> Self:
        recipe = super().for_generated_data()
        learning = recipe.learning.scaled_to(900)
        return replace(recipe, judge=WORD_OVERLAP, test_examples=300, learning=learning)
