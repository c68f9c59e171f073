"""The record that every corpus of conversations is read into, and the count of what is not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

MAX_TURNS = 3  # in a prompt
MAX_CHARACTERS = 4_000  # kept of a turn


class Pair(NamedTuple):
    prompt: str  # the turns before, a line each
    reply: str
    thread: str
    split: str = ""


class Skipped:
    def __init__(self) -> None:
        self.counts, self.first_place = Counter[str](), dict[str, str]()

    def add(self, what: str, count: int = 1, place: str = "") -> None:
        self.counts[what] += count
        self.first_place.setdefault(what, place)

    def notes(self) -> list[str]:
        return [
            f"Skipped {count:,} {what}" + (place and f"; the first is {place}")
            for what, count in self.counts.items()
            for place in [self.first_place[what]]
            if count
        ]


def one_line(text: str) -> str:
    return " ".join(text[:MAX_CHARACTERS].split())


def consecutive(turns: Sequence[str], thread: str, split: str = "") -> Iterator[Pair]:
    for number in range(1, len(turns)):
        prompt = "\n".join(turns[max(0, number - MAX_TURNS) : number])
        yield Pair(prompt, turns[number], thread, split)
