"""What any question is about, by its words alone."""

import re
from functools import cache

from .things import KINDS, LOOKS, names_of

TOPICS = ("kind", "category", "position", "size", "order", "neighbour", "looks", "other")
_SIGNS = {
    "order": r"\w+most|most|first|second|third|fourth|\dth|2nd|3rd|furthest|closest|nearest|highest"
    r"|biggest|largest|smallest|tiniest|main|the front \w+|(two|three|four|five|six|\d) on the",
    "position": r"left|right|top|bottom|upper|lower|high up|low down|middle|cent(er|re)|front"
    r"|back\?|(fore|back)ground|far away|distance|edge|frame|border|close to us|near the camera",
    "neighbour": r"next to|near|close to|beside|touching|by|behind|under",
    "size": r"big|large|larger|small|smaller|little|tiny|hard to see|barely|take up",
}


def topic_of(question: str, kinds: tuple[tuple[str, str], ...]) -> str:
    """One of the TOPICS. `kinds` pairs each category with its supercategory."""
    text = question.lower()
    return next((topic for topic, signs in _signs(kinds).items() if signs.search(text)), "other")


@cache
def _signs(kinds: tuple[tuple[str, str], ...]) -> dict[str, re.Pattern[str]]:
    """The first that fits decides."""
    names = [name for category, _ in kinds for name in names_of(category)]
    listed = {
        "looks": [look for looks in LOOKS.values() for look in looks],
        "kind": [phrase for phrases in KINDS.values() for phrase in phrases],
    }
    whole = {topic: _any_of(phrases) + r"\W*$" for topic, phrases in listed.items()}
    signs = {topic: rf"({words})(?!\w)" for topic, words in _SIGNS.items()}
    signs |= {"category": rf"(a|an|the|that) {_any_of([*names, 'people'])}(e?s)?\W*$"} | whole
    own = _any_of([kind for _, kind in kinds if kind] or ["object"])
    signs["kind"] += rf"|\b{own}\W*$"
    return {topic: re.compile(rf"\b{sign}") for topic, sign in signs.items()}


def _any_of(phrases: list[str]) -> str:
    return f"({'|'.join(re.escape(phrase.rstrip('?')) for phrase in phrases)})"
