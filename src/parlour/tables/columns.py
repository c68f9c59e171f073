"""Columns of text that hold each distinct cell once, so that a million rows stay small."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from parlour.arrays import Array

CHUNK = 500  # rows, few enough to stay in the processor's cache


@dataclass(frozen=True)
class Column:
    """A cell for each row."""

    texts: list[str]
    """The distinct cells, in the order in which they first occur."""
    codes: Array
    """[row]: which of the texts it has."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        """From a cell for each row."""
        numbers = _numbering()
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int32)
        return cls([*numbers], codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.texts[self.codes[row]]

    def __iter__(self) -> Iterator[str]:
        return iter(np.array(self.texts, object)[self.codes])

    def map(self, change: Callable[[str], str]) -> "Column":
        """Change each distinct cell once. If none changes, this very column is returned."""
        texts = [*map(change, self.texts)]
        if texts == self.texts:
            return self
        changed = Column.of(texts)
        return Column(changed.texts, changed.codes[self.codes])

    def without(self, marks: Set[str], but: Container[str] = ()) -> "Column":
        """With the cells emptied that are among these lower-case marks, in any case."""
        if marks.isdisjoint(map(str.lower, self.texts)):
            return self
        return self.map(lambda text: "" if text.lower() in marks and text not in but else text)

    def take(self, rows: Array) -> "Column":
        """The column of only these rows."""
        return Column.of(map(self.texts.__getitem__, self.codes[rows].tolist()))

    @property
    def counts(self) -> Array:
        """How many rows have each text."""
        return np.bincount(self.codes, minlength=len(self.texts))


def columns_of(rows: Iterable[Sequence[str]], places: Sequence[int]) -> list[Column]:
    """The cells at these places of each row, without the spaces around them."""
    numbers = [_numbering() for _ in places]
    parts = [[np.zeros(0, np.int32)] for _ in places]
    rows = iter(rows)
    while chunk := [*zip(*islice(rows, CHUNK), strict=False)]:
        for place, known, own in zip(places, numbers, parts, strict=True):
            own.append(np.fromiter(map(known.__getitem__, chunk[place]), np.int32))
    pairs = zip(numbers, parts, strict=True)
    return [Column([*known], np.concatenate(own)).map(str.strip) for known, own in pairs]


def _numbering() -> dict[str, int]:
    """Gives each new text the next number."""
    return defaultdict(count().__next__)
