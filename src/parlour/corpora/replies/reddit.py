"""Reddit's monthly dumps of comments and, if given, of submissions."""

from collections.abc import Iterator

import msgspec

from parlour.archives.archive import MAX_LINE, Entry
from parlour.errors import InputError

from .markup import from_markdown
from .pairs import Skipped
from .threads import Message

DELETED = ("[deleted]", "[removed]", "")
MAX_ID = 2**63 - 1


class Post(msgspec.Struct, gc=False):
    id: str
    body: str | None = None
    parent_id: str = ""
    link_id: str = ""
    title: str = ""


def messages(entry: Entry, skipped: Skipped) -> Iterator[Message]:
    """A submission's id is negated, as comments are numbered apart from them."""
    decode, deleted = msgspec.json.Decoder(Post).decode, 0
    for number, line in enumerate(_lines(entry), 1):
        try:
            post = decode(line)
            if post.body is None:
                own, parent, text = -int(post.id, 36), None, post.title
            else:
                own, parent, text = int(post.id, 36), int(post.parent_id[3:], 36), post.body
                parent = parent if post.parent_id[1] == "1" else -parent
            if abs(own) > MAX_ID or abs(parent or 0) > MAX_ID:
                raise ValueError("the id is too long")
        except (ValueError, msgspec.MsgspecError, RecursionError) as error:
            if line.strip():
                skipped.add("damaged records", place=f"{entry.place}, line {number}: {error}")
            continue
        if (text := from_markdown(text)) in DELETED:
            deleted += 1
        else:
            yield own, parent, post.link_id, text
    skipped.add("deleted or empty posts", deleted)


def _lines(entry: Entry) -> Iterator[bytes | str]:
    """Undecoded, which is faster, unless an editor has saved it as UTF-16."""
    if b"\0" in entry.head()[:4]:
        yield from entry.lines()
        return
    with entry.open() as file:
        rest = file.read(3).removeprefix("\N{BYTE ORDER MARK}".encode())
        while block := file.read(1 << 18):
            *lines, rest = (rest + block).split(b"\n")
            yield from lines
            if len(rest) > MAX_LINE:
                raise InputError(f"{entry.place}: a line of more than {MAX_LINE:,} bytes")
        yield rest
