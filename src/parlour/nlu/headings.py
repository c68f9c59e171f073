"""The names that the network reads beside a turn: each domain's noun, and the slots' words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from .example import DomainSchema, SlotSchema
from .mentions.cells import MIN_SPELLING, SplitTurn
from .mentions.words import stems_of, text_key

_VOWELS = frozenset("aeio")


@dataclass
class Heading:
    """A domain, or the slots that go by the same words in any domain.

    Sharing one heading for, say, every domain's address keeps the input short.
    """

    names: list[str]
    """Its words, then their synonyms."""
    domain: str = ""
    """Set only for the heading of a domain."""
    slots: dict[str, SlotSchema] = field(default_factory=dict)
    """By the name of their domain."""

    @property
    def places(self) -> list[tuple[str, str]]:
        """The domain and name of each of its slots; for a domain's heading, no name."""
        return [(domain, slot.name) for domain, slot in self.slots.items()] or [(self.domain, "")]

    @cached_property
    def keys(self) -> dict[str, str]:
        """Its names, by the keys that find them in a turn."""
        return {text_key(name): name for name in self.names}

    @property
    def slot(self) -> SlotSchema:
        """The first of its slots, which stands for them all."""
        return next(iter(self.slots.values()))


@dataclass(frozen=True)
class Naming:
    """Where a turn says a heading's name, or words of it."""

    name: str
    """The name to show the network: a synonym, if that is what was said."""
    whole: list[tuple[int, int]]
    """Ranges of words that are the whole name."""
    words: list[int]
    share: float


def headings_of(domains: Sequence[DomainSchema]) -> list[Heading]:
    """The domains' headings, then the slots'."""
    nouns = [Heading([domain.noun, *domain.synonyms], domain.name) for domain in domains]
    if len(domains) > 1:
        for heading in nouns:
            heading.names.append(heading.domain)
    shared: dict[str, Heading] = {}
    for domain in domains:
        for slot in domain.slots:
            key = slot.words
            if key in shared and domain.name in shared[key].slots:
                key = f"{domain.name}.{slot.name}"
            heading = shared.setdefault(key, Heading([slot.words]))
            heading.names += slot.synonyms
            heading.slots[domain.name] = slot
    return [*nouns, *shared.values()]


def naming_of(heading: Heading, said: SplitTurn) -> Naming:
    """Find a heading's name in a turn."""
    key = next((key for key in heading.keys if key in said.phrases), "")
    whole = said.phrases.get(key, [])
    name = heading.keys[key] if whole else heading.names[0]
    stems = set(stems_of(name))
    words = {number for first, stop in whole for number in range(first, stop)}
    for number, word in enumerate(said.words):
        if said.is_content[number] and any(_alike(word.stem, stem) for stem in stems):
            words.add(number)
    for stem in stems:
        if len(stem) > 2 and (first := said.initials.find(stem)) >= 0 and said.is_content[first]:
            words.update(range(first, first + len(stem)))  # "date of birth" for "dob"
    heard = {said.words[number].stem for number in words}
    share = 1.0 if whole else min(1.0, len(heard) / max(1, len(stems)))
    return Naming(name, whole, sorted(words), share)


@lru_cache(50_000)
def _alike(word: str, name: str) -> bool:
    """The same word but for a typo or its ending, or one that the name abbreviates."""
    if word == name or len(word) < 5 or len(name) < 3:
        return word == name
    if len(name) < 5 and word.startswith(name) and len(word) > len(name) + 2:  # "lat"
        return True
    if not _VOWELS.intersection(name[1:]):  # "qty"
        return word[0] == name[0] and LCSseq.similarity(word, name) == len(name)
    return word[:5] == name[:5] or fuzz.ratio(word, name) >= MIN_SPELLING
