"""Which column names a row, which two are the ends of a trip, and which people search by."""

import math
import re
from statistics import fmean

from parlour.english import singular, word_set, words_of_name

from .cells import Cells, sample_of
from .lists import is_description

MAX_SEARCHED = 24
NAME_WORDS = word_set(
    "name title surname lname nom nombre nome titel titre naam nazwa название имя "
    "名前 名称 이름 الاسم"
)
_NEARLY_NAMES = word_set(
    "model product item label designation description dish company player song film"
)
_PART_OF_NAME = {"first", "middle", "given", "personal", "nick", "login", "short", "file"}
_ADDRESS = {"address", "street"}
# What is said of a thing, and seldom names it, however distinct its cells are.
_ATTRIBUTES = _ADDRESS | word_set(
    "date day time score result record location venue site type kind category colour color size "
    "status position note comment detail"
)
_TRIP_ENDS = [
    ({"from", "origin", "source"}, {"to", "destination", "dest"}),
    (
        {"departure", "departs", "depart", "departing"},
        {"arrival", "arrives", "destination", "arriving"},
    ),
    ({"start", "pickup"}, {"end", "finish", "dropoff", "destination"}),
]
_TRIP_WORDS = {word for pair in _TRIP_ENDS for end in pair for word in end}
_WHEN = {"time", "date", "day", "year", "month", "valid"}


def _words(name: str) -> list[str]:
    return words_of_name(name).split() or [""]


def _is_worded(cells: Cells) -> bool:
    """Whether most cells have more letters than digits."""
    sample = sample_of(cells.column)
    worded = (len(re.findall(r"[^\W\d]", c)) > len(re.findall(r"\d", c)) for c in sample)
    return cells.kind == "text" and 2 * sum(worded) > len(sample)


def trip_ends(columns: dict[str, Cells]) -> dict[str, str]:
    """The first two columns of places that say where a row goes from and to, with their roles."""
    places = [
        name
        for name, cells in columns.items()
        if _TRIP_WORDS.intersection(_words(name)) and not _WHEN.intersection(_words(name))
        if _is_worded(cells) and not cells.is_flag and not cells.separator
    ]
    for starts, ends in _TRIP_ENDS:
        for origin in (name for name in places if starts.intersection(_words(name))):
            for goal in (name for name in places if ends.intersection(_words(name))):
                are_alike = {*_words(origin)} - starts == {*_words(goal)} - ends
                do_meet = not {*columns[origin].values}.isdisjoint(columns[goal].values)
                if origin != goal and (are_alike or do_meet):
                    return {origin: "origin", goal: "destination"}
    return {}


def key_of(columns: dict[str, Cells], table_name: str) -> str:
    """Empty if no column names a row, as in a timetable or a table of figures."""
    of_table = {*map(singular, _words(table_name))} - _ATTRIBUTES
    is_trip = bool(trip_ends(columns))
    candidates = {
        name: cells
        for name, cells in columns.items()
        if not (cells.is_flag or cells.separator or 2 * cells.filled < len(cells.column))
        if not (is_trip and _TRIP_WORDS.intersection(_words(name)))
    }
    merits = {
        name: _merit_as_name(name, cells, of_table) - 0.15 * min(place, 6)
        for place, (name, cells) in enumerate(candidates.items())
    }
    best = max(merits, key=merits.__getitem__, default="")
    if best and merits[best] > 0:
        return best
    return next((name for name, own in candidates.items() if _is_id(name, own, of_table)), "")


def _merit_as_name(name: str, cells: Cells, of_table: set[str]) -> float:
    """Above 0 if it will do: by its header, or because its cells are distinct words."""
    words = _words(name)
    is_named = bool({words[0], words[-1]} & NAME_WORDS)
    if cells.is_label or not (_is_worded(cells) or (is_named and len(words) == 1)):
        return -math.inf
    distinct = len(cells.values) / cells.filled
    is_own = {*map(singular, words)} - NAME_WORDS <= of_table
    if is_named or is_own:
        hint = (4 if is_own else 2.5) - (0.7 if _PART_OF_NAME.intersection(words) else 0)
        return hint * min(1, (16 if is_own else 8) * distinct) + 3 * distinct - 1.3
    if _ATTRIBUTES.intersection(map(singular, words)) or is_description(name, cells):
        return -math.inf
    if words[-1] in _NEARLY_NAMES:
        return 1.5 * min(1, 4 * distinct) + 3 * distinct - 1.3
    has_digits = fmean(bool(re.search(r"\d", cell)) for cell in sample_of(cells.column))
    share_empty = 1 - cells.filled / len(cells.column)
    return 3 * distinct - 1.3 - 1.2 * has_digits - 8 * share_empty


def _is_id(name: str, cells: Cells, of_table: set[str]) -> bool:
    """A code that every row has, such as a flight's number. It serves where there is no name."""
    words = _words(name)
    if cells.filled < len(cells.column) or {"phone", "zip", "postal", "post"}.intersection(words):
        return False
    is_code = words[-1] in ("id", "code", "sku", "ref", "number", "no")
    if of_table.intersection(words) and words[-1] != "id":
        return is_code or (len(words) == 1 and cells.kind == "text")
    return is_code and cells.is_label and len(cells.values) == cells.filled


def searched_of(columns: dict[str, Cells], key: str) -> list[str]:
    """What simulated users search by: figures, and short text that recurs. People may use any."""
    merits: dict[str, float] = {}
    for place, (name, cells) in enumerate(columns.items()):
        if name != key and _suits_a_search(name, cells):
            share_filled = cells.filled / len(cells.column)
            merits[name] = share_filled - len(_words(name)) / 4 - place / len(columns) / 2
    chosen = sorted(merits, key=merits.__getitem__, reverse=True)[:MAX_SEARCHED]
    return [name for name in columns if name in chosen]


def _suits_a_search(name: str, cells: Cells) -> bool:
    values = cells.values
    rows = len(cells.column)
    if len(values) < min(2, rows) or is_description(name, cells):
        return False
    if cells.is_label:  # a "type code" may hold a few plain words
        are_words = all(len(value) > 3 and value[0].isalpha() for value in values[:30])
        return are_words and len(values) < min(13, cells.filled / 4)
    if cells.kind != "text" or cells.separator:
        return True
    recur = len(values) <= max(12, (0.9 if rows <= 3_000 else 0.3) * cells.filled)
    are_names = _words(name)[-1] == "name" and len(values) <= 20_000
    is_brief = fmean(map(len, values[:1000])) <= 45
    return (recur or are_names) and is_brief and not _ADDRESS.intersection(_words(name))
