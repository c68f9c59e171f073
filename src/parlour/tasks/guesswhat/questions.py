"""A person's questions that the oracle's network must not answer.

It never sees the objects' numbers, and it would answer even what it cannot know.
"""

import operator
import re
from typing import NamedTuple

from text_to_num import alpha2digit

from .models.batches import GameLexicon
from .models.words import words_of
from .script.things import LOOKS

_COMPARISONS = {
    r"above|over|after|(more|greater|higher|bigger|larger) than|>": operator.gt,
    r"below|under|before|(less|lower|smaller) than|<": operator.lt,
    r"at least|> ?=": operator.ge,
    r"at most|up to|< ?=": operator.le,
}
_FILLERS = r"\b(is|it|its|s|an?|the|this|that|your|yours|object|item|thing|numbers?|no|either)\b"
_FILLERS += r"|[#?.!']"
_EMPTY_WORDS = r"is|it|its|are|an?|the|this|that|your|object|thing|one|of|on|in|does|do|can|you|\W+"
_OPEN_QUESTION = r"\W*(what|which|where|who|why|when|how)\b"
_LOOKS = {look.rstrip("?") for looks in LOOKS.values() for look in looks}
_LOOKS |= {"orange", "purple", "gray", "gold", "golden", "beige", "colour", "color", "wearing"}


class Doubt(NamedTuple):
    """What a person should be told with the answer."""

    remark: str
    is_answerable: bool = False


def numbers_asked(question: str, count: int) -> list[bool] | None:
    """Whether each object fits a question on their numbers. None for any other question."""
    text = re.sub(r"\b(the|this|that) one\b", "it", question.lower())
    text = " ".join(re.sub(_FILLERS, " ", alpha2digit(text, "en", threshold=0)).split())
    fits = _fitting(text.removeprefix("not "), range(1, count + 1))
    if fits and text.startswith("not "):
        return [not fit for fit in fits]
    return fits


def _fitting(text: str, numbers: range) -> list[bool] | None:
    named = [int(digits) for digits in re.findall(r"\d+", text)]
    if re.fullmatch(r"\d+(( ?,| ?or| ?, or)? \d+|,\d+)*", text):
        return [number in named for number in numbers]
    if re.fullmatch(r"between \d+ and \d+|(from )?\d+ ?(to|-) ?\d+", text):
        return [min(named) <= number <= max(named) for number in numbers]
    if text in ("even", "odd"):
        return [("even", "odd")[number % 2] == text for number in numbers]
    for words, holds in _COMPARISONS.items():
        if re.fullmatch(rf"({words}) ?\d+", text):
            return [holds(number, named[0]) for number in numbers]
    return None


def doubt_about(question: str, lexicon: GameLexicon, knows_looks: bool) -> Doubt | None:
    """Why the network's answer to this question cannot be trusted, if it cannot."""
    text = question.lower()
    if re.match(_OPEN_QUESTION, text):
        return Doubt("Ask a question of yes or no.")
    if re.search(r"(\bnumber|\bobject|#) ?\d", alpha2digit(text, "en", threshold=0)):
        return Doubt('Ask about numbers on their own, as in "is it 2 or 3?" or "is it above 4?".')
    look = None if knows_looks else _look_in(text, lexicon)
    if look:
        return Doubt(f'This oracle knows what a thing is and where, but not looks like "{look}".')

    words = [word for word in words_of(question) if not re.fullmatch(_EMPTY_WORDS, word)]
    if not words:
        return Doubt("Ask what the object is, or where.")
    strange = [word for word in words if word not in lexicon.vocabulary.numbers]
    if not strange:
        return None
    never_met = "This oracle never met " + ", ".join(f'"{word}"' for word in strange[:3])
    if len(strange) == len(words):
        return Doubt(f"{never_met}. Try other words.")
    return Doubt(f"{never_met}, so its answer may be wrong.", is_answerable=True)


def _look_in(text: str, lexicon: GameLexicon) -> str | None:
    """A drawing's colour is part of its category, and so is known. So is "an orange"."""
    of_categories = {
        word for category in lexicon.kinds if " " in category for word in category.split()
    }
    text = re.sub(r"\b(an|the) orange(?=\W*$| (on|in|at)\b)", "", text)
    found = [look for look in _LOOKS - of_categories if re.search(rf"\b{look}\b", text)]
    return max(sorted(found), key=len, default=None)
