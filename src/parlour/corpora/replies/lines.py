"""Formats with a conversation to a line: DailyDialog, chat messages, and prompts with replies."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from parlour.archives.archive import Entry
from parlour.corpora.records import split_in
from parlour.errors import MALFORMED, InputError
from parlour.tables.sheets import NoHeader, find_header, read_columns

from .markup import from_tokens
from .pairs import Pair, Skipped, consecutive, one_line

PROMPTS = ("prompt", "question", "input", "context", "message")
REPLIES = ("reply", "response", "answer", "output", "completion")


def from_dailydialog(entry: Entry) -> Iterator[Pair]:
    for line in entry.lines():
        turns = [turn for spaced in line.split("__eou__") if (turn := from_tokens(spaced))]
        yield from consecutive(turns, "\n".join(turns), split_in(entry.name))


def are_messages(head: str) -> bool:
    for line in head.strip().split("\n", 5)[:5]:
        with suppress(*MALFORMED):
            return bool(_messages(json.loads(line)))
    return False


def from_messages(entry: Entry, skipped: Skipped) -> Iterator[Pair]:
    """Where some messages are an assistant's, only those are replies."""
    for number, line in enumerate(entry.lines(), 1):
        if not line.strip():
            continue
        try:
            said = [(role.lower(), _text(content)) for role, content in _messages(json.loads(line))]
        except MALFORMED as error:
            cause = 'expected {"messages": [{"role": TEXT, "content": TEXT}, ...]}'
            if isinstance(error, json.JSONDecodeError):
                cause = f"expected one JSON record to a line ({error.msg}, column {error.colno})"
            raise InputError(f"{entry.place}, line {number}: {cause}") from None
        said = [(role, text) for role, text in said if text and role not in ("system", "tool")]
        roles, turns = [role for role, _ in said], [text for _, text in said]
        if len(turns) < 2:
            skipped.add("conversations with no reply", place=f"{entry.place}, line {number}")
        pairs = consecutive(turns, "\n".join(turns), split_in(entry.name))
        for role, pair in zip(roles[1:], pairs, strict=True):
            if role == "assistant" or "assistant" not in roles:
                yield pair


def _messages(record: Any) -> list[tuple[str, Any]]:
    if isinstance(record, dict):
        record = {key.lower(): value for key, value in record.items()}
        if "messages" not in record:
            prompt, reply = (
                [record[k] for k in keys if k in record] for keys in (PROMPTS, REPLIES)
            )
            if prompt and reply:
                return [("user", prompt[0]), ("assistant", reply[0])]
        record = record["messages"]
    return [(message["role"], message.get("content")) for message in record]


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = " ".join(part.get("text", "") for part in content)
    return one_line(content or "")


def is_table(entry: Entry) -> bool:
    with suppress(NoHeader):
        return bool(find_header(entry.lines, (PROMPTS, REPLIES), entry.place))
    return False


def from_table(entry: Entry, skipped: Skipped) -> Iterator[Pair]:
    for line, cells in read_columns(entry, PROMPTS, REPLIES):
        prompt, reply = map(one_line, cells)
        if prompt and reply:
            yield Pair(prompt, reply, prompt, split_in(entry.name))
        else:
            skipped.add("rows with no prompt or no reply", place=f"{entry.place}, line {line}")
