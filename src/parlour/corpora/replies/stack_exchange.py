"""Stack Exchange's dumps. An answer replies to its question, a comment to what is just above it."""

import re
from collections.abc import Iterator

from parlour.archives.entry import ArchiveEntry
from parlour.corpora.records import Skipped

from .markup import from_html, from_markdown
from .pairs import Pair, one_line
from .threads import Message, Threads
from .xml import elements

QUESTION = "1"  # the values of PostTypeId
ANSWER = "2"


def site_of(entry: ArchiveEntry) -> str:
    """Return what a site's files have in common. The largest sites have an archive for each."""
    return re.sub(r"(-(posts|comments)\.7z)?[/\\][^/\\]*$", "", f"./{entry.place.lower()}")


def messages(entry: ArchiveEntry, skipped: Skipped) -> Iterator[Message]:
    """Yield a file's posts or comments. A comment's id is negated, as they are numbered apart."""
    for number, element in enumerate(elements(entry, "row"), 1):
        row = element.attrib
        message: Message | None = None
        try:
            own = _id(row["Id"])
            if "PostId" in row:
                text = from_markdown(re.sub(r"^@\S+\s*", "", row["Text"]))
                message = (-own, _id(row["PostId"]), None, text)
            elif row["PostTypeId"] == ANSWER:
                question = _id(row["ParentId"])
                message = (own, question, str(question), from_html(row["Body"]))
            elif row["PostTypeId"] == QUESTION:
                # The title comes last, as a long prompt keeps its end.
                text = f"{from_html(row['Body'])} {one_line(row['Title'])}".strip()
                message = (own, None, str(own), text)
        except (KeyError, ValueError) as error:
            skipped.add("damaged records", place=f"{entry.place}, row {number}: {error!r}")
        if message and message[3] and "DeletionDate" not in row:
            yield message
        elif message:
            skipped.add("deleted or empty posts")


def _id(text: str) -> int:
    if not 0 < int(text) < 2**63:
        raise ValueError(f"the id {text[:40]}")
    return int(text)


def pairs(threads: Threads, skipped: Skipped) -> Iterator[Pair]:
    """Yield a site's pairs, once each comment has the one above it as its parent."""
    threads.store.execute(
        "UPDATE messages SET parent = coalesce(before, post), thread = its_thread FROM ("
        " SELECT own.id AS comment, own.parent AS post, above.thread AS its_thread,"
        "  lag(own.id) OVER (PARTITION BY own.parent ORDER BY own.id DESC) AS before"
        " FROM messages own LEFT JOIN messages above ON above.id = own.parent WHERE own.id < 0"
        ") WHERE id = comment"
    )
    return threads.pairs(skipped)
