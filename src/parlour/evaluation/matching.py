"""Text as plain words, so that a cell is found in a reply however it was written."""

import re
import unicodedata

from parlour.english import singular

_UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uf900-\ufaff"  # scripts with no spaces between words
_WORD = re.compile(rf"[{_UNSPACED}]|\d+(?:[.,:]\d+)*|[^\W\d_{_UNSPACED}]+[+#]*")

Words = tuple[str, ...]


def words_of(text: str) -> Words:
    """Spellings that differ in case, accents, marks such as ™, or a plural have the same words."""
    letters = unicodedata.normalize("NFKD", re.sub("[™®©℠]", " ", text)).casefold()
    letters = re.sub("[\u0300-\u036f]", "", letters).replace("&", " and ")
    return tuple(map(_stem, _WORD.findall(letters)))


def has_run(words: Words, run: Words) -> bool:
    """Whether these words occur side by side. A run with no word in it never does."""
    return any(run) and f" {' '.join(run)} " in f" {' '.join(words)} "


def _stem(word: str) -> str:
    if word[0].isdecimal():
        return re.sub(r"(\.\d*?)0+$", r"\1", word.replace(",", "")).removesuffix(".")
    return singular(word) if word.endswith("s") else word
