"""The table in a grid of cells: below any title, under a header of one or two rows, above notes."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import median_low

from parlour.errors import InputError

from .columns import Column, columns_of
from .grids import Grid, Row

MAX_ROWS, MAX_COLUMNS = 1_000_000, 200
HEADER_WITHIN, SAMPLE = 20, 200  # rows
TOTALS = {"total", "totals", "grand total", "sum"}
MISSING = {"", "?", "n/a", "#n/a", "null", "nan", "unknown", "-", "--", "\N{EM DASH}", "\\n"}
_FIGURE = re.compile(r"[^\w\s]{0,2} ?\d[\d.,:/ '\u00a0\u202f-]*%?")
_NOTE = re.compile(r"[*#\u2020©(]|(source|notes?|exported|generated|printed|page|end of)\b", re.I)


@dataclass
class Table:
    name: str
    place: str
    columns: dict[str, Column]
    lines: Sequence[int]
    separator: str = ""
    notes: list[str] = field(default_factory=list)  # on what was left out
    left_out: int = 0  # rows, if this is a sample

    def __len__(self) -> int:
        return len(self.lines)

    def complain(self, row: int, column: str, cause: object) -> InputError:
        return InputError(f"{self.place}, line {self.lines[row]}, column {column!r}: {cause}")


class NoTable(InputError):
    """Among several sheets, one such is passed over."""


def table_in(grid: Grid, header_line: int | None = None) -> Table:
    """A `header_line` of 0 says that there is no header."""
    rows = iter(grid.rows)
    sample = _first_rows(rows)
    full = [row for row in sample if _filled(row[1])]
    if len(full) < 2:
        raise NoTable(f"{grid.place}: a table needs a header and a row")
    header, last_line = _header(grid, full, header_line)
    if len([*filter(None, header)]) > MAX_COLUMNS:
        raise InputError(f"{grid.place}: more than {MAX_COLUMNS} columns")
    table = Table(grid.name, grid.place, {}, lines := array("i"), grid.separator)
    body: Iterable[Row] = chain((row for row in sample if row[0] > last_line), rows)
    body = body if grid.is_plain else _without_notes(body, header, table)
    columns = columns_of(_evened(body, header, lines, table), range(len(header)))
    if not lines:
        raise NoTable(f"{grid.place}: the table has no rows")
    uses = Counter[str]()
    for number, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        if name or any(column.texts):
            name = " ".join(name.replace(",", " ").split()) or f"column {number}"
            while uses[name.casefold()]:
                uses[name.casefold()] += 1
                name = f"{name} {uses[name.casefold()]}"
            uses[name.casefold()], table.columns[name] = 1, column
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(f"{grid.place}: more than {MAX_COLUMNS} columns")
    return table


def _first_rows(rows: Iterator[Row]) -> list[Row]:
    sample, full = [], 0
    for row in rows:
        sample.append(row)
        if (full := full + bool(_filled(row[1]))) == SAMPLE:
            break
    return sample


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("") if "".join(cells).strip() else 0


def _span(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _header(grid: Grid, rows: list[Row], line: int | None) -> tuple[list[str], int]:
    """The names, and the last line that they take."""
    if grid.is_plain:
        return rows[0][1], rows[0][0]
    if line == 0:
        return [""] * max(len(cells) for _, cells in rows), 0
    lines = [number for number, _ in rows]
    if line and line not in lines:
        raise InputError(f"{grid.place}: --header {line} is not one of its first rows")
    place = lines.index(line) if line else _header_place(rows)
    (number, names), below = rows[place], [cells for _, cells in rows[place + 1 :]]
    names = [name.strip() for name in names]
    figures = _columns_of_figures(below[1:] or below, len(names))
    if line is None and figures and all(_FIGURE.fullmatch(names[c]) for c in figures):
        cause = f"{names[figures[0]]!r} looks like a value, not a column's name"
        cure = f"say --header {number} if this line has the names, or --header 0 if none has"
        raise InputError(f"{grid.place}, line {number}: {cause}; {cure}")
    if len(below) > 1 and _continues(names, below[0], figures):
        return _joined(names, below[0]), rows[place + 1][0]
    return names, number


def _header_place(rows: list[Row]) -> int:
    """The first row that is as wide as the table, and mostly filled."""
    later = rows[min(HEADER_WITHIN, len(rows) // 2) :]
    span, filled = (median_low(size(cells) for _, cells in later) for size in (_span, _filled))
    places = (
        place
        for place, (_, cells) in enumerate(rows[:HEADER_WITHIN])
        if _filled(cells) >= max(2, 0.6 * filled) and _span(cells) >= span - (span > 4)
    )
    return next(places, 0)


def _columns_of_figures(rows: list[list[str]], width: int) -> list[int]:
    def has_figures(place: int) -> bool:
        cells = [
            c
            for row in rows
            if (c := "".join(row[place : place + 1]).strip().lower()) not in MISSING
        ]
        return bool(cells) and sum(bool(_FIGURE.fullmatch(c)) for c in cells) >= 0.9 * len(cells)

    return [*filter(has_figures, range(width))]


def _continues(names: list[str], cells: list[str], figures: list[int]) -> bool:
    """Words above columns of figures, in a row that has gaps or fills the header's, are units."""
    cells = [cell.strip().lower() for cell in cells] + [""] * len(names)
    words = [cells[c] for c in figures if cells[c] not in MISSING]
    if not words or any(map(_FIGURE.fullmatch, words)):
        return False
    fills_gap = any(cell and not name for name, cell in zip(names, cells, strict=False))
    return fills_gap or not cells[0] or all(word[0] in "([" for word in words)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A name above stands over the empty cells to its right too."""
    names, over = [], ""
    for above, below in zip(upper, [*map(str.strip, lower), *[""] * len(upper)], strict=False):
        over = above.rstrip("* ") or over
        below = "" if below.lower() in MISSING else below
        below = f"({below})" if below and not re.search(r"\w", below) else below
        names.append(" ".join(dict.fromkeys([over, below])).strip() if above or below else "")
    return names


def _without_notes(rows: Iterable[Row], header: list[str], table: Table) -> Iterator[Row]:
    """Drops a repeated header, and holds back thin rows until it is clear whether they end it."""
    width = _span(header) or len(header)
    held, thin = list[Row](), max(1, min(3, width // 4))
    for row in rows:
        cells = row[1]
        if (
            (width > 1 and _filled(cells) <= thin)
            or not any(cells)
            or ("" in cells[:width] and _is_total(cells))
        ):
            held.append(row)
        elif cells[0] != header[0] or [*map(str.strip, cells[:width])] != header[:width]:
            yield from held
            held.clear()
            yield row
    start = _start_of_notes([cells for _, cells in held])
    yield from held[:start]
    if notes := [row for row in held[start:] if _filled(row[1])]:
        first = next(filter(None, notes[0][1]))[:40]
        table.notes.append(
            f"{len(notes)} lines of notes or totals from line {notes[0][0]}: {first!r}"
        )


def _is_total(cells: list[str]) -> bool:
    return next(filter(None, cells)).strip(" :").casefold() in TOTALS


def _start_of_notes(rows: list[list[str]]) -> int:
    """A thin row may be a record that lacks values, so notes must announce themselves."""
    after_gap = None
    for place, cells in enumerate(rows):
        if not _filled(cells):
            after_gap = place if after_gap is None else after_gap
            continue
        text = " ".join(filter(None, cells)).strip()
        if (
            _is_total(cells)
            or _NOTE.match(text)
            or len(text.split()) > (9 if after_gap is None else 4)
        ):
            return place if after_gap is None else after_gap
    return len(rows)


def _evened(
    rows: Iterable[Row], header: list[str], lines: "array[int]", table: Table
) -> Iterator[list[str]]:
    """Short rows are taken only from a file that never writes an empty cell at a row's end."""
    width, span, short, writes_empty = len(header), _span(header) or len(header), None, False
    for line, cells in rows:
        if not "".join(cells).strip():
            continue
        if len(cells) != width:
            complaint = f"{table.place}, line {line}: {len(cells)} cells under a header of {span}"
            if _span(cells) > width:
                raise InputError(f"{complaint}; quote any cell that has a {table.separator!r}")
            if len(cells) < span:
                short = short or complaint
            cells = cells + [""] * width
        elif not cells[span - 1]:
            writes_empty = True
        if len(lines) == MAX_ROWS:
            raise InputError(f"{table.place}: more than {MAX_ROWS:,} rows")
        lines.append(line)
        yield cells
    if short and (writes_empty or f"line {lines[-1]}:" in short):
        raise InputError(f"{short}; is it cut short?")
