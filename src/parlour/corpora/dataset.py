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
NO_SPLIT, TRAIN, VALIDATION, TEST = range(4)
HELD_OUT = 0.1  # the share of the groups that a missing validation or test split takes
MAX_HELD_OUT = 5_000  # and roughly the most examples
CHUNK = 2**18  # rows of the index that are in memory at a time
_INDEX = np.dtype([("group", "<u8"), ("text", "<u8"), ("split", "u1")])  # two hashes and a split
_PACKED = "<8s8sB"  # the same, for struct


@dataclass(frozen=True, slots=True)
class Item:
    """One example, as a reader gives it."""

    text: str
    group: str  # items that share one stay in one split
    split: str = ""  # where the corpus says
    numbers: Array | None = None  # [places, features]


Facts = dict[str, Any]


class Dataset:
    """A prepared corpus, mapped from disk. `train`, `validation` and `test` are row numbers."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = mapped(folder / "index", _INDEX)
        self.facts: Facts = json.loads((folder / "facts.json").read_text("utf-8"))
        self._texts = Rows(folder / "texts")
        self._numbers = Rows(folder / "numbers")
        self.train = mapped(folder / "train", "<i8")
        self.validation = mapped(folder / "validation", "<i8")
        self.test = mapped(folder / "test", "<i8")

    @classmethod
    def of(
        cls, key: object, paths: Iterable[Path], read: Callable[[Facts], Iterable[Item]]
    ) -> "Dataset":
        """Open the dataset for this key and these files, and prepare it first if need be.

        `read` may add facts to keep, and to their `notes` what the user should be told.
        """

        def fill(folder: Path) -> None:
            facts: Facts = {"notes": []}
            _write(folder, read(facts), facts)
            _split(folder, facts)
            (folder / "facts.json").write_text(json.dumps(facts), "utf-8")

        return cls(cached(key, paths, fill))

    def __len__(self) -> int:
        return len(self.index)

    def require_splits(self, paths: Iterable[Path], groups: str) -> None:
        """Refuse a corpus that leaves a split empty. `groups` names them, as in "images"."""
        if not (len(self.train) and len(self.validation) and len(self.test)):
            cause = f"too little to train, validate and test on; give 3 or more {groups}"
            raise InputError(f"{', '.join(map(str, paths))}: {cause}")

    def text(self, row: int) -> str:
        """Return a row's text."""
        return self._texts[row].tobytes().decode()

    def texts(self) -> Iterator[str]:
        """Stream every row's text, in order."""
        return map(bytes.decode, self._texts)

    def numbers(self, row: int) -> Array:
        """Return a row's features: [places, features], in float16."""
        return self._numbers[row].view("<f2").reshape(-1, self.facts["features"])

    def marks(self, rows: Array) -> Array:
        """Return hashes by which these rows' groups and texts are known in any other corpus."""
        return np.union1d(self.index["group"][rows], self.index["text"][rows])

    def unmet(self, marks: Array) -> Array:
        """Return rows to score: the corpus's own test split or else all, less those marked."""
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
            text = item.text.encode(errors="replace")
            add_text(text)
            if item.numbers is not None:
                facts["features"] = item.numbers.shape[1]
                add_numbers(item.numbers.astype("<f2").tobytes())
            group = _hash(item.group.encode(errors="replace"))
            index.write(struct.pack(_PACKED, group, _hash(text), SPLITS.index(item.split)))


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=8).digest()


def _count(folder: Path) -> int:
    return (folder / "index").stat().st_size // _INDEX.itemsize


def _chunks(folder: Path) -> Iterator[tuple[int, Array]]:
    with (folder / "index").open("rb") as file:
        for start in range(0, _count(folder), CHUNK):
            yield start, np.fromfile(file, _INDEX, CHUNK)


def _split(folder: Path, facts: Facts) -> None:
    """Write each split's rows. A text that is held out is dropped from the splits before it."""
    assign = _assigner(folder, facts)
    held_out = np.empty(0, np.uint64)
    for split in (TEST, VALIDATION):
        rows = [np.empty(0, np.int64)]
        texts = [np.empty(0, np.uint64)]
        for start, chunk in _chunks(folder):
            chosen = np.flatnonzero((assign(chunk) == split) & ~np.isin(chunk["text"], held_out))
            rows.append(start + chosen)
            texts.append(chunk["text"][chosen])
        # In the order of their hashes, any first few are a fair sample.
        order = np.concatenate(texts).argsort(kind="stable")
        np.concatenate(rows)[order].astype("<i8").tofile(folder / SPLITS[split])
        held_out = np.concatenate([held_out, *texts])

    repeats = 0
    digest = hashlib.sha256(repr(facts.get("features")).encode())
    with (folder / "train").open("wb") as file:
        for start, chunk in _chunks(folder):
            is_train = assign(chunk) == TRAIN
            is_repeat = np.isin(chunk["text"], held_out)
            (start + np.flatnonzero(is_train & ~is_repeat)).astype("<i8").tofile(file)
            repeats += int((is_train & is_repeat).sum())
            digest.update(chunk.tobytes())
    facts["digest"] = digest.hexdigest()[:16]
    if repeats:
        facts["notes"].append(f"{repeats:,} examples repeat held-out ones and are not trained on")


def _assigner(folder: Path, facts: Facts) -> Callable[[Array], Array]:
    """Return a function from a chunk of the index to each row's split.

    The corpus's own splits stand. Those that it lacks take the groups with the lowest hashes.
    """
    count = _count(folder)
    named: set[int] = set()
    sample = [np.empty(0, _INDEX)]
    for _, chunk in _chunks(folder):
        named.update(np.unique(chunk["split"]).tolist())
        sample.append(chunk[:: 1 + count // CHUNK].copy())
    facts["names_test"] = {TRAIN, TEST} <= named
    meaning = np.arange(len(SPLITS))
    if TRAIN not in named:
        meaning[:] = NO_SPLIT
    elif TEST not in named:
        meaning[VALIDATION] = TEST  # it is what people report, so nothing may be tuned on it
    present = {meaning[split] for split in named}
    missing = [split for split in (TEST, VALIDATION) if split not in present]

    def is_free(splits: Array, to_become: int) -> Array:
        return (splits == NO_SPLIT) | ((splits == TRAIN) & (to_become in missing))

    index = np.concatenate(sample)
    groups = np.unique(index["group"][is_free(meaning[index["split"]], VALIDATION)])
    share = min(HELD_OUT, MAX_HELD_OUT / max(1, count))
    groups_per_split = max(1, round(share * len(groups)))

    def assign(chunk: Array) -> Array:
        given = meaning[chunk["split"]]
        rank = np.searchsorted(groups, chunk["group"]) // groups_per_split
        splits = np.where(given == NO_SPLIT, TRAIN, given)
        splits[(rank == 0) & is_free(given, TEST)] = TEST
        splits[(rank == 1) & is_free(given, VALIDATION)] = VALIDATION
        return splits

    return assign
