"""What a row and its columns are called in replies, and in acts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from parlour.english import singular, words_of_name
from parlour.tables.words import fold

from .roles import NAME_WORDS

# Words in a file's name that say nothing of its rows.
_FILLER = frozenset(
    ["data", "table", "test", "sample", "export", "sheet", "list", "database", "final", "copy", "new", "old", "all", "full", "our", "the", "row", "clean", "record", "result", "entry", "stock", "inventory", "catalog", "catalogue", "price", "menu", "file", "report", "detail", "latest", "current", "updated", "untitled", "book1", "dataset", "output", "temp", "tmp", "and", "info"]
)
_PREPOSITIONS = {"of", "for", "in", "from", "to", "by", "with", "at", "on", "near"}
_KINDS_OF_NAME = frozenset(
    ["first", "last", "middle", "family", "given", "full", "personal", "user", "login", "nick", "common", "short", "display", "file", "english", "local", "original", "official", "scientific"]
)
_ABBREVIATIONS = {
    "qty": "quantity", "num": "number", "nr": "number", "dept": "department", "addr": "address",
    "desc": "description", "dob": "date of birth", "fname": "first name", "lname": "last name",
    "avg": "average", "amt": "amount", "tel": "phone", "yr": "year", "pct": "percentage",
    "#": "number",
}  # fmt: skip


def nouns_of(key: str, table_name: str) -> list[str]:
    """What a row is, the best word first: from wines.csv, from WineName, or from Model."""
    of_file, is_plural = _nouns_in_file_name(table_name)
    words = [word for word in words_of_name(key).split() if word.isalpha()]
    of_key = [word for word in words if word not in NAME_WORDS and word not in ("id", "code")]
    is_noun = len(of_key) == 1 and len(of_key[0]) > 2 and of_key[0] not in _KINDS_OF_NAME
    from_key = [singular(of_key[0])] if is_noun and of_key != ["column"] else []
    says_so = from_key and (of_key != words or of_key[0] in ("model", "product", "item"))
    is_clear = is_plural and len(words_of_name(table_name).split()) <= 3
    if says_so and not is_clear:
        return from_key
    return of_file or from_key or ["item"]


def _nouns_in_file_name(name: str) -> tuple[list[str], bool]:
    """The noun, in its longer and shorter forms, and whether the name had it in the plural."""
    words: list[str] = []
    for word in re.findall(r"[^\W\d]+", words_of_name(name)):
        if word in _PREPOSITIONS and words:
            break
        if len(word) > 2 and singular(word) not in _FILLER and word not in _PREPOSITIONS:
            words.append(word)
    plurals = [place for place, word in enumerate(words) if singular(word) != word]
    if not plurals:
        return ([" ".join(words)] if 0 < len(words) < 3 else []), False
    head = singular(words[plurals[-1]])
    before = words[plurals[-1] - 1] if plurals[-1] else ""
    if not before or singular(before) != before:
        return [head], True
    forms = [f"{before} {head}", head]
    return (forms if len(before) < 10 else forms[::-1]), True


def words_for(columns: Collection[str], noun: str) -> dict[str, str]:
    """WineName is the name, and RegionName the region. Units stay only to tell columns apart."""
    split = {name: _plain_words(name) for name in columns}
    prefixes = [noun.split(), noun.split()[-1:]]
    firsts = Counter(words[0] for words in split.values() if words[1:])
    prefixes += [[word] for word, uses in firsts.items() if uses > 2 and _is_tag(word, noun)]

    def shortened(words: list[str]) -> str:
        for prefix in prefixes:
            rest = words[len(prefix) :]
            if words[: len(prefix)] == prefix and rest and rest[0] not in {"id", *_PREPOSITIONS}:
                words = rest
                break
        if words[1:] and words[-1] == "name" and words[-2] not in _KINDS_OF_NAME:
            words = words[:-1] if len(words[-2]) > 2 else ["name"]
        return " ".join(words)

    short = {name: shortened(words) for name, words in split.items()}
    uses = Counter(short.values())
    return {
        name: own if own and uses[own] == 1 else words_of_name(name) or name
        for name, own in short.items()
    }


def _plain_words(name: str) -> list[str]:
    words = words_of_name(re.sub(r"\((?!time\)).*?\)|\[.*?\]|[?:]$", "", name)).split()
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words).split()


def _is_tag(word: str, noun: str) -> bool:
    """Whether it is the noun cut short, as in EMP_NAME, or without its vowels, as in CRS_CODE."""
    return word[0] == noun[:1] and re.match(".*".join(map(re.escape, word)), noun) is not None


def label_for(name: str, taken: set[str]) -> str:
    """A name for acts, of letters and digits, that is not among the `taken` and then is."""
    plain = unicodedata.normalize("NFKC", name)
    spaced = "".join(c if c.isalpha() or c.isdecimal() else " " for c in plain)
    label = "_".join(spaced.split()) or "Column"
    label = label[0].upper() + label[1:]
    while fold(label) in taken:
        label += "_"
    taken.add(fold(label))
    return label
