"""Batching sequences by length."""

from collections.abc import Iterator, Sequence

import numpy as np

from parlour.arrays import Array


def length_buckets(lengths: Sequence[int], max_rows: int, max_tokens: int) -> Iterator[Array]:
    """Yield the indices of all sequences, longest first, in batches that need little padding.

    `max_tokens` counts the padding too. A sequence that is longer gets a batch of its own.
    """
    order = np.argsort(lengths, kind="stable")[::-1]
    while len(order):
        longest = max(1, lengths[order[0]])
        size = max(1, min(max_rows, max_tokens // longest))
        yield order[:size]
        order = order[size:]
