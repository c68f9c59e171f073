"""The files of a download, however it is packed. Nothing is ever unpacked under its own name."""

import bz2
import errno
import gzip
import io
import json
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

import msgspec

from parlour.errors import InputError, malformed, needs_extra
from parlour.files import decode

from .budget import MAX_BYTES, UnpackBudget, require_room
from .lines import decoded_lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD = 2**18  # bytes by which a format is known
MAX_NESTING = 4
MAX_FILES = 1_000_000
MIN_SIZE = 512  # bytes that each file of an archive counts for, so that empty ones run out too

_LONG_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # as Reddit's dumps need
_COMPRESSED: dict[str, Any] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
    ".zst": partial(zstd.open, options=_LONG_WINDOW),
}
_TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_PACKED = {".zip", ".7z", ".tar", ".tgz", *_COMPRESSED}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    zlib.error,
    zstd.ZstdError,
    EOFError,
    UnicodeError,
    OSError,
    RuntimeError,  # a zip file that needs a password
)


Record = TypeVar("Record")


@dataclass(frozen=True)
class Entry:
    """A file on disk, or inside any number of archives."""

    name: str  # in lower case, without any ending of compression
    place: str  # its path, through any archives, as messages show it
    opener: Callable[[], IO[bytes]]
    room: UnpackBudget
    in_memory: int = 0  # bytes

    @property
    def path(self) -> PurePosixPath:
        """Its place in parts, whether it was written on Windows or elsewhere."""
        return _any_path(self.place)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open its unpacked bytes. Damage found on the way raises an InputError."""
        with _unpacking(self.place), self.opener() as file:
            yield file

    def read(self) -> bytes:
        """Return all of it, up to the limit on a file that is read whole."""
        chunks: list[bytes] = []
        with self.open() as file:
            while chunk := file.read(1 << 24):
                chunks.append(chunk)
                require_room(sum(map(len, chunks)), MAX_BYTES, self.place)
        return b"".join(chunks)

    def text(self) -> str:
        """Return all of it, decoded."""
        return decode(self.read(), self.place)

    def head(self) -> bytes:
        """Return as much as it takes to recognise a format."""
        with self.open() as file:
            return file.read(HEAD)

    def glance(self) -> bytes:
        """Return the head in a form that an ASCII pattern can search, whatever the encoding."""
        return self.head().replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")

    def lines(self) -> Iterator[str]:
        """Stream its lines, each with its ending."""
        with self.open() as file:
            yield from decoded_lines(file, self.place)

    def json(self) -> Any:
        """Return its content as JSON."""
        with malformed(f"{self.place}: not JSON, or cut short"):
            return json.loads(self.read())

    def members(self) -> dict[str, msgspec.Raw]:
        """Return the members of a JSON object, not yet decoded; none for any other JSON."""
        data = self.read()
        with malformed(f"{self.place}: not JSON, or cut short"):
            encoding = json.detect_encoding(data)
            if encoding != "utf-8":
                data = data.decode(encoding).encode()
            if not re.match(rb"\s*{", data):
                json.loads(data)  # so that damage is not passed over
                return {}
            return msgspec.json.decode(data, type=dict[str, msgspec.Raw])

    def records(self, complaint: str, convert: Callable[[Any], Record]) -> Iterator[Record]:
        """Stream JSON Lines. `convert` may take a record on trust: a fault names its line."""
        return (record for _, record in self.numbered_records(complaint, convert))

    def numbered_records(
        self, complaint: str, convert: Callable[[Any], Record]
    ) -> Iterator[tuple[int, Record]]:
        """Stream the same records, each after the number of its line."""
        for number, line in enumerate(self.lines(), 1):
            if line.strip():
                try:
                    with malformed(complaint):
                        record = convert(json.loads(line))
                except InputError as error:
                    raise InputError(f"{self.place}, line {number}: {error}") from None
                yield number, record


def existing(paths: Sequence[Path]) -> Sequence[Path]:
    """Return the paths, or refuse the first that is not there."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    return paths


def files_under(*paths: Path) -> Iterator[Path]:
    """Yield the files on disk under these paths, in order, without those of Git."""
    for path in existing(paths):
        files: list[Path] = []
        for file in path.rglob("*") if path.is_dir() else [path]:
            if file.is_file() and ".git" not in file.relative_to(path).parts:
                files.append(file)
            if len(files) > MAX_FILES:
                raise InputError(f"{path}: more than {MAX_FILES:,} files; name the corpus itself")
        yield from sorted(files)


