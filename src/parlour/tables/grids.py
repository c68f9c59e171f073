"""The rows of cells in a CSV, spreadsheet, JSON or SQLite file, compressed or not."""

import csv
import io
import json
import sqlite3
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any

from parlour.archives.archive import Entry, walk
from parlour.archives.budget import MAX_BYTES, require_room
from parlour.errors import InputError
from parlour.files import text_lines, well_formed

SEPARATORS = ",;\t|"
MAX_CELL = 2**20  # characters
SNIFFED_LINES = 60
Row = tuple[int, list[str]]  # with the number of its last line

csv.field_size_limit(MAX_CELL)


@dataclass(frozen=True)
class Grid:
    name: str
    place: str
    rows: Iterator[Row]
    separator: str = ""  # of a text file
    is_plain: bool = False  # the first row is the header, and the rest are records


def grids_in(paths: Sequence[Path]) -> Iterator[Grid]:
    """A file that is named outright is text unless its ending says otherwise."""
    for path in paths:
        endings = (
            [*_IN_FOLDERS] if path.is_dir() else [*_READERS, "", *map(str.lower, path.suffixes)]
        )
        for entry in walk([path], endings):
            if not entry.name.startswith("~$"):  # Excel's note that a file is open
                yield from _READERS.get(PurePath(entry.name).suffix, _delimited)(entry)


def csv_rows(lines: Iterable[str], separator: str, place: object, skip: int = 0) -> Iterator[Row]:
    lines = islice(lines, skip, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield skip + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{place}, line {skip + reader.line_num}: not a table: {error}") from None


def _stem(entry: Entry) -> str:
    return PurePath(entry.name).stem


def _delimited(entry: Entry) -> Iterator[Grid]:
    from clevercsv import Detector

    data = entry.read()
    lines = islice(filter(str.strip, text_lines(data, entry.place)), SNIFFED_LINES)
    if "\0" in (sample := "".join(lines)[:50_000]):
        raise InputError(f"{entry.place}: not a table; save it as CSV or XLSX")
    separators = [separator for separator in SEPARATORS if separator in sample] or [","]
    dialect = Detector().detect(sample, separators) if len(separators) > 1 else None
    separator = (dialect and dialect.delimiter) or max(separators, key=sample.count)
    rows = csv_rows(text_lines(data, entry.place), separator, entry.place)
    yield Grid(_stem(entry), entry.place, rows, separator)


def _spreadsheet(entry: Entry) -> Iterator[Grid]:
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    file = io.BytesIO(entry.read())
    try:
        parts = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
        require_room(sum(part.file_size for part in parts), MAX_BYTES, entry.place)
        file.seek(0)
        book = load_workbook(file)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        merged = not entry.name.endswith(".ods")
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merged) for name in names]
        sheets = [sheet for sheet in sheets if sheet.height]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{entry.place}: not a spreadsheet that can be read: {error}") from None
    for sheet in sheets:
        name = sheet.name if len(sheets) > 1 else _stem(entry)
        yield Grid(name, f"{entry.place}, sheet {sheet.name}", _sheet_rows(sheet))


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    """A cell that is merged down several rows is in each of them."""
    merged, left = sheet.merged_cell_ranges or (), sheet.start[1]
    below = {(r, c - left) for (top, c), (end, _) in merged for r in range(top + 1, end + 1)}
    above: list[str] = []
    for number, values in enumerate(sheet.iter_rows()):
        cells = [*map(as_text, values)]
        if below:
            cells = [above[c] if (number, c) in below else cell for c, cell in enumerate(cells)]
        yield number + 1, (above := cells)


def as_text(value: object) -> str:
    match value:
        case str():
            return value
        case None | bytes():
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"  # as a sheet shows it
        case datetime() | time():
            return str(value).removesuffix(":00")
        case list() | dict():
            return json.dumps(value, ensure_ascii=False)
    return str(value)


def _records(entry: Entry) -> Iterator[Grid]:
    data = entry.read()

    def records() -> Iterator[tuple[int, dict[str, str]]]:
        lines, number = (
            filter(lambda n: n[1].strip(), enumerate(text_lines(data, entry.place), 1)),
            1,
        )
        try:
            first = [*islice(lines, 1)]
            if first and first[0][1].lstrip().startswith("["):
                whole = json.loads(
                    "".join(line for _, line in chain(first, lines)), parse_float=str
                )
                for number, record in enumerate(whole, 1):
                    yield number, _flat(record)
            else:
                for number, line in chain(first, lines):
                    yield number, _flat(json.loads(line, parse_float=str))
        except (ValueError, AttributeError, RecursionError) as error:
            cause = f"expected a JSON object for each row ({error})"
            raise InputError(f"{entry.place}, record {number}: {cause}") from None

    header = [*dict.fromkeys(key for _, record in records() for key in record)]
    rows = ((number, [record.get(key, "") for key in header]) for number, record in records())
    yield Grid(_stem(entry), entry.place, chain([(0, header)], rows), is_plain=True)


def _flat(record: dict[str, Any], within: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{within}{key} ")
        else:
            flat[well_formed(within + key)] = well_formed(as_text(value))
    return flat


def _database(entry: Entry) -> Iterator[Grid]:
    """Its tables, but not its views, which are programs."""
    path = Path(entry.place)
    is_bare = path.name.lower() == entry.name and path.is_file()
    address = path.resolve().as_uri() + "?mode=ro" if is_bare else ":memory:"

    def rows(query: str) -> Iterator[Row]:
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                if not is_bare:
                    content = bytearray(entry.read())
                    content[18:20] = b"\1\1"  # a copy in memory has no write-ahead log
                    database.deserialize(content)
                database.execute("PRAGMA trusted_schema = OFF")
                cursor = database.execute(query)
                yield 0, [column[0] for column in cursor.description]
                yield from ((n, [*map(as_text, row)]) for n, row in enumerate(cursor, 1))
        except sqlite3.Error as error:
            raise InputError(f"{entry.place}: not a SQLite database: {error}") from None

    own = "type = 'table' AND name NOT LIKE 'sqlite_%'"
    for _, (name,) in [*rows(f"SELECT name FROM pragma_table_list WHERE {own} ORDER BY name")][1:]:
        query = 'SELECT * FROM "{}"'.format(name.replace('"', '""'))
        yield Grid(name, f"{entry.place}, table {name}", rows(query), is_plain=True)


_READERS = {".csv": _delimited, ".tsv": _delimited, ".tab": _delimited}
_READERS |= dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], _spreadsheet)
_READERS |= dict.fromkeys([".jsonl", ".ndjson", ".json"], _records)
_READERS |= dict.fromkeys([".sqlite", ".sqlite3", ".db"], _database)
_IN_FOLDERS = _READERS.keys() - {".json"}  # which there is more often something else
