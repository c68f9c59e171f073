"""Files go in, loose, compressed or in an archive; a grid for each table in them comes out."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath

from parlour.archives.archive import walk
from parlour.archives.entry import ArchiveEntry
from parlour.tables.grids import Grid

from .database import database_grids
from .delimited import text_grid
from .parquet import parquet_grids
from .records import json_grids
from .spreadsheet import spreadsheet_grids

_TEXT = (".csv", ".tsv", ".tab")
_JSON = (".jsonl", ".ndjson", ".json")
_BINARY: dict[str, Callable[[ArchiveEntry], Iterator[Grid]]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], spreadsheet_grids),
    **dict.fromkeys([".sqlite", ".sqlite3", ".db"], database_grids),
    **dict.fromkeys([".parquet", ".pq"], parquet_grids),
}
ENDINGS = (*_TEXT, *_JSON, *_BINARY)


def grids_in(paths: Sequence[Path], encoding: str | None = None) -> Iterator[Grid]:
    """A file that is named outright is text, unless its ending says otherwise."""
    for path in paths:
        if path.is_dir():
            endings = {*ENDINGS} - {".json"}  # which there is more often something else
        else:
            endings = {*ENDINGS, "", *map(str.lower, path.suffixes)}
        for entry in walk([path], endings):
            if not entry.name.startswith("~$"):  # Excel's note that a file is open
                yield from _grids_of(entry, encoding)


def _grids_of(entry: ArchiveEntry, encoding: str | None) -> Iterator[Grid]:
    ending = PurePath(entry.name).suffix
    if ending in _BINARY:
        yield from _BINARY[ending](entry)
    elif ending in _JSON:
        yield from json_grids(entry, encoding)
    else:
        yield text_grid(entry, encoding)
