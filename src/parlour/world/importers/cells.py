"""What kind of thing a column holds, and its cells as a world spells that kind."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from parlour.english import words_of_name
from parlour.tables.columns import Column
from parlour.tables.table import MISSING, Table
from parlour.world.spec import Slot

from . import figures
from .choices import Choices

SAMPLE = 300  # distinct cells by which most kinds are ruled out
MOSTLY = 0.8  # of the filled rows must be of a kind; the rest are kept as stray text
NO_FIGURE = {"na", "none", "nil", ".", "tbd", "tba", "n.a.", "#value!", "#div/0!", "#ref!"}
YES = {
    "yes", "y", "true", "t", "1", "1.0", "oui", "ja", "si", "sí", "sim", "vrai", "wahr", "✓", "да",
}  # fmt: skip
NO = {"no", "n", "false", "f", "0", "0.0", "non", "nein", "não", "faux", "falsch", "✗", "нет"}
LABELS = re.compile(
    r"\b(id|uuid|key|code|zip|zipcode|postcode|postal|phone|telephone|tel|mobile|fax|isbn|sku|ean"
    r"|upc|ref|lat|latitude|lon|lng|longitude|geom|geolocalisation|ndeg\w*|url|website|email)\b"
    r"|\b(no|nr|number)$"
)


@dataclass(frozen=True)
class Cells:
    column: Column
    kind: str = "text"
    unit: str = ""
    separator: str = ""  # of a list's items
    strays: int = 0  # rows with text where a figure should be
    aliases: dict[str, str] = field(default_factory=dict)
    is_flag: bool = False
    is_label: bool = False  # a code or an address, which nobody compares or searches by

    @property
    def filled(self) -> int:
        return _rows_with(self.column, [*map(bool, self.column.texts)])

    @property
    def values(self) -> list[str]:
        """Distinct ones; of lists, their items."""
        texts = filter(None, self.column.texts)
        if not self.separator:
            return [*texts]
        return [*{item.strip(): None for text in texts for item in text.split(self.separator)}]


def _rows_with(column: Column, chosen: list[bool]) -> int:
    return int(column.counts[chosen].sum())


def _sample(column: Column) -> list[str]:
    return [*filter(None, column.texts[:: 1 + len(column.texts) // SAMPLE])]


def tidied(table: Table) -> Iterator[tuple[str, Column]]:
    """Missing values are made empty, and dates with times become two columns."""
    for name, column in table.columns.items():
        column = column.map(lambda text: "" if len(text) < 8 and text.lower() in MISSING else text)
        sample = _sample(column)
        if sample and sum(bool(figures.moment_of(text)) for text in sample) >= MOSTLY * len(sample):
            days, times = (
                column.map(lambda text, part=part: (figures.moment_of(text) or (text, ""))[part])  # type: ignore[misc]
                for part in (0, 1)
            )
            yield name, days
            if any(figures.time_of(text) != "00:00" for text in times.texts if text):
                yield f"{name} (time)", times
        else:
            yield name, column


class Interpreter:
    """One table's columns settle each other's doubts about decimal marks and dates."""

    def __init__(self, table: Table, columns: dict[str, Column], choices: Choices) -> None:
        self.table, self.choices = table, choices
        samples = [_sample(own) for name, own in columns.items() if not _is_label(name)]
        self.marks = figures.decimal_marks(text for sample in samples for text in sample)
        self.orders = {*filter(None, map(figures.date_order, samples))}

    def cells(self, name: str, column: Column, like: Slot | None = None) -> Cells:
        """`like` is the column's slot in an earlier world, whose decisions stand."""
        sample = _sample(column)
        if like and like.kind == "text":
            items = _items_of(column, like.separator) if like.separator else None
            return _as_lists(column, items, like.separator) if items else Cells(column)
        if not like and (flag := _as_flag(column)):
            return flag
        has_zeros = any(re.match(r"0\d+$", text) for text in column.texts if text[:1] == "0")
        is_label = _is_label(name) or any(re.match(r"https?://|www\.|\+\d.{7}", t) for t in sample)
        if like or not (is_label or has_zeros):
            for kind in [like.kind] if like else ["number", "time", "date"]:
                if found := self._as_figures(name, column, kind, must=bool(like)):
                    return found
        if not is_label and (items := _items_of(column)):
            has_commas = any("," in item for own in items.values() for item in own)
            return _as_lists(column, items, "|" if has_commas else ",")
        return Cells(column, is_label=is_label)

    def _as_figures(self, name: str, column: Column, kind: str, must: bool) -> Cells | None:
        sample = [text for text in _sample(column) if text.lower() not in NO_FIGURE]
        lenient = self._respelling(kind, sample, lenient=True)
        fitting = [text for text in sample if lenient(text)]
        if not must and 2 * len(fitting) <= len(sample):
            return None
        respell = self._respelling(kind, column.texts, lenient=False)
        try:
            spelt = {t: "" if not t or t.lower() in NO_FIGURE else respell(t) for t in column.texts}
        except figures.Ambiguous as doubt:
            text, cause = doubt.args
            row = int((column.codes == column.texts.index(text)).argmax())
            raise self.table.complain(row, name, f"{text!r} {cause}") from None
        strays = _rows_with(column, [text is None for text in spelt.values()])
        respelt = column.map(lambda text: text if (new := spelt[text]) is None else new)
        found = Cells(
            respelt, kind, figures.unit_of(sample) if kind == "number" else "", strays=strays
        )
        if kind == "number":  # a world compares to six places, and must not confuse two cells
            exact = {float(text) for text in spelt.values() if text}
            if len({round(number, 6) for number in exact}) < len(exact) and not must:
                return None
        return found if must or strays <= (1 - MOSTLY) * found.filled else None

    def _respelling(self, kind: str, texts: list[str], lenient: bool) -> figures.Respelling:
        if kind == "time":
            return figures.time_of
        if kind == "date":
            order = self.choices.dates or figures.date_order(texts) or _sole(self.orders)
            return figures.dates(order or ("day-first" if lenient else None))
        marked = (text for text in texts if "," in text or "." in text)
        own = figures.decimal_marks([*marked][:: 1 + len(texts) // 20_000])
        told = {"point": ".", "comma": ",", None: None}[self.choices.decimal]
        mark = _sole(own) or told or _sole(self.marks)
        is_english = lenient or self.table.separator not in (";", "\t")
        return figures.numbers(
            mark, figures.unit_of(texts[:: 1 + len(texts) // SAMPLE]), is_english
        )


def _sole(options: set[str]) -> str | None:
    return min(options) if len(options) == 1 else None


def _is_label(name: str) -> bool:
    return LABELS.search(words_of_name(name)) is not None


def _as_flag(column: Column) -> Cells | None:
    spelt = [*filter(None, column.texts[:12])]
    lower = {text.lower() for text in spelt}
    if len(column.texts) < 12 and lower <= YES | NO and (len(lower) > 1 or lower & {"yes", "no"}):
        meant = {text: "yes" if text.lower() in YES else "no" for text in spelt}
        aliases = {text: meaning for text, meaning in meant.items() if text.lower() != meaning}
        return Cells(column.map(lambda text: meant.get(text, "")), aliases=aliases, is_flag=True)
    return None


def _literal(text: str) -> list[str] | None:
    """A list as Python or JSON writes one. Neither is run."""
    if text[:1] + text[-1:] != "[]":
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            return [str(item).strip() for item in parse(text) if item is not None]
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return [item.strip() for item in text[1:-1].split(",")]


def _items_of(column: Column, known: str = "") -> dict[str, list[str]] | None:
    """Cells are lists if they are written as such, or if the same few items fill many of them."""
    if not (sample := _sample(column)):
        return None
    if sum(_literal(text) is not None for text in sample) >= MOSTLY * len(sample):
        return {t: [t] if (own := _literal(t)) is None else own for t in column.texts}
    for separator in "|;,":
        split = [[item.strip() for item in text.split(separator)] for text in sample]
        several = [own for own in split if len(own) > 1]
        firsts, laters = {own[0] for own in split}, {item for own in several for item in own[1:]}
        # In "Paris, France", what comes second never comes first.
        is_mixed = (
            3 * len(firsts & laters) >= len(laters) and max(map(len, laters), default=99) < 50
        )
        is_marked = separator != "," and 5 * len(several) >= len(split) and len(laters) > 2
        if several and (known or is_marked or (is_mixed and len(several) > 1)):
            return {text: [item.strip() for item in text.split(separator)] for text in column.texts}
    return None


def _as_lists(column: Column, items: dict[str, list[str]], separator: str) -> Cells:
    joint = ", " if separator == "," else f" {separator} "
    return Cells(
        column.map(lambda text: joint.join(filter(None, items[text]))), separator=separator
    )
