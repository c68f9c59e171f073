"""A reply is made of parts, each of a kind that the owner may reword."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .phrases import capitalised


@dataclass(frozen=True)
class ReplyPart:
    """Our own words for one kind of reply, among `world.shop.voice.KINDS`."""

    kind: str
    text: str
    values: Callable[[], Mapping[str, Any]] = dict
    """What the owner's template may state. It is called only if there is one."""


def part(
    kind: str, sentences: Iterable[str], values: Callable[[], Mapping[str, Any]] = dict
) -> ReplyPart:
    """The sentences, each with a capital and no doubled stop."""
    tidy = (capitalised(re.sub(r"\.\.$", ".", sentence)) for sentence in sentences)
    return ReplyPart(kind, " ".join(tidy), values)
