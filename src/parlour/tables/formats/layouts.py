"""What a sheet's values do not say: what is hidden or merged, and how numbers are shown.

Calamine, which reads the values, knows neither hidden cells nor formats. openpyxl knows both only
after it has built an object for every cell, which takes gigabytes for a large sheet.
"""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple
from xml.parsers import expat

from parlour.errors import InputError, malformed

MAX_SHEET_ROWS = 2**20
MAX_SHEET_COLUMNS = 2**14
Attributes = dict[str, str]
_BUILT_IN_FORMATS = {
    "1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%",
    "37": "#,##0", "38": "#,##0", "39": "#,##0.00", "40": "#,##0.00",
}  # fmt: skip


class Merge(NamedTuple):
    """The first and last rows and columns of a merged cell."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Layout:
    """Of one sheet. Rows and columns count from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merges: list[Merge] = field(default_factory=list)
    formats: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    """By row, the columns that have a number format, each with its code."""


def layouts_in(data: bytes, complaint: str) -> dict[str, Layout]:
    """By the name of the sheet. The kind of file is told by its content, not its ending."""
    with malformed(complaint):
        if not zipfile.is_zipfile(io.BytesIO(data)):
            return _xls_layouts(data, complaint)
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "content.xml" in archive.namelist():
            return _OdsReader(archive).layouts
        return _xlsx_layouts(archive)


def _scan(archive: zipfile.ZipFile, part: str, visit: Callable[[str, Attributes], None]) -> None:
    """Call `visit` on each element of an XML part, with its tag as it is written."""

    def refuse(*_: object) -> None:
        raise ValueError(f"{part} has a document type, which no spreadsheet has")

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    parser.StartDoctypeDeclHandler = refuse
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    try:
        with archive.open(names[part.lower()]) as file:
            parser.ParseFile(file)
    except expat.ExpatError as error:
        raise ValueError(f"{part}: {error}") from None


@cache
def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _elements(archive: zipfile.ZipFile, part: str) -> list[tuple[str, Attributes]]:
    """Those of a small part, without the prefixes of namespaces."""
    found: list[tuple[str, Attributes]] = []

    def visit(tag: str, attributes: Attributes) -> None:
        found.append((_local(tag), {_local(name): value for name, value in attributes.items()}))

    _scan(archive, part, visit)
    return found


def _xlsx_layouts(archive: zipfile.ZipFile) -> dict[str, Layout]:
    links = [own for _, own in _elements(archive, "xl/_rels/workbook.xml.rels") if "Target" in own]
    parts = {link["Id"]: posixpath.join("/xl", link["Target"]).lstrip("/") for link in links}
    codes: dict[str, str] = {}
    for link in links:
        if link["Type"].endswith("/styles"):
            codes = _xlsx_formats(_elements(archive, parts[link["Id"]]))
    return {
        sheet["name"]: _XlsxReader(archive, parts[sheet["id"]], codes).layout
        for tag, sheet in _elements(archive, "xl/workbook.xml")
        if tag == "sheet" and sheet.get("id")
    }


def _xlsx_formats(styles: list[tuple[str, Attributes]]) -> dict[str, str]:
    """The number format of each style that has one, by the style's number."""
    codes = dict(_BUILT_IN_FORMATS)
    used: list[str] = []
    for tag, own in styles:
        if tag == "numFmt":
            codes[own["numFmtId"]] = own["formatCode"]
        elif tag == "cellXfs":
            used.clear()  # those before it belong to named styles
        elif tag == "xf":
            used.append(codes.get(own.get("numFmtId", ""), ""))
    return {str(number): code for number, code in enumerate(used) if "0" in code or "#" in code}


