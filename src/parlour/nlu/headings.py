"""The names that the network reads beside a turn: each domain's noun, and the slots' words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from .example import DomainSchema, SlotSchema
from .mentions.cells import MIN_SPELLING, SplitTurn
from .mentions.words import stems_of, text_key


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
    name = next((name for name in heading.names if text_key(name) in said.phrases), None)
    whole = said.phrases[text_key(name)] if name else []
    name = name or heading.names[0]
    stems = set(stems_of(name))
    words = {number for first, stop in whole for number in range(first, stop)}
    for number, word in enumerate(said.words):
        if said.is_content[number] and any(_alike(word.stem, stem) for stem in stems):
            words.add(number)
    heard = {said.words[number].stem for number in words}
    share = 1.0 if whole else min(1.0, len(heard) / max(1, len(stems)))
    return Naming(name, whole, sorted(words), share)


def _alike(one: str, other: str) -> bool:
    """The same word but for a typo, or for its ending, as "directed" and "director" are."""
    if len(one) < 5:
        return one == other
    return one[:5] == other[:5] or fuzz.ratio(one, other) >= MIN_SPELLING
