"""Which columns hold lists, and which hold free text that only has commas in it."""

import ast
import json
import re
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

from parlour.english import singular, words_of_name
from parlour.files import well_formed

from .cells import Cells, sample_of

Splitter = Callable[[str], list[str]]
_FREE_TEXT = re.compile(
    r"\b(desc\w*|summary|synopsis|plot|about|overview|blurb|bio|biography|review|text|story"
    r"|(note|comment|remark|detail|direction|instruction)s?)$"
)
_PLACE = re.compile(r"\b(address|street|location|venue|site|city|town|hometown|\w*place)\b")
_PEOPLE = re.compile(
    r"\b(cast|starring|crew|(actor|author|writer|director|artist|performer|speaker|presenter"
    r"|producer|composer|editor|host|star)s?|(written|directed|produced|performed) by)\b"
)
_PERSON = re.compile(r"[^\W\d][\w.'\u2019-]*( [^\W\d][\w.'\u2019-]*){1,3}")
_COMMA = re.compile(r"(?!(?<=\d),\d{3}\b),(?![^()]*\))(?! ?(?:Jr|Sr|Inc|Ltd)\b)")
_AND = re.compile(r",? (?:and|&) ")
_WHOLE_NUMBERS = re.compile(r"[1-9]\d{0,5}(, ?[1-9]\d{0,5})*")


def is_description(name: str, cells: Cells) -> bool:
    """Whether it is free text: by its header, or by the length of its cells."""
    header = words_of_name(name)
    sample = sample_of(cells.column)
    is_other = cells.kind != "text" or cells.separator or cells.is_flag or cells.is_label
    if is_other or not sample or _PLACE.search(header):
        return False
    words = fmean(len(re.findall(r"[^\W\d]{2,}", cell)) for cell in sample)
    return words >= (3 if _FREE_TEXT.search(header) else 8)


def as_list_of_numbers(name: str, text: Cells) -> Cells | None:
    """The sizes "38,40" are no decimal: they rise, and what comes last also comes first."""
    sample = sample_of(text.column)
    if not all(map(_WHOLE_NUMBERS.fullmatch, sample)):
        return None
    lists = [[*map(int, cell.split(","))] for cell in sample]
    several = [own for own in lists if len(own) > 1]
    if not several:
        return None
    is_no_number = any(
        ", " in cell or (cell.count(",") > 1 and not re.search(r",\d{3}$", cell)) for cell in sample
    )
    steps = [after / before for own in several for before, after in pairwise(own)]
    shared = {own[0] for own in lists} & {number for own in several for number in own[1:]}
    is_plural = _is_plural(words_of_name(name))
    is_series = len(shared) >= (1 if is_plural else 2) or (is_plural and len(several) > 2)
    if is_no_number or (is_series and min(steps) > 1 and max(steps) <= 2):
        return _as_lists(text, lambda cell: cell.split(","))
    return None


def as_list(name: str, text: Cells, known_separator: str = "") -> Cells | None:
    """Cells are lists if they are written as such, or if their items are short and recur."""
    header = words_of_name(name)
    sample = sample_of(text.column)
    if sample and 5 * sum(_literal(cell) is not None for cell in sample) >= 4 * len(sample):
        return _as_lists(text, _items_of_literal, known_separator)
    if _PEOPLE.search(header) and _are_people(sample):
        return _as_lists(text, _people_in, known_separator)
    for mark in "|;,":
        split: Splitter = _COMMA.split if mark == "," else re.compile(re.escape(mark)).split
        lists = [[item.strip() for item in split(cell)] for cell in sample]
        if any(own[1:] for own in lists) and (known_separator or _are_lists(header, lists, mark)):
            return _as_lists(text, split, known_separator)
    return None


def _is_plural(header: str) -> bool:
    return singular(header) != header


def _are_lists(header: str, lists: list[list[str]], mark: str) -> bool:
    several = [own for own in lists if len(own) > 1]
    items = [item for own in several for item in own]
    are_sentences = 2 * sum(own[-1].endswith((".", "!")) for own in lists) > len(lists)
    if are_sentences or fmean(len(item.split()) for item in items) > (5 if mark == "|" else 3.5):
        return False
    laters = {item for own in several for item in own[1:]}
    # In "Paris, France", what comes second never comes first.
    is_mixed = 3 * len(laters & {own[0] for own in lists}) >= len(laters) and len(several) > 1
    if mark == "," and (_PLACE.search(header) or re.search(r"\b(name|title|date)s?\b", header)):
        return False
    if _FREE_TEXT.search(header):
        return is_mixed and not header.startswith("desc")
    if mark == "," and not _is_plural(header) and not re.search(r"[^\W\d]", "".join(items)):
        return False  # the sets of a tennis match, or a pair of coordinates
    is_common = 5 * len(several) >= len(lists)
    is_named = _is_plural(header) and all(re.search(r"[^\W\d]", item) for item in laters)
    return is_mixed or (is_common and (is_named or (mark != "," and len(laters) > 2)))


def _people_in(cell: str) -> list[str]:
    """Simon & Garfunkel are not parted, since neither half is a whole name."""
    parts = [part.strip() for own in re.split("[;|]", cell) for part in _COMMA.split(own)]
    people: list[str] = []
    for part in parts:
        halves = _AND.split(part.removeprefix("and "))
        people += halves if all(map(_PERSON.fullmatch, halves)) else [part]
    return people


def _are_people(sample: list[str]) -> bool:
    """In "Austen, Jane" the parts are single words, and the cell is one person."""
    people = [person for own in map(_people_in, sample) if len(own) > 1 for person in own]
    return bool(people) and fmean(bool(_PERSON.fullmatch(own)) for own in people) >= 0.7


def _literal(text: str) -> list[str] | None:
    """A list as Python or JSON writes one. Neither is run."""
    if text[:1] + text[-1:] != "[]" or re.search(r"] ?\[", text):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            return [str(item) for item in parse(text) if item is not None]
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return text[1:-1].split(",")


def _items_of_literal(text: str) -> list[str]:
    items = _literal(text)
    return [text] if items is None else [*map(well_formed, items)]


def _as_lists(text: Cells, split: Splitter, separator: str = "") -> Cells:
    items = {cell: [*filter(None, map(str.strip, split(cell)))] for cell in text.column.texts}
    within = "".join({item for own in items.values() for item in own})
    separator = separator or next((mark for mark in ",|;" if mark not in within), "¦")
    joint = ", " if separator == "," else f" {separator} "

    def shown(cell: str) -> str:
        reads_well = cell not in items or (cell[:1] != "[" and _AND.search(cell))
        return cell if reads_well else ", ".join(items[cell])

    column = text.column.map(lambda cell: joint.join(items[cell]))
    return Cells(column, text.written.map(shown), separator=separator)