@cache
def _column_of(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(f"{letters!r} names no column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def _corner(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column_of(letters)


class _XlsxReader:
    def __init__(self, archive: zipfile.ZipFile, part: str, codes: dict[str, str]) -> None:
        self.layout = Layout()
        self._codes = codes
        self._row = -1
        self._column = -1
        _scan(archive, part, self._visit)

    def _visit(self, tag: str, own: Attributes) -> None:
        tag = _local(tag)
        if tag == "c":
            letters = own.get("r", "").rstrip("0123456789")
            self._column = _column_of(letters) if letters else self._column + 1
            if code := self._codes.get(own.get("s", "")):
                self.layout.formats.setdefault(self._row, []).append((self._column, code))
        elif tag == "row":
            self._row = int(own["r"]) - 1 if "r" in own else self._row + 1
            self._column = -1
            if own.get("hidden") in ("1", "true"):
                self.layout.hidden_rows.add(self._row)
        elif tag == "col" and own.get("hidden") in ("1", "true"):
            last = min(int(own["max"]), MAX_SHEET_COLUMNS)
            self.layout.hidden_columns.update(range(max(0, int(own["min"]) - 1), last))
        elif tag == "mergeCell":
            first, _, end = own["ref"].partition(":")
            self.layout.merges.append(Merge(*_corner(first), *_corner(end or first)))


class _OdsReader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.layouts: dict[str, Layout] = {}
        self._layout = Layout()
        self._rows = range(0)  # that the current element stands for
        self._columns = range(0)
        _scan(archive, "content.xml", self._visit)

    def _visit(self, tag: str, own: Attributes) -> None:
        is_hidden = own.get("table:visibility", "visible") != "visible"
        if tag == "table:table":
            self._layout = self.layouts.setdefault(own["table:name"], Layout())
            self._rows = self._columns = range(0)
        elif tag == "table:table-row":
            self._rows = _after(self._rows, own.get("table:number-rows-repeated"), MAX_SHEET_ROWS)
            self._columns = range(0)
            if is_hidden:
                self._layout.hidden_rows.update(self._rows)
        elif tag in ("table:table-column", "table:table-cell", "table:covered-table-cell"):
            repeats = own.get("table:number-columns-repeated")
            self._columns = _after(self._columns, repeats, MAX_SHEET_COLUMNS)
            if is_hidden:
                self._layout.hidden_columns.update(self._columns)
            self._cell(own)

    def _cell(self, own: Attributes) -> None:
        down = int(own.get("table:number-rows-spanned", 1)) - 1
        across = int(own.get("table:number-columns-spanned", 1)) - 1
        if down or across:
            top, left = self._rows.start, self._columns.start
            self._layout.merges.append(Merge(top, left, top + down, left + across))
        kind = own.get("office:value-type")
        if kind in ("percentage", "currency"):
            code = "0.##%" if kind == "percentage" else f'0.00" {own.get("office:currency", "")}"'
            if len(self._rows) * len(self._columns) > MAX_SHEET_ROWS:
                raise ValueError("one cell is repeated more than a million times")
            for row in self._rows:
                self._layout.formats.setdefault(row, []).extend((c, code) for c in self._columns)


def _after(before: range, repeats: str | None, limit: int) -> range:
    return range(before.stop, min(before.stop + int(repeats or 1), limit))


def _xls_layouts(data: bytes, complaint: str) -> dict[str, Layout]:
    import xlrd  # type: ignore[import-untyped]

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError) as error:
        raise InputError(f"{complaint}: {error}") from None
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    return {
        sheet.name: Layout(
            hidden_rows={row for row, about in sheet.rowinfo_map.items() if about.hidden},
            hidden_columns={column for column, about in sheet.colinfo_map.items() if about.hidden},
            merges=[
                Merge(top, left, end - 1, stop - 1) for top, end, left, stop in sheet.merged_cells
            ],
            formats={
                row: [(c, codes[sheet.cell_xf_index(row, c)]) for c in range(sheet.row_len(row))]
                for row in range(sheet.nrows)
            },
        )
        for sheet in book.sheets()
    }
