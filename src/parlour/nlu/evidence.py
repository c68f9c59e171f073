"""What is known of a turn before the network reads it: its context, and what matched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from parlour.dialogue.acts import Act, Intent, Notice

from .example import Kind
from .headings import Heading, Naming, naming_of
from .mentions.candidate import Candidate
from .mentions.cells import SplitTurn
from .mentions.gazetteer import Gazetteer

MAX_DOMAINS = 8
MAX_SLOTS = 26  # the headings of a wider schema are shortlisted
NEARBY = 5  # words

# What the network is told of a token. Weights depend on the order.
FLAGS = (
    *("after request", "after offer", "after read-back", "after cancel read-back"),
    *("after offer to book", "after booking", "after which", "after anything else", "bookable"),
    *("sure value", "possible value", "part of key", "quantity", "slot's name", "domain's noun"),
    *("capital", "domain", "in focus", "key", "detail", "asked", "origin", "destination"),
    *("named", "named inside longer", "share named", "has sure value", "has possible value"),
    *get_args(Kind),
)
_AFTER = {
    Intent.REQUEST: "after request",
    Intent.RECOMMEND: "after offer",
    Intent.INFORM: "after offer",
    Intent.SELECT: "after offer",
    Intent.OFFER_BOOK: "after offer to book",
    Intent.BOOK: "after booking",
    Intent.OFFER_BOOKED: "after booking",
    Intent.CLARIFY: "after which",
    Intent.REQMORE: "after anything else",
}
_WHICH = (Notice.WHICH_ROW, Notice.WHICH_BOOKING, Notice.WHAT_CHANGE)


@dataclass(frozen=True)
class Context:
    """What came before a turn."""

    system_acts: Sequence[Act]
    domain: str
    now: datetime

    def flags(self) -> set[str]:
        """What the agent last did, coarsely, so that any policy's turns look familiar."""
        for act in self.system_acts:
            if act.intent == Intent.READ_BACK:
                return {"after cancel read-back" if act.value == "cancel" else "after read-back"}
        flags = {_AFTER[act.intent] for act in self.system_acts if act.intent in _AFTER}
        if any(act.intent == Intent.NOTICE and act.value in _WHICH for act in self.system_acts):
            flags.add("after which")
        return flags

    def asks_for(self, heading: Heading) -> bool:
        """Whether the agent asked for a value of this heading."""
        asked = {act.slot for act in self.system_acts if act.intent == Intent.REQUEST}
        return any(slot.name in asked for slot in heading.slots.values())


