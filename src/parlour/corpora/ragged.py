"""Rows of any length on disk, written in a stream and read through a memory map."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from parlour.arrays import Array
from parlour.errors import InputError


@contextmanager
def writing_rows(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Yield a function that appends a row. The offsets of the rows go in a file beside."""
    with path.open("wb") as rows, path.with_suffix(".ends").open("wb") as ends:
        end = 0

        def append(row: bytes) -> None:
            nonlocal end
            end += rows.write(row)
            ends.write(end.to_bytes(8, "little"))

        append(b"")
        yield append


class Rows:
    """What `writing_rows` wrote, by row number or in order."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes = mapped(path, "u1")
        self.ends = mapped(path.with_suffix(".ends"), "<i8")
        if not len(self.ends) or self.ends[-1] != len(self.bytes):
            raise InputError(f"{path} is cut short; delete {path.parent}, which is only a cache")

    def __iter__(self) -> Iterator[bytes]:
        """Read from the files, since pages of a map would count as this process's memory."""
        with self.path.open("rb") as rows, self.path.with_suffix(".ends").open("rb") as ends:
            start = int.from_bytes(ends.read(8), "little")
            while block := np.fromfile(ends, "<i8", 2**16).tolist():
                for end in block:
                    yield rows.read(end - start)
                    start = end

    def __getitem__(self, row: int) -> Array:
        return self.bytes[self.ends[row] : self.ends[row + 1]]


def mapped(path: Path, dtype: DTypeLike) -> Array:
    """Map a file as a read-only array. NumPy cannot map an empty one."""
    return np.asarray(np.memmap(path, dtype, "r")) if path.stat().st_size else np.empty(0, dtype)
