"""Columns of text that hold each distinct cell once, so that a million rows stay small."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from parlour.arrays import Array

CHUNK = 2_000  # rows


@dataclass(frozen=True)
class Column:
    texts: list[str]  # distinct, in the order in which they first occur
    codes: Array  # [row] -> its text

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        numbers: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int32)
        return cls([*numbers], codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.texts[self.codes[row]]

    def __iter__(self) -> Iterator[str]:
        return iter(np.array(self.texts, object)[self.codes])

    def map(self, change: Callable[[str], str]) -> "Column":
        if (texts := [*map(change, self.texts)]) == self.texts:
            return self
        changed = Column.of(texts)
        return Column(changed.texts, changed.codes[self.codes])

    def take(self, rows: Array) -> "Column":
        return Column.of(map(self.texts.__getitem__, self.codes[rows].tolist()))

    @property
    def counts(self) -> Array:
        """How many rows have each text."""
        return np.bincount(self.codes, minlength=len(self.texts))


def columns_of(rows: Iterable[Sequence[str]], places: Sequence[int]) -> list[Column]:
    """The cells at these places of each row, without the spaces around them."""
    numbers: list[dict[str, int]] = [defaultdict(count().__next__) for _ in places]
    parts, rows = [[np.zeros(0, np.int32)] for _ in places], iter(rows)
    while chunk := [*zip(*islice(rows, CHUNK), strict=False)]:
        for place, known, own in zip(places, numbers, parts, strict=True):
            own.append(np.fromiter(map(known.__getitem__, chunk[place]), np.int32))
    pairs = zip(numbers, parts, strict=True)
    return [Column([*known], np.concatenate(own)).map(str.strip) for known, own in pairs]
