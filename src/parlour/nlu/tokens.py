"""Text as tokens, so that spellings which differ in case, accents or spacing meet."""

import re
import unicodedata
from collections.abc import Iterable

_UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uf900-\ufaff"  # scripts with no spaces between words
_TOKEN = re.compile(
    rf"[{_UNSPACED}]|(?:(?<![\w)])-)?\d+(?:[.,:]\d+)*(?:([/-])\d+\1\d+)?"
    rf"|[^\W\d_{_UNSPACED}]+[+#]*|[,.?!;$€£¥%<>=]|[^\x00-\u036f\u2000-\u206f\w\s]"
)
_CONTRACTION = re.compile(r" ?(n)['\u2019](t)\b| ?['\u2019](s|m|d|ll|re|ve)\b")
_ACCENTS = re.compile("[\u0300-\u036f]")
PUNCTUATION = {",", ".", "?", "!", ";"}


def tokens_of(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    if "'" in text or "\u2019" in text:
        text = _CONTRACTION.sub(r"\1\2\3", text)
    return [match[0] for match in _TOKEN.finditer(text.replace("&", " and "))]


def stem(token: str) -> str:
    """Enough to make a plural or a possessive meet its singular."""
    if len(token) < 4 or not token.isalpha():
        return "" if token in PUNCTUATION else token
    if token.endswith(("ies", "ches", "shes", "sses", "xes")):
        return token[:-3] + "y" if token.endswith("ies") else token[:-2]
    return token if token.endswith("ss") else token.removesuffix("s")


def key_of(tokens: Iterable[str]) -> str:
    return "".join(map(stem, tokens))
