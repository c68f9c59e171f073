"""Names for tools and parameters that every model API, and Python, will take."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

from parlour.english import words_of_name

MAX_LENGTH = 48  # of the 64 that APIs allow, which leaves room for a prefix


class Namer:
    """Gives out names, each only once."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = set(reserved)

    def __call__(self, words: str, otherwise: str = "column") -> str:
        """The words in snake case, or `otherwise` if they have no Latin letter or digit."""
        letters = unicodedata.normalize("NFKD", words_of_name(words)).encode("ascii", "ignore")
        stem = re.sub(r"[^a-z0-9]+", "_", letters.decode().lower()).strip("_")[:MAX_LENGTH]
        if not stem[:1].isalpha():
            stem = f"{otherwise}_{stem}".rstrip("_")
        if keyword.iskeyword(stem):
            stem += "_"
        name = stem
        number = 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name
