"""The files of a download, however it is packed. Nothing is ever unpacked to disk."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from parlour.errors import InputError

MOST_BYTES = 2**31  # of one file, or of all the text files in one tar, unpacked
MOST_NESTING = 4
MOST_FILES = 200_000

_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_WANTED = {"", ".json", ".txt", ".zip", ".tar", ".tgz", *_COMPRESSED}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError)


@dataclass(frozen=True)
class Entry:
    name: str  # in lower case, without any ending of compression
    place: str
    read: Callable[[], bytes]

    def json(self, skip: int = 0, **options: Any) -> Any:
        try:
            return json.loads(self.read()[skip:], **options)
        except InputError:
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.place}: not JSON, or cut short: {error}") from None


def list_download(*paths: Path) -> list[Entry]:
    """The text and JSON files under these paths, the least deeply buried first."""
    entries: list[Entry] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file() and ".git" not in file.relative_to(path).parts:
                entries += _unpack(Entry(file.name.lower(), str(file), file.read_bytes), 0)
            if len(entries) > MOST_FILES:
                raise InputError(f"{path}: more than {MOST_FILES:,} files; name the corpus itself")
    return sorted(entries, key=lambda entry: (entry.place.count("/"), entry.place))


def _is_wanted(name: str) -> bool:
    # macOS leaves a "._" file beside each that it packs.
    return not name.startswith(".") and PurePosixPath(name).suffix in _WANTED


def _unpack(entry: Entry, depth: int) -> Iterator[Entry]:
    if not _is_wanted(entry.name):
        return
    if depth > MOST_NESTING:
        raise InputError(f"{entry.place}: archives nested more than {MOST_NESTING} deep")
    name = PurePosixPath(entry.name)
    if name.suffix == ".zip" or entry.name.endswith(_TARS):
        with _unpacking(entry.place):
            members = list((_zipped if name.suffix == ".zip" else _tarred)(entry))
        for member in members:
            yield from _unpack(member, depth + 1)
    elif opener := _COMPRESSED.get(name.suffix):
        read = partial(_read, lambda: opener(io.BytesIO(entry.read())), entry.place)
        yield from _unpack(Entry(name.stem, entry.place, read), depth + 1)
    else:
        yield entry


def _zipped(entry: Entry) -> Iterator[Entry]:
    archive = zipfile.ZipFile(io.BytesIO(entry.read()))
    for member in archive.infolist():
        if not member.is_dir():
            place = f"{entry.place}/{member.filename}"
            read = partial(_read, partial(archive.open, member), place)
            yield Entry(PurePosixPath(member.filename).name.lower(), place, read)


def _tarred(entry: Entry) -> Iterator[Entry]:
    """A compressed tar cannot be read out of order, so its files are read at once."""
    total = 0
    with tarfile.open(fileobj=io.BytesIO(entry.read())) as archive:
        for member in archive:
            name = PurePosixPath(member.name).name.lower()
            if member.isfile() and _is_wanted(name) and (file := archive.extractfile(member)):
                if (total := total + member.size) > MOST_BYTES:
                    raise InputError(f"{entry.place}: unpacks to more than {MOST_BYTES:,} bytes")
                yield Entry(name, f"{entry.place}/{member.name}", partial(bytes, file.read()))


def _read(open_file: Callable[[], IO[bytes]], place: str) -> bytes:
    chunks: list[bytes] = []
    with _unpacking(place), open_file() as file:
        while chunk := file.read(1 << 24):
            chunks.append(chunk)
            if sum(map(len, chunks)) > MOST_BYTES:
                raise InputError(f"{place}: unpacks to more than {MOST_BYTES:,} bytes")
    return b"".join(chunks)


@contextmanager
def _unpacking(place: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, RuntimeError) as error:  # zipfile's error for a password
        cause = str(error).splitlines()[0].rstrip(":")
        raise InputError(f"{place}: cannot be unpacked; is it cut short? ({cause})") from None
