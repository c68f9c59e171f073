"""Sequences in batches that need little padding, drawn from a corpus of any size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.corpora.vocabulary import END, START
from parlour.nets.device import CPU, to_device

PADDING = -1
POOL = 50  # batches that are sorted by length together


@dataclass(frozen=True)
class SequenceExample:
    """A source, and the tokens that should be written for it."""

    source: Array  # [places, features]
    target: Sequence[int]
    first: int = START  # fed before the target


@dataclass(frozen=True)
class SequenceBatch:
    """Examples padded to one length."""

    sources: tuple[Tensor, Tensor]  # padded, and their lengths
    fed: Tensor  # the true token before each target
    targets: Tensor

    @classmethod
    def of(cls, examples: Sequence[SequenceExample]) -> "SequenceBatch":
        """Pad the examples, and shift their targets to get the tokens to feed."""
        targets = padded([np.asarray(example.target) for example in examples], PADDING)[0]
        fed = targets.roll(1, 1)
        fed[:, 0] = torch.tensor([example.first for example in examples])
        sources = padded([example.source for example in examples])
        return cls(sources, fed.masked_fill_(targets == PADDING, END), targets)

    def to(self, device: torch.device, rows: slice = slice(None)) -> "SequenceBatch":
        """These rows of the batch, on a device."""
        parts = (*self.sources, self.fed, self.targets)
        block, lengths, fed, targets = (part[rows].to(device, non_blocking=True) for part in parts)
        return SequenceBatch((block, lengths), fed, targets)


def padded(
    rows: Sequence[Array], filler: int = 0, device: torch.device = CPU
) -> tuple[Tensor, Tensor]:
    """The rows as one tensor, filled at the end of each; and their lengths."""
    lengths = [len(row) for row in rows]
    dtype = np.float32 if rows[0].dtype.kind == "f" else np.int64
    block = np.full((len(rows), max(lengths), *rows[0].shape[1:]), filler, dtype)
    for padded_row, row in zip(block, rows, strict=True):
        padded_row[: len(row)] = row
    return to_device(block, device), to_device(np.array(lengths), device)


def shuffled(records: int, seed: int, start: int, stop: int) -> Array:
    """Places `start` to `stop` of an endless order that takes each record once in each epoch.

    An epoch strides through the records by a number coprime with theirs, and so needs no memory.
    """
    parts = []
    for epoch in range(start // records, (stop - 1) // records + 1):
        rng = np.random.default_rng([seed, epoch])
        offset = rng.integers(records)
        stride = int(records * rng.uniform(0.2, 0.8))
        while math.gcd(stride, records) != 1:
            stride += 1
        first = epoch * records
        places = np.arange(max(start - first, 0), min(stop - first, records))
        parts.append((offset + places * stride) % records)
    return np.concatenate(parts)


class Buckets:
    """The batch of each update. All have about as many target tokens as `size` records do."""

    def __init__(
        self,
        examples_of: Callable[[Array, np.random.Generator], list[SequenceExample]],
        rows: Array,
        size: int,
        seed: int,
    ) -> None:
        self.examples_of = examples_of
        self.rows = rows
        self.size = size
        self.seed = seed
        self.pool_size = max(1, min(POOL, len(rows) // size))
        self.pool_number = -1
        self.pool = list[list[SequenceExample]]()

    def __call__(self, update: int) -> SequenceBatch:
        number, place = divmod(update, self.pool_size)
        if number != self.pool_number:
            self.pool_number = number
            self.pool = self._pool(number)
        return SequenceBatch.of(self.pool[place % len(self.pool)])

    def _pool(self, number: int) -> list[list[SequenceExample]]:
        rng = np.random.default_rng([self.seed, number, 1])
        records = self.pool_size * self.size
        order = shuffled(len(self.rows), self.seed, number * records, (number + 1) * records)
        examples = self.examples_of(self.rows[rng.permutation(order)], rng)
        lengths = np.array([(len(example.source), len(example.target)) for example in examples]).T
        # Chiefly by the side whose lengths vary more, where padding would cost more.
        keys = lengths[::-1] if lengths[0].std() > lengths[1].std() else lengths
        examples = [examples[index] for index in np.lexsort(keys)]
        tokens = np.cumsum([len(example.target) for example in examples])
        batch_of = (tokens - 1) * self.pool_size // tokens[-1]
        batches = np.split(np.arange(len(examples)), np.flatnonzero(np.diff(batch_of)) + 1)
        return [[examples[i] for i in batches[b]] for b in rng.permutation(len(batches))]
