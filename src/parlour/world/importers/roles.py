"""Which column names a row, what a row is called, and which columns people search by."""

import math
import re
from statistics import fmean

from parlour.english import singular, words_of_name

from .cells import Cells

MAX_SEARCHED = 24
NAMES = "name title nom nombre nome titel titre naam nazwa название имя 名前 名称 店名 이름 الاسم"
NEARLY_NAMES = "model product item label brand description designation"
FAMILIAR = "restaurant hotel cinema wine movie recipe flight museum school place product"
NO_NOUNS = (
    "data table test sample export sheet list db database final copy new all full my rows clean"
)


def key_of(columns: dict[str, Cells], table_name: str) -> str | None:
    """None if no column will do, as in a table of figures."""
    of_table = {singular(word) for word in words_of_name(table_name).split()}

    def merit(name: str) -> float:
        cells, words = columns[name], words_of_name(name).split() or [""]
        values, rows = cells.values, len(cells.column)
        if name in trip_ends(columns):
            return -math.inf
        if not values or cells.is_flag or cells.separator or cells.filled < rows / 2:
            return -math.inf
        distinct, length = len(values) / cells.filled, fmean(map(len, values[:1000]))
        is_worded = fmean(bool(re.search(r"[^\W\d]", value)) for value in values[:1000]) > 0.5
        if cells.kind != "text" or not is_worded:
            return distinct - 0.9 if cells.is_label and distinct == 1 else -math.inf
        hint = 2.5 if {words[0], words[-1]} & {*NAMES.split()} else 0.0
        hint += 1.0 * (len(words) == 1 and hint > 0) + 1.5 * bool(of_table & {*words})
        hint += 1.5 * (words[-1] in NEARLY_NAMES.split()) - 1.2 * cells.is_label - 2 * (length > 60)
        hint -= 1.5 * bool({"address", "adresse", "street"} & {*words})
        return hint * min(1, 4 * distinct) + 2 * distinct - 0.02 * [*columns].index(name) + 0.2

    best = max(columns, key=merit)
    return best if merit(best) > 0 else None


def is_description(cells: Cells) -> bool:
    values = cells.values[:300]
    return bool(values) and fmean(len(value.split()) for value in values) >= 7


def trip_ends(columns: dict[str, Cells]) -> dict[str, str]:
    ends = {"origin": {"from", "origin"}, "destination": {"to", "destination"}}
    found = {}
    for role, marks in ends.items():
        for name, cells in reversed(columns.items()):
            if cells.kind == "text" and marks & {*words_of_name(name).split()}:
                found[role] = name
    return {name: role for role, name in found.items()} if len(found) == 2 else {}


def noun_of(key: str | None, table_name: str) -> str:
    """From WineName, or from wines.csv; or failing those from the key, such as Model."""
    in_key = [word for word in words_of_name(key or "").split() if word not in NAMES.split()]
    stem = [w for w in words_of_name(table_name).split() if len(w) > 2 and w.isalpha()]
    stem = [word for word in stem if word not in NO_NOUNS.split()]
    if len(in_key) == 1 and in_key != words_of_name(key or "").split():
        return in_key[0]
    if familiar := [noun for noun in FAMILIAR.split() if noun in table_name.lower()]:
        return familiar[0]
    if in_key in (["model"], ["product"], ["item"]) and not (
        len(stem) == 1 and stem[0].endswith("s")
    ):
        return in_key[0]
    if len(stem) == 1 or (len(stem) == 2 and singular(stem[1]) != stem[1] and len(stem[0]) < 10):
        return " ".join([*stem[:-1], singular(stem[-1])])
    if len(in_key) == 1 and in_key[0] not in ("id", "column"):
        return in_key[0]
    return "item"


def searched_of(columns: dict[str, Cells], key: str) -> list[str]:
    """Figures, and text whose values are short and recur. Of many, the likeliest."""
    merits = {}
    for place, (name, cells) in enumerate(columns.items()):
        values, rows = cells.values, len(cells.column)
        is_worded = all(len(value) > 3 and value[0].isalpha() for value in values[:30])
        is_code = cells.is_label and not (is_worded and len(values) < min(13, cells.filled / 4))
        if name == key or is_code or len(values) < min(2, rows):
            continue
        recur = len(values) <= max(12, (0.9 if rows <= 3_000 else 0.3) * cells.filled)
        recur |= words_of_name(name).endswith("name") and len(values) <= 20_000
        is_brief = fmean(map(len, values[:1000])) <= 45
        is_address = bool({"address", "adresse", "street"} & {*words_of_name(name).split()})
        if cells.kind != "text" or cells.separator or (recur and is_brief and not is_address):
            long_name = len(words_of_name(name).split()) / 4
            merits[name] = cells.filled / rows - long_name - place / len(columns) / 2
    chosen = sorted(merits, key=merits.__getitem__, reverse=True)[:MAX_SEARCHED]
    return [name for name in columns if name in chosen]
