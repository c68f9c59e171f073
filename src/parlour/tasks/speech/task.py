"""Frame labels from an LSTM that is fed the previous label (Bengio et al., 2015).

The labels are phones, where the paper's are the states of an HMM. By default each frame is heard
with its neighbours, and training takes recordings in pieces.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch

from parlour.arrays import Array
from parlour.corpora.dataset import Dataset, Facts, Item
from parlour.corpora.timit import read_audio, read_utterances
from parlour.corpora.vocabulary import END, START, UNKNOWN, Vocabulary, commonest
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Banned, Constraint, Hypothesis
from parlour.errors import InputError
from parlour.files import read_bytes
from parlour.learn.sequences.batches import SequenceExample
from parlour.learn.sequences.task import Scored, SequenceTask
from parlour.nets.decoder import Decoder, EncoderDecoder
from parlour.nets.encoders import FrameEncoder
from parlour.runs.intervals import ratio, resampled

from . import generated
from .frames import FEATURES, SECONDS, frames_of, labels_of
from .recipe import Speech


class Recogniser(SequenceTask):
    """Labels each 10 ms of a recording with a phone."""

    measure = validated_by = "frame_error"
    takes = "audio"
    groups = "speakers, each in a folder"
    recipe: Speech

    @classmethod
    def corpus(cls, recipe: Speech, paths: Sequence[Path], lexicon: Facts | None = None) -> Dataset:
        return Dataset.of("phones", paths, lambda facts: _read(paths))

    @classmethod
    def lexicon_of(cls, recipe: Speech, dataset: Dataset, rows: Array) -> Facts:
        return {"phones": commonest(phone for row in rows for phone in dataset.text(row).split())}

    def build(self) -> EncoderDecoder:
        r = self.recipe
        self.phones = Vocabulary(self.lexicon["phones"])
        advances = (torch.arange(len(self.phones)) != START).long()
        return EncoderDecoder(
            FrameEncoder(FEATURES, r.width, r.context),
            Decoder(len(self.phones), r.width, r.layers, r.dropout, "none", advances, False),
        )

    def _whole(self, dataset: Dataset, row: int) -> SequenceExample:
        return SequenceExample(dataset.numbers(row), self.phones.encode(dataset.text(row).split()))

    def examples(
        self, dataset: Dataset, rows: Array, rng: np.random.Generator
    ) -> list[SequenceExample]:
        wholes = [self._whole(dataset, row) for row in rows]
        piece = self.recipe.piece
        if not piece:
            return wholes
        return [
            SequenceExample(whole.source[start:stop], whole.target[start:stop])
            for whole in wholes
            for start, stop in _pieces(len(whole.target), piece, rng)
        ]

    def constraint(self, lengths: torch.Tensor, decoding: Decoding) -> Constraint:
        return Banned(self.device, END, START, UNKNOWN)

    def limit(self, source_length: int, decoding: Decoding) -> int:
        return source_length

    def _errors(
        self, wholes: list[SequenceExample], decoding: Decoding, seed: int
    ) -> tuple[Array, list[Hypothesis]]:
        """Each recording's wrong frames and all its frames; and what was heard."""
        found = [best for best, *_ in self.decode([w.source for w in wholes], decoding, seed)]
        errors = [
            (np.not_equal(hypothesis.tokens, whole.target).sum(), len(whole.target))
            for hypothesis, whole in zip(found, wholes, strict=True)
        ]
        return np.array(errors, float), found

    def validate(self, dataset: Dataset, rows: Array) -> float:
        errors, _ = self._errors([self._whole(dataset, row) for row in rows], self.greedy, 0)
        return float(ratio(errors.sum(0)))

    def score(self, dataset: Dataset, rows: Array, decoding: Decoding, seed: int) -> Scored:
        wholes = [self._whole(dataset, row) for row in rows]
        errors, found = self._errors(wholes, decoding, seed)
        scores = {"n": len(rows), **resampled("frame_error", errors, ratio)}
        scores |= resampled("next_step_error", self.given_the_truth(wholes)[:, 1:], ratio)
        outputs = [
            {
                "output": _merged(self.phones.decode(hypothesis.tokens)),
                "reference": _merged(dataset.text(row).split()),
            }
            for hypothesis, row in zip(found, rows, strict=True)
        ]
        return Scored(scores, outputs)

    def sources(self, given: str | Path, place: str) -> list[Array]:
        return [frames_of(read_audio(read_bytes(Path(given)), given)[0])]

    def worded(self, source: Array, hypothesis: Hypothesis) -> list[dict[str, Any]]:
        timed = []
        frame = 0
        for phone, frames in groupby(self.phones.decode(hypothesis.tokens)):
            start = frame
            frame = frame + len(list(frames))
            times = {"start": round(start * SECONDS, 2), "end": round(frame * SECONDS, 2)}
            timed.append(times | {"phone": phone})
        return timed


def _merged(labels: list[str]) -> str:
    return " ".join(phone for phone, _ in groupby(labels))


def _pieces(frames: int, piece: int, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    """Of one length, so that none is padded; the first and last overlap their neighbours."""
    if frames <= 2 * piece:
        yield 0, frames
        return
    for start in range(-int(rng.integers(piece)), frames, piece):
        first = min(max(0, start), frames - piece)
        yield first, first + piece


def _read(paths: Sequence[Path]) -> Iterator[Item]:
    utterance = None
    for utterance in read_utterances(paths) if paths else generated.utterances():
        frames = frames_of(utterance.samples)
        labels = " ".join(labels_of(utterance.phones, len(frames)))
        yield Item(labels, utterance.speaker, utterance.split, frames)
    if utterance is None:
        raise InputError(f"{', '.join(map(str, paths))}: no recordings with .phn files beside them")
