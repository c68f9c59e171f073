"""A world's tables: CSV files that people may have edited and saved in any way."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from parlour.errors import InputError
from parlour.files import read_text

MOST_ROWS = 5_000_000
TOTALS = {"total", "totals", "grand total", "sum"}
HEADER_WITHIN = 20  # lines; titles and notes may stand above it


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, list[str]]
    lines: list[int]

    def __len__(self) -> int:
        return len(self.lines)

    def complain(self, row: int, column: str, cause: object) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}, column {column!r}: {cause}")


def read_table(path: Path, names: list[str]) -> Table:
    text = read_text(path)
    try:
        return _parse(path, text, names)
    except csv.Error as error:
        raise InputError(f"{path}: not a table: {error}") from None


def _parse(path: Path, text: str, names: list[str]) -> Table:
    delimiter, above, header = _find_header(path, text, names)
    columns: dict[str, list[str]] = {name: [] for name in names}
    places = [(columns[name], header.index(_plain(name))) for name in names]
    lines: list[int] = []
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    for cells in islice(reader, above + 1, None):
        if not "".join(cells).strip():
            continue
        if len(cells) != len(header):
            if "".join(cells[len(header) :]).strip() or any(header[len(cells) :]):
                counts = f"{len(cells)} cells under a header of {len(header)}"
                raise InputError(f"{path}, line {reader.line_num}: {counts}")
            cells += [""] * len(header)
        if len(lines) == MOST_ROWS:
            raise InputError(f"{path}: more than {MOST_ROWS:,} rows")
        lines.append(reader.line_num)
        for column, place in places:
            column.append(cells[place].strip())
    if not lines:
        raise InputError(f"{path}: the table has no rows")
    last = [column[-1].casefold().rstrip(":") for column in columns.values()]
    if "" in last and TOTALS.intersection(last):
        raise InputError(f"{path}, line {lines[-1]}: this looks like a row of totals; remove it")
    return Table(path, columns, lines)


def _plain(name: str) -> str:
    return " ".join(name.split()).casefold()


def _find_header(path: Path, text: str, names: list[str]) -> tuple[str, int, list[str]]:
    """The header is the first row that, under some separator, holds every slot's name."""
    missing = names
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(text[:200_000], newline=""), delimiter=delimiter)
        for above, cells in enumerate(islice(rows, HEADER_WITHIN)):
            header = [_plain(cell) for cell in cells]
            absent = [name for name in names if _plain(name) not in header]
            if twice := [name for name in names if header.count(_plain(name)) > 1 and not absent]:
                raise InputError(f"{path}: two columns are called {twice[0]!r}")
            if not absent:
                return delimiter, above, header
            missing = min(missing, absent, key=len)
    raise InputError(f"{path}: no column for the slot {missing[0]!r} that world.toml declares")


def write_table(path: Path, names: list[str], rows: Iterable[Mapping[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, names, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
