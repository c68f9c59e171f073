"""The record that every corpus of conversations is read into."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_TURNS = 3  # in a prompt
MAX_CHARACTERS = 4_000  # kept of a turn


class Pair(NamedTuple):
    """A reply and what it answers."""

    prompt: str  # the turns before, a line each
    reply: str
    thread: str  # pairs that share one stay in one split
    split: str = ""


def one_line(text: str) -> str:
    """Cut a turn to the limit, and collapse its white space."""
    return " ".join(text[:MAX_CHARACTERS].split())


def consecutive(turns: Sequence[str], thread: str, split: str = "") -> Iterator[Pair]:
    """Pair each turn but the first with the turns before it."""
    for number in range(1, len(turns)):
        prompt = "\n".join(turns[max(0, number - MAX_TURNS) : number])
        yield Pair(prompt, turns[number], thread, split)
