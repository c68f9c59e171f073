"""JSON: a record to a line, a list of records, or an object that holds its tables."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import PurePath
from typing import Any

from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError, malformed
from parlour.files import well_formed
from parlour.tables.grids import Grid, as_text

from .delimited import Lines, decoded

Records = Callable[[], Iterable[tuple[int, Any]]]  # reads them afresh, each with its number
_TURNS = {"turns", "utterances", "log", "dialogue", "dialog", "messages"}
_EXPECTED = "expected a JSON object for each row"


def json_grids(entry: ArchiveEntry, encoding: str | None) -> Iterator[Grid]:
    """Nested objects are flattened: {"price": {"net": 3}} has the column "price net"."""
    lines, _ = decoded(entry.read(), entry.place, encoding)
    stem = PurePath(entry.name).stem
    if _is_record_a_line(lines, entry):
        yield records_grid(stem, entry.place, lambda: _line_records(lines, entry.place))
        return
    with malformed(f"{entry.place}: not JSON, or cut short"):
        tables = dict(_tables_in(json.loads("".join(lines()), parse_float=str), stem))
    for name, records in tables.items():
        place = f"{entry.place}, {name}" if len(tables) > 1 else entry.place
        yield records_grid(name, place, [*enumerate(records, 1)].__iter__)


def records_grid(name: str, place: str, records: Records) -> Grid:
    """A column for every key that any record has."""

    def flattened() -> Iterator[tuple[int, dict[str, str]]]:
        for number, record in records():
            with malformed(f"{place}, record {number}: {_EXPECTED}"):
                if any(_are_records(record.get(key)) for key in _TURNS):
                    cure = "`parlour data show` reads those"
                    raise InputError(f"{place}: it holds dialogues, not a table; {cure}")
                cells = {well_formed(key): well_formed(as_text(v)) for key, v in _flat(record)}
            yield number, cells

    header = [*dict.fromkeys(key for _, record in flattened() for key in record)]
    rows = ((number, [record.get(key, "") for key in header]) for number, record in flattened())
    return Grid(name, place, chain([(0, header)], rows), is_plain=True)


def _is_record_a_line(lines: Lines, entry: ArchiveEntry) -> bool:
    filled = filter(None, map(str.strip, lines()))
    first = next(filled, "")
    is_whole = first.startswith("{") and first.endswith("}")
    return is_whole and (next(filled, None) is not None or not entry.name.endswith(".json"))


def _line_records(lines: Lines, place: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines(), 1):
        if line.strip():
            with malformed(f"{place}, record {number}: {_EXPECTED}"):
                record = json.loads(line, parse_float=str)
            yield number, record


def _are_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _tables_in(document: Any, name: str) -> Iterator[tuple[str, list[Any]]]:
    """The records of each table that a document holds, by the table's name."""
    if not isinstance(document, dict):
        yield name, document if isinstance(document, list) else [document]
        return
    values = [*document.values()]
    if len(values) > 1 and all(isinstance(v, dict) for v in values) and _are_alike(values):
        yield name, [{"key": key} | record for key, record in document.items()]
    elif wrapped := dict(_wrapped_in(document)):
        is_named = len(wrapped) > 1 or not {*wrapped} & {"data", "rows", "results", "records"}
        yield from ((key if is_named else name, own) for key, own in wrapped.items())
    elif values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        yield name, [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    else:
        yield name, [document]


def _are_alike(records: list[dict[str, Any]]) -> bool:
    return all(record.keys() & records[0].keys() for record in records)


def _wrapped_in(document: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if _are_records(value):
            yield well_formed(key), value
        elif isinstance(value, dict):
            yield from _wrapped_in(value)


def _flat(record: dict[str, Any], within: str = "") -> Iterator[tuple[str, Any]]:
    """A list of objects gives a list for each of their keys."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{within}{key} ")
        elif _are_records(value):
            lists: dict[str, list[Any]] = {}
            for inner, item in chain.from_iterable(_flat(v, f"{within}{key} ") for v in value):
                lists.setdefault(inner, []).extend(item if isinstance(item, list) else [item])
            yield from lists.items()
        else:
            yield within + key, value
