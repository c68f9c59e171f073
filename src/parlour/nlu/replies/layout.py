"""From a reply with any markdown in it to plain sentences."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import groupby

Joint = tuple[str, str]
"""The words on each side of a stop."""

_STOP = re.compile(r"""(\w*)[.!?]+["')\]]*(?:\s+|(?<=[a-z]{2}[.!?])(?=[A-Z][a-z]))(?=\W*(\w*))""")
_ABBREVIATION = re.compile(
    r"(\b(st|mrs?|ms|dr|ave?|rd|ref|tel|approx|vs|e\.g|i\.e|jan|feb|aug|sept?|oct|nov|dec)"
    r"|\b[a-z](?<!\.m)(?<!'[a-z]))\.\s+$",
    re.IGNORECASE,
)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_MARKS = re.compile(r"[*`]+|(?<!\w)_+|(?<!_)_+(?!\w)|</?[a-z]{1,6}>|^[ \t]*(#+|>) ", re.MULTILINE)
_BULLET = re.compile(r"^[ \t]*(\d{1,2}[.)]|[-*+•·–])[ \t]+", re.MULTILINE)  # noqa: RUF001
_NOT_AVAILABLE = re.compile(r"\bN/A\b", re.IGNORECASE)
_RULE = re.compile(r"[\s|:-]+")
_PLAIN_HEADERS = {"", "value", "detail", "details", "info", "information"}
_STRAIGHT = str.maketrans("‘’“”", "''\"\"", "™®©℠")  # noqa: RUF001


def plain(text: str) -> str:
    """Text with one form of each letter and quotation mark."""
    return unicodedata.normalize("NFKC", text.translate(_STRAIGHT))


def joints_of(cell: str) -> Iterator[Joint]:
    """Where a cell such as "Mr. Fox" seems to end a sentence."""
    return ((stop[1].lower(), stop[2].lower()) for stop in _STOP.finditer(cell))


def sentences_of(reply: str, joints: Collection[Joint] = ()) -> list[str]:
    """Each item of a list and each row of a table is a sentence. None ends at one of `joints`."""
    text = plain(reply.encode(errors="replace").decode())
    text = _MARKS.sub("", _BULLET.sub("- ", _LINK.sub(r"\1", text)))
    text = _NOT_AVAILABLE.sub("not listed", text)
    sentences: list[str] = []
    for is_table, group in groupby(text.splitlines(), lambda line: line.count("|") > 1):
        lines = list(group)
        for line in _table_rows(lines) if is_table else lines:
            sentences += _split(line, joints)
    return [" ".join(sentence.split()) for sentence in sentences if not _is_blank(sentence)]


def _is_blank(text: str) -> bool:
    return not text or _RULE.fullmatch(text) is not None


def _table_rows(lines: list[str]) -> Iterator[str]:
    """Each cell goes after its header."""
    rows = [[cell.strip() for cell in line.strip().strip("|").split("|")] for line in lines]
    if len(lines) < 2 or not _is_blank(lines[1]):
        yield from ("; ".join(row) for row in rows)
        return
    headers = rows[0]
    for row in rows[2:]:
        if len(headers) == 2 and headers[1].lower() in _PLAIN_HEADERS:
            yield "- " + ": ".join(row)
        else:
            cells = zip(headers, row, strict=False)
            yield "- " + "; ".join(f"{name}: {cell}" for name, cell in cells if name != "#")


def _split(line: str, joints: Collection[Joint]) -> Iterator[str]:
    start = 0
    for stop in _STOP.finditer(line):
        is_in_cell = (stop[1].lower(), stop[2].lower()) in joints
        is_abbreviated = _ABBREVIATION.search(line, max(0, stop.end() - 12), stop.end())
        is_time = line.endswith(".m", 0, stop.end(1)) and not stop[2][:1].isupper()
        is_number = stop[1].lower() == "no" and stop[2][:1].isdigit()
        if not (is_in_cell or is_abbreviated or is_time or is_number):
            yield line[start : stop.end()]
            start = stop.end()
    yield line[start:]
