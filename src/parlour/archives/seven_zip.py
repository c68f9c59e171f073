"""7z archives, as Stack Exchange publishes. They cannot be read as a stream."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import IO, Any

import py7zr

Opener = Callable[[], Any]


def members(opener: Opener) -> list[tuple[str, int]]:
    """List each file's name and unpacked size."""
    with _opened(opener) as archive:
        return [(m.filename, m.uncompressed) for m in archive.list() if not m.is_directory]


def unpacked(opener: Opener, name: str) -> IO[bytes]:
    """Unpack one file into a temporary file, which goes when it is closed."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    writer = SimpleNamespace(write=file.write, seek=file.seek, close=file.flush)
    with _opened(opener) as archive:
        archive.extract(targets=[name], factory=SimpleNamespace(create=lambda name: writer))
    file.seek(0)
    return file


@contextmanager
def _opened(opener: Opener) -> Iterator[Any]:
    try:
        with opener() as packed, py7zr.SevenZipFile(packed) as archive:
            yield archive
    except (py7zr.exceptions.ArchiveError, py7zr.exceptions.PasswordRequired) as error:
        raise EOFError(type(error).__name__) from None
