"""A corpus prepared once, kept in the cache, and split so that nothing leaks."""

import hashlib
import json
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from parlour.arrays import Array
from parlour.errors import InputError

from .cache import cached
from .ragged import Rows, mapped, writing_rows

SPLITS = ("", "train", "validation", "test")
UNSAID, TRAIN, VALIDATION, TEST = range(4)
HELD_OUT, MAX_HELD_OUT = 0.1, 5_000  # for each of validation and test: a share, and about a count
CHUNK = 2**18
_INDEX, _PACKED = np.dtype([("group", "<u8"), ("text", "<u8"), ("split", "u1")]), "<8s8sB"


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    group: str  # items that share one stay in one split
    split: str = ""  # where the corpus says
    numbers: Array | None = None  # [places, features]


Facts = dict[str, Any]


class Dataset:
    def __init__(self, folder: Path) -> None:
        self.folder, self.index = folder, mapped(folder / "index", _INDEX)
        self.facts: Facts = json.loads((folder / "facts.json").read_text("utf-8"))
        self._texts, self._numbers = Rows(folder / "texts"), Rows(folder / "numbers")
        self.train, self.validation, self.test = (mapped(folder / s, "<i8") for s in SPLITS[1:])

    @classmethod
    def of(
        cls, key: object, paths: Iterable[Path], read: Callable[[Facts], Iterable[Item]]
    ) -> "Dataset":
        """`read` may add facts to keep, and to their `notes` what the user should be told."""

        def fill(folder: Path) -> None:
            facts: Facts = {"notes": []}
            _write(folder, read(facts), facts)
            _split(folder, facts)
            (folder / "facts.json").write_text(json.dumps(facts), "utf-8")

        return cls(cached(key, paths, fill))

    def __len__(self) -> int:
        return len(self.index)

    def require_splits(self, paths: Iterable[Path], groups: str) -> None:
        if not (len(self.train) and len(self.validation) and len(self.test)):
            cause = f"too little to train, validate and test on; give 3 or more {groups}"
            raise InputError(f"{', '.join(map(str, paths))}: {cause}")

    def text(self, row: int) -> str:
        return self._texts[row].tobytes().decode()

    def texts(self) -> Iterator[str]:
        return map(bytes.decode, self._texts)

    def numbers(self, row: int) -> Array:
        return self._numbers[row].view("<f2").reshape(-1, self.facts["features"])

    def marks(self, rows: Array) -> Array:
        """Hashes by which these rows' groups and texts are known again in any other corpus."""
        return np.union1d(self.index["group"][rows], self.index["text"][rows])

    def unmet(self, marks: Array) -> Array:
        """Rows to score: the corpus's own test split or else all, less any with these marks."""
        rows = self.test if self.facts["names_test"] else np.arange(min(len(self), 4 * CHUNK))
        index = self.index[rows]
        return rows[~(np.isin(index["group"], marks) | np.isin(index["text"], marks))]


def _write(folder: Path, items: Iterable[Item], facts: Facts) -> None:
    with (
        writing_rows(folder / "texts") as add_text,
        writing_rows(folder / "numbers") as add_numbers,
        (folder / "index").open("wb") as index,
    ):
        for item in items:
            add_text(text := item.text.encode(errors="replace"))
            if item.numbers is not None:
                facts["features"] = item.numbers.shape[1]
                add_numbers(item.numbers.astype("<f2").tobytes())
            group = _hash(item.group.encode(errors="replace"))
            index.write(struct.pack(_PACKED, group, _hash(text), SPLITS.index(item.split)))


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=8).digest()


def _chunks(folder: Path) -> Iterator[tuple[int, Array]]:
    with (folder / "index").open("rb") as file:
        start = 0
        while len(chunk := np.fromfile(file, _INDEX, CHUNK)):
            yield start, chunk
            start += len(chunk)


def _split(folder: Path, facts: Facts) -> None:
    """A text that is held out is dropped from the splits before its own."""
    assign, later = _assigner(folder, facts), np.empty(0, np.uint64)
    for split in (TEST, VALIDATION):
        rows, texts = [np.empty(0, np.int64)], [np.empty(0, np.uint64)]
        for start, chunk in _chunks(folder):
            chosen = np.flatnonzero((assign(chunk) == split) & ~np.isin(chunk["text"], later))
            rows.append(start + chosen)
            texts.append(chunk["text"][chosen])
        # In the order of their hashes, any first few are a fair sample.
        order = np.concatenate(texts).argsort(kind="stable")
        np.concatenate(rows)[order].astype("<i8").tofile(folder / SPLITS[split])
        later = np.concatenate([later, *texts])
    repeats, digest = 0, hashlib.sha256(repr(facts.get("features")).encode())
    with (folder / "train").open("wb") as file:
        for start, chunk in _chunks(folder):
            trained, held_out = assign(chunk) == TRAIN, np.isin(chunk["text"], later)
            (start + np.flatnonzero(trained & ~held_out)).astype("<i8").tofile(file)
            repeats += int((trained & held_out).sum())
            digest.update(chunk.tobytes())
    facts["digest"] = digest.hexdigest()[:16]
    if repeats:
        facts["notes"].append(f"{repeats:,} examples repeat held-out ones and are not trained on")


def _assigner(folder: Path, facts: Facts) -> Callable[[Array], Array]:
    """The corpus's own splits stand. Those that it lacks take the groups with the lowest hashes."""
    count = (folder / "index").stat().st_size // _INDEX.itemsize
    named, sample = set[int](), [np.empty(0, _INDEX)]
    for _, chunk in _chunks(folder):
        named.update(np.unique(chunk["split"]).tolist())
        sample.append(chunk[:: 1 + count // CHUNK].copy())
    facts["names_test"] = {TRAIN, TEST} <= named
    meaning = np.arange(len(SPLITS))
    if TRAIN not in named:
        meaning[:] = UNSAID
    elif TEST not in named:
        meaning[VALIDATION] = TEST  # it is what people report, so nothing may be tuned on it
    present = {meaning[split] for split in named}
    missing = [split for split in (TEST, VALIDATION) if split not in present]

    def is_free(splits: Array, to_become: int) -> Array:
        return (splits == UNSAID) | ((splits == TRAIN) & (to_become in missing))

    index = np.concatenate(sample)
    groups = np.unique(index["group"][is_free(meaning[index["split"]], VALIDATION)])
    each = max(1, round(min(HELD_OUT, MAX_HELD_OUT / max(1, count)) * len(groups)))

    def assign(chunk: Array) -> Array:
        said, rank = meaning[chunk["split"]], np.searchsorted(groups, chunk["group"]) // each
        splits = np.where(said == UNSAID, TRAIN, said)
        splits[(rank == 0) & is_free(said, TEST)] = TEST
        splits[(rank == 1) & is_free(said, VALIDATION)] = VALIDATION
        return splits

    return assign
