"""Recognise each file of some corpora by its content, and stream all their pairs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from parlour.archives.archive import Entry, walk
from parlour.corpora.dialogues import read_corpus
from parlour.errors import needs_extra

from . import lines
from .pairs import Pair, Skipped, consecutive, one_line
from .threads import Threads

ENDINGS = ("", ".txt", ".json", ".jsonl", ".ndjson", ".xml", ".srt", ".csv", ".tsv")
_REDDIT = re.compile(r'^\{[^\n]*"(link_id|num_comments)"\s*:', re.M)
# Known by name, since even a glance into a 7z archive unpacks the whole file.
_DUMPED: dict[str, str | None] = dict.fromkeys(["posts.xml", "comments.xml"], "stack exchange")
_DUMPED |= dict.fromkeys(
    ["badges.xml", "posthistory.xml", "postlinks.xml", "users.xml", "votes.xml"]
)
OWN = {".csv": "prompts and replies", ".tsv": "prompts and replies"}
OWN |= {".jsonl": "chat messages", ".ndjson": "chat messages"}


def own_format(name: str) -> str | None:
    """What a file of the user's own was meant to be, going by its name."""
    return next(filter(None, map(OWN.get, Path(name.lower()).suffixes)), None)


def format_of(entry: Entry) -> str | None:
    ending = Path(entry.name).suffix
    if entry.name in _DUMPED:
        return _DUMPED[entry.name]
    if ending == ".srt":
        return "subtitles"
    if ending in (".csv", ".tsv"):
        return OWN[ending] if lines.is_table(entry) else None
    head = entry.glance().decode(errors="ignore")
    if ending == ".xml":
        root = re.search(r"<(posts|comments|document)\b", head)
        return root and ("opus subtitles" if root[1] == "document" else "stack exchange")
    if lines.are_messages(head):
        return "chat messages"
    return "reddit" if _REDDIT.search(head) else "dailydialog" if "__eou__" in head else None


class Mixture:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths, self.skipped, self.formats = paths, Skipped(), set[str]()
        self._reddit, self._sites = Threads(), defaultdict[str, Threads](Threads)

    def __iter__(self) -> Iterator[Pair]:
        for path in self.paths:
            is_read = False
            for entry in walk([path], ENDINGS):
                # A file that was named by itself is read as meant, so that its fault is told.
                meant = own_format(entry.name) if entry.place == str(path) else None
                if name := format_of(entry) or meant:
                    self.formats.add(name)
                    is_read = True
                    yield from self._read(entry, name)
                elif own_format(entry.name):
                    self.skipped.add("files in no known format", place=entry.place)
            if not is_read:
                yield from self._dialogues(path)
        yield from self._reddit.pairs(self.skipped)
        for threads in self._sites.values():
            from . import stack_exchange

            yield from stack_exchange.pairs(threads, self.skipped)

    def _read(self, entry: Entry, name: str) -> Iterator[Pair]:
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
                return subtitles.from_subrip(entry)
            case "opus subtitles":
                return subtitles.from_opus(entry)
            case "reddit":
                self._reddit.add(reddit.messages(entry, self.skipped))
            case "stack exchange":
                site = self._sites[stack_exchange.site_of(entry)]
                site.add(stack_exchange.messages(entry, self.skipped))
        return iter(())

    def _dialogues(self, path: Path) -> Iterator[Pair]:
        corpus = read_corpus(path)
        self.formats.add(corpus.format)
        for dialogue in corpus.dialogues:
            turns = [text for turn in dialogue.turns if (text := one_line(turn.text))]
            yield from consecutive(turns, dialogue.group or "\n".join(turns), dialogue.split)
