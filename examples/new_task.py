"""Spell a word backwards. A corpus is text files with a word to a line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from parlour.archives.archive import walk
from parlour.arrays import Array
from parlour.corpora.dataset import Dataset, Facts, Item
from parlour.corpora.vocabulary import END, START, UNKNOWN, Vocabulary, commonest
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Banned, Constraint, Hypothesis
from parlour.learn.sequences.batches import SequenceExample
from parlour.learn.sequences.generator import Scored
from parlour.learn.sequences.recipe import SequenceRecipe
from parlour.learn.sequences.task import SequenceTask
from parlour.learn.settings import Descent
from parlour.nets.decoder import Decoder, EncoderDecoder
from parlour.nets.encoders import TokenEncoder
from parlour.runs.intervals import ratio, resampled


@dataclass(frozen=True)
class Reverse(SequenceRecipe):
    """Spell a word backwards."""

    name = "reverse"
    learning: Descent = Descent(steps=1_000, batch=64)

    def task(self) -> type[SequenceTask]:
        return Reverser


class Reverser(SequenceTask):
    """The corpus, the network and the score."""

    measure = validated_by = "exact"
    groups = "words"

    @classmethod
    def corpus(
        cls, recipe: Reverse, paths: Sequence[Path], lexicon: Facts | None = None
    ) -> Dataset:
        def read(facts: Facts) -> Iterator[Item]:
            made_up = map("".join, np.random.default_rng(0).choice([*"abcdefgh"], (2_000, 5)))
            given = (word for entry in walk(paths, [".txt"]) for word in entry.text().split())
            return (Item(word, group=word) for word in (given if paths else made_up))

        return Dataset.of("words", paths, read)

    @classmethod
    def lexicon_of(cls, recipe: Reverse, dataset: Dataset, rows: Array) -> Facts:
        return {"letters": commonest("".join(map(dataset.text, rows)))}

    def build(self) -> EncoderDecoder:
        r = self.recipe
        self.letters = Vocabulary(self.lexicon["letters"])
        encoder = TokenEncoder(nn.Embedding(len(self.letters), r.width), "both", r.dropout)
        return EncoderDecoder(
            encoder, Decoder(len(self.letters), r.width, r.layers, r.dropout, "source")
        )

    def sources(self, given: str, place: str) -> list[str]:
        return [given]

    def numbers(self, source: str) -> Array:
        return np.array([*self.letters.encode(source), END])[:, None]

    def examples(
        self, dataset: Dataset, rows: Array, rng: np.random.Generator
    ) -> list[SequenceExample]:
        words = map(dataset.text, rows)
        return [
            SequenceExample(self.numbers(word), self.numbers(word[::-1])[:, 0]) for word in words
        ]

    def constraint(self, lengths: Tensor, decoding: Decoding) -> Constraint:
        return Banned(self.device, START, UNKNOWN)

    def worded(self, source: str, hypothesis: Hypothesis) -> str:
        return "".join(self.letters.decode(hypothesis.tokens))

    def score(self, dataset: Dataset, rows: Array, decoding: Decoding, seed: int) -> Scored:
        words = [*map(dataset.text, rows)]
        outputs = [
            {"input": word, "output": self.worded(word, best), "reference": word[::-1]}
            for word, (best, *_) in zip(words, self.decode(words, decoding, seed), strict=True)
        ]
        counts = np.array([(own["output"] == own["reference"], 1) for own in outputs], float)
        return Scored({"n": len(rows), **resampled("exact", counts, ratio)}, outputs)
