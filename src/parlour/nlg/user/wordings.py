"""The user's stock of wordings, and the draws that choose among them."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import NamedTuple


class Forms(NamedTuple):
    usual: list[str]
    held_out: list[str]


@dataclass(frozen=True)
class Idioms:
    """Ways to speak of a common column without its name."""

    names: Sequence[str] = ()
    questions: Sequence[str] = ()
    lowest: Sequence[str] = ()
    highest: Sequence[str] = ()
    phrases: Sequence[str] = ()


def _read_wordings() -> dict[str, Forms]:
    _, _, text = (files(__package__) / "wordings.txt").read_text("utf-8").partition("\n\n")
    wordings = {}
    for line in text.replace("\n |", " |").splitlines():
        name, _, listed = line.partition(": ")
        forms = listed.split(" | ")
        usual = [form for form in forms if not form.startswith("~")]
        held_out = [form[1:] for form in forms if form.startswith("~")]
        wordings[name] = Forms(usual, held_out)
    return wordings


def _read_idioms() -> dict[str, Idioms]:
    columns = tomllib.loads((files(__package__) / "columns.toml").read_text("utf-8"))["columns"]
    return {name: Idioms(**column) for column in columns for name in column["names"]}


WORDINGS = _read_wordings()
IDIOMS = _read_idioms()


def filled(form: str, **parts: str) -> str:
    """Fill in one pass, so that braces in a table's own text stay as they are. `{}` is `{v}`."""
    return re.sub(r"\{([nsvx]?)\}", lambda place: parts.get(place[1] or "v", place[0]), form)


class Voice:
    """Makes each choice of wording in one turn.

    With no seed it always takes the plainest, for transcripts and for experts that read text.
    """

    def __init__(self, seed: int | None = None, held_out: bool = False) -> None:
        self._rng = None if seed is None else Random(seed)
        self._held_out = held_out

    def say(self, name: str, **parts: str) -> str:
        """One of the forms that `wordings.txt` lists under this name, filled in."""
        usual, held_out = WORDINGS[name]
        return filled(self.choice(held_out if self._held_out and held_out else usual), **parts)

    def choice(self, options: Sequence[str]) -> str:
        return self._rng.choice(options) if self._rng else options[0]

    def varies(self, probability: float) -> bool:
        """Whether to depart from the plainest wording."""
        return self._rng is not None and self._rng.random() < probability

    def varies_in_training(self, probability: float) -> bool:
        """The same, for a way of speaking that has no held-out form."""
        return not self._held_out and self.varies(probability)

    def mistype(self, word: str) -> str:
        """Drop, swap or double a letter after the first."""
        if self._rng is None:
            return word
        place = self._rng.randrange(1, len(word) - 1)
        one = word[place]
        two = word[place + 1]
        return word[:place] + self.choice([two, two + one, one + one + two]) + word[place + 2 :]
