"""What kind of thing a column holds, and its cells as a world spells that kind."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from parlour.english import singular, words_of_name
from parlour.tables.columns import Column
from parlour.tables.words import MISSING, NO_VALUE

SAMPLE = 300  # distinct cells by which most kinds are ruled out
Kind = Literal["text", "number", "time", "date"]

_NAMES = ("Nan", "Null")  # spelt so, these are no missing values
_YES = {"yes", "y", "true", "t", "1", "1.0", "oui", "ja", "si", "sí", "sim", "vrai", "wahr", "да"}
_YES |= {"✓", "✔"}
_NO = {"no", "n", "false", "f", "0", "0.0", "non", "nein", "não", "faux", "falsch", "нет", "✗", "✘"}
_SHORT_PAIRS = ({"y", "n"}, {"t", "f"}, {"1", "0"}, {"1.0", "0.0"})
_QUESTION = re.compile(r"(is|has|have|can|allows?|accepts|offers|serves|takes|includes|with)\b")
_COUNT = re.compile(
    r"\b(number|num|no|nr|count|qty|quantity|total|id|rank|level|floor|round|score|price"
    r"|won|lost|drawn?|tied?|played|gold|silver|bronze)\b|^.$|^\d"
)
_CODE = re.compile(
    r"\b(id|uuid|key|code|zip|zipcode|postcode|postal|phone|telephone|tel|mobile|fax|isbn|sku|ean"
    r"|upc|ref|url|website|email)\b"
)
_NUMBERING = re.compile(r"\b(no|nr|number)$")
_POSITION = re.compile(r"\b(lat|latitude|lon|lng|long|longitude)$")
_LINK = re.compile(
    r"https?://|www\.|\+\d[\d ()-]{7}|[^@\s]+@\w+\.\w|\(?-?\d+\.\d{4,} ?, ?-?\d+\.\d{4}"
)


@dataclass(frozen=True)
class Cells:
    """A column as a world keeps it, beside the same column as the owner wrote it."""

    column: Column
    written: Column
    kind: Kind = "text"
    unit: str = ""
    separator: str = ""
    """Of a list's items."""
    stray_texts: frozenset[str] = frozenset()
    """Text that stands where a figure should be."""
    aliases: dict[str, str] = field(default_factory=dict)
    is_flag: bool = False
    is_label: bool = False
    """A code, a link or the like, which simulated users do not search by."""
    is_verbatim: bool = False

    @cached_property
    def filled(self) -> int:
        """How many rows are not empty."""
        return rows_with(self.column, bool)

    @cached_property
    def strays(self) -> int:
        """How many rows have stray text."""
        return rows_with(self.column, self.stray_texts.__contains__) if self.stray_texts else 0

    @cached_property
    def values(self) -> list[str]:
        """The distinct ones; of lists, their items."""
        texts = filter(None, self.column.texts)
        if not self.separator:
            return [*texts]
        return [*{item.strip(): None for text in texts for item in text.split(self.separator)}]


def rows_with(column: Column, test: Callable[[str], bool]) -> int:
    """How many rows have a cell that passes the test."""
    return int(column.counts[[*map(test, column.texts)]].sum())


def sample_of(column: Column) -> list[str]:
    """Distinct cells from all over the column, none of them empty."""
    return [*filter(None, column.texts[:: 1 + len(column.texts) // SAMPLE])]


def as_text(column: Column) -> Cells:
    """With its missing values made empty. A reply may still say "unknown", but never "NULL"."""
    cells = column.without(MISSING - {""}, but=_NAMES)
    written = column if cells is column else column.without(NO_VALUE, but=_NAMES)
    return Cells(cells, written)


def as_flag(name: str, text: Cells, must: bool = False) -> Cells | None:
    """A column of only 0 and 1 is a flag unless its header counts things, as "transfers" does."""
    if len(text.column.texts) > 12:
        return None
    spelt = {cell.lower() for cell in text.values}
    if not spelt <= _YES | _NO or not (must or _says_yes_or_no(words_of_name(name), spelt)):
        return None
    meant = {cell: "yes" if cell.lower() in _YES else "no" for cell in text.values}
    aliases = {cell: meaning for cell, meaning in meant.items() if cell.lower() != meaning}
    column = text.column.map(lambda cell: meant.get(cell, ""))
    return Cells(column, text.written, aliases=aliases, is_flag=True)


def _says_yes_or_no(header: str, spelt: set[str]) -> bool:
    is_question = bool(_QUESTION.match(header)) or header.endswith("?")
    if spelt & {"yes", "true", "false", "✓", "✔"}:
        return True
    if not spelt or (len(spelt) == 1 and not is_question):
        return spelt == {"no"}
    if any(len(cell) > 1 and cell.isalpha() for cell in spelt):
        return True
    if not any(spelt <= pair for pair in _SHORT_PAIRS):
        return False
    counts = singular(header) != header or _COUNT.search(header) is not None
    return is_question or min(spelt).isalpha() or not counts


def is_tally(name: str, columns: dict[str, Cells]) -> bool:
    """Whether its 0 and 1 stand among other small counts, as in a table of goals or medals."""
    if not {*columns[name].values} <= {"0", "1"} or _QUESTION.match(words_of_name(name)):
        return False
    counts = [
        own
        for own in columns.values()
        if 2 < len(own.column.texts) < 30 and {"0", "1", "2"} <= {*own.values}
    ]
    return len(counts) > 1 and 3 * len(counts) >= len(columns)


def is_code(name: str, text: Cells) -> bool:
    """Whether its digits, if it has any, are no amount: an id, a postcode, a phone or a link."""
    header = words_of_name(name)
    sample = sample_of(text.column)
    if _CODE.search(header) and not re.search(r"\b(price|cost|fee|size|count|speed)s?\b", header):
        return True
    if _NUMBERING.search(header) and any(len(cell) > 4 for cell in sample):
        return True
    return 2 * sum(_LINK.match(cell) is not None for cell in sample) > len(sample)


def is_label(name: str) -> bool:
    """Whether it may be a number, but not one that people shop by."""
    header = words_of_name(name)
    return bool(_NUMBERING.search(header) or _POSITION.search(header))
