"""Parquet, through pyarrow."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from parlour.archives.budget import MAX_BYTES, require_room
from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError, needs_extra
from parlour.tables.grids import Grid, Row, as_text

from .records import records_grid


def parquet_grids(entry: ArchiveEntry) -> Iterator[Grid]:
    """Nested columns are flattened as JSON's are."""
    with needs_extra("parquet"):
        from pyarrow import parquet  # type: ignore[import-untyped]

    with _refusing(entry.place):
        file = parquet.ParquetFile(io.BytesIO(entry.read()))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        cells = file.metadata.num_rows * file.metadata.num_columns  # repeated ones take no bytes
        require_room(max(size, 4 * cells), MAX_BYTES, entry.place)
        is_nested = any(column.type.num_fields for column in file.schema_arrow)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level")]

    def records() -> Iterator[tuple[int, Any]]:
        with _refusing(entry.place):
            batches = file.iter_batches(columns=names)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)

    def rows() -> Iterator[Row]:
        yield 0, names
        with _refusing(entry.place):
            batches = (map(_texts, batch.columns) for batch in file.iter_batches(columns=names))
            cells = (list(row) for batch in batches for row in zip(*batch, strict=True))
            yield from enumerate(cells, 1)

    name = PurePath(entry.name).stem
    if is_nested:
        yield records_grid(name, entry.place, records)
    else:
        yield Grid(name, entry.place, rows(), is_plain=True)


def _texts(column: Any) -> list[str]:
    if column.type == "float":  # through text, or 4.1 in 32 bits would be 4.09999990463257
        column = column.cast("string")
    return [*map(as_text, column.to_pylist())]


@contextmanager
def _refusing(place: str) -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{place}: not a Parquet file that can be read: {cause}") from None
