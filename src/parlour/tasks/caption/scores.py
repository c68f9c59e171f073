"""BLEU-4 and CIDEr-D as COCO's evaluation server defines them."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from parlour.arrays import Array
from parlour.corpora.vocabulary import ngrams

Words = Sequence[str]
Grams = Counter[tuple[str, ...]]
ORDERS = range(1, 5)
LENGTH_SPREAD = 6.0
_WORD = re.compile(
    r"\w+(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|\d+(?:[.,:]\d+)+|\w+(?:[-/]\w+)*|[&$%#]"
)


def words_of(caption: str) -> list[str]:
    """In lower case, split as the Penn Treebank splits, and without punctuation."""
    return _WORD.findall(caption.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def _grams(words: Words, order: int) -> Grams:
    return Counter(ngrams(words, order))


def bleu_counts(caption: Words, references: Sequence[Words]) -> list[int]:
    """Matches and guesses of each order, the caption's length, and the nearest reference's."""
    matches = []
    for order in ORDERS:
        allowed = Grams()
        for reference in references:
            allowed |= _grams(reference, order)
        matches.append((_grams(caption, order) & allowed).total())
    nearest = min(map(len, references), key=lambda length: (abs(length - len(caption)), length))
    return [
        *matches,
        *(max(0, len(caption) - order + 1) for order in ORDERS),
        len(caption),
        nearest,
    ]


def bleu4(total: Array) -> float:
    """BLEU-4 of a corpus, from the sum of its captions' `bleu_counts`."""
    matches = total[:4]
    guesses = total[4:8]
    length, wanted = total[8:]
    if not matches.all():
        return 0.0
    return math.exp(np.log(matches / guesses).mean() + min(0, 1 - wanted / length))


def cider(captions: Sequence[Words], references: Sequence[Sequence[Words]]) -> Array:
    """Each image's score. An n-gram counts for less, the more of these images have it."""
    scores = np.zeros(len(captions))
    for order in ORDERS:
        counted = [[_grams(reference, order) for reference in image] for image in references]
        images_with = Counter(gram for image in counted for gram in set().union(*image))
        for index, caption in enumerate(captions):
            said, norm = _weighted(_grams(caption, order), images_with, len(captions))
            for reference, grams in zip(references[index], counted[index], strict=True):
                wanted, wanted_norm = _weighted(grams, images_with, len(captions))
                if shared := sum(
                    min(w, wanted[g]) * wanted[g] for g, w in said.items() if g in wanted
                ):
                    fit = math.exp(-((len(caption) - len(reference)) ** 2) / (2 * LENGTH_SPREAD**2))
                    scores[index] += fit * shared / (norm * wanted_norm) / len(counted[index])
    return 10 * scores / len(ORDERS)


def _weighted(
    grams: Grams, images_with: Grams, images: int
) -> tuple[dict[tuple[str, ...], float], float]:
    weights = {g: count * math.log(images / max(1, images_with[g])) for g, count in grams.items()}
    return weights, math.hypot(*weights.values())
