"""One possible reading of some words, and the evidence for it."""

from dataclasses import dataclass, field

# What the network is told of a candidate. Weights depend on the order, so add only at the end.
EVIDENCE = (
    *("exact", "alias", "paraphrase", "acronym", "part", "similar", "implied"),
    *("number", "ordinal", "time", "date", "weekday", "no slot"),
    *("likeness", "verbatim", "coverage", "typo", "ambiguity", "rarity", "length", "capital"),
    *("in cells", "in range", "distance", "whole", "small", "year", "second reading"),
    *("same unit", "people", "duration", "money", "money column", "has unit", "unit column"),
    *("range start", "range end", "inside longer", "named before", "named after", "noun"),
    *("asked", "key", "detail", "origin", "destination", "only column", "reference"),
)
_QUANTITIES = frozenset({"number", "ordinal", "time", "date", "weekday"})


@dataclass
class Candidate:
    """Characters `start` to `end` of the turn may give a slot one of `values`.

    A value that no words spell, such as "cheap" in "nothing fancy", has an empty span. A number
    that belongs to no slot, as in "show me three", has an empty slot.
    """

    start: int
    end: int
    values: tuple[str, ...]
    """Several, if the words are part of several cells."""
    evidence: dict[str, float] = field(default_factory=dict)
    parts: tuple[str, ...] = ()
    """The words as the cell spells them, if they are only part of it."""
    domain: str = ""
    slot: str = ""

    def overlaps(self, start: int, end: int) -> bool:
        """Whether it shares a character with this span."""
        return self.start < end and start < self.end

    def rivals(self, other: "Candidate") -> bool:
        """Whether only one of the two can be meant. Both ends of "next week" can."""
        if not self.end and not other.end:
            return self.slot == other.slot
        if not self.overlaps(other.start, other.end):
            return False
        pairs = ((self.evidence, other.evidence), (other.evidence, self.evidence))
        return not any(low.get("range start") and high.get("range end") for low, high in pairs)

    @property
    def is_quantity(self) -> bool:
        """Whether it is a number, a time or a date."""
        return not _QUANTITIES.isdisjoint(self.evidence)

    @property
    def is_sure(self) -> bool:
        """Whether its words are a whole cell of its slot, or carry the slot's unit."""
        return any(map(self.evidence.get, ("exact", "paraphrase", "in cells", "same unit")))
