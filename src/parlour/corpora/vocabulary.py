"""Words and their numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

SPECIAL = ("</s>", "<s>", "<unk>")
END, START, UNKNOWN = range(len(SPECIAL))


class Vocabulary:
    """Numbers some words, after the special tokens."""

    def __init__(self, words: list[str]) -> None:
        self.words = [*SPECIAL, *words]
        self.numbers = {word: number for number, word in enumerate(words, len(SPECIAL))}

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the words' numbers, with UNKNOWN for any that it lacks."""
        return [self.numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Iterable[int]) -> list[str]:
        """Return the words that have these numbers."""
        return [self.words[number] for number in numbers]


def ngrams(words: Sequence[str], order: int) -> list[tuple[str, ...]]:
    """Return every run of so many words."""
    return list(zip(*(words[start:] for start in range(order)), strict=False))


def commonest(words: Iterable[str], least_count: int = 1, most: int | None = None) -> list[str]:
    """Return the words seen often enough, the commonest first, and ties in alphabetical order."""
    counts = Counter(words)
    kept = (word for word, count in counts.items() if count >= least_count)
    return sorted(kept, key=lambda word: (-counts[word], word))[:most]


def word_lists(text: str) -> dict[str, list[str]]:
    """Parse lines of `key: one, two`. A line that ends in a comma goes on."""
    lines = re.sub(r",\s+", ",", text).strip().splitlines()
    return {key.strip(): rest.split(",") for key, rest in (line.split(": ", 1) for line in lines)}
