"""Named columns of a CSV file, as a spreadsheet saves it."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice

from parlour.errors import InputError

from .archive import Entry

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 20


def find_header(entry: Entry, *columns: Sequence[str]) -> tuple[int, str, list[int], int] | None:
    """The first line that has one of each column's names: its number, its separator, where
    those columns are, and how many it has."""
    for number, line in enumerate(islice(entry.lines(), MOST_TITLE_LINES), 1):
        for separator in SEPARATORS:
            cells = [cell.strip().strip('"').strip().lower() for cell in line.split(separator)]
            places = [[cells.index(name) for name in names if name in cells] for names in columns]
            if all(places):
                return number, separator, [found[0] for found in places], len(cells)
    return None


def read_columns(entry: Entry, *columns: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the number of its last line."""
    if not (header := find_header(entry, *columns)):
        wanted = " and ".join(names[0] for names in columns)
        raise InputError(f"{entry.place}: no header row names the columns {wanted}")
    skipped, separator, places, width = header
    lines = islice(entry.lines(), skipped, None)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if "".join(row[width:]).strip():
                raise csv.Error(f"more cells than columns; quote text that has a {separator!r}")
            if "".join(row).strip():
                yield skipped + rows.line_num, [(row + [""] * width)[place] for place in places]
    except csv.Error as error:
        raise InputError(f"{entry.place}, line {skipped + rows.line_num}: {error}") from None
