"""XLSX, XLS and ODS, read as their owner sees them: formatted, and without what is hidden."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from parlour.archives.budget import MAX_BYTES, require_room
from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError
from parlour.tables.grids import Grid, Row, as_text

from .layouts import Layout, Merge, layouts_in
from .number_formats import formatted


def spreadsheet_grids(entry: ArchiveEntry) -> Iterator[Grid]:
    """A grid for each sheet that is neither hidden nor empty."""
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    data = entry.read()
    complaint = f"{entry.place}: not a spreadsheet that can be read"
    try:
        _require_room(data, entry.place)
        book = load_workbook(io.BytesIO(data))
        is_shown = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}
        layouts = layouts_in(data, complaint)
        names = [name for name in is_shown if is_shown[name]]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{complaint}: {error}") from None
    sheets = [sheet for sheet in sheets if sheet.height]
    notes = [f"left out the hidden sheet {name!r}" for name in is_shown if not is_shown[name]]
    for sheet in sheets:
        layout = layouts.get(sheet.name, Layout())
        yield Grid(
            name=sheet.name if len(sheets) > 1 else PurePath(entry.name).stem,
            place=f"{entry.place}, sheet {sheet.name}",
            rows=_rows(sheet, layout),
            hidden_columns=frozenset(layout.hidden_columns),
            notes=(*notes, *_hidden_rows(layout, last=sheet.total_height)),
        )
        notes = []


def _require_room(data: bytes, place: str) -> None:
    if zipfile.is_zipfile(io.BytesIO(data)):
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        require_room(sum(part.file_size for part in parts), MAX_BYTES, place)


def _hidden_rows(layout: Layout, last: int) -> Iterator[str]:
    if hidden := [row for row in layout.hidden_rows if row <= last]:
        rows = f"{len(hidden):,} hidden rows, from row" if len(hidden) > 1 else "the hidden row"
        yield f"left out {rows} {min(hidden) + 1}"


def _rows(sheet: Any, layout: Layout) -> Iterator[Row]:
    margin = [""] * sheet.start[1]  # calamine leaves out the empty columns on the left
    starting: dict[int, list[Merge]] = {}
    for merge in layout.merges:
        starting.setdefault(merge.top, []).append(merge)
    spreading: list[tuple[Merge, str]] = []
    for number, values in enumerate(sheet.iter_rows()):
        values = margin + values
        cells = [*map(as_text, values)]
        for column, code in layout.formats.get(number, ()):
            if column < len(values) and type(values[column]) in (int, float):
                cells[column] = formatted(values[column], code)
        if spreading or number in starting:
            spreading = [(merge, text) for merge, text in spreading if merge.bottom >= number]
            spreading += [
                (merge, cells[merge.left])
                for merge in starting.get(number, ())
                if merge.left < len(cells)
            ]
            _spread(cells, spreading)
        if number not in layout.hidden_rows:
            yield number + 1, cells


def _spread(cells: list[str], merges: list[tuple[Merge, str]]) -> None:
    """A merged cell is in each place that it covers. Alone in its row it is a title, and is not."""
    for merge, text in merges:
        cells[merge.left] = text
    if len(cells) - cells.count("") > 1:
        for merge, text in merges:
            for column in range(merge.left, min(merge.right + 1, len(cells))):
                cells[column] = text
