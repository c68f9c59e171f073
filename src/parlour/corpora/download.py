"""The files of a download, whether it is a folder, a zip file or zip files inside either."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from parlour.errors import InputError

MOST_BYTES = 2**31  # of one file, unpacked
MOST_NESTING = 3  # zip files within zip files
MOST_FILES = 100_000


@dataclass(frozen=True)
class Entry:
    name: str
    place: str  # for messages
    read: Callable[[], bytes]


def list_download(*paths: Path) -> dict[str, Entry]:
    """Files by their lower-case name; of two with one name, the less deeply buried."""
    entries: list[Entry] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file():
                entries += _unpack(Entry(file.name, str(file), file.read_bytes), 0)
            if len(entries) > MOST_FILES:
                raise InputError(f"{path}: more than {MOST_FILES:,} files; name the corpus itself")
    entries.sort(key=lambda entry: (entry.place.count("/"), entry.place), reverse=True)
    return {entry.name.lower(): entry for entry in entries}


def _unpack(entry: Entry, depth: int) -> Iterator[Entry]:
    if entry.name.startswith("._"):  # macOS leaves these beside every file that it zips
        return
    if not entry.name.lower().endswith(".zip"):
        yield entry
        return
    if depth == MOST_NESTING:
        raise InputError(f"{entry.place}: zip files nested more than {MOST_NESTING} deep")
    try:
        archive = zipfile.ZipFile(io.BytesIO(entry.read()))
    except zipfile.BadZipFile:
        raise InputError(f"{entry.place}: not a zip file, or cut short") from None
    for member in archive.infolist():
        if not member.is_dir():
            place = f"{entry.place}/{member.filename}"
            read = partial(_read_member, archive, member, place)
            yield from _unpack(Entry(PurePosixPath(member.filename).name, place, read), depth + 1)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: str) -> bytes:
    if member.file_size > MOST_BYTES:
        raise InputError(f"{place}: unpacks to more than {MOST_BYTES:,} bytes")
    try:
        return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{place}: cannot be unpacked: {error}") from None
