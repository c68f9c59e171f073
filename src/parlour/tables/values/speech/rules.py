"""What the rules of speech share: the turn that they read, and what they find in it."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ..mention import Value
from .numerals import Token, tokens_of

_NOTHING = Token("", 0, 0)


class Found(NamedTuple):
    """What a rule read in the tokens from `first` up to `end`."""

    first: int
    end: int
    readings: tuple[Value, ...]
    is_sure: bool = True
    """If not, its words are read in other ways too: "five to seven" is also a range."""
    until: tuple[Value, ...] = ()
    """The high end of a period, whose low end is in `readings`."""

    @property
    def timeless(self) -> tuple[Value, ...]:
        """The readings that are no period: "2019" is a year of dates, and a plain number."""
        kinds = {value.kind for value in self.until}
        return tuple(value for value in self.readings if value.kind not in kinds)

    @property
    def at_its_end(self) -> "Found":
        """With a period read as its high end."""
        return self._replace(readings=(*self.timeless, *self.until))


class Utterance:
    """A turn as tokens, and as those tokens with spaces between, for patterns to match."""

    def __init__(self, text: str, now: datetime) -> None:
        self.now = now
        self.today = now.date()
        self.tokens = tokens_of(text)
        self.line = "".join(f"{token.text} " for token in self.tokens)
        self.offsets = [0, *accumulate(len(token.text) + 1 for token in self.tokens)]
        self.places = {offset: place for place, offset in enumerate(self.offsets)}

    def __getitem__(self, place: int) -> Token:
        """An empty token stands before the first and after the last."""
        return self.tokens[place] if 0 <= place < len(self.tokens) else _NOTHING

    def says(self, place: int, *words: str) -> bool:
        """Whether these words come next."""
        return all(self[place + step].text == word for step, word in enumerate(words))


class Phrase(NamedTuple):
    """Tokens that a rule's pattern matched. Its named groups are looked up by index."""

    turn: Utterance
    match: re.Match[str]
    first: int
    end: int

    def part(self, name: str) -> str:
        """The text of a named group, or nothing."""
        return (self.match.groupdict().get(name) or "").strip()

    def means(self, *readings: Value, is_sure: bool = True) -> Found | None:
        """The phrase with these readings, if there are any."""
        return Found(self.first, self.end, readings, is_sure) if readings else None

    def means_nothing(self) -> Found:
        """The phrase as words in which no value may be read, such as "31 February"."""
        return Found(self.first, self.end, ())


Reader = Callable[[Phrase], Found | None]


class Rules:
    """Patterns over whole tokens, each with the function that reads what it matches."""

    def __init__(self) -> None:
        self._rules: list[tuple[str, Reader]] = []

    def on(self, *patterns: str) -> Callable[[Reader], Reader]:
        """Make the decorated function the reader of these patterns."""

        def add(reader: Reader) -> Reader:
            self._rules += [(pattern, reader) for pattern in patterns]
            return reader

        return add

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Reader]]:
        """Compiled on first use, since reading a table needs none. A look-ahead finds overlaps."""
        return [(re.compile(rf"(?<![^ ])(?=(?P<whole>{p}) )"), reader) for p, reader in self._rules]

    def find(self, turn: Utterance) -> Iterator[Found]:
        """Everything that any rule reads in the turn."""
        for pattern, reader in self._compiled:
            for match in pattern.finditer(turn.line):
                first = turn.places[match.start()]
                end = turn.places[match.end("whole") + 1]
                if found := reader(Phrase(turn, match, first, end)):
                    yield found
