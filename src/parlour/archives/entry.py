"""One file of a download, and the ways to read it."""

import errno
import json
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any, TypeVar

import msgspec

from parlour.errors import InputError, malformed
from parlour.files import decode

from .budget import MAX_BYTES, UnpackBudget, require_room
from .lines import decoded_lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD = 2**18  # bytes by which a format is known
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
class ArchiveEntry:
    """A file on disk, or inside any number of archives."""

    name: str  # in lower case, without any ending of compression
    place: str  # its path, through any archives, as messages show it
    opener: Callable[[], IO[bytes]]
    room: UnpackBudget
    in_memory: int = 0  # bytes

    @property
    def path(self) -> PurePosixPath:
        """Its place in parts, whether it was written on Windows or elsewhere."""
        return any_path(self.place)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open its unpacked bytes. Damage found on the way raises an InputError."""
        with unpacking(self.place), self.opener() as file:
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


def any_path(path: str) -> PurePosixPath:
    """Windows writes backslashes, in its own paths and in some zip files."""
    return PurePosixPath(path.replace("\\", "/"))


@contextmanager
def unpacking(place: str) -> Iterator[None]:
    """Turn the errors of a damaged archive into one message."""
    try:
        yield
    except _DAMAGE as error:
        # The disk's fault, unless the archive made us seek to where no file reaches.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        cause = (str(error) or repr(error)).splitlines()[0].rstrip(":")
        raise InputError(f"{place}: cannot be unpacked; is it cut short? ({cause})") from None