class Matches:
    """The headings that the network will read, and their candidates."""

    def __init__(
        self, said: SplitTurn, context: Context, headings: list[Heading], gazetteer: Gazetteer
    ) -> None:
        self.said = said
        self.context = context
        self.encoder = gazetteer.encoder
        spelt = gazetteer.spelt(said)
        self.headings = self._shortlist(self._of_likely_domains(headings, spelt), spelt)
        self.namings = [naming_of(heading, said) for heading in self.headings]
        domains = {heading.domain for heading in self.headings}
        self._place = {
            (domain, slot.name): number
            for number, heading in enumerate(self.headings)
            for domain, slot in heading.slots.items()
            if domain in domains
        }
        self.candidates = gazetteer.completed(said, spelt, self._place, context.now)
        self._sure = [candidate for candidate in self.candidates if candidate.is_sure]
        for candidate in self.candidates:
            if candidate.slot:
                self._weigh(candidate)

    def group_flags(self) -> Iterator[dict[str, float]]:
        """The flags of all the turn's tokens, then those of each heading's."""
        bookable = any(heading.slots and heading.slot.is_detail for heading in self.headings)
        yield dict.fromkeys(self.context.flags(), 1.0) | {"bookable": bookable}
        sure = {self._place.get((found.domain, found.slot)) for found in self._sure}
        possible = {self._place.get((c.domain, c.slot)) for c in self.candidates if c.end}
        names = [span for naming in self.namings for span in naming.whole]
        several = sum(bool(heading.domain) for heading in self.headings) > 1
        for number, (heading, naming) in enumerate(zip(self.headings, self.namings, strict=True)):
            inside = all(any(_within(own, other) for other in names) for own in naming.whole)
            flags: dict[str, float] = {
                "named": bool(naming.whole) and not inside,
                "named inside longer": bool(naming.whole) and inside,
                "share named": naming.share,
                "has sure value": number in sure,
                "has possible value": number in possible,
            }
            if heading.domain:
                flags["domain"] = 1
                flags["in focus"] = several and heading.domain == self.context.domain
            else:
                flags |= {heading.slot.kind: 1, **self._slot_flags(heading)}
            yield flags

    def span_flags(self) -> Iterator[tuple[int, int, str]]:
        """The flags of spans of the turn."""
        for found in self.candidates:
            if found.is_quantity:
                yield found.start, found.end, "quantity"
            elif found.evidence.get("key"):
                yield found.start, found.end, "part of key"
            if found.slot:
                yield found.start, found.end, "sure value" if found.is_sure else "possible value"
        for heading, naming in zip(self.headings, self.namings, strict=True):
            for word in map(self.said.words.__getitem__, naming.words):
                yield word.start, word.end, "domain's noun" if heading.domain else "slot's name"
        for word in self.said.words[1:]:
            if self.said.text[word.start].isupper() and word.plain != "i":
                yield word.start, word.end, "capital"

    def _slot_flags(self, heading: Heading) -> dict[str, float]:
        slot = heading.slot
        return {
            "key": slot.is_key,
            "detail": slot.is_detail,
            "asked": self.context.asks_for(heading),
            "origin": slot.role == "origin",
            "destination": slot.role == "destination",
        }

    def _weigh(self, candidate: Candidate) -> None:
        """Add the evidence that depends on the rest of the turn."""
        number = self._place[candidate.domain, candidate.slot]
        candidate.evidence |= self._slot_flags(self.headings[number])
        own = [n for n, w in enumerate(self.said.words) if candidate.overlaps(w.start, w.end)]
        if not own:
            return
        span = (candidate.start, candidate.end)
        rivals = [sure for sure in self._sure if sure.overlaps(*span)]
        if any(_within(span, (rival.start, rival.end)) for rival in rivals):
            candidate.evidence["inside longer"] = 1
        naming = self.namings[number]
        named = {word for other in self.namings for word in other.words}
        candidate.evidence |= {
            "only column": all(self._place[r.domain, r.slot] == number for r in rivals),
            "named before": _nearness(naming, [own[0] - word for word in naming.words]),
            "named after": _nearness(naming, [word - own[-1] for word in naming.words]),
            "noun": named.issuperset(own),
        }

    def _of_likely_domains(self, headings: list[Heading], spelt: list[Candidate]) -> list[Heading]:
        """A turn that names no table, but a value that only some have, is about one of those.

        The network has met few worlds of many tables, and would guess from their nouns alone.
        """
        nouns = [heading for heading in headings if heading.domain]
        holders = {found.domain for found in spelt if found.is_sure and found.slot}
        if len(nouns) < 2 or not holders or self.context.domain in holders:
            return headings
        if any(naming_of(noun, self.said).share for noun in nouns):
            return headings
        slots = [place for heading in headings for place in heading.slots.items()]
        keyed = {domain for domain, slot in slots if slot.is_key}
        # A service, such as a taxi, takes any place. A table with no names only links others.
        open_ended = {domain for domain, slot in slots if slot.kind == "text" and not slot.values}
        likely = (holders & keyed or holders) | (open_ended - keyed) | {self.context.domain}
        return [heading for heading in headings if any(d in likely for d, _ in heading.places)]

    def _shortlist(self, headings: list[Heading], spelt: list[Candidate]) -> list[Heading]:
        nouns = [heading for heading in headings if heading.domain]
        if len(nouns) <= MAX_DOMAINS and len(headings) - len(nouns) <= MAX_SLOTS:
            return headings
        matched: dict[tuple[str, str], float] = {}
        for candidate in sorted(spelt, key=lambda found: found.is_sure):
            strength = 1.0 if candidate.is_sure else 0.3
            matched[candidate.domain, candidate.slot] = matched[candidate.domain, ""] = strength

        def promise(heading: Heading) -> float:
            places = heading.places
            naming = naming_of(heading, self.said)
            score = naming.share + max(matched.get(place, 0.0) for place in places)
            score += (self.said.vectors @ self.encoder.vector(naming.name)).max(initial=0)
            if any(domain == self.context.domain for domain, _ in places):
                score += 2 if heading.domain else 0.3
            if heading.slots and (heading.slot.is_key or heading.slot.is_detail):
                score += 0.5
            return float(score + self.context.asks_for(heading))

        nouns = sorted(nouns, key=promise, reverse=True)[:MAX_DOMAINS]
        domains = {noun.domain for noun in nouns}
        slots = [heading for heading in headings if domains.intersection(heading.slots)]
        return [*nouns, *sorted(slots, key=promise, reverse=True)[:MAX_SLOTS]]


def _within(span: tuple[int, int], other: tuple[int, int]) -> bool:
    return span != other and other[0] <= span[0] and span[1] <= other[1]


def _nearness(naming: Naming, distances: list[int]) -> float:
    nearest = min((distance for distance in distances if distance > 0), default=NEARBY + 1)
    return naming.share * max(0.0, 1 - (nearest - 1) / NEARBY)
