"""The files of a download, however it is packed. Nothing is ever unpacked under its own name."""

import bz2
import gzip
import io
import json
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from parlour.errors import InputError, needs_extra
from parlour.files import decode, encoding_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MOST_BYTES = 2**31  # of a file that is read whole, unpacked
MOST_GROWTH = 200  # of a 7z archive, which must be unpacked to a temporary file
MOST_LINE = 2**24
HEAD = 2**18  # bytes by which a format or an encoding is known
MOST_NESTING = 4
MOST_FILES = 1_000_000

_LONG_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # as Reddit's dumps need
_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_COMPRESSED[".zst"] = partial(zstd.open, options=_LONG_WINDOW)
_TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_PACKED = {".zip", ".7z", ".tar", ".tgz", *_COMPRESSED}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, zstd.ZstdError)


@dataclass(frozen=True)
class Entry:
    name: str  # in lower case, without any ending of compression
    place: str
    opener: Callable[[], IO[bytes]]
    in_memory: int = 0  # bytes

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _unpacking(self.place), self.opener() as file:
            yield file

    def read(self) -> bytes:
        chunks: list[bytes] = []
        with self.open() as file:
            while chunk := file.read(1 << 24):
                chunks.append(chunk)
                _require_room(sum(map(len, chunks)), MOST_BYTES, self.place)
        return b"".join(chunks)

    def text(self) -> str:
        return decode(self.read(), self.place)

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(HEAD)

    def lines(self) -> Iterator[str]:
        """As a stream, each with its ending."""
        head, number = self.head(), 0
        whole_lines = re.match(rb".*\n\0?", head, re.DOTALL) if len(head) == HEAD else None
        encoding = encoding_of(whole_lines[0] if whole_lines else head, self.place)
        try:
            with self.open() as file, io.TextIOWrapper(file, encoding, newline="") as text:
                for number, line in enumerate(iter(partial(text.readline, MOST_LINE), ""), 1):
                    if len(line) == MOST_LINE:
                        raise InputError(
                            f"{self.place}, line {number}: over {MOST_LINE:,} characters"
                        )
                    yield line
        except UnicodeError:
            raise InputError(
                f"{self.place}, after line {number}: not text; save it as UTF-8"
            ) from None

    def json(self, skip: int = 0, **options: Any) -> Any:
        try:
            return json.loads(self.read()[skip:], **options)
        except InputError:
            raise
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.place}: not JSON, or cut short: {error}") from None


def files_under(*paths: Path) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        files: list[Path] = []
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file() and ".git" not in file.relative_to(path).parts:
                files.append(file)
            if len(files) > MOST_FILES:
                raise InputError(f"{path}: more than {MOST_FILES:,} files; name the corpus itself")
        yield from sorted(files)


def walk(paths: Collection[Path], endings: Collection[str]) -> Iterator[Entry]:
    """The files with these endings, one at a time."""
    wanted = {*endings, *_PACKED}
    for file in dict.fromkeys(files_under(*paths)):
        opener: Any = partial(file.open, "rb")
        yield from _unpack(Entry(file.name.lower(), str(file), opener), wanted, 0)


def one_file(path: Path) -> Entry:
    """Whatever its ending, and compressed or not."""
    entries = walk([path], [suffix.lower() for suffix in ("", *path.suffixes)])
    if path.is_dir() or not (entry := next(entries, None)):
        raise InputError(f"{path}: expected a file")
    return entry


def list_download(*paths: Path) -> list[Entry]:
    """The text and JSON files under these paths, the least deeply buried first."""
    entries, held = [], 0
    for entry in walk(paths, ("", ".json", ".jsonl", ".txt")):
        entries.append(entry)
        _require_room(held := held + entry.in_memory, MOST_BYTES, entry.place)
    return sorted(entries, key=lambda entry: (entry.place.count("/"), entry.place))


def _is_wanted(name: str, wanted: set[str]) -> bool:
    # macOS leaves a "._" file beside each that it packs.
    path = PurePosixPath(name.lower())
    return not path.name.startswith(".") and path.suffix in wanted


def _unpack(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    if not _is_wanted(entry.name, wanted):
        return
    if depth > MOST_NESTING:
        raise InputError(f"{entry.place}: archives nested more than {MOST_NESTING} deep")
    name = PurePosixPath(entry.name)
    lister = _tarred if entry.name.endswith(_TARS) else _LISTERS.get(name.suffix)
    if lister:
        with _unpacking(entry.place):
            for member in lister(entry, wanted, depth):
                yield from _unpack(member, wanted, depth + 1)
    elif opener := _COMPRESSED.get(name.suffix):
        inner = replace(entry, name=name.stem, opener=lambda: opener(_source(entry, depth)))
        yield from _unpack(inner, wanted, depth + 1)
    else:
        yield entry


def _source(entry: Entry, depth: int) -> Any:
    """By its path where it has one, so that whatever opens it also closes it."""
    return entry.opener() if depth else entry.place


def _member(archive: Entry, path: str, opener: Callable[[], IO[bytes]], size: int = 0) -> Entry:
    return Entry(PurePosixPath(path).name.lower(), f"{archive.place}/{path}", opener, size)


def _zipped(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    archive = zipfile.ZipFile(io.BytesIO(entry.read()) if depth else entry.place)
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        if not member.is_dir():
            yield _member(entry, member.filename, partial(archive.open, member))


def _tarred(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    """A compressed tar cannot be read out of order, so each file is read as it is passed."""
    with entry.open() as packed, tarfile.open(fileobj=packed) as archive:
        for member in archive:
            is_wanted = member.isfile() and _is_wanted(member.name, wanted)
            if is_wanted and (file := archive.extractfile(member)):
                _require_room(member.size, MOST_BYTES, entry.place)
                yield _member(entry, member.name, partial(io.BytesIO, file.read()), member.size)


def _seven_zipped(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    with needs_extra("chat"):
        from . import seven_zip

    with entry.open() as packed:
        room = max(MOST_BYTES, MOST_GROWTH * packed.seek(0, io.SEEK_END))
    for name, size in seven_zip.members(entry.opener):
        _require_room(size, room, entry.place)
        yield _member(entry, name, partial(seven_zip.unpacked, entry.opener, name))


_LISTERS = {".zip": _zipped, ".7z": _seven_zipped}


def _require_room(size: int, room: int, place: str) -> None:
    if size > room:
        raise InputError(f"{place}: unpacks to more than {room:,} bytes")


@contextmanager
def _unpacking(place: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, EOFError, OSError, RuntimeError) as error:  # the last, for a password
        if isinstance(error, OSError) and error.errno:  # the disk's fault, not the archive's
            raise
        cause = (str(error) or repr(error)).splitlines()[0].rstrip(":")
        raise InputError(f"{place}: cannot be unpacked; is it cut short? ({cause})") from None
