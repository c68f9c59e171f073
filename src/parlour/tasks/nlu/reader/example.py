"""A labelled reply: what the reader is trained on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from parlour.nlu.example import DomainSchema, Example
from parlour.nlu.replies.labels import Move, Role, SlotMove


class Span(NamedTuple):
    """Characters of one of a reply's sentences that give a slot's value."""

    sentence: int
    start: int
    end: int
    slot: str
    roles: Collection[Role]
    """Any of these is right, since corpora do not tell them all apart."""


@dataclass(frozen=True, eq=False)
class LabelledReply:
    """Its moves are those of the whole reply, since corpora do not say which sentence made one."""

    domain: DomainSchema
    sentences: Sequence[str]
    spans: Sequence[Span]
    moves: Collection[Move]
    slot_moves: Collection[tuple[str, SlotMove]]
    asked: Collection[str] = ()
    """The slots that the user had just asked for."""
    unlabelled: Collection[Move] = ()
    """Moves whose absence teaches nothing."""
    is_partial: bool = False
    """Some of its values or flags may have no label."""
    now: datetime = Example.now
