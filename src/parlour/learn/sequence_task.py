"""What a task that writes sequences must supply, and what it then has: a model that decodes."""

import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np
import torch

from parlour.compiled import Array
from parlour.corpora.shelf import Facts, Shelf
from parlour.corpora.vocabulary import START
from parlour.decode.choosing import Streams
from parlour.decode.recurrent import FrozenDecoder, RecurrentStepper
from parlour.decode.search import like_lengths, search
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Constrained, Constraint, Hypothesis, Stepper
from parlour.errors import InputError
from parlour.nets.decoder import EncoderDecoder
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors

from .batches import PADDING, Batch, Example, padded
from .learner import set_weights
from .recipe import SequenceRecipe

LEXICON = "lexicon.safetensors"
MOST_ROWS, MOST_PLACES = 320, 8_192  # beams, and places of their sources, decoded at a time


@dataclass(frozen=True)
class Scored:
    scores: dict[str, Any]
    outputs: list[dict[str, Any]]  # each with its input, output and reference


class SequenceTask(ABC):
    measure: ClassVar[str]  # the score that runs are compared by
    validated_by: ClassVar[str]  # and the one that picks the best checkpoint
    groups: ClassVar[str]  # what its data is split by

    def __init__(self, recipe: Any, lexicon: Facts) -> None:
        """The lexicon is what the training data fixed, such as the vocabulary."""
        self.recipe, self.lexicon = recipe, lexicon
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            self.network = self.build().eval()

    @classmethod
    @abstractmethod
    def corpus(cls, recipe: Any, paths: Sequence[Path], lexicon: Facts | None = None) -> Shelf:
        """Generated data if there are no paths. Given a lexicon, prepared to suit it."""

    @classmethod
    @abstractmethod
    def lexicon_of(cls, recipe: Any, shelf: Shelf, rows: Array) -> Facts: ...

    @abstractmethod
    def build(self) -> EncoderDecoder: ...

    @abstractmethod
    def examples(self, shelf: Shelf, rows: Array, rng: np.random.Generator) -> list[Example]: ...

    @abstractmethod
    def score(self, shelf: Shelf, rows: Array, decoding: Decoding, seed: int) -> Scored: ...

    @abstractmethod
    def sources(self, given: Any, place: str) -> list[Any]:
        """What the network reads, from one of a user's inputs."""

    @abstractmethod
    def worded(self, source: Any, hypothesis: Hypothesis) -> Any: ...

    @abstractmethod
    def constraint(self, lengths: torch.Tensor, decoding: Decoding) -> Constraint: ...

    @classmethod
    def require_decoder(cls, decoding: Decoding) -> None:
        if decoding.reranks:
            cause = "is for chat; use greedy, sample or beam"
            raise InputError(f"--decoder {decoding.decoder} {cause}")

    def validate(self, shelf: Shelf, rows: Array) -> float:
        greedy = replace(self.recipe.decoding, decoder="greedy", n_best=1)
        return self.score(shelf, rows, greedy, 0).scores[self.validated_by]

    def limit(self, source_length: int, decoding: Decoding) -> int:
        return decoding.most_tokens

    def numbers(self, source: Any) -> Array:
        return source

    @staticmethod
    def kind_of(recipe: SequenceRecipe) -> type["SequenceTask"]:
        return resolve_name(recipe.task)

    @classmethod
    def open(cls, run: Run, recipe: SequenceRecipe, trained: bool = True) -> Self:
        task: Any = cls.kind_of(recipe)(recipe, read_tensors(run.folder / LEXICON)[1])
        if trained:
            run.require_weights()
            set_weights(task.network, read_tensors(run.weights)[0], run.weights)
        return task

    @cached_property
    def frozen(self) -> FrozenDecoder:
        return FrozenDecoder(self.network.decoder)

    def forget_frozen(self) -> None:
        """To be called once the weights have changed."""
        self.__dict__.pop("frozen", None)

    def start(self, sources: Sequence[Array], decoding: Decoding) -> Stepper:
        block, lengths = padded(sources)
        first = torch.full_like(lengths, START)
        stepper = RecurrentStepper(self.frozen, self.network.encoder(block, lengths), first)
        return Constrained(stepper, self.constraint(lengths, decoding))

    @torch.inference_mode()
    def decode(
        self,
        sources: Sequence[Any],
        decoding: Decoding,
        seed: int = 0,
        start_rivals: Callable[[], Stepper] | None = None,
    ) -> list[list[Hypothesis]]:
        self.require_decoder(decoding)
        arrays, found = [self.numbers(source) for source in sources], {}
        lengths = [len(array) for array in arrays]
        for batch in like_lengths(lengths, MOST_ROWS // decoding.rows, MOST_PLACES):
            stepper = self.start([arrays[i] for i in batch], decoding)
            limits = [self.limit(lengths[i], decoding) for i in batch]
            streams = Streams(seed, [zlib.crc32(arrays[i].tobytes()) for i in batch])
            hypotheses = search(stepper, limits, decoding, streams, start_rivals)
            found.update(zip(batch, hypotheses, strict=True))
        return [found[index] for index in range(len(arrays))]

    @torch.inference_mode()
    def given_the_truth(self, examples: Sequence[Example]) -> Array:
        """For each example, fed its true history: its loss, its wrong guesses, and its tokens."""
        totals = np.zeros((len(examples), 3))
        for rows in like_lengths([len(example.target) for example in examples], 128, 2_048):
            batch = Batch.of([examples[row] for row in rows])
            logits = self.network.decoder(self.network.encoder(*batch.sources), batch.fed)
            losses = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1),
                batch.targets.flatten(),
                ignore_index=PADDING,
                reduction="none",
            )
            real = batch.targets != PADDING
            wrong = real & (torch.from_numpy(logits.numpy().argmax(-1)) != batch.targets)
            totals[rows] = torch.stack([losses.view_as(real), wrong, real], -1).sum(1).numpy()
        return totals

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
        """The best output for each input. Keywords replace the run's settings for decoding."""
        if isinstance(inputs, str | Path):
            raise InputError(f"predict takes a list of inputs, such as [{json.dumps(str(inputs))}]")
        placed = [(given, f"input {number}") for number, given in enumerate(inputs, 1)]
        found = self.n_best(placed, replace(self.recipe.decoding, **decoding), seed)
        return [hypotheses[0]["output"] for hypotheses in found]
