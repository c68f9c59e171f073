"""The decoders and their settings. It does not load torch, so that `--help` is quick."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from parlour.errors import InputError, require_within, unknown


class DecoderSpec(NamedTuple):
    """How a decoder is registered."""

    entry_point: str  # a function of a stepper and a `Search`, as module:name
    beams: str = ""  # the setting that says how many it keeps; one if none does
    reranks: bool = False  # against rival prompts, which only chat has


DECODERS = {
    "greedy": DecoderSpec("parlour.decode.sampling:greedy"),
    "sample": DecoderSpec("parlour.decode.sampling:sample"),
    "beam": DecoderSpec("parlour.decode.beam:beam_search", "beam"),
    "reranked-beam": DecoderSpec("parlour.decode.reranking:reranked_beam", "beam", True),
    "stochastic-beam": DecoderSpec(
        "parlour.decode.reranking:stochastic_beam", "sampled_beams", True
    ),
}
if TYPE_CHECKING:
    DecoderName = str
else:
    DecoderName = Literal[*DECODERS]


@dataclass(frozen=True)
class Decoding:
    """How outputs are searched for."""

    decoder: DecoderName = "beam"
    """Reranked and stochastic beam search are for chat."""
    beam: int = 5
    """Hypotheses that beam search keeps."""
    length_power: float = 0.0
    """Beam search ranks by log-probability over length to this power."""
    n_best: int = 1
    """Hypotheses that beam search returns."""
    temperature: float = 1.0
    """Below 1, sampling favours likely tokens more."""
    top_k: int = 0
    """Sample among this many likeliest tokens; 0 for all."""
    top_p: float = 1.0
    """Sample among the fewest likeliest tokens that reach this probability."""
    most_tokens: int = 64
    """Captions and replies are cut here."""
    unconstrained: bool = False
    """Let a parser say what is not a tree."""
    sampled_beams: int = 2
    """B: beams of stochastic beam search."""
    draws: int = 10
    """D: tokens that it draws for each beam."""
    boldness: float = 1.0
    """It draws at --temperature times this."""
    segment: int = 10
    """H: tokens between its rerankings."""
    rivals: int = 15
    """Q: other prompts that a reranking weighs this one against; 0 keeps the likeliest."""
    back_off: int = 0
    """Use plain beam search's reply instead when it has fewer characters than this."""

    def __post_init__(self) -> None:
        if self.decoder not in DECODERS:
            raise InputError(unknown("decoder", self.decoder, DECODERS))
        require_within(self, 1, 1000, "beam", "sampled_beams", "draws", "segment")
        require_within(self, 1, self.beam, "n_best")
        require_within(self, 0, 4, "length_power")
        require_within(self, 1e-3, 100, "temperature", "boldness")
        require_within(self, 0, 10**6, "top_k", "back_off")
        require_within(self, 1e-6, 1, "top_p")
        require_within(self, 1, 4096, "most_tokens")
        require_within(self, 0, 100, "rivals")
        if self.n_best > 1 and DECODERS[self.decoder].beams != "beam":
            raise InputError(f"--n-best needs beam search, not --decoder {self.decoder}")

    @property
    def reranks(self) -> bool:
        """Whether the decoder ranks against rival prompts."""
        return DECODERS[self.decoder].reranks

    @property
    def rows(self) -> int:
        """How many beams an input costs at a time."""
        beams = getattr(self, DECODERS[self.decoder].beams, 1)
        if self.reranks:
            return beams * max(1, self.rivals)
        return beams
