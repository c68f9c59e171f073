"""The records under a header: each as wide as it, and without the notes that follow them."""

import re
from collections.abc import Iterable, Iterator

from parlour.errors import InputError

from .grids import Grid, Row
from .header import Header, is_usual_name
from .totals import is_label_of_total
from .words import cell_at, filled, is_figure, is_word, span

_NOTE = re.compile(r"[*#\u2020©(]|(source|notes?|exported|generated|printed|page|end of)\b", re.I)


class Body:
    """The rows that are not empty, padded to the header's width. A wider one is refused."""

    def __init__(self, rows: Iterable[Row], header: Header, grid: Grid) -> None:
        self._rows = rows
        self._header = header
        self._grid = grid
        self.short: Row | None = None
        """The first row that lacks some cells, among those read so far."""
        self.is_cut = False
        """Whether it is likely damaged: it is the last, or others do write their empty cells."""

    def __iter__(self) -> Iterator[Row]:
        width = len(self._header.names)
        named = span(self._header.names) or width
        writes_empty = False
        last = 0
        for row in self._rows:
            line, cells = row
            if len(cells) == width and cells[named - 1].strip():
                yield row
            elif not filled(cells):
                continue
            elif span(cells) > width:
                cure = f"quote any cell that has a {self._grid.separator!r}"
                raise InputError(f"{self.complaint(row)}; {cure}")
            else:
                writes_empty = writes_empty or len(cells) == width
                if len(cells) < named:
                    self.short = self.short or row
                yield line, cells + [""] * (width - len(cells))
            last = line
        self.is_cut = self.short is not None and (writes_empty or self.short[0] == last)

    def complaint(self, row: Row) -> str:
        """About a row of the wrong width."""
        named = span(self._header.names) or len(self._header.names)
        return f"{self._grid.place}, line {row[0]}: {len(row[1])} cells under a header of {named}"


def without_notes(
    rows: Iterable[Row], header: Header, figures: list[int], place: str, notes: list[str]
) -> Iterator[Row]:
    """Drops a repeated header, and holds back thin rows until it is clear whether they end it."""
    width = span(header.names) or len(header.names)
    names = header.names[:width]
    thin = min(3, max(1, width // 4), width - 1)
    held: list[Row] = []
    for row in rows:
        cells = row[1]
        if len(cells) - cells.count("") <= thin or (not cells[0].strip() and not filled(cells)):
            held.append(row)
        elif cells[0].strip() != names[0] or [*map(str.strip, cells[:width])] != names:
            if held:
                has_gap = not all(filled(own) for _, own in held)
                if has_gap and _heads_another_table(cells, names, figures):
                    cure = "give each table a file or sheet of its own, or close the gap above"
                    raise InputError(f"{place}, line {row[0]}: a second table begins here; {cure}")
                yield from held
                held.clear()
            if len(cells) < width and is_label_of_total(cells[0]):
                row = row[0], cells + [""] * (width - len(cells))
            yield row
    start = _start_of_notes([cells for _, cells in held])
    yield from held[:start]
    if lines := [line for line, cells in held[start:] if filled(cells)]:
        notes.append(f"left out the notes from line {lines[0]} on")


def _heads_another_table(cells: list[str], names: list[str], figures: list[int]) -> bool:
    """A row of names, with words where this table has figures, or with names that it has too."""
    if any(map(is_figure, cells)) or is_label_of_total(cells[0]):
        return False
    over_figures = [cell_at(cells, place) for place in figures if cell_at(cells, place)]
    if over_figures and all(map(is_word, over_figures)):
        return True
    known = {name.casefold() for name in names if name}
    heads = sum(cell.strip().casefold() in known or is_usual_name(cell) for cell in cells)
    return len(names) > 1 and 2 * heads >= filled(cells)


def _start_of_notes(rows: list[list[str]]) -> int:
    """A thin row may be a record that lacks values, so notes must announce themselves."""
    gap = None
    for place, cells in enumerate(rows):
        if not filled(cells):
            gap = place if gap is None else gap
            continue
        text = " ".join(filter(None, cells)).strip()
        is_long = len(text.split()) > (9 if gap is None else 4)
        if is_long or _NOTE.match(text) or is_label_of_total(text):
            return place if gap is None else gap
    return len(rows)
