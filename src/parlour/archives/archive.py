"""The files of a download, however it is packed. Nothing is ever unpacked under its own name."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from parlour.errors import InputError, needs_extra

from .budget import MAX_BYTES, UnpackBudget, require_room
from .entry import ArchiveEntry, any_path, unpacking, zstd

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


def walk(paths: Collection[Path], endings: Collection[str]) -> Iterator[ArchiveEntry]:
    """Yield the files with these endings, looking inside archives."""
    wanted = {*endings, *_PACKED}
    for file in dict.fromkeys(files_under(*paths)):
        opener: Any = partial(file.open, "rb")
        room = UnpackBudget(file.stat().st_size)
        yield from _unpack(ArchiveEntry(file.name.lower(), str(file), opener, room), wanted, 0)


def one_file(path: Path) -> ArchiveEntry:
    """Return a single file, whatever its ending, and compressed or not."""
    entries = walk([path], [suffix.lower() for suffix in ("", *path.suffixes)])
    entry = None if path.is_dir() else next(entries, None)
    if entry is None:
        raise InputError(f"{path}: expected a file")
    return entry


def list_download(*paths: Path) -> list[ArchiveEntry]:
    """List the text and JSON files under these paths, the least deeply buried first."""
    entries = []
    held = 0
    for entry in walk(paths, ("", ".json", ".jsonl", ".txt")):
        entries.append(entry)
        held += entry.in_memory
        require_room(held, MAX_BYTES, entry.place)
    return sorted(entries, key=lambda entry: (len(entry.path.parts), entry.place))


def _is_wanted(name: str, wanted: set[str]) -> bool:
    # macOS leaves a "._" file beside each that it packs.
    path = any_path(name.lower())
    return not path.name.startswith(".") and path.suffix in wanted


def _unpack(entry: ArchiveEntry, wanted: set[str], depth: int) -> Iterator[ArchiveEntry]:
    if not _is_wanted(entry.name, wanted):
        return
    if depth > MAX_NESTING:
        raise InputError(f"{entry.place}: archives nested more than {MAX_NESTING} deep")
    name = PurePosixPath(entry.name)
    lister = _tarred if entry.name.endswith(_TARS) else _LISTERS.get(name.suffix)
    if lister:
        with unpacking(entry.place):
            for member in lister(entry, wanted, depth):
                yield from _unpack(member, wanted, depth + 1)
    elif opener := _COMPRESSED.get(name.suffix):
        watched = entry.room.watching(lambda: opener(_source(entry, depth)), entry.place)
        yield from _unpack(replace(entry, name=name.stem, opener=watched), wanted, depth + 1)
    else:
        yield entry


def _source(entry: ArchiveEntry, depth: int) -> Any:
    """Return its path where it has one, so that whatever opens it also closes it."""
    return entry.opener() if depth else entry.place


def _member(
    archive: ArchiveEntry, path: str, opener: Callable[[], IO[bytes]], size: int = 0
) -> ArchiveEntry:
    name = any_path(path).name.lower()
    return ArchiveEntry(name, f"{archive.place}/{path}", opener, archive.room, size)


def _zipped(entry: ArchiveEntry, wanted: set[str], depth: int) -> Iterator[ArchiveEntry]:
    archive = zipfile.ZipFile(io.BytesIO(entry.read()) if depth else entry.place)
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        if not member.is_dir() and _is_wanted(member.filename, wanted):
            entry.room.take(MIN_SIZE + member.file_size, entry.place)
            yield _member(entry, member.filename, partial(archive.open, member))


def _tarred(entry: ArchiveEntry, wanted: set[str], depth: int) -> Iterator[ArchiveEntry]:
    """A compressed tar cannot be read out of order, so each file is read as it is passed."""
    with entry.open() as packed, tarfile.open(fileobj=packed) as archive:
        for member in archive:
            entry.room.take(MIN_SIZE + member.size, entry.place)
            is_wanted = member.isfile() and _is_wanted(member.name, wanted)
            if is_wanted and (file := archive.extractfile(member)):
                require_room(member.size, MAX_BYTES, entry.place)
                yield _member(entry, member.name, partial(io.BytesIO, file.read()), member.size)


def _seven_zipped(entry: ArchiveEntry, wanted: set[str], depth: int) -> Iterator[ArchiveEntry]:
    with needs_extra("chat"):
        from . import seven_zip

    for name, size in seven_zip.members(entry.opener):
        entry.room.take(MIN_SIZE + size, entry.place)
        yield _member(entry, name, partial(seven_zip.unpacked, entry.opener, name))


_LISTERS = {".zip": _zipped, ".7z": _seven_zipped}
