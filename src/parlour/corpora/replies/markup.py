"""Plain text from Markdown, from HTML, and from text that was split into tokens."""

import html
import re

from .pairs import MAX_CHARACTERS, one_line

_HAS_MARKDOWN = re.compile(r"[&\[*_~^`#>/|]").search
_QUOTED = re.compile(r"^[ \t]*>.*", re.M)
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"]*\")?\)")
_ADDRESS = re.compile(r"<?https?://\S+")
_EMPHASIS = re.compile(r"\*+(?! )|(?<! )\*+|~~|`+|\^|\b_+(?=\w)|(?<=\w)_+\b|^#+ ?", re.M)
_NOT_PROSE = re.compile(r"<(pre|blockquote)\b.*?(?:</\1>|\Z)", re.S)
_BREAK = re.compile(r"</?(?:p|br|li|h\d|hr|div|td)\b[^<>]*>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<!--[^<>]*-->")
_SPACED = [
    (re.compile(r" ?['\N{RIGHT SINGLE QUOTATION MARK}] ?(s|t|m|d|ll|re|ve|clock)\b"), r"'\1"),
    (re.compile(r" (n't\b|[.,!?;:%)\]])|([(\[$]) "), r"\1\2"),
    (re.compile(r"(?<=[a-z]{2})([.!?])(?=[A-Z])"), r"\1 "),
]


def from_markdown(text: str) -> str:
    """Drop quotations, links' addresses and emphasis."""
    text = text[:MAX_CHARACTERS]
    if _HAS_MARKDOWN(text):
        # Each pass is costly and seldom needed.
        if "&" in text:
            text = html.unescape(html.unescape(text)).replace("\N{ZERO WIDTH SPACE}", "")
        if ">" in text:
            text = _QUOTED.sub("", text)
        if "](" in text:
            text = _LINK.sub(r"\1", text)
        if "://" in text:
            text = _ADDRESS.sub("", text)
        if any(mark in text for mark in "*_~^`#"):
            text = _EMPHASIS.sub("", text)
    return " ".join(text.split())


def from_html(text: str) -> str:
    """Drop code blocks, quotations, addresses and tags."""
    prose = _BREAK.sub(" ", _NOT_PROSE.sub(" ", text[: 10 * MAX_CHARACTERS]))
    return one_line(_ADDRESS.sub("", html.unescape(without_tags(prose))))


def without_tags(text: str) -> str:
    """Drop tags and comments, and keep what is between them."""
    return _TAG.sub("", text)


def from_tokens(text: str) -> str:
    """Put punctuation and contractions back against their words."""
    text = one_line(text)
    for pattern, replacement in _SPACED:
        text = pattern.sub(replacement, text)
    return text
