"""Reddit's monthly dumps of comments and, if given, of submissions."""

import codecs
from collections.abc import Iterator

import msgspec

from parlour.archives.entry import ArchiveEntry
from parlour.archives.lines import MAX_LINE
from parlour.corpora.records import Skipped
from parlour.errors import InputError

from .markup import from_markdown
from .threads import Message

DELETED = ("[deleted]", "[removed]", "")
MAX_ID = 2**63 - 1


class Post(msgspec.Struct, gc=False):
    """A comment, which has a body, or a submission, which has a title."""

    id: str
    body: str | None = None
    parent_id: str | int | None = ""
    link_id: str = ""
    title: str = ""


def messages(entry: ArchiveEntry, skipped: Skipped) -> Iterator[Message]:
    """Yield a dump's posts. A submission's id is negated, as comments are numbered apart."""
    decode = msgspec.json.Decoder(Post).decode
    deleted = 0
    for number, line in enumerate(_lines(entry), 1):
        try:
            post = decode(line)
            own = int(post.id, 36)
            if post.body is None:
                own = -own
                parent = None
            else:
                parent = _parent(post)
            if abs(own) > MAX_ID or abs(parent or 0) > MAX_ID:
                raise ValueError("the id is too long")
        except (ValueError, msgspec.MsgspecError, RecursionError) as error:
            if line.strip():
                skipped.add("damaged records", place=f"{entry.place}, line {number}: {error}")
            continue
        text = from_markdown(post.title if post.body is None else post.body)
        if text in DELETED:
            deleted += 1
        else:
            yield own, parent, post.link_id, text
    skipped.add("deleted or empty posts", deleted)


def _parent(comment: Post) -> int:
    """Read "t1_ID" as a comment and "t3_ID" as a submission, each in base 36.

    Some of Pushshift's records have a comment's id as an integer, and null for the submission.
    """
    parent = comment.parent_id
    if isinstance(parent, str):
        number = int(parent[3:], 36)
        return number if parent.startswith("t1") else -number
    submission = int(comment.link_id[3:], 36)
    return -submission if parent is None or parent == submission else parent


def _lines(entry: ArchiveEntry) -> Iterator[bytes | str]:
    """Yield lines undecoded, which is faster, unless an editor has saved them as UTF-16."""
    with entry.open() as file:
        opening = file.read(4)
        if b"\0" in opening:
            yield from entry.lines()
            return
        rest = opening.removeprefix(codecs.BOM_UTF8)
        while block := file.read(1 << 18):
            *lines, rest = (rest + block).split(b"\n")
            yield from lines
            if len(rest) > MAX_LINE:
                raise InputError(f"{entry.place}: a line of more than {MAX_LINE:,} bytes")
        yield rest
