"""What a row and its columns are called in replies, and in acts."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from parlour.english import singular, word_set, words_of_name
from parlour.tables.words import fold

from .roles import NAME_WORDS

# Words in a file's name that say nothing of its rows.
_FILLER = word_set(
    "data table test sample export sheet list database final copy new old all full our the row "
    "clean record result entry stock inventory catalog catalogue price menu file report detail "
    "latest current updated untitled dataset output temp tmp and info"
)
_PREPOSITIONS = {"of", "for", "in", "from", "to", "by", "with", "at", "on", "near"}
_KINDS_OF_NAME = word_set(
    "first last middle family given full personal user login nick common short display file local "
    "original official scientific"
)
_ABBREVIATIONS = {
    "qty": "quantity", "num": "number", "nr": "number", "dept": "department", "addr": "address",
    "desc": "description", "dob": "date of birth", "fname": "first name", "lname": "last name",
    "avg": "average", "amt": "amount", "tel": "phone", "yr": "year", "pct": "percentage",
    "#": "number",
}  # fmt: skip


def nouns_of(key: str, table_name: str, headers: Iterable[str]) -> list[str]:
    """What a row is, the best word first: from wines.csv, from WineName, or from Model."""
    of_file, is_plural = _nouns_in_file_name(table_name)
    if of_file and not is_plural and " " in of_file[0]:  # two words are as likely a firm's name
        of_file = of_file if any(of_file[0] in words_of_name(own) for own in headers) else []
    words = [word for word in words_of_name(key).split() if word.isalpha()]
    rest = [word for word in words if word not in NAME_WORDS and word not in ("id", "code")]
    if len(rest) != 1 or not _may_be_noun(rest[0]):
        return of_file or ["item"]
    noun = singular(rest[0])
    says_so = bool(NAME_WORDS.intersection(words)) or noun in ("model", "product", "item")
    is_clear = is_plural and len(words_of_name(table_name).split()) <= 3
    if of_file and (is_clear or not says_so or _is_tag(noun, of_file[0])):
        return of_file
    return [noun]


def _may_be_noun(word: str) -> bool:
    is_adjective = word in _KINDS_OF_NAME or word.endswith(("nese", "ous", "lish", "nish", "ern"))
    return len(word) > 2 and word != "column" and not is_adjective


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


def words_for(columns: Collection[str], noun: str, key: str) -> dict[str, str]:
    """WineName is the name, and RegionName the region. Units stay only to tell columns apart."""
    split = {name: _plain_words(name) for name in columns}
    prefixes = [noun.split(), noun.split()[-1:]]
    firsts = Counter(words[0] for words in split.values() if words[1:])
    prefixes += [[word] for word, uses in firsts.items() if uses > 2 and _is_tag(word, noun)]

    def shortened(name: str) -> str:
        words = split[name]
        for prefix in prefixes:
            rest = words[len(prefix) :]
            stands_alone = rest and len(rest[0]) > 2 and rest[0] not in _PREPOSITIONS
            if words[: len(prefix)] == prefix and stands_alone:
                words = rest
                break
        if words[1:] and words[-1] == "name" and words[-2] not in _KINDS_OF_NAME:
            words = ["name"] if name == key else words[:-1]
        return " ".join(words)

    short = {name: shortened(name) for name in columns}
    uses = Counter(short.values())
    return {
        name: own if own and uses[own] == 1 else words_of_name(name) or name
        for name, own in short.items()
    }


def _plain_words(name: str) -> list[str]:
    name = re.sub(r"(?i)(date)? \(time\)$", " time", name)
    words = words_of_name(re.sub(r"\(.*?\)|\[.*?\]|[?:]$", "", name)).split()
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
