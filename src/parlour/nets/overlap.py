"""How far texts share their words, as a cheap first look before a network reads them."""

import re
from collections.abc import Sequence

import numpy as np

from parlour.arrays import Array


class WordOverlap:
    """The cosine of TF-IDF vectors, between any text and each of some fixed ones."""

    def __init__(self, fixed: Sequence[str]) -> None:
        words = dict.fromkeys(word for text in fixed for word in _words(text))
        self._columns = {word: column for column, word in enumerate(words)}
        present = self._present(fixed)
        self._rarity = np.log((1 + len(fixed)) / present.sum(axis=0))
        self._fixed = self._vectors(present)

    def __call__(self, texts: Sequence[str]) -> Array:
        """Return [text, fixed text], from 0 to 1."""
        return self._vectors(self._present(texts)) @ self._fixed.T

    def _present(self, texts: Sequence[str]) -> Array:
        present = np.zeros((len(texts), len(self._columns)), np.float32)
        for row, text in enumerate(texts):
            present[row, [self._columns[own] for own in _words(text) if own in self._columns]] = 1
        return present

    def _vectors(self, present: Array) -> Array:
        weighted = present * self._rarity
        return weighted / np.linalg.norm(weighted, axis=1, keepdims=True).clip(min=1e-9)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
