"""CSV and its kin: text whose cells are parted by commas, semicolons, tabs or bars."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import PurePath

from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError
from parlour.files import LEGACY_ENCODING, encoding_of, lines_in
from parlour.tables.grids import Grid, Row

SEPARATORS = ",;\t|"
MAX_CELL = 2**20  # characters
SNIFFED_LINES = 60
Lines = Callable[[], Iterable[str]]  # reads a text afresh
ENCODING_CURE = "save it as UTF-8, or give --encoding"

csv.field_size_limit(MAX_CELL)


def text_grid(entry: ArchiveEntry, encoding: str | None) -> Grid:
    """The separator is worked out from the first lines."""
    data = entry.read()
    lines, notes = decoded(data, entry.place, encoding)
    sample = [*islice(filter(str.strip, lines()), SNIFFED_LINES)]
    if any("\0" in line for line in sample):
        raise InputError(f"{entry.place}: not a table; save it as CSV or XLSX")
    separator = _separator_of(sample)
    has_backslashes = b'\\"' in data and not _is_standard(lines(), separator)
    rows = csv_rows(lines(), separator, entry.place, "\\" if has_backslashes else None)
    return Grid(PurePath(entry.name).stem, entry.place, rows, separator, notes=notes)


def decoded(data: bytes, place: str, encoding: str | None) -> tuple[Lines, tuple[str, ...]]:
    """A file's lines, and a note if its encoding is a guess that the owner should check."""
    found = encoding_of(data, place, encoding, ENCODING_CURE)
    notes: tuple[str, ...] = ()
    if found == LEGACY_ENCODING and not encoding:
        line = next(line for line in lines_in(data, found) if not line.isascii())
        letter = re.findall(r"[^\0-\x7f]", line)[0]
        notes = (f"read as Windows-1252, with letters such as {letter}; if wrong, give --encoding",)
    return lambda: lines_in(data, found), notes


def csv_rows(
    lines: Iterable[str], separator: str, place: object, escape: str | None = None
) -> Iterator[Row]:
    """Refuses a quote that is never closed, which would swallow the rows after it."""
    reader = csv.reader(
        lines, delimiter=separator, escapechar=escape, skipinitialspace=True, strict=True
    )
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{place}, line {reader.line_num}: not a table: {error}") from None


def first_rows(lines: Iterable[str], separator: str) -> list[Row]:
    """As they would be under a separator that may be the wrong one."""
    rows: list[Row] = []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        rows.extend((reader.line_num, cells) for cells in islice(reader, SNIFFED_LINES))
    return rows


def _is_standard(lines: Iterable[str], separator: str) -> bool:
    """Not if a backslash marks the quotes within a cell, as MySQL and PHP write them."""
    try:
        deque(csv_rows(lines, separator, ""), maxlen=0)
    except InputError:
        return False
    return True


def _separator_of(sample: Sequence[str]) -> str:
    """CleverCSV is slow to import, so it is asked only when the rows' widths leave a doubt."""
    widths = {
        separator: [len(cells) for _, cells in first_rows(sample, separator)[: SNIFFED_LINES - 1]]
        for separator in SEPARATORS
    }
    even = [separator for separator, own in widths.items() if len({*own}) == 1 and own[0] > 1]
    if len(even) == 1:
        return even[0]
    parting = even or [
        separator
        for separator, own in widths.items()
        if sum(width > 1 for width in own[1:]) > len(own) / 3 and _has_header(own)
    ]
    if len(parting) < 2:
        return parting[0] if parting else ","

    from clevercsv import Detector

    text = "".join(sample)[:50_000]
    dialect = Detector().detect(text, parting)
    return str((dialect and dialect.delimiter) or max(parting, key=text.count))


def _has_header(widths: list[int]) -> bool:
    """Not so in a single column of lists, where the first line and some later one are whole."""
    parted = [width > 1 for width in widths]
    return parted[0] or all(parted[parted.index(True) :][:3])
