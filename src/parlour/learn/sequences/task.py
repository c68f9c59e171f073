"""What a task must supply to be trained on the shared encoder and decoder."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch

from parlour.arrays import Array
from parlour.corpora.dataset import Dataset, Facts
from parlour.corpora.vocabulary import START
from parlour.decode.choosing import best
from parlour.decode.recurrent import FrozenDecoder, RecurrentStepper
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Constrained, Constraint, Stepper
from parlour.learn.learner import set_weights
from parlour.nets.buckets import length_buckets
from parlour.nets.decoder import EncoderDecoder
from parlour.nets.device import chosen_device, seeded
from parlour.runs.folder import LEXICON, Run
from parlour.runs.tensors import read_tensors

from .batches import PADDING, SequenceBatch, SequenceExample, padded
from .generator import Scored, SequenceGenerator
from .recipe import SequenceRecipe


class SequenceTask(SequenceGenerator):
    """A corpus, a network and a score. The trainer and the decoders need no more."""

    measure: ClassVar[str]  # the score that runs are compared by
    validated_by: ClassVar[str]  # and the one that picks the best checkpoint
    groups: ClassVar[str]  # what its data is split by

    def __init__(self, recipe: Any, lexicon: Facts) -> None:
        """The lexicon is what the training data fixed, such as the vocabulary."""
        self.recipe = recipe
        self.lexicon = lexicon
        self.decoding = recipe.decoding
        self.device = chosen_device()
        with seeded(recipe.seed):
            self.network = self.build().to(self.device).eval()

    @classmethod
    @abstractmethod
    def corpus(cls, recipe: Any, paths: Sequence[Path], lexicon: Facts | None = None) -> Dataset:
        """Generated data if there are no paths. Given a lexicon, prepared to suit it."""

    @classmethod
    @abstractmethod
    def lexicon_of(cls, recipe: Any, dataset: Dataset, rows: Array) -> Facts:
        """What these training rows fix for good, as JSON values."""

    @abstractmethod
    def build(self) -> EncoderDecoder:
        """The untrained network."""

    @abstractmethod
    def examples(
        self, dataset: Dataset, rows: Array, rng: np.random.Generator
    ) -> list[SequenceExample]:
        """What to learn from these rows. Any chance must come from `rng`."""

    @abstractmethod
    def score(self, dataset: Dataset, rows: Array, decoding: Decoding, seed: int) -> Scored:
        """Decode these rows, and score the outputs with intervals."""

    @abstractmethod
    def constraint(self, lengths: torch.Tensor, decoding: Decoding) -> Constraint:
        """What may be written for sources of these lengths."""

    def validate(self, dataset: Dataset, rows: Array) -> float:
        """The score `validated_by`. A task may override this to spare the rest of `score`."""
        return self.score(dataset, rows, self.greedy, 0).scores[self.validated_by]

    @property
    def greedy(self) -> Decoding:
        """How validation decodes."""
        return replace(self.decoding, decoder="greedy", n_best=1)

    @classmethod
    def open(cls, run: Run, recipe: SequenceRecipe, trained: bool = True) -> Self:
        """The run's task, with its best weights if `trained`."""
        task: Any = recipe.task()(recipe, read_tensors(run.folder / LEXICON)[1])
        if trained:
            run.require_weights()
            set_weights(task.network, read_tensors(run.weights)[0], run.weights)
        return task

    @cached_property
    def frozen(self) -> FrozenDecoder:
        """The decoder, laid out for fast steps."""
        return FrozenDecoder(self.network.decoder)

    def forget_frozen(self) -> None:
        """To be called once the weights have changed."""
        self.__dict__.pop("frozen", None)

    def start(self, sources: Sequence[Array], decoding: Decoding) -> Stepper:
        block, lengths = padded(sources, device=self.device)
        first = torch.full_like(lengths, START)
        stepper = RecurrentStepper(self.frozen, self.network.encoder(block, lengths), first)
        return Constrained(stepper, self.constraint(lengths, decoding))

    @torch.inference_mode()
    def given_the_truth(self, examples: Sequence[SequenceExample]) -> Array:
        """For each example, fed its true history: its loss, its wrong guesses, and its tokens."""
        totals = np.zeros((len(examples), 3))
        for rows in length_buckets([len(example.target) for example in examples], 128, 2_048):
            batch = SequenceBatch.of([examples[row] for row in rows]).to(self.device)
            logits = self.network.decoder(self.network.encoder(*batch.sources), batch.fed)
            losses = torch.nn.functional.cross_entropy(
                logits.flatten(0, 1),
                batch.targets.flatten(),
                ignore_index=PADDING,
                reduction="none",
            )
            real = batch.targets != PADDING
            wrong = real & (best(logits, 1)[1][..., 0] != batch.targets)
            counts = torch.stack([losses.view_as(real), wrong, real], -1).sum(1)
            totals[rows] = counts.numpy(force=True)
        return totals
