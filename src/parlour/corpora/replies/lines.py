"""Formats with a conversation to a line: DailyDialog, chat messages, and prompts with replies."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from parlour.archives.entry import ArchiveEntry
from parlour.corpora.records import Skipped, split_in
from parlour.errors import MALFORMED
from parlour.tables.header import NoHeader
from parlour.tables.reader import named_rows, read_columns

from .markup import from_tokens
from .pairs import Pair, consecutive, one_line

PROMPTS = ("prompt", "question", "input", "context", "message")
REPLIES = ("reply", "response", "answer", "output", "completion")


def from_dailydialog(entry: ArchiveEntry) -> Iterator[Pair]:
    """Yield the pairs of DailyDialog, which ends each turn with `__eou__`."""
    for line in entry.lines():
        turns = [turn for turn in map(from_tokens, line.split("__eou__")) if turn]
        yield from consecutive(turns, "\n".join(turns), split_in(entry.name))


def are_messages(head: str) -> bool:
    """Tell whether one of a file's first lines is a conversation."""
    for line in head.strip().split("\n", 5)[:5]:
        with suppress(*MALFORMED):
            return bool(_messages(json.loads(line)))
    return False


def from_messages(entry: ArchiveEntry, skipped: Skipped) -> Iterator[Pair]:
    """Yield the pairs of JSON Lines. Where there is an assistant, only it replies."""
    expected = 'expected {"messages": [{"role": TEXT, "content": TEXT}, ...]} on each line'
    for number, messages in entry.numbered_records(expected, _spoken):
        roles = [role for role, _ in messages]
        turns = [text for _, text in messages]
        if len(turns) < 2:
            skipped.add("conversations with no reply", place=f"{entry.place}, line {number}")
        pairs = consecutive(turns, "\n".join(turns), split_in(entry.name))
        for role, pair in zip(roles[1:], pairs, strict=True):
            if role == "assistant" or "assistant" not in roles:
                yield pair


def _spoken(record: Any) -> list[tuple[str, str]]:
    messages = [(role.lower(), _text(content)) for role, content in _messages(record)]
    return [(role, text) for role, text in messages if text and role not in ("system", "tool")]


def _messages(record: Any) -> list[tuple[str, Any]]:
    if isinstance(record, dict):
        record = {key.lower(): value for key, value in record.items()}
        prompts = [record[key] for key in PROMPTS if key in record]
        replies = [record[key] for key in REPLIES if key in record]
        if prompts and replies and "messages" not in record:
            return [("user", prompts[0]), ("assistant", replies[0])]
        record = record["messages"]
    return [(message["role"], message.get("content")) for message in record]


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = " ".join(part.get("text", "") for part in content)
    return one_line(content or "")


def is_table(entry: ArchiveEntry) -> bool:
    """Tell whether a table has a column of prompts and one of replies."""
    with suppress(NoHeader):
        return bool(named_rows(entry.lines, (PROMPTS, REPLIES), entry.place))
    return False


def from_table(entry: ArchiveEntry, skipped: Skipped) -> Iterator[Pair]:
    """Yield a pair for each row of such a table."""
    for line, cells in read_columns(entry, PROMPTS, REPLIES):
        prompt, reply = map(one_line, cells)
        if prompt and reply:
            yield Pair(prompt, reply, prompt, split_in(entry.name))
        else:
            skipped.add("rows with no prompt or no reply", place=f"{entry.place}, line {line}")
