"""A model that writes sequences, as its users call it: from their inputs to its outputs."""

import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from parlour.arrays import Array
from parlour.decode.choosing import Streams
from parlour.decode.search import search
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Hypothesis, Stepper
from parlour.errors import InputError
from parlour.nets.buckets import length_buckets


@dataclass(frozen=True)
class Scored:
    """A model's scores on some examples, and what it wrote for each."""

    scores: dict[str, Any]
    outputs: list[dict[str, Any]]  # each with its input, output and reference

    def labelled(self, measure: str, data: Sequence[Path], decoding: Decoding) -> "Scored":
        """`measure` is the score that runs are compared by."""
        named = ", ".join(path.resolve().name for path in data) or "generated"
        about = {"measure": measure, "data": named, "decoder": decoding.decoder}
        return replace(self, scores=about | self.scores)


class SequenceGenerator(ABC):
    """Turns users' inputs into sources, searches over a stepper, and words what it finds."""

    decoding: Decoding  # its own
    takes = "text"  # or a file: a photo, boxes or audio
    max_beams = 320  # decoded at a time
    max_source_tokens = 8_192  # of those beams' sources

    @abstractmethod
    def sources(self, given: Any, place: str) -> list[Any]:
        """What there is to decode in one of a user's inputs."""

    def numbers(self, source: Any) -> Array:
        """What the network reads."""
        return source

    @abstractmethod
    def start(self, sources: Sequence[Array], decoding: Decoding) -> Stepper:
        """A stepper that is about to write the first token for each source."""

    @abstractmethod
    def worded(self, source: Any, hypothesis: Hypothesis) -> Any:
        """A hypothesis as the user should see it."""

    def limit(self, source_length: int, decoding: Decoding) -> int:
        """The most tokens to write for a source of this length."""
        return decoding.most_tokens

    def rivals(self, decoding: Decoding, seed: int) -> Callable[[], Stepper] | None:
        """What starts a stepper on other sources, for the decoders that rerank."""
        return None

    @classmethod
    def require_decoder(cls, decoding: Decoding) -> None:
        """Refuse a decoder that this model cannot serve."""
        if decoding.reranks:
            cause = "is for chat; use greedy, sample or beam"
            raise InputError(f"--decoder {decoding.decoder} {cause}")

    @torch.inference_mode()
    def decode(
        self, sources: Sequence[Any], decoding: Decoding, seed: int
    ) -> list[list[Hypothesis]]:
        """Each source's hypotheses, best first. A source's draws depend only on it and the seed."""
        self.require_decoder(decoding)
        arrays = [self.numbers(source) for source in sources]
        found: dict[int, list[Hypothesis]] = {}
        lengths = [len(array) for array in arrays]
        rivals = self.rivals(decoding, seed)
        for batch in length_buckets(
            lengths, self.max_beams // decoding.rows, self.max_source_tokens
        ):
            stepper = self.start([arrays[i] for i in batch], decoding)
            limits = [self.limit(lengths[i], decoding) for i in batch]
            streams = Streams(seed, [zlib.crc32(arrays[i].tobytes()) for i in batch])
            hypotheses = search(stepper, limits, decoding, streams, rivals)
            found.update(zip(batch, hypotheses, strict=True))
        return [found[index] for index in range(len(arrays))]

    def n_best(
        self, inputs: Sequence[tuple[Any, str]], decoding: Decoding, seed: int = 0
    ) -> list[list[dict[str, Any]]]:
        """Each input comes with the place that a message about it should name."""
        sources = [source for given, place in inputs for source in self.sources(given, place)]
        return [
            [{"output": self.worded(source, h), "score": h.score, "cut": not h.ended} for h in hs]
            for source, hs in zip(sources, self.decode(sources, decoding, seed), strict=True)
        ]

    def predict(self, inputs: Sequence[Any], seed: int = 0, **decoding: Any) -> list[Any]:
        """The best output for each input. Keywords replace the model's settings for decoding."""
        if isinstance(inputs, str | Path):
            raise InputError(f"predict takes a list of inputs, such as [{json.dumps(str(inputs))}]")
        placed = [(given, f"input {number}") for number, given in enumerate(inputs, 1)]
        found = self.n_best(placed, replace(self.decoding, **decoding), seed)
        return [hypotheses[0]["output"] for hypotheses in found]
