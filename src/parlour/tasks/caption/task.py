"""Show and tell (Vinyals et al., 2015): an LSTM that starts from an image's fixed features.

The features set the LSTM's first state, where the paper feeds them as a first word. By default they
are also added to every word.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from PIL.Image import Image

from parlour.arrays import Array
from parlour.corpora import coco
from parlour.corpora.dataset import Dataset, Facts
from parlour.corpora.vocabulary import END, START, UNKNOWN, Vocabulary, commonest
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Banned, Constraint, Hypothesis
from parlour.errors import InputError
from parlour.files import read_bytes
from parlour.learn.sequences.batches import SequenceExample
from parlour.learn.sequences.task import Scored, SequenceTask
from parlour.nets.decoder import Decoder, EncoderDecoder
from parlour.nets.encoders import VectorEncoder
from parlour.nets.images import box_features, photo_features
from parlour.runs.intervals import ratio, resampled

from .corpus import captioned
from .recipe import Caption
from .scores import bleu4, bleu_counts, cider


class Captioner(SequenceTask):
    """Captions a photo, or a scene's boxes."""

    measure = validated_by = "cider"
    groups = "images"
    recipe: Caption

    @classmethod
    def corpus(
        cls, recipe: Caption, paths: Sequence[Path], lexicon: Facts | None = None
    ) -> Dataset:
        known = lexicon or {"seen": recipe.features, "categories": None}
        return captioned(paths, known["seen"], recipe.model, known["categories"])

    @classmethod
    def lexicon_of(cls, recipe: Caption, dataset: Dataset, rows: Array) -> Facts:
        words = (word for row in rows for caption in _captions(dataset, row) for word in caption)
        known = {key: dataset.facts.get(key) for key in ("seen", "categories", "features")}
        return known | {"words": commonest(words, recipe.least_count, recipe.most_words)}

    def build(self) -> EncoderDecoder:
        r = self.recipe
        self.words = Vocabulary(self.lexicon["words"])
        self.takes = "boxes" if self.lexicon["seen"] == "boxes" else "photo"
        stays = torch.zeros(len(self.words), dtype=torch.long) if r.every_step else None
        return EncoderDecoder(
            VectorEncoder(self.lexicon["features"], r.width, r.dropout),
            Decoder(len(self.words), r.width, r.layers, r.dropout, advances=stays),
        )

    def examples(
        self, dataset: Dataset, rows: Array, rng: np.random.Generator
    ) -> list[SequenceExample]:
        examples = []
        for row, chance in zip(rows, rng.random(len(rows)), strict=True):
            captions = _captions(dataset, row)
            caption = self.words.encode(captions[int(chance * len(captions))])
            examples.append(SequenceExample(dataset.numbers(row), [*caption, END]))
        return examples

    def constraint(self, lengths: torch.Tensor, decoding: Decoding) -> Constraint:
        return Banned(self.device, START, UNKNOWN)

    def _caption(
        self, dataset: Dataset, rows: Array, decoding: Decoding, seed: int
    ) -> list[list[str]]:
        found = self.decode([dataset.numbers(row) for row in rows], decoding, seed)
        return [self.words.decode(best.tokens) for best, *_ in found]

    def validate(self, dataset: Dataset, rows: Array) -> float:
        captions = self._caption(dataset, rows, self.greedy, 0)
        return float(cider(captions, [_captions(dataset, row) for row in rows]).mean())

    def score(self, dataset: Dataset, rows: Array, decoding: Decoding, seed: int) -> Scored:
        captions = self._caption(dataset, rows, decoding, seed)
        references = [_captions(dataset, row) for row in rows]
        ciders = np.column_stack([cider(captions, references), np.ones(len(rows))])
        counts = np.array(list(map(bleu_counts, captions, references)), float)
        scores = {"n": len(rows), **resampled("cider", ciders, ratio)}
        outputs = [
            {"input": name, "output": " ".join(caption), "reference": wanted}
            for row, caption in zip(rows, captions, strict=True)
            for name, *wanted in [dataset.text(row).split("\n")]
        ]
        return Scored(scores | resampled("bleu4", counts, bleu4), outputs)

    @cached_property
    def _look(self) -> Callable[[Image], Array]:
        return photo_features(self.recipe.model)

    def sources(self, given: str | Path, place: str) -> list[Array]:
        """Rounded as the cache rounds them, so that the model sees what it was trained on."""
        if self.lexicon["seen"] == "photos":
            photo = coco.open_photo(read_bytes(Path(given)), given)
            features = [self._look(photo)]
        else:
            boxes = [s.boxes for s in coco.read_scenes([Path(given)]) if s.boxes is not None]
            if not boxes:
                cause = "this run sees boxes, not photos; give a COCO instances file"
                raise InputError(f"{given}: {cause}, or train with --features photos")
            features = [box_features(scene, self.lexicon["categories"]) for scene in boxes]
        return [vector.astype(np.float16)[None] for vector in features]

    def worded(self, source: Array, hypothesis: Hypothesis) -> str:
        return " ".join(self.words.decode(hypothesis.tokens))


def _captions(dataset: Dataset, row: int) -> list[list[str]]:
    return [line.split(" ") for line in dataset.text(row).split("\n")[1:]]
