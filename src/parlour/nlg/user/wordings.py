"""The user's stock of wordings, and the draws that choose among them."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import NamedTuple

_CHOICE = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")


class Forms(NamedTuple):
    """The ways to say one thing."""

    usual: Sequence[str] = ()
    held_out: Sequence[str] = ()
    """For test dialogues alone."""

    @classmethod
    def of(cls, listed: Sequence[str]) -> "Forms":
        """From a list in which a ~ marks those that are held out."""
        usual = [form for form in listed if not form.startswith("~")]
        return cls(usual, [form[1:] for form in listed if form.startswith("~")])


@dataclass(frozen=True)
class Idioms:
    """Ways to speak of a common column without its name."""

    questions: Forms | None = None
    lowest: Forms | None = None
    highest: Forms | None = None
    lower: Forms | None = None
    higher: Forms | None = None
    phrases: Forms | None = None


def _read_wordings() -> dict[str, Forms]:
    _, _, text = (files(__package__) / "wordings.txt").read_text("utf-8").partition("\n\n")
    lines = (line.partition(": ") for line in text.replace("\n |", " |").splitlines())
    return {name: Forms.of(listed.split(" | ")) for name, _, listed in lines}


def _read_idioms() -> dict[str, Idioms]:
    idioms: dict[str, Idioms] = {}
    for column in tomllib.loads((files(__package__) / "columns.toml").read_text("utf-8"))[
        "columns"
    ]:
        names = column.pop("names")
        own = Idioms(**{kind: Forms.of(listed) for kind, listed in column.items()})
        idioms |= dict.fromkeys(names, own)
    return idioms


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
        form = _CHOICE.sub(self._one_of, self.pick(WORDINGS[name]))
        return filled(" ".join(form.split()), **parts)

    def _one_of(self, group: re.Match[str]) -> str:
        return self.choice(group[1].split("|") if group[1] else ["", *group[2].split("|")])

    def forms(self, forms: Forms) -> Sequence[str]:
        """Those that this voice may use."""
        return forms.held_out if self._held_out else forms.usual

    def pick(self, forms: Forms) -> str:
        """One of those that this voice may use."""
        return self.choice(self.forms(forms))

    def choice(self, options: Sequence[str]) -> str:
        """Any of the options or, with no seed, the first."""
        return self._rng.choice(options) if self._rng else options[0]

    def varies(self, probability: float) -> bool:
        """Whether to depart from the plainest wording."""
        return self._rng is not None and self._rng.random() < probability

    def mistype(self, word: str) -> str:
        """Drop, swap or double a letter after the first."""
        if self._rng is None:
            return word
        place = self._rng.randrange(1, len(word) - 1)
        one = word[place]
        two = word[place + 1]
        return word[:place] + self.choice([two, two + one, one + one + two]) + word[place + 2 :]
