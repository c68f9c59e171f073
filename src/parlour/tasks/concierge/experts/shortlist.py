"""A cross-encoder reads each pair anew, so it is shown only a few replies for a turn."""

from collections.abc import Sequence

import numpy as np
import torch

from parlour.arrays import Array
from parlour.nets.matchers import CrossEncoder
from parlour.nets.overlap import WordOverlap

LENGTH = 16


class Shortlist:
    """Reads the possible replies that share most words with an utterance, each pair once."""

    def __init__(self, model: CrossEncoder, replies: Sequence[str]) -> None:
        self.model = model
        self.replies = replies
        self.overlap = WordOverlap(replies)
        self.known: dict[tuple[str, str], float] = {}

    @torch.no_grad()
    def probabilities(self, said: Sequence[str], is_possible: Array) -> Array:
        """Return [utterance, reply]: the chance that it follows, or 0 where it was not read."""
        likeness = np.where(is_possible, self.overlap(said), -np.inf)
        ranks = np.argsort(-likeness, stable=True).argsort()
        rows, columns = (is_possible & (ranks < LENGTH)).nonzero()
        pairs = [(said[i], self.replies[j]) for i, j in zip(rows, columns, strict=True)]
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self.known]:
            logits = self.model(*zip(*new, strict=True))
            self.known.update(zip(new, logits.sigmoid().tolist(), strict=True))
        found = np.zeros(is_possible.shape, np.float32)
        found[rows, columns] = [self.known[pair] for pair in pairs]
        return found