def walk(paths: Collection[Path], endings: Collection[str]) -> Iterator[Entry]:
    """Yield the files with these endings, looking inside archives."""
    wanted = {*endings, *_PACKED}
    for file in dict.fromkeys(files_under(*paths)):
        opener: Any = partial(file.open, "rb")
        room = UnpackBudget(file.stat().st_size)
        yield from _unpack(Entry(file.name.lower(), str(file), opener, room), wanted, 0)


def one_file(path: Path) -> Entry:
    """Return a single file, whatever its ending, and compressed or not."""
    entries = walk([path], [suffix.lower() for suffix in ("", *path.suffixes)])
    entry = None if path.is_dir() else next(entries, None)
    if entry is None:
        raise InputError(f"{path}: expected a file")
    return entry


def list_download(*paths: Path) -> list[Entry]:
    """List the text and JSON files under these paths, the least deeply buried first."""
    entries = []
    held = 0
    for entry in walk(paths, ("", ".json", ".jsonl", ".txt")):
        entries.append(entry)
        held += entry.in_memory
        require_room(held, MAX_BYTES, entry.place)
    return sorted(entries, key=lambda entry: (len(entry.path.parts), entry.place))


def _any_path(path: str) -> PurePosixPath:
    """Windows writes backslashes, in its own paths and in some zip files."""
    return PurePosixPath(path.replace("\\", "/"))


def _is_wanted(name: str, wanted: set[str]) -> bool:
    # macOS leaves a "._" file beside each that it packs.
    path = _any_path(name.lower())
    return not path.name.startswith(".") and path.suffix in wanted


def _unpack(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    if not _is_wanted(entry.name, wanted):
        return
    if depth > MAX_NESTING:
        raise InputError(f"{entry.place}: archives nested more than {MAX_NESTING} deep")
    name = PurePosixPath(entry.name)
    lister = _tarred if entry.name.endswith(_TARS) else _LISTERS.get(name.suffix)
    if lister:
        with _unpacking(entry.place):
            for member in lister(entry, wanted, depth):
                yield from _unpack(member, wanted, depth + 1)
    elif opener := _COMPRESSED.get(name.suffix):
        watched = entry.room.watching(lambda: opener(_source(entry, depth)), entry.place)
        yield from _unpack(replace(entry, name=name.stem, opener=watched), wanted, depth + 1)
    else:
        yield entry


def _source(entry: Entry, depth: int) -> Any:
    """Return its path where it has one, so that whatever opens it also closes it."""
    return entry.opener() if depth else entry.place


def _member(archive: Entry, path: str, opener: Callable[[], IO[bytes]], size: int = 0) -> Entry:
    name = _any_path(path).name.lower()
    return Entry(name, f"{archive.place}/{path}", opener, archive.room, size)


def _zipped(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    archive = zipfile.ZipFile(io.BytesIO(entry.read()) if depth else entry.place)
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        if not member.is_dir() and _is_wanted(member.filename, wanted):
            entry.room.take(MIN_SIZE + member.file_size, entry.place)
            yield _member(entry, member.filename, partial(archive.open, member))


def _tarred(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    """A compressed tar cannot be read out of order, so each file is read as it is passed."""
    with entry.open() as packed, tarfile.open(fileobj=packed) as archive:
        for member in archive:
            entry.room.take(MIN_SIZE + member.size, entry.place)
            is_wanted = member.isfile() and _is_wanted(member.name, wanted)
            if is_wanted and (file := archive.extractfile(member)):
                require_room(member.size, MAX_BYTES, entry.place)
                yield _member(entry, member.name, partial(io.BytesIO, file.read()), member.size)


def _seven_zipped(entry: Entry, wanted: set[str], depth: int) -> Iterator[Entry]:
    with needs_extra("chat"):
        from . import seven_zip

    for name, size in seven_zip.members(entry.opener):
        entry.room.take(MIN_SIZE + size, entry.place)
        yield _member(entry, name, partial(seven_zip.unpacked, entry.opener, name))


_LISTERS = {".zip": _zipped, ".7z": _seven_zipped}


@contextmanager
def _unpacking(place: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        # The disk's fault, unless the archive made us seek to where no file reaches.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        cause = (str(error) or repr(error)).splitlines()[0].rstrip(":")
        raise InputError(f"{place}: cannot be unpacked; is it cut short? ({cause})") from None
