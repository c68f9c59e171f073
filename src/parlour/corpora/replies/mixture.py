"""Recognise each file of some corpora by its content, and stream all their pairs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from parlour.archives.archive import walk
from parlour.archives.entry import ArchiveEntry
from parlour.corpora.dialogues import read_corpus
from parlour.corpora.records import Skipped
from parlour.errors import InputError, needs_extra

from . import lines
from .pairs import Pair, consecutive, one_line
from .threads import Threads

ENDINGS = ("", ".txt", ".json", ".jsonl", ".ndjson", ".xml", ".srt", ".csv", ".tsv")
DAMAGED_FILES = "damaged files"
_REDDIT = re.compile(r'^\{[^\n]*"(link_id|num_comments)"\s*:', re.M)
# Known by name, since even a glance into a 7z archive unpacks the whole file.
_STACK_EXCHANGE = ("posts.xml", "comments.xml")
_UNUSED = ("badges.xml", "posthistory.xml", "postlinks.xml", "users.xml", "votes.xml")
OWN_FORMATS = {
    ".csv": "prompts and replies",
    ".tsv": "prompts and replies",
    ".jsonl": "chat messages",
    ".ndjson": "chat messages",
}


def own_format(name: str) -> str | None:
    """Return what a file of the user's own was meant to be, going by its name."""
    endings = Path(name.lower()).suffixes
    return next((OWN_FORMATS[ending] for ending in endings if ending in OWN_FORMATS), None)


def format_of(entry: ArchiveEntry) -> str | None:
    """Recognise a file's format, if it is one of these."""
    ending = Path(entry.name).suffix
    if entry.name in _UNUSED:
        return None
    if entry.name in _STACK_EXCHANGE:
        return "stack exchange"
    if ending == ".srt":
        return "subtitles"
    if ending in (".csv", ".tsv"):
        return OWN_FORMATS[ending] if lines.is_table(entry) else None
    head = entry.glance().decode(errors="ignore")
    if ending == ".xml":
        root = re.search(r"<(posts|comments|document)\b", head)
        if root is None:
            return None
        return "opus subtitles" if root[1] == "document" else "stack exchange"
    if lines.are_messages(head):
        return "chat messages"
    if _REDDIT.search(head):
        return "reddit"
    return "dailydialog" if "__eou__" in head else None


class Mixture:
    """The pairs of some corpora, to be iterated once. `formats` and `skipped` fill as it goes."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths
        self.formats: set[str] = set()
        self.skipped = Skipped()
        self._reddit = Threads()
        self._sites: defaultdict[str, Threads] = defaultdict(Threads)

    def __iter__(self) -> Iterator[Pair]:
        for path in self.paths:
            is_read = False
            for entry in walk([path], ENDINGS):
                is_named = entry.place == str(path)
                name = self._recognise(entry, is_named)
                if name:
                    self.formats.add(name)
                    is_read = True
                    yield from self._read(entry, name, is_named)
            if not is_read:
                yield from self._dialogues(path)
        yield from self._reddit.pairs(self.skipped)
        for threads in self._sites.values():
            from . import stack_exchange

            yield from stack_exchange.pairs(threads, self.skipped)

    def _recognise(self, entry: ArchiveEntry, is_named: bool) -> str | None:
        if is_named:  # it is read as what it was meant to be, so that its fault is told
            return format_of(entry) or own_format(entry.name)
        try:
            name = format_of(entry)
        except InputError as error:
            if not entry.name.endswith(".xml"):  # OPUS compresses each film by itself
                raise
            self.skipped.add(DAMAGED_FILES, place=str(error))
            return None
        if not name and own_format(entry.name):
            self.skipped.add("files in no known format", place=entry.place)
        return name

    def _read(self, entry: ArchiveEntry, name: str, is_named: bool) -> Iterable[Pair]:
        """A thread's messages may be in any file, so their pairs wait until all are read."""
        match name:
            case "dailydialog":
                return lines.from_dailydialog(entry)
            case "chat messages":
                return lines.from_messages(entry, self.skipped)
            case "prompts and replies":
                return lines.from_table(entry, self.skipped)
        with needs_extra("chat"):
            from . import reddit, stack_exchange, subtitles
        match name:
            case "subtitles":
                return self._film(subtitles.from_subrip, entry, is_named)
            case "opus subtitles":
                return self._film(subtitles.from_opus, entry, is_named)
            case "reddit":
                self._reddit.add(reddit.messages(entry, self.skipped))
            case "stack exchange":
                site = self._sites[stack_exchange.site_of(entry)]
                site.add(stack_exchange.messages(entry, self.skipped))
        return ()

    def _film(
        self, read: Callable[[ArchiveEntry], Iterator[Pair]], entry: ArchiveEntry, is_named: bool
    ) -> list[Pair]:
        """Among thousands of volunteers' uploads some are damaged, and only those are lost."""
        try:
            return list(read(entry))
        except InputError as error:
            if is_named:
                raise
            self.skipped.add(DAMAGED_FILES, place=str(error))
            return []

    def _dialogues(self, path: Path) -> Iterator[Pair]:
        corpus = read_corpus(path)
        self.formats.add(corpus.format)
        for dialogue in corpus.dialogues:
            texts = (one_line(turn.text) for turn in dialogue.turns)
            turns = [text for text in texts if text]
            yield from consecutive(turns, dialogue.group or "\n".join(turns), dialogue.split)
