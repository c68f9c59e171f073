"""How far a file may grow as it is unpacked, through however many archives."""

import io
from collections.abc import Callable
from typing import IO, Any

from parlour.errors import InputError

MAX_BYTES = 2**31  # of a file that is read whole; and what any file may unpack to
MAX_GROWTH = 200  # so many times its own size, if that is more


def require_room(size: int, room: int, place: str) -> None:
    """Refuse a file that unpacks to more than there is room for."""
    if size > room:
        raise InputError(f"{place}: unpacks to more than {room:,} bytes")


class UnpackBudget:
    """One file's allowance, which all that is inside it shares."""

    def __init__(self, packed: int) -> None:
        self.whole = max(MAX_BYTES, MAX_GROWTH * packed)
        self.taken = 0

    def take(self, size: int, place: str) -> None:
        """Count these bytes against the allowance."""
        self.taken += size
        require_room(self.taken, self.whole, place)

    def watching(self, opener: Callable[[], IO[bytes]], place: str) -> Callable[[], Any]:
        """Wrap the opener of a stream of unknown size, so that each byte is counted once."""
        reached = 0

        def reach(position: int) -> None:
            nonlocal reached
            self.take(max(0, position - reached), place)
            reached = max(reached, position)

        return lambda: io.BufferedReader(_Watched(opener(), reach), 2**16)


class _Watched(io.RawIOBase):
    """A stream that reports how far into it each read and seek goes."""

    def __init__(self, file: Any, reach: Callable[[int], None]) -> None:
        self.file = file
        self.reach = reach

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self.file.readinto(buffer)
        self.reach(self.file.tell())
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:  # the stream would unpack all to find it
            while self.read(2**20):
                pass
        self.reach(offset if whence == io.SEEK_SET else 0)
        return self.file.seek(offset, whence)

    def close(self) -> None:
        self.file.close()
        super().close()
