"""Join messages to their parents on disk, so that memory stays flat however many there are."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from parlour.corpora.records import Skipped
from parlour.errors import InputError

from .pairs import Pair

Message = tuple[int, int | None, str | None, str]  # id, parent, thread, text


class Threads:
    """Takes messages in any order, and then pairs each with its parent."""

    def __init__(self) -> None:
        self.store = sqlite3.connect("")  # a temporary file, which SQLite removes
        self.store.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA page_size = 16384; PRAGMA cache_size = -65536;"
            "CREATE TABLE messages (id INTEGER PRIMARY KEY, parent INTEGER, thread TEXT, text TEXT)"
        )

    def add(self, messages: Iterable[Message]) -> None:
        """Keep these messages. Of two with one id, the first counts."""
        with _needing_room():
            self.store.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?)", messages)

    def pairs(self, skipped: Skipped) -> Iterator[Pair]:
        """Yield every pair, once all messages have been added."""
        orphans = 0
        with _needing_room():
            for prompt, reply, thread in self.store.execute(
                "SELECT above.text, own.text, own.thread FROM messages own "
                "LEFT JOIN messages above ON above.id = own.parent WHERE own.parent IS NOT NULL"
            ):
                if prompt and thread:
                    yield Pair(prompt, reply, thread)
                else:
                    orphans += 1
        skipped.add("replies to a post that is deleted or not in the data", orphans)
        self.store.close()


@contextmanager
def _needing_room() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        cause = f"{error}; set TMPDIR to a folder with room for the corpus's text"
        raise InputError(f"the temporary file of threads cannot be written: {cause}") from None
