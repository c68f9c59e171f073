"""What can be told of a cell or a row at a glance, before any column's kind is known."""

import re
import unicodedata
from collections.abc import Sequence

NO_VALUE = {"", "?", "#n/a", "null", "nan", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "\\n"}
NOT_KNOWN = {"n/a", "n / a", "n.a.", "unknown"}
MISSING = NO_VALUE | NOT_KNOWN
# What people write in a column of figures when there is no figure to give.
IN_PLACE_OF_FIGURES = re.compile(
    r"free|none|nil|na|tb[acd]|poa|varies|various|sold out|closed|(price )?on request|ask|call",
    re.IGNORECASE,
)
_STRAIGHT = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_FIGURE = re.compile(r"(?:[^\w\s]{1,2} ?)?\d[\d.,:/ '\u00a0\u202f-]*(?:[%$€£]|[a-zA-Z]{1,3})?")


def fold(text: str) -> str:
    """Spellings that differ only in case, spacing, quote marks or Unicode form are one value."""
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_STRAIGHT)
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def is_figure(cell: str) -> bool:
    """Whether it looks like a number, a time or a date."""
    return _FIGURE.fullmatch(cell.strip()) is not None


def is_word(cell: str) -> bool:
    """Whether it could not be a cell in a column of figures."""
    cell = cell.strip()
    return not (cell.lower() in MISSING or is_figure(cell) or IN_PLACE_OF_FIGURES.fullmatch(cell))


def filled(cells: list[str]) -> int:
    """How many cells are not empty."""
    return len(cells) - cells.count("") if "".join(cells).strip() else 0


def span(cells: Sequence[str]) -> int:
    """The width of a row up to its last filled cell."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def cell_at(cells: Sequence[str], place: int) -> str:
    """A short row is empty beyond its end."""
    return cells[place].strip() if place < len(cells) else ""


def columns_of_figures(rows: Sequence[Sequence[str]], width: int) -> list[int]:
    """The places at which nearly all of these rows have a figure, or nothing."""

    def has_figures(place: int) -> bool:
        cells = [cell_at(row, place) for row in rows]
        figures = sum(map(is_figure, cells))
        return figures > 0 and figures >= 9 * sum(map(is_word, cells))

    return [*filter(has_figures, range(width))]
