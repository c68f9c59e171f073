"""Words as they are matched: without case, accents, punctuation or plural endings."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

MAX_PHRASE = 8  # words
_WORD = re.compile(r"[^\W\d_]+|\d+")


class Word(NamedTuple):
    """A word, and its place among the characters of its text."""

    plain: str
    stem: str
    start: int
    end: int


def words_of(text: str) -> list[Word]:
    """Split a text into runs of letters and runs of digits."""
    return [Word(*_forms(match[0]), *match.span()) for match in _WORD.finditer(text)]


def stems_of(text: str) -> list[str]:
    """The stems of a text's words."""
    return [_forms(word)[1] for word in _WORD.findall(text)]


def key_of(stems: Sequence[str]) -> str:
    """Join stems so that "guest house" is "guesthouse", but "1 2" is not "12"."""
    return "".join([f"{stem} " if stem.isdigit() else stem for stem in stems])


def text_key(text: str) -> str:
    """The key that a whole text is looked up by."""
    return key_of(stems_of(text))


def phrases_of(words: Sequence[Word]) -> dict[str, list[tuple[int, int]]]:
    """The key of each run of words, and the ranges of words that have it."""
    phrases: dict[str, list[tuple[int, int]]] = {}
    for first in range(len(words)):
        key = ""
        for last in range(first, min(len(words), first + MAX_PHRASE)):
            key += key_of([words[last].stem])
            phrases.setdefault(key, []).append((first, last + 1))
    return phrases


@lru_cache(100_000)
def _forms(word: str) -> tuple[str, str]:
    plain = word.casefold()
    if not plain.isascii():
        letters = unicodedata.normalize("NFKD", plain)
        plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    stem = plain
    if len(stem) > 3 and stem.endswith("s") and not stem.endswith("ss"):
        stem = stem[:-1]
    if len(stem) > 3 and stem.endswith("e"):
        stem = stem[:-1]
    if len(stem) > 3 and stem.endswith("y"):
        stem = stem[:-1] + "i"
    return plain, stem
